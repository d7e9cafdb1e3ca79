//! Borrowing an object's struct under its data lock.

use super::AnyObject;
use super::lock::{Conflict, Lock};
use super::object::Header;
use crate::deadlock::Mode;
use crate::model::Data;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

#[cold]
#[track_caller]
pub(super) fn refuse(conflict: Conflict, object: &AnyObject, mode: Mode, key: &str) -> ! {
    let class = object.isa().nominal().name();
    let place = if key.is_empty() { class.into() } else { format!("{class}.{key}") };
    match (conflict, mode) {
        (Conflict::Borrowed, Mode::Read) => {
            panic!("cannot read `{place}` inside a closure that is mutating the same object")
        }
        (Conflict::Borrowed, Mode::Write) => {
            panic!("cannot write `{place}` inside a closure that borrows the same object")
        }
        (Conflict::Cycle, _) => panic!(
            "deadlock avoided: `{place}` is borrowed by a thread that is waiting for an object borrowed here \
             (a lock cycle); copy what you need out of one object before borrowing the other"
        ),
    }
}

/// The data lock, held for writing if `WRITE`. Not `Send`.
pub(crate) struct Held<'a, const WRITE: bool> {
    pub(super) object: &'a AnyObject,
    /// The object's. Held apart, so that it need not be found again after a store.
    pub(super) header: &'a Header,
    pub(super) local: bool,
    thread: PhantomData<*const ()>,
}

impl<'a, const WRITE: bool> Held<'a, WRITE> {
    const MODE: Mode = if WRITE { Mode::Write } else { Mode::Read };

    /// Releases the lock when dropped, so the caller must have it by then.
    #[inline(always)]
    fn new(object: &'a AnyObject, local: bool) -> Self {
        Self { object, header: object.header(), local, thread: PhantomData }
    }

    /// `key` is for the panic message, and may be empty.
    ///
    /// # Safety
    ///
    /// `local` must be what `Header::enter` would return.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn acquire(object: &'a AnyObject, local: bool, key: &str) -> Self {
        if let Err(conflict) = object.header().lock.acquire(local, Self::MODE) {
            refuse(conflict, object, Self::MODE, key);
        }
        Self::new(object, local)
    }

    /// # Safety
    ///
    /// As for `acquire`.
    #[inline(always)]
    pub(super) unsafe fn try_acquire(object: &'a AnyObject, local: bool) -> Option<Self> {
        let held = ManuallyDrop::new(Self::new(object, local));
        held.header.lock.try_acquire(local, Self::MODE).then(|| ManuallyDrop::into_inner(held))
    }

    #[inline(always)]
    fn holding<R>(&self, f: impl FnOnce() -> R) -> R {
        // SAFETY: `self` holds the lock, and is borrowed until `f` returns.
        unsafe { self.header.lock.holding(self.local, Self::MODE, f) }
    }
}

impl<const WRITE: bool> Drop for Held<'_, WRITE> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: acquired when `self` was made, on this thread.
        unsafe { self.header.lock.release(self.local, Self::MODE) }
    }
}

/// An object's struct, or part of it, borrowed under the data lock.
///
/// Code of the user's, `Clone` and `Drop` included, must run inside `lend`. Elsewhere a use of the same object
/// would hang rather than panic, and a write to another would deliver under this lock.
pub(crate) struct Guard<'a, T: ?Sized, const WRITE: bool> {
    pub(super) held: Held<'a, WRITE>,
    data: NonNull<T>,
    borrow: PhantomData<&'a mut T>,
}

pub(crate) type Reading<'a, T> = Guard<'a, T, false>;
pub(crate) type Writing<'a, T> = Guard<'a, T, true>;

impl<'a, T: ?Sized, const WRITE: bool> Guard<'a, T, WRITE> {
    /// # Safety
    ///
    /// `data` must point to a `T` that the held lock protects.
    #[inline(always)]
    pub(super) unsafe fn new(held: Held<'a, WRITE>, data: NonNull<T>) -> Self {
        Self { held, data, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn object(&self) -> &'a AnyObject {
        self.held.object
    }

    #[inline(always)]
    pub(crate) fn is_local(&self) -> bool {
        self.held.local
    }

    #[inline(always)]
    pub(crate) fn lend<R>(&self, f: impl FnOnce(&T) -> R) -> R {
        self.held.holding(|| f(self))
    }
}

impl<'a, T: ?Sized> Writing<'a, T> {
    #[inline(always)]
    pub(crate) fn map<U: ?Sized>(mut self, part: impl FnOnce(&mut T) -> &mut U) -> Writing<'a, U> {
        let data = NonNull::from(part(&mut self));
        Guard { held: self.held, data, borrow: PhantomData }
    }

    /// Widens the borrow to the object's whole struct.
    #[inline]
    pub(crate) fn whole(self) -> Writing<'a, dyn Data> {
        Guard { data: self.held.object.data(), held: self.held, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn lend_mut<R>(&mut self, f: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: as in `deref_mut`.
        let data = unsafe { self.data.as_mut() };
        self.held.holding(|| f(data))
    }
}

/// A [`Writing`] that fits in two registers, for passing to a thunk. Forgetting to unpack it keeps the lock.
pub(crate) struct Packed<'a, T>(&'a AnyObject, NonNull<T>, PhantomData<&'a mut T>);

impl<'a, T> Packed<'a, T> {
    #[inline(always)]
    pub(crate) fn new(guard: Writing<'a, T>) -> Self {
        let guard = ManuallyDrop::new(guard);
        Self(guard.held.object, guard.data, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn unpack(self) -> Writing<'a, T> {
        let local = self.0.is_local();
        self.unpack_as(local)
    }

    #[inline(always)]
    fn unpack_as(self, local: bool) -> Writing<'a, T> {
        Guard { held: Held::new(self.0, local), data: self.1, borrow: PhantomData }
    }
}

/// A [`Packed`] whose kind is known at compile time.
pub(crate) struct PackedAs<'a, T, const LOCAL: bool>(Packed<'a, T>);

impl<'a, T, const LOCAL: bool> PackedAs<'a, T, LOCAL> {
    #[inline(always)]
    pub(crate) fn new(guard: Writing<'a, T>) -> Self {
        assert!(guard.is_local() == LOCAL);
        Self(Packed::new(guard))
    }

    #[inline(always)]
    pub(crate) fn unpack(self) -> Writing<'a, T> {
        self.0.unpack_as(LOCAL)
    }
}

impl<T: ?Sized, const WRITE: bool> Deref for Guard<'_, T, WRITE> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { self.data.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Writing<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held for writing, and `self` is borrowed uniquely.
        unsafe { self.data.as_mut() }
    }
}

impl AnyObject {
    /// Locks the whole struct. `key` is for the panic message, and may be empty.
    #[inline]
    #[track_caller]
    pub(crate) fn lock<const WRITE: bool>(&self, key: &str) -> Guard<'_, dyn Data, WRITE> {
        // SAFETY: `local` comes from `enter`, and the data is this object's.
        unsafe { Guard::new(Held::acquire(self, self.header().enter(), key), self.data()) }
    }
}

/// A re-entrant lock that guards no data, with the data lock's detection of cycles.
pub(crate) struct Gate(Lock);

// SAFETY: its lock is never used as a local one, so the `Cell` in it is never touched.
unsafe impl Sync for Gate {}

impl Gate {
    pub(crate) fn new() -> Self {
        Self(Lock::new())
    }

    /// Runs `f` with the gate shut to other threads, and deliveries paused.
    #[track_caller]
    pub(crate) fn shut<R>(&self, object: &AnyObject, f: impl FnOnce() -> R) -> R {
        if self.0.is_written_here() {
            return f();
        }
        match self.try_shut(f) {
            Some(result) => result,
            None => refuse(Conflict::Cycle, object, Mode::Write, ""),
        }
    }

    /// As [`shut`](Self::shut), unless the gate is shut by this thread or by one that waits for it.
    pub(crate) fn try_shut<R>(&self, f: impl FnOnce() -> R) -> Option<R> {
        struct Open<'a>(&'a Lock);

        impl Drop for Open<'_> {
            fn drop(&mut self) {
                // SAFETY: made only after acquiring the lock.
                unsafe { self.0.release(false, Mode::Write) }
            }
        }

        self.0.acquire(false, Mode::Write).ok()?;
        let _open = Open(&self.0);
        // SAFETY: held until `_open` is dropped.
        Some(unsafe { self.0.holding(false, Mode::Write, f) })
    }
}
