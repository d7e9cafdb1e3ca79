//! The books: the lock on an object's ledger, held briefly and never while code of the user's runs.

use super::AnyObject;
use super::desk::{Desk, Flag, TAKEN};
use super::guard::{Held, Writing, refuse};
use super::turn::{Focus, Turn};
use crate::deadlock::Mode;
use crate::hint::{rarely, unlikely};
use crate::observe::{Ledger, Table};
use crate::sync::Ordering;
use parking_lot::lock_api::RawMutex as _;
use std::marker::PhantomData;
use std::mem;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

/// An object, or a guard that has locked it already.
pub(crate) trait HasBooks {
    fn object(&self) -> &AnyObject;
    fn open_books(&self) -> Books<'_, '_>;
}

impl HasBooks for AnyObject {
    #[inline(always)]
    fn object(&self) -> &AnyObject {
        self
    }

    #[inline(always)]
    fn open_books(&self) -> Books<'_, '_> {
        self.books()
    }
}

impl HasBooks for Held<'_, true> {
    #[inline(always)]
    fn object(&self) -> &AnyObject {
        self.object
    }

    #[inline(always)]
    fn open_books(&self) -> Books<'_, '_> {
        self.books()
    }
}

impl AnyObject {
    #[inline(always)]
    pub(crate) fn books(&self) -> Books<'_, '_> {
        // SAFETY: the argument comes from `enter`.
        unsafe { self.books_as(self.header().enter()) }
    }

    /// # Safety
    ///
    /// `local` must be what `Header::enter` would return.
    #[inline(always)]
    pub(super) unsafe fn books_as(&self, local: bool) -> Books<'_, '_> {
        // SAFETY: passed on from the caller.
        let desk = &unsafe { self.header().entered_info() }.unwrap_or_else(|| self.create_info()).desk;
        let locked = match local {
            true => Locked::No,
            false if self.header().lock.try_acquire(false, Mode::Write) => Locked::Write,
            false => self.contend(desk),
        };
        Books::open(self, desk, local, locked)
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

impl<'a> Held<'a, true> {
    #[inline(always)]
    fn desk(&self) -> Option<&'a Desk> {
        // SAFETY: the lock shows that this thread may use the object.
        unsafe { self.header.entered_info() }.map(|info| &info.desk)
    }

    #[inline(always)]
    fn books(&self) -> Books<'a, '_> {
        Books::open(
            self.object,
            self.desk().unwrap_or_else(|| &self.object.create_info().desk),
            self.local,
            Locked::No,
        )
    }
}

impl<'a, T: ?Sized> Writing<'a, T> {
    /// The ledger, which this guard's lock covers.
    #[inline(always)]
    pub(crate) fn books(&self) -> Books<'a, '_> {
        self.held.books()
    }

    /// This guard, with its type erased.
    #[inline(always)]
    pub(crate) fn cover(&self) -> &Held<'a, true> {
        &self.held
    }

    /// A glance at the ledger, if there is one. It cannot panic, which keeps callers' values in registers.
    #[inline(always)]
    pub(crate) fn glance<R>(&self, f: impl FnOnce(&Ledger) -> R) -> Option<R> {
        let desk = self.held.desk().filter(|desk| !unlikely(desk.open.replace(true)))?;
        // SAFETY: this guard covers the ledger, and the flag keeps any `Books` from it.
        let result = f(unsafe { &*desk.ledger.get() });
        desk.open.set(false);
        Some(result)
    }

    /// Takes the turn if no flag is up and `pick` finds its part of the table. It cannot panic either.
    #[inline(always)]
    pub(crate) fn take_idle_turn<P>(
        &self,
        pick: impl FnOnce(&mut Table) -> Option<&mut P>,
    ) -> Option<Focus<'a, P>> {
        let desk = self.held.desk()?;
        // An open `Books` may have lent out the table.
        if desk.state.load(Ordering::Acquire) | u8::from(desk.open.get()) != 0 {
            rarely();
            return None;
        }
        desk.state.store(TAKEN, Ordering::Relaxed);
        let mut turn = mem::ManuallyDrop::new(Turn { desk, local: self.held.local });
        let Some(part) = pick(&mut turn).map(NonNull::from) else {
            desk.state.store(0, Ordering::Relaxed);
            return None;
        };
        Some(Focus { turn: mem::ManuallyDrop::into_inner(turn), part })
    }
}

/// What was locked to get at the ledger. A whole word: moving a struct whose bytes were written one by one stalls
/// the processor.
#[derive(Clone, Copy)]
#[repr(usize)]
enum Locked {
    No,
    Write,
    Read,
}

/// The locked ledger of an object that lives for `'a`.
pub(crate) struct Books<'a, 'lock> {
    object: &'a AnyObject,
    desk: &'a Desk,
    local: bool,
    locked: Locked,
    ledger: PhantomData<&'lock mut Ledger>,
}

impl<'a> Books<'a, '_> {
    /// This thread must have what guards the ledger, for as long as the result lives.
    #[inline(always)]
    fn open(object: &'a AnyObject, desk: &'a Desk, local: bool, locked: Locked) -> Self {
        assert!(!desk.open.replace(true), "the ledger is open already");
        Self { object, desk, local, locked, ledger: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn object(&self) -> &'a AnyObject {
        self.object
    }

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
        let state = self.desk.state.load(Ordering::Acquire);
        (!unlikely(state & bits != 0)).then(|| {
            self.desk.state.store(state | TAKEN, Ordering::Relaxed);
            Turn { desk: self.desk, local: self.local }
        })
    }

    /// The table, if the turn is free and no mail is waiting.
    #[inline(always)]
    pub(crate) fn free_table(&mut self) -> Option<&mut Table> {
        if self.desk.state.load(Ordering::Acquire) & (TAKEN | Flag::Mail as u8) != 0 {
            rarely();
            return None;
        }
        // SAFETY: no `Turn` exists, and none can be made while the books are open, except through `self`.
        Some(unsafe { &mut *self.desk.table.get() })
    }

    /// Gives the turn back whatever flags are up.
    #[inline]
    pub(crate) fn return_turn(&mut self, turn: Turn<'a>) {
        assert!(ptr::eq(turn.desk, self.desk));
        mem::forget(turn);
        // With both the books and the turn, nobody else can be changing the state.
        self.desk.state.store(self.desk.state.load(Ordering::Relaxed) & !TAKEN, Ordering::Release);
    }

    #[inline(always)]
    pub(crate) fn raise(&mut self, flag: Flag) {
        self.change_state(|state| state | flag as u8);
    }

    #[inline(always)]
    pub(crate) fn lower(&mut self, flag: Flag) {
        self.change_state(|state| state & !(flag as u8));
    }

    #[inline(always)]
    fn change_state(&mut self, change: impl Fn(u8) -> u8) {
        let state = self.desk.state.load(Ordering::Acquire);
        // Only a turn's holder changes the state without the books, and that of a local object is this thread.
        if self.local || state & TAKEN == 0 {
            self.desk.state.store(change(state), Ordering::Release);
        } else {
            _ = self
                .desk
                .state
                .fetch_update(Ordering::AcqRel, Ordering::Acquire, |state| Some(change(state)));
        }
    }
}

impl Drop for Books<'_, '_> {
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
        self.desk.open.set(false);
        match self.locked {
            Locked::No => {}
            // SAFETY: `books` took it.
            Locked::Write => unsafe { self.object.header().lock.release(false, Mode::Write) },
            Locked::Read => unlock_shared(self.object, self.desk),
        }
    }
}

impl Deref for Books<'_, '_> {
    type Target = Ledger;

    #[inline(always)]
    fn deref(&self) -> &Ledger {
        // SAFETY: one `Books` is open at a time.
        unsafe { &*self.desk.ledger.get() }
    }
}

impl DerefMut for Books<'_, '_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Ledger {
        // SAFETY: one `Books` is open at a time, and it is borrowed uniquely.
        unsafe { &mut *self.desk.ledger.get() }
    }
}
