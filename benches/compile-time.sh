#!/bin/sh
# Prints how long `cargo check` takes for 100 structs of 10 fields, without and with the derive: the best of five.
set -eu
core=$(cd "$(dirname "$0")/../kvo-core" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir src
printf '[package]\nname = "models"\nedition = "2024"\n[dependencies]\nkvo-core = { path = "%s" }\n' "$core" >Cargo.toml
export CARGO_INCREMENTAL=0

for derive in '' '#[derive(kvo_core::Observable)]'; do
    for n in $(seq 100); do
        echo "$derive pub struct Model$n { pub a: u64, pub b: u64, pub c: i32, pub d: bool, pub e: f64, pub f: f64,"
        echo "    pub g: String, pub h: String, pub i: Option<u32>, pub j: Vec<String> }"
    done >src/lib.rs
    cargo check --quiet
    best=$(for _ in 1 2 3 4 5; do
        touch src/lib.rs
        start=$(date +%s%N)
        cargo check --quiet
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | head -n 1)
    echo "${derive:-plain structs}: $best ms"
done
