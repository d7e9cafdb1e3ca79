//! alien-signals: a signal per field, and an effect per observer.
//!
//! Signals are independent, so a row makes only those that it uses. They are never freed, so there
//! is no `create_drop`.

use alien_signals::{Signal, effect, signal};

use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

const ROWS: &[Row] = &[
    ("get", || reads(signal(STORED), Signal::get)),
    ("set_unobserved", || set(0)),
    ("set_sibling", set_sibling),
    ("set_1", || set(1)),
    ("set_8", || set(8)),
    ("set_1000", || set(1000)),
    ("set_string_1", set_string),
    ("path3", path3),
    ("path3_rewire", path3_rewire),
    ("computed", computed),
    ("add_remove", add_remove),
];

pub fn all() -> Vec<Case> {
    cases(Kind::Local, ROWS)
}

fn set(observers: u64) -> Run {
    let a = signal(0);
    for _ in 0..observers {
        effect(move || receive(a.get()));
    }
    writes(a, observers, |a, i| a.set(i))
}

fn set_sibling() -> Run {
    let (a, b) = (signal(0), signal(0));
    effect(move || receive(b.get()));
    writes(a, 0, |a, i| a.set(i))
}

/// A signal for which every write is a change.
fn always<T: Clone + 'static>(value: T) -> Signal<T> {
    Signal::new_with_eq_fn(value, |_, _| false)
}

fn set_string() -> Run {
    let name = always(String::new());
    effect(move || receive(name.get().len() as u64));
    string_writes(name, |name, value| name.set(value))
}

/// Observes `a.b.c`, and returns the field `b`.
fn observe_path(c: Signal<u64>) -> Signal<Signal<u64>> {
    let b = always(c);
    let a = always(b);
    effect(move || receive(a.get().get().get()));
    b
}

fn path3() -> Run {
    let c = signal(0);
    observe_path(c);
    writes(c, 1, |c, i| c.set(i))
}

fn path3_rewire() -> Run {
    let leaves = LEAVES.map(signal);
    rewires(observe_path(leaves[0]), move |b, side| b.set(leaves[side]))
}

/// The effect adds the fields itself, which is faster than going through a `Computed`.
fn computed() -> Run {
    let (a, b) = (signal(0), signal(STORED));
    effect(move || receive(a.get() + b.get()));
    sum_writes(a, |a, i| a.set(i))
}

fn add_remove() -> Run {
    churns(signal(0), |&mut a| effect(move || receive(a.get())).dispose(), |a, i| a.set(i))
}
