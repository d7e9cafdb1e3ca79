//! glib: a `GObject` subclass with derived properties, and a `notify` handler per observer.

use std::cell::{Cell, RefCell};
use std::hint::black_box;

use glib::prelude::*;
use glib::subclass::prelude::*;

use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

const ROWS: &[Row] = &[
    ("get", || reads(stored(), Model::a)),
    ("set_unobserved", || set(0)),
    ("set_sibling", set_sibling),
    ("set_1", || set(1)),
    ("set_8", || set(8)),
    ("set_1000", || set(1000)),
    ("set_string_1", set_string),
    ("add_remove", add_remove),
    ("create_drop", || creates(model)),
    ("kvc_get", kvc_get),
    ("kvc_set", kvc_set),
    ("bind_two_way", bind_two_way),
];

pub fn all() -> Vec<Case> {
    cases(Kind::Local, ROWS)
}

#[derive(Default, glib::Properties)]
#[properties(wrapper_type = Model)]
pub struct Fields {
    #[property(get, set)]
    a: Cell<u64>,
    #[property(get, set)]
    b: Cell<u64>,
    #[property(get, set)]
    c: Cell<u64>,
    #[property(get, set)]
    d: Cell<u64>,
    #[property(get, set)]
    x: Cell<f64>,
    #[property(get, set)]
    y: Cell<f64>,
    #[property(get, set)]
    name: RefCell<String>,
    #[property(get, set)]
    note: RefCell<String>,
}

#[glib::object_subclass]
impl ObjectSubclass for Fields {
    const NAME: &'static str = "BenchModel";
    type Type = Model;
}

#[glib::derived_properties]
impl ObjectImpl for Fields {}

glib::wrapper! {
    pub struct Model(ObjectSubclass<Fields>);
}

fn model() -> Model {
    glib::Object::new()
}

fn stored() -> Model {
    let model = model();
    model.set_a(STORED);
    model
}

fn set(observers: u64) -> Run {
    let model = model();
    for _ in 0..observers {
        model.connect_a_notify(|model| receive(model.a()));
    }
    writes(model, observers, |model, i| model.set_a(i))
}

fn set_sibling() -> Run {
    let model = model();
    model.connect_b_notify(|model| receive(model.b()));
    writes(model, 0, |model, i| model.set_a(i))
}

fn set_string() -> Run {
    let model = model();
    model.connect_name_notify(|model| receive(model.imp().name.borrow().len() as u64));
    string_writes(model, |model, name| model.set_name(name))
}

fn add_remove() -> Run {
    churns(
        model(),
        |model| model.disconnect(model.connect_a_notify(|model| receive(model.a()))),
        |model, i| model.set_a(i),
    )
}

fn kvc_get() -> Run {
    reads(stored(), |model| model.property(black_box("a")))
}

fn kvc_set() -> Run {
    writes(model(), 0, |model, i| model.set_property(black_box("a"), i))
}

/// Writes one side, and reads the other for the checksum.
fn bind_two_way() -> Run {
    let (left, right) = (model(), model());
    left.bind_property("a", &right, "a").bidirectional().build();
    writes((left, right), 1, |(left, right), i| {
        left.set_a(i);
        receive(right.a());
    })
}
