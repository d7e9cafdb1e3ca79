//! A listener with its type erased, and recognising the type again without a virtual call.

use crate::observe::{Crowd, Listener};
use smallbox::{SmallBox, smallbox};
use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr;

/// A listener of any type. A small one, such as a link or a closure over three words, needs no allocation.
pub(crate) struct AnyListener(SmallBox<dyn Stored, [usize; 4]>);

/// `Any` puts the type's identity in the vtable, so two types never share one.
trait Stored: Listener + Any {
    /// # Safety
    ///
    /// `vtable` must be that of a `Self`.
    unsafe fn lead_as(&mut self, vtable: Vtable, crowd: Crowd<'_>) -> Option<usize>;
}

impl<L: Listener + Any> Stored for L {
    unsafe fn lead_as(&mut self, vtable: Vtable, crowd: Crowd<'_>) -> Option<usize> {
        self.lead(Kin(vtable, PhantomData), crowd)
    }
}

/// A null pointer, of which only the vtable matters.
type Vtable = *const dyn Stored;

/// Recognises listeners of the type `L`. It may miss one that was made elsewhere, with a copy of the vtable.
pub(crate) struct Kin<L>(Vtable, PhantomData<fn(L) -> L>);

impl<L> Kin<L> {
    #[inline(always)]
    pub(crate) fn downcast<'a>(&self, listener: &'a mut AnyListener) -> Option<&'a mut L> {
        // SAFETY: it has the vtable of an `L`, so it is one.
        ptr::eq(listener.vtable(), self.0.with_addr(0))
            .then(|| unsafe { &mut *ptr::from_mut(&mut *listener.0).cast::<L>() })
    }
}

impl AnyListener {
    #[inline(always)]
    pub(crate) fn new(listener: impl Listener + 'static) -> Self {
        Self(smallbox!(listener))
    }

    #[inline(always)]
    fn vtable(&self) -> Vtable {
        ptr::from_ref(&*self.0).with_addr(0)
    }

    /// Calls [`Listener::lead`].
    #[inline(always)]
    pub(crate) fn lead(&mut self, crowd: Crowd<'_>) -> Option<usize> {
        let vtable = self.vtable();
        // SAFETY: it is the receiver's own.
        unsafe { self.0.lead_as(vtable, crowd) }
    }
}

impl Deref for AnyListener {
    type Target = dyn Listener;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for AnyListener {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}
