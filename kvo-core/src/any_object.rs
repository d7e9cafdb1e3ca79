//! The public face of the type-erased handle.

use crate::class::{Class, REKEYED};
use crate::model::{Reference, handle_of, object_of};
use crate::observe::{self, ObserverInfo};
use crate::raw::AnyObject;
use crate::{Error, ErrorKind};
use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

impl AnyObject {
    /// The object's class. Observing it does not change this; see [`isa`](Self::isa).
    #[inline]
    pub fn class(&self) -> &'static Class {
        self.isa().nominal()
    }

    /// Moves the object into a class that was [built](crate::ClassBuilder) for its struct, or back.
    ///
    /// Its observers, hooks and associated values stay. A notifying class stands for the class that it was built for.
    ///
    /// # Errors
    ///
    /// [`WrongClass`](ErrorKind::WrongClass) if instances of `class` hold another struct, and
    /// [`WrongThread`](ErrorKind::WrongThread) for a local object of another thread.
    pub fn set_class(&self, class: &'static Class) -> Result<(), Error> {
        if !self.is_reachable() {
            return Err(ErrorKind::WrongThread.into());
        }
        if class.shape().type_id != self.isa().shape().type_id {
            return Err(class.mismatch(&format!("a class with exactly the fields of `{}`", self.class())));
        }
        let old = observe::set_class(self, class.nominal());
        let keys = |class: &'static Class| class.named_keys().into_iter().map(ptr::from_ref);
        if keys(old).ne(keys(class.nominal())) {
            REKEYED.touch(self);
        }
        Ok(())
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
