//! reactive_stores: a store of a plain struct, and an `ImmediateEffect` per observer.
//!
//! A write fires several triggers, so an observed write is a batch: each effect then runs once.

use reactive_graph::effect::{ImmediateEffect, batch};
use reactive_graph::prelude::*;
use reactive_stores::{ArcStore, Store};

use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

const ROWS: &[Row] = &[
    ("get", get),
    ("set_unobserved", set_unobserved),
    ("set_sibling", set_sibling),
    ("set_1", || set(1)),
    ("set_8", || set(8)),
    ("set_1000", || set(1000)),
    ("set_string_1", set_string),
    ("path3", path3),
    ("path3_rewire", path3_rewire),
    ("computed", computed),
    ("add_remove", add_remove),
    ("create_drop", || creates(|| ArcStore::new(Model::default()))),
];

pub fn all() -> Vec<Case> {
    cases(Kind::ThreadSafe, ROWS)
}

#[derive(Default, Store)]
#[expect(dead_code, reason = "the other fields give the model its size")]
struct Model {
    a: u64,
    b: u64,
    c: u64,
    d: u64,
    x: f64,
    y: f64,
    name: String,
    note: String,
}

#[derive(Default, Store)]
struct Root {
    a: Middle,
}

#[derive(Default, Store)]
struct Middle {
    b: Leaf,
}

#[derive(Default, Store)]
struct Leaf {
    c: u64,
}

fn model() -> Store<Model> {
    Store::new(Model::default())
}

fn get() -> Run {
    let model = model();
    model.a().set(STORED);
    reads(model, |model| model.a().get_untracked())
}

fn set_unobserved() -> Run {
    writes(model(), 0, |model, i| model.a().set(i))
}

fn set_sibling() -> Run {
    let model = model();
    let effect = ImmediateEffect::new(move || receive(model.b().get()));
    writes((model, effect), 0, |(model, _), i| model.a().set(i))
}

fn set(observers: u64) -> Run {
    let model = model();
    let effects: Vec<_> =
        (0..observers).map(|_| ImmediateEffect::new(move || receive(model.a().get()))).collect();
    writes((model, effects), observers, |(model, _), i| batch(|| model.a().set(i)))
}

fn set_string() -> Run {
    let model = model();
    let effect = ImmediateEffect::new(move || receive(model.name().with(String::len) as u64));
    string_writes((model, effect), |(model, _), name| batch(|| model.name().set(name)))
}

fn observed_path() -> (Store<Root>, ImmediateEffect) {
    let root = Store::new(Root::default());
    (root, ImmediateEffect::new(move || receive(root.a().b().c().get())))
}

fn path3() -> Run {
    writes(observed_path(), 1, |(root, _), i| batch(|| root.a().b().c().set(i)))
}

fn path3_rewire() -> Run {
    rewires(observed_path(), |(root, _), side| {
        batch(|| root.a().b().set(Leaf { c: LEAVES[side] }));
    })
}

fn computed() -> Run {
    let model = model();
    model.b().set(STORED);
    let effect = ImmediateEffect::new(move || receive(model.a().get() + model.b().get()));
    sum_writes((model, effect), |(model, _), i| batch(|| model.a().set(i)))
}

fn add_remove() -> Run {
    churns(
        model(),
        |&mut model| drop(ImmediateEffect::new(move || receive(model.a().get()))),
        |model, i| batch(|| model.a().set(i)),
    )
}
