# Format, clippy and rustdoc, with warnings denied.
source .ci/common.sh

lint Cargo.toml
cargo doc --locked --workspace --no-deps --all-features
