//! The turn: the lock on an object's table that is held while its listeners run.

use super::desk::{Desk, Flag, TAKEN};
use crate::hint::rarely;
use crate::observe::Table;
use crate::sync::Ordering;
use std::mem;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// The right to run an object's listeners, and with it their table. Only a holder of the books makes one.
pub(crate) struct Turn<'a> {
    pub(super) desk: &'a Desk,
    pub(super) local: bool,
}

impl<'a> Turn<'a> {
    #[inline(always)]
    pub(crate) fn desk(&self) -> &'a Desk {
        self.desk
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.desk.has(flag)
    }

    /// Gives the turn back without the books, unless a flag is up.
    #[inline(always)]
    pub(crate) fn try_release(self) -> Result<(), Self> {
        let state = &self.desk.state;
        if self.local && state.load(Ordering::Relaxed) == TAKEN {
            state.store(0, Ordering::Relaxed);
        } else if self.local
            || state.compare_exchange(TAKEN, 0, Ordering::Release, Ordering::Relaxed).is_err()
        {
            rarely();
            return Err(self);
        }
        mem::forget(self);
        Ok(())
    }
}

impl Drop for Turn<'_> {
    #[inline]
    fn drop(&mut self) {
        self.desk.state.fetch_and(!TAKEN, Ordering::Release);
    }
}

impl Deref for Turn<'_> {
    type Target = Table;

    #[inline(always)]
    fn deref(&self) -> &Table {
        // SAFETY: one `Turn` exists at a time.
        unsafe { &*self.desk.table.get() }
    }
}

impl DerefMut for Turn<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Table {
        // SAFETY: one `Turn` exists at a time, and it is borrowed uniquely.
        unsafe { &mut *self.desk.table.get() }
    }
}

/// A [`Turn`] that has found its part of the table.
pub(crate) struct Focus<'a, P> {
    pub(super) turn: Turn<'a>,
    /// Borrowed from the table, which nothing else reaches until the turn is taken out.
    pub(super) part: NonNull<P>,
}

impl<'a, P> Focus<'a, P> {
    #[inline(always)]
    pub(crate) fn part(&mut self) -> (&mut P, &'a Desk) {
        // SAFETY: see the field.
        (unsafe { self.part.as_mut() }, self.turn.desk)
    }

    #[inline(always)]
    pub(crate) fn into_turn(self) -> Turn<'a> {
        self.turn
    }
}
