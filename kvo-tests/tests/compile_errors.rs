//! Each file in `ui/` makes one mistake, and its `.stderr` file is what the user then reads.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference. A snapshot must not quote
//! the standard library, whose source only some toolchains have, nor list a trait's implementers.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// rustc's wording drifts, so the snapshots hold for one version.
const SNAPSHOTS_APPLY: bool = rustversion::cfg!(stable(1.95));
/// Tells a second run of this test where the copies of the cases are.
const COPIES: &str = "KVO_UI_COPIES";

#[test]
fn mistakes_do_not_compile() {
    match env::var_os(COPIES) {
        Some(copies) => trybuild::TestCases::new().compile_fail(Path::new(&copies).join("*.rs")),
        None if SNAPSHOTS_APPLY => trybuild::TestCases::new().compile_fail("tests/ui/*.rs"),
        None => accept_any_wording(),
    }
}

/// trybuild accepts any error only while it overwrites the snapshots, so it is given copies.
fn accept_any_wording() {
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui");
    _ = fs::remove_dir_all(&copies);
    fs::create_dir_all(&copies).unwrap();
    for case in fs::read_dir("tests/ui").unwrap().map(Result::unwrap) {
        fs::copy(case.path(), copies.join(case.file_name())).unwrap();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    let run = again.env(COPIES, copies).env("TRYBUILD", "overwrite").output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
