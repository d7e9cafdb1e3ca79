//! Typed pointers to objects, which skip the checks that their type has already made.

use super::guard::{Guard, Held, Reading, Writing};
use super::kind::ThreadSafe;
use super::{AnyObject, Kind, SyncIf};
use crate::class::Class;
use crate::model::{self, Data, Observable, Reference};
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
    #[inline]
    pub(crate) fn new<T: Data + SyncIf<K>>(class: &'static Class, data: T) -> Self {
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
        // SAFETY: the lock is held, so the struct can be borrowed.
        self.lock(key, |data| NonNull::from(model::part::<T>(unsafe { data.as_ref() })))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn write(self, key: &str) -> Writing<'a, T> {
        // SAFETY: the lock is held for writing, so the struct can be borrowed uniquely.
        self.lock(key, |mut data| NonNull::from(model::part_mut::<T>(unsafe { data.as_mut() })))
    }

    /// Locks an object that is a `T` and nothing more, if that needs no wait.
    #[inline(always)]
    pub(crate) fn read_if_exact(self) -> Option<Reading<'a, T>> {
        if !self.is_exact() {
            return None;
        }
        // SAFETY: both constructors establish the kind and the thread, and the struct is a `T`.
        unsafe {
            let data = NonNull::new_unchecked(self.object.data_as::<T>());
            Some(Guard::new(Held::try_acquire(self.object, T::Kind::LOCAL)?, data))
        }
    }

    /// Locks an object that neither inherits nor has hooks of its own, if that needs no wait, and gives its isa.
    #[inline(always)]
    pub(crate) fn write_if_ordinary(self) -> Option<(Writing<'a, T>, &'static Class)> {
        let header = self.object.header();
        // SAFETY: both constructors establish the kind and the thread. The isa is read with the lock held. An
        // object that does not inherit is a `T::Root` or was seen to be a `T`, and only then is its struct used.
        unsafe {
            let held = Held::try_acquire(self.object, T::Kind::LOCAL)?;
            let data = NonNull::new_unchecked(self.object.data_as::<T>());
            let fits = self.object.is_ordinary() && (self.is_root() || self.is_exact());
            fits.then(|| (Guard::new(held, data), header.isa_under_lock()))
        }
    }

    #[inline(always)]
    #[track_caller]
    fn lock<const WRITE: bool>(
        self,
        key: &str,
        part: fn(NonNull<dyn Data>) -> NonNull<T>,
    ) -> Guard<'a, T, WRITE> {
        #[cold]
        fn locate<T>(object: &AnyObject, part: fn(NonNull<dyn Data>) -> NonNull<T>) -> NonNull<T> {
            part(object.data())
        }
        // SAFETY: both constructors establish the kind and the thread. An exact object's struct is a `T`.
        unsafe {
            let held = Held::acquire(self.object, T::Kind::LOCAL, key);
            let exact = NonNull::new_unchecked(self.object.data_as::<T>());
            Guard::new(held, if self.is_exact() { exact } else { locate(self.object, part) })
        }
    }
}
