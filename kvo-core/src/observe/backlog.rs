//! An object's queue, for deliveries that cannot happen on the spot.

use super::listener::Id;
use crate::hint::unlikely;
use crate::mailbox::ThreadId;
use crate::notice::{Head, Payload, Phase, Record, Topic};
use crate::raw::{Books, Flag};
use std::collections::VecDeque;

/// Its tag is a whole word, so that it is moved in whole words.
#[repr(usize)]
pub(super) enum Job {
    Change(Record),
    /// A notice for one listener, under a tag.
    Forwarded(Id, u32, Record),
    Missed(Id, u32),
    /// Lets a new listener hear, and settles it. Its thread may be in a batch, so whoever waits behind it runs it.
    Begin(Id),
    Settle(Id),
    /// Lands the staged write with this number.
    Land(u64),
    /// Another thread delivered this thread's changes of a topic. What it forwarded may still be on its way.
    FollowUp(Topic),
}

/// A job without a thread is run by whoever has the turn when it comes up.
type Jobs = VecDeque<(Option<ThreadId>, Job)>;

/// An empty queue keeps room for this many jobs.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Backlog {
    pub(super) jobs: Jobs,
    /// The ticket of the first job.
    pub(super) started: u64,
    /// The turn's holder has kept a writer waiting for too long, and has not moved since.
    pub(super) stalled: bool,
    /// How many of the jobs are `Forwarded`.
    pub(super) forwarded: u32,
    /// How many are `Begin`.
    beginning: u32,
}

impl Backlog {
    #[inline(always)]
    pub(super) fn next_ticket(&self) -> u64 {
        self.started + self.jobs.len() as u64
    }

    /// Whether another thread has to wait for what comes of the first job, if this one runs it.
    #[inline(always)]
    pub(super) fn is_errand(&self) -> bool {
        match &self.jobs[0] {
            // A new listener hears a staged change that is queued ahead of its `Begin`, and first shows its initial value.
            (thread, Job::Change(record)) => thread.is_none() && record.head.batched || self.beginning > 0,
            (thread, Job::Begin(_)) => !thread.is_some_and(ThreadId::is_current),
            _ => false,
        }
    }

    /// Leaves a job to whoever has the turn, and with it each `Begin` just ahead, whose thread may be long in coming.
    #[cold]
    pub(super) fn leave(&mut self, position: usize) {
        self.jobs[position].0 = None;
        let ahead = self.jobs.range_mut(..position).rev();
        ahead.take_while(|job| matches!(job, (Some(_), Job::Begin(_)))).for_each(|job| job.0 = None);
    }

    pub(super) fn count(&mut self, job: &Job, step: i32) {
        match job {
            Job::Forwarded(..) => self.forwarded = self.forwarded.wrapping_add_signed(step),
            Job::Begin(_) => self.beginning = self.beginning.wrapping_add_signed(step),
            _ => {}
        }
    }

    /// The change that a staged write queued, which waits behind its landing.
    pub(super) fn change(&mut self, seq: u64) -> &mut Record {
        let found = self.jobs.iter_mut().rev().find_map(|(_, job)| match job {
            Job::Change(record) if record.head.seq == seq && record.head.phase == Phase::Final => {
                Some(record)
            }
            _ => None,
        });
        found.expect("a write lands before its change is delivered")
    }
}

/// Queues a change for nobody in particular. It must be followed by a job that a thread waits for.
pub(super) fn leave_change(books: &mut Books<'_, '_>, head: Head, payload: Box<dyn Payload>) {
    let position = books.backlog.jobs.len();
    push(books, None, || Job::Change(Record { head, payload }));
    books.backlog.leave(position);
}

#[inline(always)]
pub(super) fn push(books: &mut Books<'_, '_>, thread: Option<ThreadId>, job: impl FnOnce() -> Job) {
    #[cold]
    fn grow(jobs: &mut Jobs, item: (Option<ThreadId>, Job)) {
        jobs.reserve_exact(jobs.len().max(1));
        jobs.push_back(item);
    }
    if books.backlog.jobs.is_empty() {
        books.raise(Flag::Jobs);
    }
    // As in `list::push`.
    match &mut books.backlog.jobs {
        jobs if jobs.len() == jobs.capacity() => grow(jobs, (thread, job())),
        jobs => jobs.push_back((thread, job())),
    }
}

/// Counts a job that has been taken from the front.
#[inline(always)]
pub(super) fn advance(books: &mut Books<'_, '_>) {
    books.backlog.started += 1;
    if books.backlog.jobs.is_empty() {
        books.lower(Flag::Jobs);
        if unlikely(books.backlog.jobs.capacity() > KEPT) {
            books.backlog.jobs = Jobs::new();
        }
    }
}
