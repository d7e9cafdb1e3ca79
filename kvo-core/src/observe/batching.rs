//! Queueing a change, or holding and merging it until its batch ends.

use super::backlog::{self, Job};
use super::errand;
use super::jobs;
use super::list::push;
use crate::dispatch::{self, Task};
use crate::mailbox::ThreadId;
use crate::notice::{Head, Payload, Phase, Record, Topic};
use crate::raw::{AnyObject, Books};
use std::mem;

/// A key keeps room for this many changes from one batch to the next.
const KEPT: usize = 4;

/// Queues a record, or holds it for the end of the batch. Returns what is left if it was merged into an earlier one.
#[inline(never)]
pub(super) fn enqueue(books: Books<'_, '_>, record: Record) -> Option<Box<dyn Payload>> {
    enqueue_inline(books, record.head, record.payload)
}

/// As [`enqueue`], for the usual queued write.
#[inline(always)]
pub(super) fn enqueue_inline(
    mut books: Books<'_, '_>,
    head: Head,
    payload: Box<dyn Payload>,
) -> Option<Box<dyn Payload>> {
    #[cold]
    fn take_over(books: &mut Books<'_, '_>, topic: Topic) {
        let_go(books, topic, backlog::leave_change);
    }
    let (topic, thread) = (head.topic, ThreadId::current());
    if books.trail(topic).holder.is_some_and(|holder| holder != thread) {
        // Another thread's batch wrote the key first. Its merging ends here.
        take_over(&mut books, topic);
    }
    if !dispatch::is_batching() {
        jobs::post_change(&mut books, head, payload);
        return None;
    }
    let head = Head { batched: true, ..head };
    let state = books.trail(topic);
    if state.holder.replace(thread).is_some() {
        return merge(books, Record { head, payload });
    }
    push(&mut state.held, || Record { head, payload });
    books.caution(true);
    dispatch::at_batch_end(Task::new(books.object(), end_batch, topic.position() as u64));
    None
}

/// Holds a record behind others of the same batch.
#[inline(never)]
fn merge(mut books: Books<'_, '_>, mut record: Record) -> Option<Box<dyn Payload>> {
    let topic = record.head.topic;
    let joined = books.topic(topic).joined.max(books.topic(Topic::ANY_KEY).joined);
    let held = &mut books.trail(topic).held;
    if record.head.phase == Phase::Final {
        // A listener that joined between two writes must hear the second alone, so they stay apart.
        let mergeable = |last: &Head| {
            last.phase == Phase::Final && joined < last.seq && last.origin == record.head.origin
        };
        if held
            .last_mut()
            .is_some_and(|last| mergeable(&last.head) && last.payload.absorb(&mut *record.payload))
        {
            return Some(record.payload);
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
    match books.trail(topic).holder.is_some_and(ThreadId::is_current) {
        true => let_go(&mut books, topic, jobs::post_change),
        // Another thread queued them, and they may not have been delivered yet.
        false => {
            errand::await_all(object, books.backlog.next_ticket());
            drop(books);
            jobs::post_to(object, Job::FollowUp(topic));
        }
    }
}

/// Ends the holding of a key's changes, and has them queued.
#[inline(always)]
fn let_go(
    books: &mut Books<'_, '_>,
    topic: Topic,
    queue: impl Fn(&mut Books<'_, '_>, Head, Box<dyn Payload>),
) {
    books.caution(false);
    let mut held = mem::take(&mut books.trail(topic).held);
    held.reverse();
    while let Some(Record { head, payload }) = held.pop() {
        queue(books, head, payload);
    }
    let state = books.trail(topic);
    state.holder = None;
    if held.capacity() <= KEPT {
        state.held = held;
    }
}
