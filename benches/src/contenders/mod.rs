//! One module per contender, each listing the rows that it can do.
//!
//! The model is the same everywhere: `a`, `b`, `c` and `d` are `u64`, `x` and `y` are `f64`, and
//! `name` and `note` are `String`. The path `a.b.c` has three keys, on three objects.

mod alien_signals;
mod day_model;
mod eyeball;
mod floor;
mod futures_signals;
mod glib;
mod kvo;
mod reactive_stores;
mod rxrust;
mod sycamore;

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures_core::Stream;

use crate::harness::{Case, Entry};

pub const KVO: &str = "kvo";
pub const FLOOR: &str = "floor";

type Contender = (&'static str, fn() -> Vec<Case>);

pub const CONTENDERS: &[Contender] = &[
    (KVO, kvo::all),
    (FLOOR, floor::all),
    ("rxrust", rxrust::all),
    ("alien-signals", alien_signals::all),
    ("sycamore", sycamore::all),
    ("day-model", day_model::all),
    ("glib", glib::all),
    ("eyeball", eyeball::all),
    ("futures-signals", futures_signals::all),
    ("reactive_stores", reactive_stores::all),
];

pub fn all() -> Vec<Entry> {
    let entries =
        |&(contender, cases): &Contender| cases().into_iter().map(move |case| Entry { contender, case });
    CONTENDERS.iter().flat_map(entries).collect()
}

/// Polls once, with no executor. The stream must have an item ready.
#[inline]
fn poll<S: Stream + Unpin>(stream: &mut S) -> S::Item {
    match Pin::new(stream).poll_next(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(item)) => item,
        _ => panic!("the stream has no item"),
    }
}

/// Disposes of a library's scope when the workload that owns this is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
