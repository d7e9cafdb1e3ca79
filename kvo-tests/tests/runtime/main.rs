//! The class runtime: inheritance, the class graph, methods, hooks, associated values and categories.
//!
//! Classes live as long as the process, so a test that changes one declares a struct of its own.
#![forbid(unsafe_code)]

mod associations;
mod builder;
mod categories;
mod graph;
mod hooks;
mod inheritance;
mod lifecycle;
mod methods;

use kvo_core::prelude::*;
use kvo_tests::Log;
use std::sync::Barrier;
use std::thread;

type Changes<V> = Log<(V, V)>;

/// Logs the old and new value of each change.
fn watch<P>(object: &P::Root, path: P) -> (Observation, Changes<P::Value>)
where
    P: KeyPath<Value: Clone + Send>,
    P::Root: kvo_core::Reference<Kind = kvo_core::Shared>,
{
    let log = Log::new();
    let changes = log.clone();
    let observation = object.add_observer(path, Options::OLD | Options::NEW, move |_, change| {
        changes.push((change.old_value().unwrap().clone(), change.new_value().unwrap().clone()));
    });
    (observation, log)
}

/// Runs `f` on `threads` threads that start together.
fn race<R: Send>(threads: usize, f: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let (start, f) = (&Barrier::new(threads), &f);
    thread::scope(|scope| {
        let run = |thread| {
            scope.spawn(move || {
                start.wait();
                f(thread)
            })
        };
        let threads: Vec<_> = (0..threads).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
