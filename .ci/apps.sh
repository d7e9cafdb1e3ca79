# The example apps, whose toolkits are kept out of the main workspace.
source .ci/common.sh

lint examples/apps/Cargo.toml
cargo test --manifest-path examples/apps/Cargo.toml --locked --workspace
