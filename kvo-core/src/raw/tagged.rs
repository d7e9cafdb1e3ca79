//! Erased references with their `TypeId` at hand, so that a downcast is a comparison and not a virtual call.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

pub(crate) struct Tagged<'a> {
    value: &'a dyn Any,
    type_id: TypeId,
}

impl<'a> Tagged<'a> {
    #[inline]
    pub(crate) fn new(value: &'a dyn Any) -> Self {
        Self { value, type_id: value.type_id() }
    }

    #[inline]
    pub(crate) fn downcast<T: Any>(&self) -> Option<&'a T> {
        // SAFETY: the ids are equal, so the value is a `T`.
        (self.type_id == TypeId::of::<T>()).then(|| unsafe { &*ptr::from_ref(self.value).cast::<T>() })
    }
}

/// A value with its `TypeId` in front, so that it can be passed on as one thin reference.
#[repr(C)]
pub(crate) struct Labelled<T> {
    label: Label,
    value: T,
}

/// The front of a [`Labelled`].
struct Label(TypeId);

/// A borrowed [`Labelled`] value of any type.
#[derive(Clone, Copy)]
pub(crate) struct AnyLabelled<'a>(NonNull<Label>, PhantomData<&'a Label>);

impl<T: Any> Labelled<T> {
    #[inline(always)]
    pub(crate) fn new(value: T) -> Self {
        Self { label: Label(TypeId::of::<T>()), value }
    }

    #[inline(always)]
    pub(crate) fn into_value(self) -> T {
        self.value
    }

    #[inline(always)]
    pub(crate) fn erase(&self) -> AnyLabelled<'_> {
        AnyLabelled(NonNull::from(self).cast(), PhantomData)
    }
}

impl<'a> AnyLabelled<'a> {
    #[inline(always)]
    pub(crate) fn downcast<T: Any>(self) -> Option<&'a T> {
        // SAFETY: this points to a whole `Labelled`, borrowed for `'a`, whose first field names its type.
        unsafe {
            (self.0.as_ref().0 == TypeId::of::<T>()).then(|| &self.0.cast::<Labelled<T>>().as_ref().value)
        }
    }
}

/// An atomic `Option<&'static Labelled<_>>`.
#[derive(Default)]
pub(crate) struct LabelledCell(AtomicPtr<Label>);

impl LabelledCell {
    pub(crate) fn set(&self, value: Option<SharedLabelled>) {
        self.0.store(value.map_or(ptr::null_mut(), |value| value.0.0.as_ptr()), Ordering::Release);
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<SharedLabelled> {
        Some(SharedLabelled(AnyLabelled(NonNull::new(self.0.load(Ordering::Acquire))?, PhantomData)))
    }
}

/// A [`Labelled`] value that lives for ever and is `Sync`.
#[derive(Clone, Copy)]
pub(crate) struct SharedLabelled(AnyLabelled<'static>);

// SAFETY: it is a shared reference to a `Sync` value.
unsafe impl Send for SharedLabelled {}
// SAFETY: as above.
unsafe impl Sync for SharedLabelled {}

impl SharedLabelled {
    pub(crate) fn leak<T: Any + Sync>(value: T) -> Self {
        Self(Box::leak(Box::new(Labelled::new(value))).erase())
    }

    #[inline]
    pub(crate) fn downcast<T: Any>(self) -> Option<&'static T> {
        self.0.downcast()
    }
}
