//! The derive, on the structs and in the surroundings that real programs have.

mod enums;
mod generics;
mod hygiene;
pub mod lints;
mod names;
mod options;
mod shapes;
mod visibility;

use kvo_core::Reference;
use kvo_core::prelude::*;
use kvo_tests::Log;

/// The new values that an observer of `path` hears while `write` runs.
fn heard<H, P>(object: &H, path: P, write: impl FnOnce()) -> Vec<P::Value>
where
    H: Reference + kvo_core::IsA<P::Root>,
    P: KeyPath<Leaf: Clone, Value: Clone>,
{
    let log = Log::new();
    let sink = log.clone();
    let _watch = object.observe_local(path, move |_, value| sink.push(value.clone()));
    write();
    log.take()
}
