//! Waiting for another thread's delivery, but not for ever.

use crate::dispatch::{self, Stage, Task};
use crate::hint::unlikely;
use crate::raw::{AnyObject, Books, Flag};
use crate::sync::{Condvar, Instant, Mutex, SPINS, relax, sleep};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(1);
const NAP: Duration = Duration::from_micros(20);
const NAPS: u32 = 8;

/// Wakes the threads that sleep until something moves.
#[derive(Default)]
pub(super) struct Bell {
    mutex: Mutex<()>,
    moved: Condvar,
}

/// Unlocks the books, and has those who wait on the object look again.
#[inline(always)]
pub(super) fn ring(books: Books<'_, '_>) {
    #[cold]
    fn wake(object: &AnyObject) {
        let bell = &object.info().bell;
        drop(bell.mutex.lock());
        bell.moved.notify_all();
    }
    let (object, sleepers) = (books.object(), books.sleepers);
    drop(books);
    if sleepers > 0 {
        wake(object);
    }
}

/// One thread's wait for one thing.
#[derive(Default)]
pub(super) struct Wait {
    spins: u32,
    /// The ticket that was first in the queue when we last looked, and when we give up on it.
    deadline: Option<(u64, Instant)>,
}

impl Wait {
    /// Whether it has waited for [`PATIENCE`] with no change in `started`.
    pub(super) fn is_over(&mut self, started: u64) -> bool {
        match self.deadline {
            Some((seen, deadline)) if seen == started => Instant::now() >= deadline,
            _ => {
                self.deadline = Some((started, Instant::now() + PATIENCE));
                false
            }
        }
    }

    /// Ends a wait that has had its turn.
    ///
    /// Busy writers that came straight back would queue behind one another for ever, at a context switch for each write.
    /// So one that had to wait stays away, briefly, until those behind it have finished.
    #[inline(always)]
    pub(super) fn step_aside(self, object: &AnyObject) {
        fn stay_away(object: &AnyObject, _: u64) {
            (0..NAPS).take_while(|_| object.info().desk.has(Flag::Jobs)).for_each(|_| sleep(NAP));
        }
        if unlikely(self.spins > 0) && !dispatch::has_tasks(Stage::Done) {
            dispatch::schedule(Stage::Done, Task::new(object, stay_away, u64::MAX));
        }
    }

    pub(super) fn pause(&mut self, mut books: Books<'_, '_>) {
        let object = books.object();
        self.spins += 1;
        let Some((_, deadline)) = self.deadline.filter(|_| self.spins > SPINS) else {
            drop(books);
            return relax();
        };
        let bell = &object.info().bell;
        books.sleepers += 1;
        // Locked before the books are released, so the bell cannot ring in between.
        let mut guard = bell.mutex.lock();
        drop(books);
        bell.moved.wait_until(&mut guard, deadline);
        drop(guard);
        object.books().sleepers -= 1;
    }
}
