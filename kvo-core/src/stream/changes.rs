//! The stream of every change, which counts those that it had to drop.

use super::channel::{Buffer, Receiver, stream};
use super::values::copy;
use crate::change::{Change, Options};
use crate::model::{IsA, Reference};
use crate::path::KeyPath;
use std::collections::VecDeque;
use std::{error, fmt, mem};

/// The stream of [`Streams::changes`](super::Streams::changes).
#[must_use = "a stream does nothing unless it is polled"]
pub struct Changes<V>(Receiver<Queue<V>>);

stream!(Changes<V> => Result<Transition<V>, Lagged>);

/// One change of a key path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition<V> {
    /// The value before.
    pub old: V,
    /// The value after.
    pub new: V,
}

/// The reader of a [`Changes`] stream fell behind, and missed this many changes. The stream goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lagged(pub u64);

impl fmt::Display for Lagged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the stream's reader fell behind, and missed {} of its changes", self.0)
    }
}

impl error::Error for Lagged {}

struct Queue<V> {
    transitions: VecDeque<Transition<V>>,
    /// How many came before those, and were dropped.
    missed: u64,
}

impl<V> Buffer for Queue<V> {
    type Item = Result<Transition<V>, Lagged>;

    fn is_empty(&self) -> bool {
        self.transitions.is_empty()
    }

    fn pop(&mut self) -> Option<Self::Item> {
        match mem::take(&mut self.missed) {
            0 => self.transitions.pop_front().map(Ok),
            missed => Some(Err(Lagged(missed))),
        }
    }
}

#[track_caller]
pub(super) fn changes<H, P>(handle: &H, path: P, capacity: usize) -> Changes<P::Value>
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let (sender, receiver) = Receiver::open(Queue { transitions: VecDeque::new(), missed: 0 });
    let observer = move |_: &H, change: &Change<'_, P::Value>| {
        let Some((old, new)) = change.old_value().zip(change.new_value()) else { return };
        let transition = Transition { old: copy::<P>(old), new: copy::<P>(new) };
        sender.send(|queue| {
            let is_full = queue.transitions.len() == capacity;
            let oldest = is_full.then(|| queue.transitions.pop_front());
            queue.missed += u64::from(is_full);
            queue.transitions.push_back(transition);
            oldest
        });
    };
    Changes(receiver.connect(super::observe(handle, path, Options::OLD | Options::NEW, observer)))
}
