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
    /// Runs `f` on the object, unless that is gone or belongs to another thread.
    #[inline(always)]
    pub(crate) fn visit<R>(&self, f: impl FnOnce(&Visit) -> R) -> Option<R> {
        self.enter(
            #[inline(always)]
            |object, local| f(&Visit { object: ManuallyDrop::new(object), local, thread: PhantomData }),
        )
    }

    /// Takes something off the object with `release`, which is also given this pointer, unless the object has gone.
    /// For a local object of another thread, that thread does so later.
    #[inline(always)]
    pub(crate) fn release_from(self, release: impl FnOnce(&Visit, Self) + Copy + Send + 'static) {
        #[cold]
        fn send_back(object: WeakObject, release: impl FnOnce(&Visit, WeakObject) + Copy + Send + 'static) {
            if let Some(owner) = object.owner().filter(|owner| !owner.is_current() && !object.is_last()) {
                // If the thread has ended, only the pointer is left to drop.
                _ = owner.send_back(Box::new(move || object.release_from(release)));
            }
        }
        // Its count passes to `release`, and from then on the visit keeps the allocation.
        let this = ManuallyDrop::new(self);
        if this
            .visit(
                #[inline(always)]
                |visit| release(visit, Self(this.0)),
            )
            .is_none()
        {
            send_back(ManuallyDrop::into_inner(this), release);
        }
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
