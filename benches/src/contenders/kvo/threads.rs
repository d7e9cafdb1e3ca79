//! Observed writes on several threads. The time is wall time divided by all the writes.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::Instant;

use kvo_core::prelude::*;

use crate::harness::{Row, Run};
use crate::workload::{receive, take_checksum};

pub const ROWS: &[Row] = &[
    ("threads_1", || write_all(vec![None])),
    ("threads_2_separate", || write_all(vec![None, None])),
    ("threads_2_one_object", || write_all(vec![Some(counter()); 2])),
    ("threads_8_one_object", || write_all(vec![Some(counter()); 8])),
];

#[derive(Observable)]
struct Counter {
    count: u64,
}

fn counter() -> CounterRef {
    let counter = CounterRef::new(Counter { count: 0 });
    counter.observe(key_path!(Counter.count), |_, count| receive(*count)).detach();
    counter
}

/// One thread for each entry. `None` stands for an object that the thread makes for itself.
fn write_all(counters: Vec<Option<CounterRef>>) -> Run {
    // Threads take long to start and to get a core each, so every turn is this many times longer than asked for.
    const STRETCH: u32 = 16;
    Box::new(move |iters| {
        let each = (iters * u64::from(STRETCH)).div_ceil(counters.len() as u64);
        let ready = Barrier::new(counters.len());
        let write = |shared: &Option<CounterRef>| {
            let counter = shared.clone().unwrap_or_else(counter);
            ready.wait();
            let start = Instant::now();
            (0..each).for_each(|_| black_box(&counter).set_count(black_box(1)));
            (start, Instant::now(), take_checksum())
        };
        let spans = thread::scope(|scope| {
            let threads = Vec::from_iter(counters.iter().map(|counter| scope.spawn(|| write(counter))));
            Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
        });
        assert_eq!(spans.iter().map(|span| span.2).sum::<u64>(), each * spans.len() as u64, "wrong checksum");
        let (start, end) = (spans.iter().map(|span| span.0).min(), spans.iter().map(|span| span.1).max());
        (end.unwrap() - start.unwrap()) / STRETCH
    })
}
