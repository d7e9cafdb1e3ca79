//! Queueing a change, or holding and merging it until its batch ends.

use super::backlog::{self, Job};
use super::proxy;
use crate::dispatch::{self, Task};
use crate::mailbox::ThreadId;
use crate::notice::{Head, Phase, Record, Topic};
use crate::raw::{AnyObject, Books};
use std::mem;

/// A key keeps room for this many changes from one batch to the next.
const KEPT: usize = 4;

/// Queues a record, or holds it for the end of the batch. Returns it if it was merged into an earlier one.
#[inline]
pub(super) fn enqueue(mut books: Books<'_, '_>, object: &AnyObject, mut record: Record) -> Option<Record> {
    let (topic, thread) = (record.head.topic, ThreadId::current());
    if books.topic(topic).holder.is_some_and(|holder| holder != thread) {
        // Another thread's batch wrote the key first. Its merging ends here.
        let_go(&mut books, topic, |books, job| backlog::push(books, None, job));
    }
    if !dispatch::is_batching() {
        backlog::post(&mut books, object, Job::Change(record));
        return None;
    }
    record.head.batched = true;
    if books.topic(topic).holder.replace(thread).is_none() {
        books.caution(true);
        dispatch::at_batch_end(Task::new(object, end_batch, topic.position() as u64));
    }
    let joined = books.topic(topic).joined.max(books.topic(Topic::ANY_KEY).joined);
    let held = &mut books.topic(topic).held;
    if record.head.phase == Phase::Final {
        // A listener that joined between two writes must hear the second alone, so they stay apart.
        let mergeable = |last: &Head| {
            last.phase == Phase::Final && joined < last.seq && last.origin == record.head.origin
        };
        if held
            .last_mut()
            .is_some_and(|last| mergeable(&last.head) && last.payload.absorb(&mut *record.payload))
        {
            return Some(record);
        }
        if let Some(earlier) = held.iter_mut().rfind(|earlier| earlier.head.phase == Phase::Final) {
            earlier.head.more = true;
            record.head.continues = true;
        }
    }
    held.push(record);
    None
}

fn end_batch(object: &AnyObject, topic: u64) {
    let mut books = object.books();
    let topic = Topic::at(topic as usize);
    match books.topic(topic).holder.is_some_and(ThreadId::is_current) {
        true => let_go(&mut books, topic, |books, job| backlog::post(books, object, job)),
        // Another thread queued them, and they may not have been delivered yet.
        false => {
            proxy::await_errands(object, books.backlog.next_ticket());
            backlog::post(&mut books, object, Job::FollowUp(topic));
        }
    }
}

/// Ends the holding of a key's changes, and has them queued.
fn let_go(books: &mut Books<'_, '_>, topic: Topic, queue: impl Fn(&mut Books<'_, '_>, Job)) {
    books.caution(false);
    let mut held = mem::take(&mut books.topic(topic).held);
    held.drain(..).for_each(|record| queue(books, Job::Change(record)));
    let state = books.topic(topic);
    state.holder = None;
    if held.capacity() <= KEPT {
        state.held = held;
    }
}
