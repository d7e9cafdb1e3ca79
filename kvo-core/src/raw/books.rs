//! The two locks on an object's observation info: the books, held briefly, and the turn, held while observers run.

use super::AnyObject;
use super::guard::{Writing, refuse};
use crate::deadlock::Mode;
use crate::observe::{Info, Ledger, Table};
use crate::sync::{AtomicU8, Ordering, RawMutex};
use parking_lot::lock_api::RawMutex as _;
use std::cell::{RefCell, RefMut, UnsafeCell};
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::ptr;

const TAKEN: u8 = 1;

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
    ledger: RefCell<Ledger>,
    readers: RawMutex,
    /// `TAKEN` and the flags. Only a holder of the books sets bits, so taking the turn needs no atomic exchange.
    state: AtomicU8,
    /// Guarded by the turn.
    table: UnsafeCell<Table>,
}

impl Desk {
    pub(crate) fn new() -> Self {
        Self {
            ledger: RefCell::default(),
            readers: RawMutex::INIT,
            state: AtomicU8::new(0),
            table: Default::default(),
        }
    }

    pub(crate) fn into_parts(self) -> (Ledger, Table) {
        (self.ledger.into_inner(), self.table.into_inner())
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.state.load(Ordering::Relaxed) & flag as u8 != 0
    }
}

impl AnyObject {
    /// The observation info, if anything has needed it yet.
    #[inline]
    pub(crate) fn existing_info(&self) -> Option<&Info> {
        self.header().enter();
        // SAFETY: null, or a box that lives as long as any strong pointer.
        unsafe { self.header().info.load(Ordering::Acquire).as_ref() }
    }

    #[inline]
    pub(crate) fn info(&self) -> &Info {
        self.existing_info().unwrap_or_else(|| self.create_info())
    }

    #[cold]
    fn create_info(&self) -> &Info {
        let new = Box::into_raw(Box::new(Info::new()));
        let race =
            self.header().info.compare_exchange(ptr::null_mut(), new, Ordering::AcqRel, Ordering::Acquire);
        if race.is_err() {
            // SAFETY: another thread's box went in, so ours was never shared.
            drop(unsafe { Box::from_raw(new) });
        }
        self.info()
    }

    /// Locks the ledger. No code of the user's may run while it is locked.
    #[inline(always)]
    pub(crate) fn books(&self) -> Books<'_, '_> {
        let desk = &self.info().desk;
        let locked = match self.is_local() {
            true => Locked::No,
            false if self.header().lock.try_acquire(false, Mode::Write) => Locked::Write,
            false => self.contend(desk),
        };
        let key = Key { object: self, desk, locked };
        Books { ledger: desk.ledger.borrow_mut(), key }
    }

    /// Locks the ledger of a thread-safe object whose data lock is in use, and says how.
    #[cold]
    fn contend(&self, desk: &Desk) -> Locked {
        if self.header().lock.is_written_here() {
            return Locked::No;
        }
        if let Err(conflict) = self.header().lock.acquire(false, Mode::Read) {
            refuse(conflict, self, Mode::Read, "");
        }
        desk.readers.lock();
        Locked::Read
    }
}

impl<'a, T: ?Sized> Writing<'a, T> {
    /// The ledger, which this guard's lock covers.
    #[inline(always)]
    pub(crate) fn books(&self) -> Books<'a, '_> {
        let object = self.held.object;
        let desk = self.desk().unwrap_or_else(|| &object.create_info().desk);
        let key = Key { object, desk, locked: Locked::No };
        Books { ledger: desk.ledger.borrow_mut(), key }
    }

    /// As `books`, for a glance that cannot panic. Gives `None` if there is no ledger.
    #[inline(always)]
    pub(crate) fn with_ledger<R>(&self, f: impl FnOnce(&mut Ledger) -> Option<R>) -> Option<R> {
        f(&mut *self.desk()?.ledger.try_borrow_mut().ok()?)
    }

    #[inline(always)]
    fn desk(&self) -> Option<&'a Desk> {
        // SAFETY: as in `existing_info`; the guard shows that this thread may use the object.
        unsafe { self.held.object.header().info.load(Ordering::Acquire).as_ref() }.map(|info| &info.desk)
    }

    /// Takes the turn if no flag is up and `accept` agrees. It cannot panic, which keeps callers' values in registers.
    #[inline(always)]
    pub(crate) fn take_idle_turn<R>(
        &self,
        accept: impl FnOnce(&Table) -> Option<R>,
    ) -> Option<(Turn<'a>, R)> {
        let desk = self.desk()?;
        if desk.state.load(Ordering::Acquire) != 0 {
            return None;
        }
        desk.state.store(TAKEN, Ordering::Relaxed);
        let turn = ManuallyDrop::new(Turn { desk, local: self.held.local });
        let Some(accepted) = accept(&turn) else {
            desk.state.store(0, Ordering::Relaxed);
            return None;
        };
        Some((ManuallyDrop::into_inner(turn), accepted))
    }
}

/// What was locked to get at the ledger.
struct Key<'a> {
    object: &'a AnyObject,
    desk: &'a Desk,
    locked: Locked,
}

/// A whole word: moving a struct whose bytes were written one by one stalls the processor.
#[derive(Clone, Copy)]
#[repr(usize)]
enum Locked {
    No,
    Write,
    Read,
}

impl Drop for Key<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn unlock_shared(object: &AnyObject, desk: &Desk) {
            // SAFETY: `contend` took both.
            unsafe {
                desk.readers.unlock();
                object.header().lock.release(false, Mode::Read);
            }
        }
        match self.locked {
            Locked::No => {}
            // SAFETY: `books` took it.
            Locked::Write => unsafe { self.object.header().lock.release(false, Mode::Write) },
            Locked::Read => unlock_shared(self.object, self.desk),
        }
    }
}

/// The locked ledger of an object that lives for `'a`.
pub(crate) struct Books<'a, 'lock> {
    /// Declared first, so released before the key.
    ledger: RefMut<'lock, Ledger>,
    key: Key<'a>,
}

impl<'a> Books<'a, '_> {
    /// Takes the turn if it is free and nothing is waiting for it.
    #[inline(always)]
    pub(crate) fn take_idle_turn(&mut self) -> Option<Turn<'a>> {
        self.take_turn_unless(!(Flag::Caution as u8))
    }

    /// Takes the turn if it is free.
    #[inline]
    pub(crate) fn take_turn(&mut self) -> Option<Turn<'a>> {
        self.take_turn_unless(TAKEN)
    }

    #[inline(always)]
    fn take_turn_unless(&mut self, bits: u8) -> Option<Turn<'a>> {
        let state = self.key.desk.state.load(Ordering::Acquire);
        (state & bits == 0).then(|| {
            self.key.desk.state.store(state | TAKEN, Ordering::Relaxed);
            Turn { desk: self.key.desk, local: self.key.object.is_local() }
        })
    }

    /// Gives the turn back whatever flags are up.
    #[inline]
    pub(crate) fn return_turn(&mut self, turn: Turn<'a>) {
        assert!(ptr::eq(turn.desk, self.key.desk));
        mem::forget(turn);
        // With both the books and the turn, nobody else can be changing the state.
        self.key.desk.state.store(self.key.desk.state.load(Ordering::Relaxed) & !TAKEN, Ordering::Release);
    }

    pub(crate) fn raise(&mut self, flag: Flag) {
        self.key.desk.state.fetch_or(flag as u8, Ordering::AcqRel);
    }

    pub(crate) fn lower(&mut self, flag: Flag) {
        self.key.desk.state.fetch_and(!(flag as u8), Ordering::AcqRel);
    }
}

impl Deref for Books<'_, '_> {
    type Target = Ledger;

    #[inline(always)]
    fn deref(&self) -> &Ledger {
        &self.ledger
    }
}

impl DerefMut for Books<'_, '_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }
}

/// The right to run an object's listeners, and with it their table.
pub(crate) struct Turn<'a> {
    desk: &'a Desk,
    local: bool,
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
        } else if state.compare_exchange(TAKEN, 0, Ordering::Release, Ordering::Relaxed).is_err() {
            return Err(self);
        }
        mem::forget(self);
        Ok(())
    }
}

impl Drop for Turn<'_> {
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
