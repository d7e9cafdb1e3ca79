//! Whether this thread may deliver a notification right now.
//!
//! It may not inside an observer, a batch or a closure that borrows an object. Each of those holds a [`Pause`].

use crate::sync::thread_local;
use std::cell::Cell;

/// Set while this thread has work waiting for the last pause to end.
const WORK: u32 = 1;
const PAUSE: u32 = 2;

thread_local! {
    /// One word, so that the usual write tests it once.
    static STATE: Cell<u32> = const { Cell::new(0) };
}

/// Holds deliveries back. Ending it delivers nothing by itself; see `dispatch::Flush`.
pub(crate) struct Pause(());

impl Pause {
    #[inline]
    pub(crate) fn new() -> Self {
        STATE.with(|state| state.set(state.get() + PAUSE));
        Self(())
    }

    /// As `new`, for a caller that has seen [`is_idle`].
    #[inline]
    pub(crate) fn from_idle() -> Self {
        debug_assert!(is_idle());
        STATE.with(|state| state.set(PAUSE));
        Self(())
    }
}

impl Drop for Pause {
    #[inline]
    fn drop(&mut self) {
        STATE.with(|state| state.set(state.get() - PAUSE));
    }
}

/// Nothing is paused and nothing is waiting.
#[inline]
pub(crate) fn is_idle() -> bool {
    STATE.with(Cell::get) == 0
}

/// Nothing is paused, and work is waiting.
#[inline]
pub(crate) fn is_due() -> bool {
    STATE.with(Cell::get) == WORK
}

#[inline]
pub(crate) fn set_work(waiting: bool) {
    STATE.with(|state| state.set(state.get() & !WORK | u32::from(waiting)));
}

#[inline]
pub(crate) fn has_work() -> bool {
    STATE.with(Cell::get) & WORK != 0
}
