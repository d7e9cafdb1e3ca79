//! Queueing a change, or holding and merging it until its batch ends.

use super::backlog::{self, Job};
use super::ledger::Held;
use crate::dispatch::{self, Task};
use crate::mailbox::ThreadId;
use crate::notice::{Head, Phase, Record, Topic};
use crate::raw::{AnyObject, Books};

/// Queues a record, or holds it for the end of the batch. Returns it if it was merged into an earlier one.
pub(super) fn enqueue(mut books: Books<'_, '_>, object: &AnyObject, mut record: Record) -> Option<Record> {
    let (topic, thread) = (record.head.topic, ThreadId::current());
    if let Some(foreign) = books.topic(topic).held.take_if(|held| held.thread != thread) {
        books.caution(false);
        // Another thread's batch wrote the key first. Its merging ends here.
        foreign.records.into_iter().for_each(|record| backlog::push(&mut books, None, Job::Change(record)));
    }
    if !dispatch::is_batching() {
        backlog::post(&mut books, object, Job::Change(record));
        return None;
    }
    record.head.batched = true;
    let joined = books.topic(topic).joined.max(books.topic(Topic::ANY_KEY).joined);
    if books.topic(topic).held.is_none() {
        books.caution(true);
    }
    let held = books.topic(topic).held.get_or_insert_with(|| {
        let task =
            Task { object: object.clone(), run: end_batch, argument: topic.position() as u64, key: None };
        dispatch::at_batch_end(task);
        Held { thread, records: Vec::new() }
    });
    if record.head.phase == Phase::Final {
        // A listener that joined between two writes must hear the second alone, so they stay apart.
        let mergeable = |last: &Head| {
            last.phase == Phase::Final && joined < last.seq && last.origin == record.head.origin
        };
        if held
            .records
            .last_mut()
            .is_some_and(|last| mergeable(&last.head) && last.payload.absorb(&mut *record.payload))
        {
            return Some(record);
        }
        if let Some(earlier) = held.records.iter_mut().rfind(|earlier| earlier.head.phase == Phase::Final) {
            earlier.head.more = true;
            record.head.continues = true;
        }
    }
    held.records.push(record);
    None
}

fn end_batch(object: &AnyObject, topic: u64) {
    let mut books = object.books();
    let topic = Topic::at(topic as usize);
    let held = books.topic(topic).held.take_if(|held| held.thread.is_current());
    match held.inspect(|_| books.caution(false)) {
        Some(held) => {
            held.records.into_iter().for_each(|record| backlog::post(&mut books, object, Job::Change(record)))
        }
        // Another thread queued them, and they may not have been delivered yet.
        None => backlog::post(&mut books, object, Job::FollowUp(topic)),
    }
}
