//! Letting a listener see its object as a handle without owning a count.

use super::kind::Kind;
use super::{AnyObject, Ref};
use crate::class::Class;
use crate::model::{Observable, Reference};
use std::mem::{self, ManuallyDrop};
use std::ptr;
use std::sync::atomic::Ordering;

/// A handle that does not keep its object alive.
///
/// It belongs in a listener or a hook, which shows it only its own subject. Code outside the crate must never get to
/// choose the object, because a dead object's address may be given to one of another type.
pub(crate) struct Lent<H>(ManuallyDrop<H>);

impl<H: Reference> Lent<H> {
    #[inline]
    pub(crate) fn new(handle: &H) -> Self {
        assert_transparent(handle);
        // A local handle's marker may be good for one thread only, and its counts are cheap.
        if H::Kind::LOCAL {
            keep_markers(handle);
        } else {
            let kept = &Class::of::<H::Model>().markers_kept;
            if !kept.load(Ordering::Acquire) {
                keep_markers(handle);
                kept.store(true, Ordering::Release);
            }
        }
        // SAFETY: the copy is never dropped and only lent out. It is a pointer, which `get` vouches for, and markers.
        Self(ManuallyDrop::new(unsafe { ptr::read(handle) }))
    }

    /// `object` must have existed while the handle did, so that an equal address means the same object.
    #[inline(always)]
    pub(crate) fn get<'a>(&'a self, object: &'a AnyObject) -> &'a H {
        // SAFETY: `new` saw that these bytes are a pointer.
        let pointer: *const () = unsafe { mem::transmute_copy(&self.0) };
        assert!(object.address() == pointer.addr());
        // `object` holds a count for `'a`. A handle lends its `Ref` out, so it cannot drop that through `&self`.
        &self.0
    }
}

/// Checks that a handle is its pointer and nothing that takes up room, as every derived one is.
#[inline(always)]
fn assert_transparent<H: Reference>(handle: &H) {
    let transparent = size_of::<H>() == size_of::<AnyObject>() && ptr::addr_eq(handle, H::raw(handle));
    assert!(transparent, "a handle must wrap its pointer and nothing else");
}

/// Leaks a handle, all but its count.
///
/// A hand-written handle may have zero-sized fields whose existence proves something, such as owning a lock. A
/// [`Lent`] shows those after the original has gone, so one set of them has to stay for ever.
#[inline]
fn keep_markers<H: Reference>(handle: &H) {
    let kept = ManuallyDrop::new(handle.clone());
    assert_transparent::<H>(&kept);
    // SAFETY: the handle's bytes are this `Ref`, and it is not used again.
    drop(unsafe { mem::transmute_copy::<H, Ref<<H::Model as Observable>::Root, H::Kind>>(&kept) });
}
