# Packages the crates, and runs the README's first example in new crates outside the checkout.
source .ci/common.sh

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$scratch/target

cargo package --locked --allow-dirty --package kvo-derive --package kvo-core
for crate in kvo-derive kvo-core; do
    mkdir "$scratch/$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate"-*.crate -C "$scratch/$crate" --strip-components 1
    (cd "$scratch/$crate" && ls README.md LICENSE-MIT LICENSE-APACHE >/dev/null)
done

# A repository of the files as they are now, committed or not.
git init --quiet "$scratch/repository"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp -P --parents -t "$scratch/repository"
cd "$scratch"
git -C repository add --all
git -C repository -c user.name=ci -c user.email=ci@localhost commit --quiet --message snapshot

# The README's first Rust block, reaching the library through this path.
example() {
    awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' "$checkout/README.md" |
        if [ "$1" = kvo_core ]; then
            cat
        else
            sed -e "s/kvo_core::/$1::/g" -e "/#\[derive(.*Observable/a #[observable(crate = $1)]"
        fi
}

# Makes a crate from a name, one dependency line, a file name, and that file's contents on standard input.
new_crate() {
    mkdir -p "$1/src"
    cat >"$1/src/$3"
    cat >"$1/Cargo.toml" <<TOML
[package]
name = "$1"
edition = "2024"

[dependencies]
$2
TOML
}

run_example() {
    echo "--- $1"
    example "$2" | new_crate "$1" "$3" main.rs
    cargo run --quiet --manifest-path "$1/Cargo.toml"
}

run_example from-git kvo_core "kvo-core = { git = \"file://$scratch/repository\" }"

# The packaged kvo-core asks the registry for kvo-derive, which is not published yet.
mkdir .cargo
echo 'patch.crates-io.kvo-derive.path = "kvo-derive"' >.cargo/config.toml
run_example packaged kvo_core 'kvo-core = { path = "../kvo-core" }'
run_example renamed kvo 'kvo = { package = "kvo-core", path = "../kvo-core" }'
echo 'pub use kvo_core as model;' | new_crate facade 'kvo-core = { path = "../kvo-core" }' lib.rs
run_example through-facade facade::model 'facade = { path = "../facade" }'
