//! The data lock: a reader-writer lock or a borrow count, which reports a wait that could never end.

use crate::deadlock::{Claim, Mode, Waiting};
use crate::hint::unlikely;
use crate::pause::Pause;
use crate::sync::{RawRwLock, thread_local};
use parking_lot::lock_api::{RawRwLock as _, RawRwLockRecursiveTimed as _, RawRwLockTimed as _};
use std::cell::Cell;
use std::time::Duration;
use std::{iter, ptr};

/// Every method takes `local`, which must be the same for all calls on one lock. A local lock must be used on
/// one thread.
pub(super) struct Lock {
    shared: RawRwLock,
    /// The number of readers, or -1 for a writer.
    borrows: Cell<i32>,
}

/// Why a lock can never be had.
#[derive(Clone, Copy)]
pub(super) enum Conflict {
    /// This thread holds it.
    Borrowed,
    /// Its holder waits, perhaps indirectly, for this thread.
    Cycle,
}

/// A lock held by this thread while code of the user's runs. Frames form a list through the stack.
struct Frame {
    claim: Claim,
    outer: *const Frame,
}

thread_local! {
    static INNERMOST: Cell<*const Frame> = const { Cell::new(ptr::null()) };
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.with(|innermost| innermost.set(self.outer));
    }
}

/// Runs `f` on the locks that this thread holds.
fn with_held<R>(f: impl FnOnce(&mut dyn Iterator<Item = Claim>) -> R) -> R {
    // SAFETY: a frame is in the list only while the call of `holding` that owns it runs, which is a caller of ours.
    let follow = |frame: *const Frame| unsafe { frame.as_ref() };
    let frames = iter::successors(follow(INNERMOST.with(Cell::get)), |frame| follow(frame.outer));
    f(&mut frames.map(|frame| frame.claim))
}

impl Lock {
    #[inline]
    pub(super) fn new() -> Self {
        Self { shared: RawRwLock::INIT, borrows: Cell::new(0) }
    }

    fn claim(&self, mode: Mode) -> Claim {
        Claim { lock: ptr::from_ref(self).addr(), mode }
    }

    #[inline(always)]
    pub(super) fn try_acquire(&self, local: bool, mode: Mode) -> bool {
        match (local, mode) {
            (false, Mode::Read) => self.shared.try_lock_shared(),
            (false, Mode::Write) => self.shared.try_lock_exclusive(),
            (true, _) => {
                let borrows = self.borrows.get();
                let free = if mode == Mode::Read { borrows >= 0 } else { borrows == 0 };
                if unlikely(!free) {
                    return false;
                }
                self.borrows.set(if mode == Mode::Read { borrows + 1 } else { -1 });
                true
            }
        }
    }

    #[inline(always)]
    pub(super) fn acquire(&self, local: bool, mode: Mode) -> Result<(), Conflict> {
        match self.try_acquire(local, mode) {
            true => Ok(()),
            false if local => Err(Conflict::Borrowed),
            false => self.wait(mode),
        }
    }

    #[cold]
    fn wait(&self, mode: Mode) -> Result<(), Conflict> {
        let wanted = self.claim(mode);
        let held: Vec<Claim> = with_held(|held| held.collect());
        if held.is_empty() {
            match mode {
                Mode::Read => self.shared.lock_shared(),
                Mode::Write => self.shared.lock_exclusive(),
            }
            return Ok(());
        }
        if held.iter().any(|claim| claim.excludes(wanted)) {
            return Err(Conflict::Borrowed);
        }
        // A reader that holds locks must not queue behind a waiting writer: the wait table has no edge for that.
        // So it reads recursively, and tries afresh now and then.
        let patience = Duration::from_millis(2);
        let attempt = || match mode {
            Mode::Read => self.shared.try_lock_shared_recursive_for(patience),
            Mode::Write => self.shared.try_lock_exclusive_for(patience),
        };
        if !attempt() {
            let _waiting = Waiting::begin(wanted, held).ok_or(Conflict::Cycle)?;
            while !attempt() {}
        }
        Ok(())
    }

    /// # Safety
    ///
    /// This thread must have acquired the lock in `mode`, and not released it.
    #[inline(always)]
    pub(super) unsafe fn release(&self, local: bool, mode: Mode) {
        match (local, mode) {
            (true, Mode::Read) => self.borrows.set(self.borrows.get() - 1),
            (true, Mode::Write) => self.borrows.set(0),
            // SAFETY: the caller holds it.
            (false, Mode::Read) => unsafe { self.shared.unlock_shared() },
            // SAFETY: the caller holds it.
            (false, Mode::Write) => unsafe { self.shared.unlock_exclusive() },
        }
    }

    /// Runs `f`, which may be the user's, with deliveries paused and on record that this thread holds the lock.
    ///
    /// # Safety
    ///
    /// This thread must hold the lock in `mode` until `f` returns.
    #[inline(always)]
    pub(super) unsafe fn holding<R>(&self, local: bool, mode: Mode, f: impl FnOnce() -> R) -> R {
        let _pause = Pause::new();
        if local {
            return f();
        }
        let frame = Frame { claim: self.claim(mode), outer: INNERMOST.with(Cell::get) };
        INNERMOST.with(|innermost| innermost.set(&raw const frame));
        f()
    }

    /// Whether we are inside [`holding`](Self::holding) for a write of this thread-safe lock.
    pub(super) fn is_written_here(&self) -> bool {
        with_held(|mut held| (&mut held).any(|claim| claim.excludes(self.claim(Mode::Read))))
    }
}
