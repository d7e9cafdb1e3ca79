//! The methods of every handle that concern what was added to its object at run time.

use super::AssociationKey;
use crate::class::Class;
use crate::model::{Reference, object_of};
use crate::raw::SyncIf;
use crate::{Error, Value};

/// Calls by selector, changes of class and associated values, on any generated handle.
///
/// [`AnyObject`](crate::AnyObject) has the same methods, and their full descriptions.
pub trait Extensible: Reference {
    /// Calls a method by its selector, searching the object's real class and then the superclasses.
    ///
    /// # Errors
    ///
    /// See [`AnyObject::call`](crate::AnyObject::call).
    fn call(&self, selector: &str, arguments: &[Value]) -> Result<Value, Error> {
        object_of(self).call(selector, arguments)
    }

    /// Whether [`call`](Self::call) finds a method for `selector`.
    fn responds_to(&self, selector: &str) -> bool {
        object_of(self).responds_to(selector)
    }

    /// Moves the object into a class that was built for its struct, or back. Its observers and hooks stay.
    ///
    /// # Errors
    ///
    /// See [`AnyObject::set_class`](crate::AnyObject::set_class).
    fn set_class(&self, class: &'static Class) -> Result<(), Error> {
        object_of(self).set_class(class)
    }

    /// A clone of the value that the object carries under `key`.
    fn associated<V: Clone + SyncIf<Self::Kind>>(&self, key: &'static AssociationKey<V>) -> Option<V> {
        key.with(object_of(self), V::clone)
    }

    /// Borrows the value that the object carries under `key`. No lock is held while `f` runs.
    fn with_associated<V: SyncIf<Self::Kind>, R>(
        &self,
        key: &'static AssociationKey<V>,
        f: impl FnOnce(&V) -> R,
    ) -> Option<R> {
        key.with(object_of(self), f)
    }

    /// Keeps `value` on the object, in place of the one that it had under `key`.
    fn set_associated<V: SyncIf<Self::Kind>>(&self, key: &'static AssociationKey<V>, value: V) {
        key.set(object_of(self), value);
    }

    /// Drops the value that the object carries under `key`, if it has one.
    fn remove_associated<V: SyncIf<Self::Kind>>(&self, key: &'static AssociationKey<V>) {
        key.remove(object_of(self));
    }
}

impl<H: Reference> Extensible for H {}
