//! Errands: delivering another thread's batched change or initial notice, and that thread's wait for all that comes
//! of it.
//!
//! A thread waits only when it has nothing else queued, so it has delivered its own errands and no cycle can form. If
//! those led to errands of yet other threads, it passes its waits for them on.

use super::wait::{Wait, ring};
use crate::dispatch::{self, Stage, Task};
use crate::mailbox::ThreadId;
use crate::raw::{AnyObject, Books};
use crate::sync::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Those of one object.
#[derive(Default)]
pub(super) struct Errands {
    /// The tickets of their jobs.
    running: BTreeSet<u64>,
    remainders: BTreeMap<ThreadId, Arc<Remainder>>,
}

/// What a thread still waits for when it has delivered its errands.
struct Remainder {
    waits: Vec<Task>,
    /// The threads that have these waits in their queues.
    heirs: Mutex<BTreeSet<ThreadId>>,
}

impl Errands {
    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty() && self.remainders.is_empty()
    }
}

/// Notes that this thread runs the job with this ticket, until what its observers write has been delivered too.
pub(super) fn begin(books: &mut Books<'_, '_>, ticket: u64) {
    fn end(object: &AnyObject, _: u64) {
        // It may hold the last handles of objects, so it outlives the books.
        let _remainder = object.books().errands.remainders.remove(&ThreadId::current());
    }
    books.errands.running.insert(ticket);
    dispatch::schedule(Stage::Last, Task::new(books.object(), report, ticket));
    dispatch::schedule(Stage::Done, Task::new(books.object(), end, ticket));
}

/// Reports this errand as delivered, and with it all others of this thread's, so that they share one remainder.
fn report(object: &AnyObject, ticket: u64) {
    if !object.books().errands.running.contains(&ticket) {
        return;
    }
    let heirs = Mutex::new([ThreadId::current()].into());
    let remainder = Arc::new(Remainder { waits: dispatch::queued(Stage::Wait), heirs });
    for end in dispatch::queued(Stage::Done) {
        let mut books = end.object.books();
        let was_running = books.errands.running.remove(&end.argument);
        let _earlier = (was_running && !remainder.waits.is_empty())
            .then(|| books.errands.remainders.insert(ThreadId::current(), remainder.clone()));
        ring(books);
    }
}

/// Has the outermost write wait for the errands that the jobs `before` this ticket turn into.
pub(super) fn await_all(object: &AnyObject, before: u64) {
    // No other thread runs a local object's jobs, or could take this wait on.
    if !object.is_local() {
        dispatch::schedule(Stage::Wait, Task::new(object, wait, before));
    }
}

fn wait(object: &AnyObject, before: u64) {
    let (mut wait, mut books) = (Wait::default(), object.books());
    while books.errands.running.first().is_some_and(|&ticket| ticket < before) {
        if books.backlog.stalled {
            return;
        }
        if wait.is_over(0) {
            // Their threads are stuck elsewhere, and later batches need not find that out again.
            return books.errands.running.retain(|&ticket| ticket >= before);
        }
        wait.pause(books);
        books = object.books();
    }
    for remainder in books.errands.remainders.values() {
        if remainder.heirs.lock().insert(ThreadId::current()) {
            remainder.waits.iter().for_each(|wait| dispatch::schedule(Stage::Wait, wait.clone()));
        }
    }
}
