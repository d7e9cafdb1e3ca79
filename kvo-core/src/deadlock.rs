//! Finds lock cycles between threads.
//!
//! A thread that has to wait while it holds locks enters itself in one table. What a waiting thread holds cannot
//! change, so the thread that closes a cycle sees all of it.

use crate::mailbox::ThreadId;
use parking_lot::Mutex;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    Write,
}

/// A lock, by address, held or wanted in some mode.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) lock: usize,
    pub(crate) mode: Mode,
}

impl Claim {
    pub(crate) fn excludes(self, other: Self) -> bool {
        self.lock == other.lock && (self.mode == Mode::Write || other.mode == Mode::Write)
    }
}

struct Waiter {
    thread: ThreadId,
    wants: Claim,
    holds: Vec<Claim>,
}

static WAITERS: Mutex<Vec<Waiter>> = Mutex::new(Vec::new());

/// This thread's entry in the table.
pub(crate) struct Waiting(ThreadId);

impl Waiting {
    /// Returns `None` if the wait would never end.
    pub(crate) fn begin(wants: Claim, holds: Vec<Claim>) -> Option<Self> {
        let thread = ThreadId::current();
        let mut waiters = WAITERS.lock();
        let mut unvisited: Vec<&Waiter> = waiters.iter().collect();
        let mut wanted = vec![wants];
        while let Some(claim) = wanted.pop() {
            let blocks = |holds: &[Claim]| holds.iter().any(|held| held.excludes(claim));
            if blocks(&holds) {
                return None;
            }
            wanted
                .extend(unvisited.extract_if(.., |waiter| blocks(&waiter.holds)).map(|waiter| waiter.wants));
        }
        waiters.push(Waiter { thread, wants, holds });
        Some(Self(thread))
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITERS.lock().retain(|waiter| waiter.thread != self.0);
    }
}
