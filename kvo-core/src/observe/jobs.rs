//! Queueing jobs in an object's backlog, and seeing them through.
//!
//! Jobs run in the order they were queued, each on the thread that queued it. A thread also runs its own jobs, on
//! all objects, in that order, and waits only while it has no turn. So waits cannot form a cycle. A thread that
//! waits in vain for a second stops insisting on who runs what.

use super::backlog::{Job, advance, push};
use super::delivery::{broadcast, open_mail, release, try_call};
use super::entry::Call;
use super::listener::Id;
use super::wait::{Wait, ring};
use super::{errand, staging};
use crate::dispatch::{self, About, Stage, Task, guarded};
use crate::hint::unlikely;
use crate::mailbox::ThreadId;
use crate::notice::{Head, Notice, Payload, Phase, Record, Topic};
use crate::raw::{AnyObject, Books, Flag, Turn};

/// Queues a job for this thread.
#[inline(never)]
pub(super) fn post(books: &mut Books<'_, '_>, job: Job) {
    let (run, id): (fn(&AnyObject, u64), _) = match job {
        Job::Change(Record { head, payload }) => return post_change(books, head, payload),
        Job::Begin(id) => (see_begun, id),
        Job::Forwarded(id, ..) | Job::Missed(id, _) | Job::Settle(id) => (see_through, id),
        Job::Land(_) | Job::FollowUp(_) => (see_through, Id::NONE),
    };
    await_next(books, run, About::Slot(id.slot() as u32));
    books.backlog.count(&job, 1);
    push(books, Some(ThreadId::current()), || job);
}

/// As [`post`], for a caller that has not opened the books.
#[inline(never)]
pub(super) fn post_to(host: &AnyObject, job: Job) {
    post(&mut host.books(), job);
}

/// As [`post`]. It takes the record in parts, which stay in registers: copying a whole one stalls the processor.
#[inline(always)]
pub(super) fn post_change(books: &mut Books<'_, '_>, head: Head, payload: Box<dyn Payload>) {
    await_next(books, see_through, head.topic.key_index().map_or(About::Slot(u32::MAX), About::Key));
    push(books, Some(ThreadId::current()), || Job::Change(Record { head, payload }));
}

/// Has this thread `run` the ticket that is given out next.
#[inline(always)]
fn await_next(books: &Books<'_, '_>, run: fn(&AnyObject, u64), about: About) {
    let task = Task::new(books.object(), run, books.backlog.next_ticket());
    dispatch::schedule(Stage::Deliver, Task { about, ..task });
}

#[inline]
pub(super) fn schedule_settle(host: &AnyObject, id: Id, stage: Stage) {
    fn settle(host: &AnyObject, id: u64) {
        let id = Id(id);
        if !try_call(host, id, Call::Settle) {
            post_to(host, Job::Settle(id));
        }
    }
    dispatch::schedule(stage, Task::new(host, settle, id.0));
}

/// Queues a notice of the host's own for one of its listeners, if that one's `Begin` or notices of earlier writes to
/// other objects may be waiting. Returns whether it did.
pub(super) fn relay_later(host: &AnyObject, id: Id, has_begun: bool, tag: u32, notice: &Notice<'_>) -> bool {
    let behind = host.info().desk.has(Flag::Jobs) && (!has_begun || host.books().backlog.forwarded > 0);
    if behind {
        let job = Job::Forwarded(id, tag, notice.to_record());
        post_to(host, job);
    }
    behind
}

/// As [`see_through`], and waits for what comes of the initial notice if another thread has delivered that.
fn see_begun(object: &AnyObject, ticket: u64) {
    see_through(object, ticket);
    if !object.books().errands.is_empty() {
        errand::await_all(object, ticket + 1);
    }
}

/// Returns once the job with this ticket has been run, or left to another thread.
fn see_through(object: &AnyObject, ticket: u64) {
    let this_thread = ThreadId::current();
    let mut wait = Wait::default();
    loop {
        let mut books = object.books();
        let Some(position) = ticket.checked_sub(books.backlog.started) else { return };
        let (next, ref job) = books.backlog.jobs[0];
        let may_run = next.is_none_or(|thread| thread == this_thread) || matches!(job, Job::Begin(_));
        if let Some(mut turn) = books.take_turn() {
            if may_run {
                run_next(books, &mut turn, object);
                release(turn, object);
                if position == 0 {
                    return wait.step_aside(object);
                }
                continue;
            }
            books.return_turn(turn);
            if wait.is_over(books.backlog.started) {
                // The next job's thread is stuck elsewhere. Adopt what it left here.
                books.backlog.jobs.iter_mut().filter(|job| job.0 == next).for_each(|job| job.0 = None);
                continue;
            }
        } else if books.backlog.stalled || wait.is_over(books.backlog.started) {
            books.backlog.stalled = true;
            books.backlog.leave(position as usize);
            return;
        }
        wait.pause(books);
    }
}

/// Lets go of a turn whose flags are up.
#[cold]
pub(super) fn hand_over<'a>(mut turn: Turn<'a>, object: &'a AnyObject) {
    loop {
        open_mail(&mut turn, object);
        let mut books = object.books();
        if turn.has(Flag::Mail) {
            continue;
        }
        if books.backlog.jobs.front().is_some_and(|job| job.0.is_none()) {
            run_next(books, &mut turn, object);
        } else {
            books.return_turn(turn);
            return moved(books);
        }
    }
}

/// Unlocks the books after the backlog has moved.
#[inline(always)]
fn moved(mut books: Books<'_, '_>) {
    books.backlog.stalled = false;
    ring(books);
}

#[inline(always)]
fn run_next(mut books: Books<'_, '_>, turn: &mut Turn<'_>, object: &AnyObject) {
    if unlikely(books.backlog.is_errand()) {
        let ticket = books.backlog.started;
        errand::begin(&mut books, ticket);
    }
    match books.backlog.jobs.pop_front().expect("the caller saw a job").1 {
        Job::Change(Record { head, payload }) => {
            start(books, turn, object);
            guarded(
                #[inline(always)]
                || {
                    dispatch::acting_as(head.origin, || deliver(turn, object, head, &*payload));
                    drop(payload);
                },
            );
        }
        job => run_other(books, turn, object, job),
    }
}

#[inline(never)]
fn run_other(mut books: Books<'_, '_>, turn: &mut Turn<'_>, object: &AnyObject, job: Job) {
    books.backlog.count(&job, -1);
    start(books, turn, object);
    guarded(|| match job {
        Job::Change(_) => unreachable!("`run_next` delivers changes"),
        Job::Forwarded(id, tag, record) => turn.call(object, id, Call::Hear(tag, &record.notice())),
        Job::Missed(id, tag) => turn.call(object, id, Call::Missed(tag)),
        Job::Begin(id) => turn.begin(object, id),
        Job::Settle(id) => turn.call(object, id, Call::Settle),
        Job::Land(seq) => staging::land_if_still_staged(object, seq),
        Job::FollowUp(topic) => {
            [topic, Topic::ANY_KEY].into_iter().for_each(|topic| turn.follow_up(object, topic))
        }
    });
}

/// Unlocks the books for a job that has been taken from the queue.
#[inline(always)]
fn start(mut books: Books<'_, '_>, turn: &mut Turn<'_>, object: &AnyObject) {
    advance(&mut books);
    moved(books);
    open_mail(turn, object);
}

#[inline(always)]
fn deliver(turn: &mut Turn<'_>, object: &AnyObject, head: Head, payload: &dyn Payload) {
    if (head.batched || head.manual) && !head.continues && !head.more && payload.is_void() {
        if head.stale {
            broadcast(turn, object, &Notice::new(Head { phase: Phase::Silent, ..head }, payload));
        }
        return broadcast(turn, object, &Notice::new(Head { void: true, ..head }, payload));
    }
    if head.owes_prior && !head.continues {
        broadcast(turn, object, &Notice::new(Head { phase: Phase::Prior, ..head }, payload));
    }
    broadcast(turn, object, &Notice::new(head, payload));
}
