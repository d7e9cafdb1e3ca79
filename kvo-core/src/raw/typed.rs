//! Typed pointers to objects, which skip the checks that their type has already made.

use super::guard::{Guard, Held, Reading, Writing};
use super::kind::ThreadSafe;
use super::object::{ANY_FLAG, INHERITS};
use super::{AnyObject, Kind, SyncIf};
use crate::class::Class;
use crate::hint::unlikely;
use crate::model::{Data, Observable, Reference};
use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

type Invariant<T> = fn(T) -> T;

/// What a generated handle wraps: a strong pointer to an object of kind `K` whose top-most struct is `R`.
///
/// Invariants: the object is local exactly if `K` is, and then this thread is its owner, because `Local` makes
/// the type neither `Send` nor `Sync`. Unless the object inherits, its struct is an `R`.
#[repr(transparent)]
pub struct Ref<R, K: Kind> {
    object: ManuallyDrop<AnyObject>,
    types: PhantomData<(Invariant<R>, K)>,
}

// SAFETY: `K` is `Shared`, so the object is not local, and its struct is `Send + Sync`.
unsafe impl<R, K: ThreadSafe> Send for Ref<R, K> {}
// SAFETY: as above.
unsafe impl<R, K: ThreadSafe> Sync for Ref<R, K> {}

impl<R: 'static, K: Kind> Ref<R, K> {
    #[inline(always)]
    pub(crate) fn new<T: Data + SyncIf<K>>(class: impl FnOnce() -> &'static Class, data: T) -> Self {
        let inherits = TypeId::of::<T>() != TypeId::of::<R>();
        // SAFETY: `SyncIf` promises `Send + Sync` unless `K` is local.
        let object = unsafe { AnyObject::allocate(class, data, K::LOCAL, inherits) };
        Self { object: ManuallyDrop::new(object), types: PhantomData }
    }

    #[inline]
    pub(crate) fn from_object(object: AnyObject) -> Option<Self> {
        let fits = object.inherits() || object.isa().shape().type_id == TypeId::of::<R>();
        (fits && object.is_local() == K::LOCAL && object.is_reachable())
            .then(|| Self { object: ManuallyDrop::new(object), types: PhantomData })
    }

    #[inline(always)]
    pub(crate) fn object(&self) -> &AnyObject {
        &self.object
    }
}

impl<R, K: Kind> Clone for Ref<R, K> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: by the type's invariant.
        Self { object: ManuallyDrop::new(unsafe { self.object.retain(K::LOCAL) }), types: PhantomData }
    }
}

impl<R, K: Kind> Drop for Ref<R, K> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: by the type's invariant; the field is never dropped.
        unsafe { self.object.release(K::LOCAL) }
    }
}

/// An object that this thread may use, seen as a `T`. Locking it panics if it has no such part.
pub(crate) struct View<'a, T> {
    object: &'a AnyObject,
    /// It came from a handle, so unless it inherits, its struct is a `T::Root`.
    typed: bool,
    /// Not `Send`, and invariant.
    types: PhantomData<*mut T>,
}

impl<T> Clone for View<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<'a, T: Observable> View<'a, T> {
    #[inline(always)]
    pub(crate) fn of(handle: &'a T::Handle) -> Self {
        let raw: &Ref<T::Root, T::Kind> = Reference::raw(handle);
        Self { object: &raw.object, typed: true, types: PhantomData }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn of_any(object: &'a AnyObject) -> Self {
        assert!(object.header().enter() == T::Kind::LOCAL);
        Self { object, typed: false, types: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn object(self) -> &'a AnyObject {
        self.object
    }

    #[inline(always)]
    fn is_root(self) -> bool {
        self.typed && TypeId::of::<T>() == TypeId::of::<T::Root>()
    }

    /// The struct is a `T` and nothing more.
    #[inline(always)]
    fn is_exact(self) -> bool {
        if self.is_root() {
            !self.object.inherits()
        } else {
            self.object.isa().shape().type_id == TypeId::of::<T>()
        }
    }

    /// `key` is for the panic message, and may be empty.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn read(self, key: &str) -> Reading<'a, T> {
        self.lock(key)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn write(self, key: &str) -> Writing<'a, T> {
        self.lock(key)
    }

    /// Locks an object that is a `T` and nothing more, if that needs no wait.
    #[inline(always)]
    pub(crate) fn read_if_exact(self) -> Option<Reading<'a, T>> {
        self.lock_if_exact(INHERITS)
    }

    /// Locks an object that is a `T` and has no hooks of its own, if that needs no wait.
    #[inline(always)]
    pub(crate) fn write_if_ordinary(self) -> Option<Writing<'a, T>> {
        self.lock_if_exact(ANY_FLAG)
    }

    /// Gives up if any of `flags` is set once the lock is held. They must include `INHERITS`.
    #[inline(always)]
    fn lock_if_exact<const WRITE: bool>(self, flags: u8) -> Option<Guard<'a, T, WRITE>> {
        let flags = match self.is_root() {
            true => flags,
            false if self.is_exact() => flags & !INHERITS,
            false => return None,
        };
        // A local object's flags cannot change meanwhile, and testing them first lets a brief borrow compile to nothing.
        let flagged = || unlikely(self.object.has_any(flags));
        if T::Kind::LOCAL && flagged() {
            return None;
        }
        // SAFETY: both constructors establish the kind and the thread. The struct was seen to be a `T`, or else is one
        // because it does not inherit.
        unsafe {
            let data = NonNull::new_unchecked(self.object.data_as::<T>());
            let held = Held::try_acquire(self.object, T::Kind::LOCAL)?;
            if !T::Kind::LOCAL && flagged() { None } else { Some(Guard::new(held, data)) }
        }
    }

    #[inline(always)]
    #[track_caller]
    fn lock<const WRITE: bool>(self, key: &str) -> Guard<'a, T, WRITE> {
        // SAFETY: both constructors establish the kind and the thread. An exact object's struct is a `T`.
        unsafe {
            let held = Held::acquire(self.object, T::Kind::LOCAL, key);
            let exact = NonNull::new_unchecked(self.object.data_as::<T>());
            Guard::new(held, if unlikely(!self.is_exact()) { self.object.part::<T, WRITE>() } else { exact })
        }
    }
}
