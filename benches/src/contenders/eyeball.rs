//! eyeball: a `SharedObservable` per field, and eyeball-im's vector for the list.
//!
//! An observer is a subscriber, polled once after each write.

use eyeball::SharedObservable;
use eyeball_im::{ObservableVector, VectorDiff};

use super::poll;
use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

const ROWS: &[Row] = &[
    ("get", get),
    ("set_unobserved", set_unobserved),
    ("set_sibling", set_sibling),
    ("set_1", set_1),
    ("set_8", || set(8)),
    ("set_1000", || set(1000)),
    ("set_string_1", set_string),
    ("add_remove", add_remove),
    ("create_drop", || creates(Model::default)),
    ("vec_push", vec_push),
    ("stream_poll", set_1),
];

pub fn all() -> Vec<Case> {
    cases(Kind::ThreadSafe, ROWS)
}

#[derive(Default)]
#[expect(dead_code, reason = "the other fields give the model its size")]
struct Model {
    a: SharedObservable<u64>,
    b: SharedObservable<u64>,
    c: SharedObservable<u64>,
    d: SharedObservable<u64>,
    x: SharedObservable<f64>,
    y: SharedObservable<f64>,
    name: SharedObservable<String>,
    note: SharedObservable<String>,
}

fn get() -> Run {
    let model = Model::default();
    model.a.set(STORED);
    reads(model, |model| model.a.get())
}

fn set_unobserved() -> Run {
    writes(Model::default(), 0, |model, i| _ = model.a.set(i))
}

fn set_sibling() -> Run {
    let model = Model::default();
    let subscriber = model.b.subscribe();
    writes((model, subscriber), 0, |(model, _), i| _ = model.a.set(i))
}

fn set_1() -> Run {
    let model = Model::default();
    let subscriber = model.a.subscribe();
    writes((model, subscriber), 1, |(model, subscriber), i| {
        model.a.set(i);
        receive(poll(subscriber));
    })
}

fn set(observers: u64) -> Run {
    let model = Model::default();
    let subscribers: Vec<_> = (0..observers).map(|_| model.a.subscribe()).collect();
    writes((model, subscribers), observers, |(model, subscribers), i| {
        model.a.set(i);
        subscribers.iter_mut().map(poll).for_each(receive);
    })
}

fn set_string() -> Run {
    let model = Model::default();
    let subscriber = model.name.subscribe();
    string_writes((model, subscriber), |(model, subscriber), name| {
        model.name.set(name);
        receive(poll(subscriber).len() as u64);
    })
}

/// The subscriber is never polled, so it registers no waker.
fn add_remove() -> Run {
    churns(
        Model::default(),
        |model| drop(std::hint::black_box(model.a.subscribe())),
        |model, i| _ = model.a.set(i),
    )
}

/// The vector is written through `&mut`, so this leaves out the lock that sharing it would take.
fn vec_push() -> Run {
    let list = ObservableVector::new();
    let edits = list.subscribe().into_stream();
    pushes(
        (list, edits),
        |(list, edits), i| {
            list.push_back(i);
            if let VectorDiff::PushBack { value } = poll(edits) {
                receive(value);
            }
        },
        |(list, edits)| {
            list.clear();
            poll(edits);
        },
    )
}
