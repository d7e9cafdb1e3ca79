# What the steps share. They run from the root of the checkout.
set -euo pipefail

export CARGO_INCREMENTAL=0
export RUSTDOCFLAGS="-D warnings"

# Checks the format and lints of the workspace with this manifest.
lint() {
    cargo fmt --manifest-path "$1" --all --check
    cargo clippy --manifest-path "$1" --locked --workspace --all-targets --all-features -- -D warnings
}

# Installs those of these Debian packages that are missing.
need_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
}

# Switches to the minimum supported Rust, with its WebAssembly standard library, from conda-forge.
use_minimum_rust() {
    local version prefix
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kvo/rust-$version
    if [ ! -e "$prefix/complete" ]; then
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
            "rust=$version" "rust-std-wasm32-unknown-unknown=$version"
        touch "$prefix/complete"
    fi
    export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=$PWD/target/minimum
    rustc --version | grep -F "rustc $version."
}
