//! An object's ledger and table, and the state that says who may touch them.

use super::AnyObject;
use super::object::Header;
use crate::hint::unlikely;
use crate::observe::{Info, Ledger, Table};
use crate::sync::{AtomicU8, Ordering, RawMutex};
use parking_lot::lock_api::RawMutex as _;
use std::cell::{Cell, UnsafeCell};
use std::ptr;

pub(super) const TAKEN: u8 = 1;

/// A reason not to take or give back the turn by the short way.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// Jobs are queued.
    Jobs = 2,
    /// Changes to the table are waiting.
    Mail = 4,
    /// The table alone does not say what a write has to do.
    Caution = 8,
}

pub(crate) struct Desk {
    /// Guarded by the data lock held for writing, or held for reading together with `readers`. So a write finds
    /// it locked already, and a closure that borrows the object can still add and remove observers.
    pub(super) ledger: UnsafeCell<Ledger>,
    /// Whether a `Books` has the ledger. Guarded like it.
    pub(super) open: Cell<bool>,
    pub(super) readers: RawMutex,
    /// `TAKEN` and the flags. Only a holder of the books sets bits, so taking the turn needs no atomic exchange.
    pub(super) state: AtomicU8,
    /// Guarded by the turn, and by the books while the turn is free.
    pub(super) table: UnsafeCell<Table>,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self {
            ledger: UnsafeCell::default(),
            open: Cell::new(false),
            readers: RawMutex::INIT,
            state: AtomicU8::new(0),
            table: UnsafeCell::default(),
        }
    }

    pub(crate) fn into_parts(self) -> (Ledger, Table) {
        (self.ledger.into_inner(), self.table.into_inner())
    }

    /// Whether listeners are running, or jobs are queued.
    pub(crate) fn is_busy(&self) -> bool {
        self.state.load(Ordering::Acquire) & (TAKEN | Flag::Jobs as u8) != 0
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.state.load(Ordering::Relaxed) & flag as u8 != 0
    }
}

impl Header {
    /// # Safety
    ///
    /// `enter` must let this thread in, and a strong pointer must outlive the borrow.
    #[inline(always)]
    pub(super) unsafe fn entered_info(&self) -> Option<&Info> {
        let info = self.info.load(Ordering::Acquire);
        // SAFETY: it is a box that lives as long as any strong pointer.
        if unlikely(info.is_null()) { None } else { Some(unsafe { &*info }) }
    }
}

impl AnyObject {
    /// The observation info, if anything has needed it yet.
    #[inline]
    pub(crate) fn existing_info(&self) -> Option<&Info> {
        self.header().enter();
        // SAFETY: the thread was just checked.
        unsafe { self.header().entered_info() }
    }

    #[inline]
    pub(crate) fn info(&self) -> &Info {
        self.existing_info().unwrap_or_else(|| self.create_info())
    }

    #[cold]
    pub(super) fn create_info(&self) -> &Info {
        let new = Box::into_raw(Box::new(Info::new()));
        let race =
            self.header().info.compare_exchange(ptr::null_mut(), new, Ordering::AcqRel, Ordering::Acquire);
        if race.is_err() {
            // SAFETY: another thread's box went in, so ours was never shared.
            drop(unsafe { Box::from_raw(new) });
        }
        self.info()
    }
}
