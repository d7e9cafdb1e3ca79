//! `&dyn Any` with its `TypeId` beside it, so that a downcast is a comparison and not a virtual call.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

pub(crate) struct Tagged<'a, D: ?Sized = dyn Any> {
    value: &'a D,
    /// The id of the concrete type behind `value`.
    type_id: TypeId,
}

impl<D: ?Sized> Clone for Tagged<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Tagged<'_, D> {}

impl<'a> Tagged<'a> {
    #[inline]
    pub(crate) fn new(value: &'a dyn Any) -> Self {
        Self { value, type_id: value.type_id() }
    }
}

impl<'a> Tagged<'a, dyn Any + Send + Sync> {
    pub(crate) fn shared<T: Any + Send + Sync>(value: &'a T) -> Self {
        Self { value, type_id: TypeId::of::<T>() }
    }
}

impl<'a, D: ?Sized> Tagged<'a, D> {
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
    pub(crate) fn value(&self) -> &T {
        &self.value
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
