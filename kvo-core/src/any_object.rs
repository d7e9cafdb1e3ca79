//! The public face of the type-erased handle.

use crate::class::Class;
use crate::model::{Reference, handle_of, object_of};
use crate::observe::{self, ObserverInfo};
use crate::raw::AnyObject;
use std::fmt;
use std::hash::{Hash, Hasher};

impl AnyObject {
    /// The object's class. Observing it does not change this; see [`isa`](Self::isa).
    #[inline]
    pub fn class(&self) -> &'static Class {
        self.isa().nominal()
    }

    /// Whether the object's class is `class` or descends from it.
    pub fn is_kind_of(&self, class: &Class) -> bool {
        self.isa().is_subclass_of(class)
    }

    /// A typed handle, if the object is of that class or a subclass, and [reachable](Self::is_reachable).
    pub fn downcast<H: Reference>(&self) -> Option<H> {
        self.is_reachable().then(|| handle_of(self.clone())).flatten()
    }

    /// The object's observers; see [`Handle::observers`](crate::Handle::observers).
    pub fn observers(&self) -> Vec<ObserverInfo> {
        observe::observers(self)
    }
}

impl<H: Reference> From<H> for AnyObject {
    fn from(handle: H) -> Self {
        object_of(&handle).clone()
    }
}

impl PartialEq for AnyObject {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for AnyObject {}

impl Hash for AnyObject {
    #[inline]
    fn hash<S: Hasher>(&self, state: &mut S) {
        self.address().hash(state);
    }
}

impl fmt::Debug for AnyObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:#x}", self.class(), self.address())
    }
}
