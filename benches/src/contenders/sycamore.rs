//! sycamore-reactive: a signal per field, and an effect per observer.
//!
//! Signals are independent, so a row makes only those that it uses.

use sycamore_reactive::{Signal, create_child_scope, create_effect, create_root, create_signal};

use super::OnDrop;
use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

const ROWS: &[Row] = &[
    ("get", || rooted(|| reads(create_signal(STORED), |a| a.get()))),
    ("set_unobserved", || rooted(|| set(0))),
    ("set_sibling", || rooted(set_sibling)),
    ("set_1", || rooted(|| set(1))),
    ("set_8", || rooted(|| set(8))),
    ("set_1000", || rooted(|| set(1000))),
    ("set_string_1", || rooted(set_string)),
    ("path3", || rooted(path3)),
    ("path3_rewire", || rooted(path3_rewire)),
    ("computed", || rooted(computed)),
    ("add_remove", || rooted(add_remove)),
    ("create_drop", || rooted(create_drop)),
];

pub fn all() -> Vec<Case> {
    cases(Kind::Local, ROWS)
}

/// Sets up and runs a workload inside a reactive root of its own.
fn rooted(setup: fn() -> Run) -> Run {
    let root = create_root(|| {});
    let mut run = root.run_in(setup);
    let dispose = OnDrop(move || root.dispose());
    Box::new(move |iters| {
        let _owned = &dispose;
        root.run_in(|| run(iters))
    })
}

fn set(observers: u64) -> Run {
    let a = create_signal(0);
    for _ in 0..observers {
        create_effect(move || receive(a.get()));
    }
    writes(a, observers, |a, i| a.set(i))
}

fn set_sibling() -> Run {
    let (a, b) = (create_signal(0), create_signal(0));
    create_effect(move || receive(b.get()));
    writes(a, 0, |a, i| a.set(i))
}

fn set_string() -> Run {
    let name = create_signal(String::new());
    create_effect(move || receive(name.with(String::len) as u64));
    string_writes(name, |name, value| name.set(value))
}

/// Observes `a.b.c`, and returns the field `b`.
fn observe_path(c: Signal<u64>) -> Signal<Signal<u64>> {
    let b = create_signal(c);
    let a = create_signal(b);
    create_effect(move || receive(a.get().get().get()));
    b
}

fn path3() -> Run {
    let c = create_signal(0);
    observe_path(c);
    writes(c, 1, |c, i| c.set(i))
}

fn path3_rewire() -> Run {
    let leaves = LEAVES.map(create_signal);
    rewires(observe_path(leaves[0]), move |b, side| b.set(leaves[side]))
}

fn computed() -> Run {
    let (a, b) = (create_signal(0), create_signal(STORED));
    create_effect(move || receive(a.get() + b.get()));
    sum_writes(a, |a, i| a.set(i))
}

fn add_remove() -> Run {
    churns(
        create_signal(0),
        |&mut a| create_child_scope(|| create_effect(move || receive(a.get()))).dispose(),
        |a, i| a.set(i),
    )
}

fn create_drop() -> Run {
    creates(|| {
        let model = create_child_scope(|| {
            std::hint::black_box((
                [0_u64; 4].map(create_signal),
                [0.0_f64; 2].map(create_signal),
                [String::new(), String::new()].map(create_signal),
            ));
        });
        model.dispose();
    })
}
