# The README's two commands.
source .ci/common.sh

cargo run --example tour
cargo test --workspace
