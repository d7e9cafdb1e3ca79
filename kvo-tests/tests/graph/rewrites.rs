//! Patches and undo keep the guarantees of any other write.

use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

#[derive(Clone, Observable, Serialize, Deserialize)]
#[observable(computed(total: u32))]
struct Ledger {
    left: u32,
    right: u32,
}

thread_local! {
    /// What another thread does between the two reads of the next evaluation.
    static INTERRUPTION: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) };
}

impl LedgerRef {
    fn total(&self) -> u32 {
        let left = self.left();
        if let Some(interruption) = INTERRUPTION.take() {
            interruption();
        }
        left + self.right()
    }

    fn patch(&self, left: u32, right: u32) {
        let replace = |path, value| json!({"op": "replace", "path": path, "value": value});
        let patch = Patch::deserialize(json!([replace("/left", left), replace("/right", right)]));
        self.apply_patch(&patch.unwrap()).unwrap();
    }
}

/// Has `write` keep the total at 10, on another thread, while the total is being worked out.
fn assert_is_seen_whole(ledger: &LedgerRef, write: impl FnOnce() + Send + 'static) {
    let (send, totals) = mpsc::channel();
    let (start, started) = mpsc::channel();
    let writer = thread::spawn(move || started.recv().map(|()| write()).unwrap());
    let written = ledger.clone();
    INTERRUPTION.set(Some(Box::new(move || {
        let right = || untracked(|| written.right());
        let before = right();
        start.send(()).unwrap();
        while right() == before {
            thread::yield_now();
        }
    })));
    let _watch =
        ledger.add_observer(key_path!(Ledger.total), Options::INITIAL | Options::NEW, move |_, change| {
            send.send(*change.new_value().unwrap()).unwrap();
        });
    writer.join().unwrap();
    let mut totals = Vec::from_iter(totals.try_iter());
    totals.dedup();
    assert_eq!(totals, [10]);
}

#[test]
fn a_computed_key_never_shows_half_of_a_patch() {
    let ledger = LedgerRef::new(Ledger { left: 10, right: 0 });
    let patched = ledger.clone();
    assert_is_seen_whole(&ledger, move || patched.patch(4, 6));
}

#[test]
fn a_computed_key_never_shows_half_of_an_undo() {
    let ledger = LedgerRef::new(Ledger { left: 10, right: 0 });
    let history = UndoManager::new(&ledger);
    ledger.assign(Ledger { left: 4, right: 6 }).unwrap();
    assert_is_seen_whole(&ledger, move || assert!(history.undo()));
}

#[test]
fn a_feedback_loop_of_patches_is_stopped() {
    let ledger = LedgerRef::new(Ledger { left: 0, right: 0 });
    let _loop = ledger.observe(key_path!(Ledger.left), |ledger, left| ledger.patch(left + 1, 0));
    assert!(catch_unwind(AssertUnwindSafe(|| ledger.set_left(1))).is_err());
}

#[test]
fn a_feedback_loop_of_undo_and_redo_is_stopped() {
    let ledger = LedgerRef::new(Ledger { left: 0, right: 0 });
    let history = Arc::new(UndoManager::new(&ledger));
    ledger.set_left(1);
    let looping = history.clone();
    let _loop = ledger.observe(key_path!(Ledger.left), move |_, _| assert!(looping.redo() || looping.undo()));
    assert!(catch_unwind(AssertUnwindSafe(|| history.undo())).is_err());
}
