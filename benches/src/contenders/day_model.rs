//! day-model: a store of a plain struct, and an effect per observer.
//!
//! Effects run when a batch ends, so an observed write is a batch of one. A store is never freed,
//! so there is no `create_drop`.

use day_model::{Store, project};
use day_reactive::{Binding, Effect, Scope, batch};

use super::OnDrop;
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
];

pub fn all() -> Vec<Case> {
    cases(Kind::Local, ROWS)
}

#[derive(Default)]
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

#[derive(Default)]
struct Root {
    a: Middle,
}

#[derive(Default)]
struct Middle {
    b: Leaf,
}

#[derive(Clone, Default)]
struct Leaf {
    c: u64,
}

/// Projects fields out of a store, in place of the accessors from the Day framework's derive.
macro_rules! field {
    ($source:ident $(. $name:ident)+) => {{
        let field = $source;
        $(let field = project(field, stringify!($name), |s| &s.$name, |s| &mut s.$name);)+
        field
    }};
}

fn store<T: Default>() -> Store<T> {
    Store::new(T::default())
}

/// Runs `effect` now and after each change, until the result is dropped.
fn observe(effect: impl Fn() + 'static) -> impl Sized {
    let scope = Scope::detached();
    scope.enter(|| Effect::new(effect));
    OnDrop(move || scope.dispose())
}

fn get() -> Run {
    let model = store::<Model>();
    field!(model.a).write(STORED);
    reads(model, |&model| field!(model.a).read())
}

fn set_unobserved() -> Run {
    writes(store::<Model>(), 0, |&mut model, i| field!(model.a).write(i))
}

fn set_sibling() -> Run {
    let model = store::<Model>();
    let effect = observe(move || receive(field!(model.b).read()));
    writes((model, effect), 0, |&mut (model, _), i| field!(model.a).write(i))
}

fn set(observers: u64) -> Run {
    let model = store::<Model>();
    let effects: Vec<_> = (0..observers).map(|_| observe(move || receive(field!(model.a).read()))).collect();
    writes((model, effects), observers, |&mut (model, _), i| batch(|| field!(model.a).write(i)))
}

fn set_string() -> Run {
    let model = store::<Model>();
    let effect = observe(move || {
        field!(model.name).with(|name| receive(name.map_or(0, String::len) as u64));
    });
    string_writes((model, effect), |&mut (model, _), name| batch(|| field!(model.name).write(name)))
}

/// The effect reads all of `a.b`: a reader of `a.b.c` alone is not told when `a.b` is replaced.
fn observed_path() -> (Store<Root>, impl Sized) {
    let root = store::<Root>();
    (root, observe(move || receive(field!(root.a.b).read().c)))
}

fn path3() -> Run {
    writes(observed_path(), 1, |&mut (root, _), i| batch(|| field!(root.a.b.c).write(i)))
}

fn path3_rewire() -> Run {
    rewires(observed_path(), |&mut (root, _), side| {
        batch(|| field!(root.a.b).write(Leaf { c: LEAVES[side] }));
    })
}

fn computed() -> Run {
    let model = store::<Model>();
    field!(model.b).write(STORED);
    let effect = observe(move || receive(field!(model.a).read() + field!(model.b).read()));
    sum_writes((model, effect), |&mut (model, _), i| batch(|| field!(model.a).write(i)))
}

fn add_remove() -> Run {
    churns(
        store::<Model>(),
        |&mut model| drop(observe(move || receive(field!(model.a).read()))),
        |&mut model, i| batch(|| field!(model.a).write(i)),
    )
}
