//! Patches and undo keep the guarantees of any other write.

use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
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

/// A loop ends only because writes unwind once it has been found. Plain setters get it that far much sooner.
#[test]
fn patches_and_undo_cannot_keep_a_feedback_loop_going() {
    let [looping, other] = [(); 2].map(|()| LedgerRef::new(Ledger { left: 0, right: 0 }));
    let history = UndoManager::new(&other);
    other.set_left(1);
    let (send, unwound) = mpsc::channel();
    let patched = other.clone();
    let _loop = looping.observe(key_path!(Ledger.left), move |looping, left| {
        if unwinds(|| looping.set_left(left + 1)) {
            send.send([unwinds(|| patched.patch(7, 7)), unwinds(|| _ = history.undo())]).unwrap();
        }
    });
    assert!(unwinds(|| looping.set_left(1)));
    assert_eq!(Vec::from_iter(unwound.try_iter()), [[true, true]]);
    assert_eq!((other.left(), other.right()), (1, 0));
}

fn unwinds(write: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(write)).is_err()
}
