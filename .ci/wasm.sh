# Runs a program of local objects on wasm32-unknown-unknown. A failed assertion traps, which fails node.
source .ci/common.sh
use_minimum_rust
command -v node >/dev/null || need_packages nodejs

cargo build --locked --package kvo-tests --bin one_thread --target wasm32-unknown-unknown
node - "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/one_thread.wasm" <<'JS'
const program = new WebAssembly.Module(require("fs").readFileSync(process.argv[2]));
process.exitCode = new WebAssembly.Instance(program, {}).exports.main(0, 0);
console.log(`one_thread.wasm returned ${process.exitCode}`);
JS
