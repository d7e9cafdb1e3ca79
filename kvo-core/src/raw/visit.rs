//! A short-lived strong pointer, which checks the thread once and not at every step.

use super::{AnyObject, Books, WeakObject};
use crate::mailbox::ThreadId;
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

    /// Takes something off the object with `release`, unless it has gone. For a local object of another thread,
    /// that thread does so later.
    #[inline(always)]
    pub(crate) fn release_from(self, release: impl FnOnce(&Visit) + Send + 'static) {
        #[cold]
        fn send_back(owner: ThreadId, object: WeakObject, release: impl FnOnce(&Visit) + Send + 'static) {
            // If the thread has ended, only the pointer is left to drop.
            _ = owner.send_back(Box::new(move || _ = object.visit().as_ref().map(release)));
        }
        if let Some(visit) = self.visit() {
            release(&visit);
        } else if let Some(owner) = self.owner().filter(|owner| !owner.is_current() && !self.is_last()) {
            send_back(owner, self, release);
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
