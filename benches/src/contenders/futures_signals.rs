//! futures-signals: a `Mutable` per field.
//!
//! An observer is a signal's stream, polled once after each write.

use futures_core::Stream;
use futures_signals::map_ref;
use futures_signals::signal::{Mutable, Signal, SignalExt};
use futures_signals::signal_vec::{MutableVec, SignalVecExt, VecDiff};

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
    ("path3", path3),
    ("path3_rewire", path3_rewire),
    ("computed", computed),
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
    a: Mutable<u64>,
    b: Mutable<u64>,
    c: Mutable<u64>,
    d: Mutable<u64>,
    x: Mutable<f64>,
    y: Mutable<f64>,
    name: Mutable<String>,
    note: Mutable<String>,
}

/// The signal's changes, after its initial value.
fn changes<S: Signal + Unpin>(signal: S) -> impl Stream<Item = S::Item> + Unpin {
    let mut stream = signal.to_stream();
    poll(&mut stream);
    stream
}

fn get() -> Run {
    let model = Model::default();
    model.a.set(STORED);
    reads(model, |model| model.a.get())
}

fn set_unobserved() -> Run {
    writes(Model::default(), 0, |model, i| model.a.set(i))
}

fn set_sibling() -> Run {
    let model = Model::default();
    let stream = changes(model.b.signal());
    writes((model, stream), 0, |(model, _), i| model.a.set(i))
}

fn set_1() -> Run {
    let model = Model::default();
    let stream = changes(model.a.signal());
    writes((model, stream), 1, |(model, stream), i| {
        model.a.set(i);
        receive(poll(stream));
    })
}

fn set(observers: u64) -> Run {
    let model = Model::default();
    let streams: Vec<_> = (0..observers).map(|_| changes(model.a.signal())).collect();
    writes((model, streams), observers, |(model, streams), i| {
        model.a.set(i);
        streams.iter_mut().map(poll).for_each(receive);
    })
}

fn set_string() -> Run {
    let model = Model::default();
    let stream = changes(model.name.signal_ref(String::len));
    string_writes((model, stream), |(model, stream), name| {
        model.name.set(name);
        receive(poll(stream) as u64);
    })
}

type Link<T> = Mutable<Mutable<T>>;

/// Observes `a.b.c`, and returns the fields `a` and `b` with the stream.
fn observe_path(
    c: &Mutable<u64>,
) -> (Link<Mutable<u64>>, Link<u64>, impl Stream<Item = u64> + Unpin + use<>) {
    let b = Mutable::new(c.clone());
    let a = Mutable::new(b.clone());
    let path = a.signal_ref(|b| b.signal_ref(|c| c.signal()).flatten()).flatten();
    (a, b, changes(path))
}

fn path3() -> Run {
    let c = Mutable::new(0);
    let path = observe_path(&c);
    writes((c, path), 1, |(c, (_, _, stream)), i| {
        c.set(i);
        receive(poll(stream));
    })
}

fn path3_rewire() -> Run {
    let leaves = LEAVES.map(Mutable::new);
    rewires(observe_path(&leaves[0]), move |(_, b, stream), side| {
        b.set(leaves[side].clone());
        receive(poll(stream));
    })
}

fn computed() -> Run {
    let model = Model::default();
    model.b.set(STORED);
    let (a, b) = (model.a.signal(), model.b.signal());
    let stream = changes(map_ref!(a, b => *a + *b));
    sum_writes((model, stream), |(model, stream), i| {
        model.a.set(i);
        receive(poll(stream));
    })
}

/// A dropped signal stays in its field's list until the next write, so the list would grow without
/// limit here. The harness's write after each turn prunes it, untimed.
fn add_remove() -> Run {
    churns(Model::default(), |model| drop(std::hint::black_box(model.a.signal())), |model, i| model.a.set(i))
}

fn vec_push() -> Run {
    let list = MutableVec::new();
    let edits = list.signal_vec().to_stream();
    pushes(
        (list, edits),
        |(list, edits), i| {
            list.lock_mut().push(i);
            if let VecDiff::Push { value } = poll(edits) {
                receive(value);
            }
        },
        |(list, edits)| {
            list.lock_mut().clear();
            poll(edits);
        },
    )
}
