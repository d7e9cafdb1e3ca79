//! `&dyn Any` with its `TypeId` beside it, so that a downcast is a comparison and not a virtual call.

use std::any::{Any, TypeId};
use std::ptr;

pub(crate) struct Tagged<'a, D: ?Sized = dyn Any> {
    value: &'a D,
    /// The id of the concrete type behind `value`.
    type_id: TypeId,
}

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
