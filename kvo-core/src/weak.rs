//! Weak handles.

use crate::model::{Reference, object_of};
use crate::notice::Topic;
use crate::raw::{AnyObject, Ref, WeakObject};
use crate::tracking::note_read;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// A link to an object that does not keep it alive. Use it for parents and other back links.
///
/// The default is empty. It compares by identity. A key path or computed key that goes through one is notified
/// when the object is dropped.
pub struct WeakRef<H> {
    object: Option<WeakObject>,
    handle: PhantomData<H>,
}

impl<H: Reference> WeakRef<H> {
    pub(crate) fn to(handle: &H) -> Self {
        Self { object: Some(object_of(handle).downgrade()), handle: PhantomData }
    }

    /// The object, unless it has been dropped or the link is empty.
    #[inline]
    pub fn upgrade(&self) -> Option<H> {
        let object: AnyObject = self.object.as_ref()?.upgrade()?;
        note_read(&object, Topic::DEALLOC);
        Ref::from_object(object).map(H::wrap)
    }
}

impl<H> WeakRef<H> {
    /// An empty link.
    pub const fn new() -> Self {
        Self { object: None, handle: PhantomData }
    }

    pub(crate) fn address(&self) -> Option<usize> {
        self.object.as_ref().map(WeakObject::address)
    }
}

impl<H> Default for WeakRef<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H> Clone for WeakRef<H> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), handle: PhantomData }
    }
}

impl<H> PartialEq for WeakRef<H> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl<H> Eq for WeakRef<H> {}

impl<H> Hash for WeakRef<H> {
    fn hash<S: Hasher>(&self, state: &mut S) {
        self.address().hash(state);
    }
}

impl<H> fmt::Debug for WeakRef<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.object.as_ref().and_then(WeakObject::upgrade) {
            Some(object) => write!(f, "WeakRef({object:?})"),
            None => f.write_str("WeakRef(empty)"),
        }
    }
}
