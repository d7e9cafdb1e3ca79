//! The delivery guarantees under real threads, for stored keys, key paths and computed keys.

mod chains;
mod crowds;
mod failures;
mod glitches;
mod handwritten;
mod loops;
mod membership;
mod ordering;
mod reversals;
mod shortcuts;
mod subject;
mod teardown;
mod waiting;
mod windows;

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier};
use std::thread;

use kvo_core::prelude::*;
use kvo_tests::*;
use subject::*;

const THREADS: u64 = 4;
const ROUNDS: u64 = 1000;

/// Starts `THREADS` threads together, passing each its number, and waits for them.
fn race(work: impl Fn(u64) + Sync) {
    let (start, work) = (&Barrier::new(THREADS as usize), &work);
    thread::scope(|scope| {
        for number in 0..THREADS {
            scope.spawn(move || {
                start.wait();
                work(number);
            });
        }
    });
}

/// Runs `work` while another thread calls `background` over and over.
fn while_repeating(mut background: impl FnMut() + Send, work: impl FnOnce()) {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(SeqCst) {
                background();
            }
        });
        let _stop = OnDrop(|| done.store(true, SeqCst));
        work();
    });
}

/// Checks that the changes lead from `first` to `last`, each old value being the previous new one.
#[track_caller]
fn assert_unbroken(changes: &[(u64, u64)], first: u64, last: u64) {
    let mut current = first;
    for (index, &(old, new)) in changes.iter().enumerate() {
        assert_eq!(old, current, "change {index}, to {new}");
        current = new;
    }
    assert_eq!(current, last);
}
