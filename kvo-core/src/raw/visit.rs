//! A short-lived strong pointer, which checks the thread once and not at every step.

use super::{AnyObject, Books, WeakObject};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;

pub(crate) struct Visit {
    object: ManuallyDrop<AnyObject>,
    /// What `Header::enter` would return. That stays true, because this is not `Send`.
    local: bool,
    thread: PhantomData<*const ()>,
}

impl WeakObject {
    /// As [`upgrade`](Self::upgrade).
    #[inline(always)]
    pub(crate) fn visit(&self) -> Option<Visit> {
        let (object, local) = self.enter()?;
        Some(Visit { object: ManuallyDrop::new(object), local, thread: PhantomData })
    }

    /// As `visit`, for the pointer's last use.
    #[inline(always)]
    pub(crate) fn into_visit(self) -> Result<Visit, Self> {
        let Some(visit) = self.visit() else { return Err(self) };
        // SAFETY: the visit is a strong pointer; for `local`, see the field.
        unsafe { self.release_while_alive(visit.local) };
        Ok(visit)
    }
}

impl Visit {
    #[inline(always)]
    pub(crate) fn books(&self) -> Books<'_, '_> {
        // SAFETY: see `local`.
        unsafe { self.object.books_as(self.local) }
    }
}

impl Deref for Visit {
    type Target = AnyObject;

    #[inline(always)]
    fn deref(&self) -> &AnyObject {
        &self.object
    }
}

impl Drop for Visit {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: see `local`; the field is never dropped.
        unsafe { self.object.release(self.local) }
    }
}
