# The minimum supported Rust. The two tests are those that depend most on the compiler.
source .ci/common.sh
use_minimum_rust

cargo check --locked --workspace --all-targets --all-features
cargo test --locked --package kvo-tests --test derive --test compile_errors
