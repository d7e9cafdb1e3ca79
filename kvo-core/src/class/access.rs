//! Reading and writing a key as a [`Value`], and keys that are made of closures.

use super::KeyInfo;
use crate::dispatch::batch;
use crate::notice::SameFn;
use crate::raw::AnyObject;
use crate::value::{Codec, Peek, Value, Word};
use crate::{Error, ErrorKind};
use parking_lot::Mutex;
use std::any::Any;
use std::mem;

/// Makes a collection's new element from the old one. [`Value::Null`] removes an entry of a map.
pub(crate) type Replace<'a> = &'a mut dyn FnMut(Option<Peek<'_>>) -> Result<Value, Error>;

/// A key whose type has a codec. The object must be reachable, and of the key's class.
pub(crate) trait Access: Send + Sync {
    /// Reads it, as a dependency of whatever is being tracked.
    fn get(&self, object: &AnyObject) -> Result<Value, Error>;
    /// Like `get`, but lends it.
    fn peek(&self, object: &AnyObject, f: &mut dyn FnMut(Peek<'_>)) -> Result<(), Error>;
    /// Writes it as its setter does.
    fn set(&self, object: &AnyObject, value: &Value) -> Result<(), Error>;
    /// What `set` would store, as far as that can be known without hooks or a computed key's setter.
    fn check(&self, object: &AnyObject, value: &Value) -> Result<Value, Error>;
    /// Whether the two are the same by the key's `distinct` comparison, if it has one.
    fn same(&self, a: &Value, b: &Value) -> Option<bool>;

    /// The value of a field that fits a [`Word`]. Reads it as `get` does, and gives `None` on another thread.
    fn word(&self, _: &AnyObject) -> Option<Word> {
        None
    }

    /// The object in a field that is a link, unless that is empty. Reads it as `get` does.
    fn link(&self, _: &AnyObject) -> Option<AnyObject> {
        None
    }

    /// Writes the element that `segment` names as one edit, if the key is a stored list or map.
    fn set_element(&self, _: &AnyObject, _segment: &str, _: Replace<'_>) -> Option<Result<(), Error>> {
        None
    }

    /// Copies a value of a stored key's type.
    fn copy(&self, _: &dyn Any) -> Option<Box<dyn Any>> {
        None
    }
}

pub(crate) type Getter<V> = Box<dyn Fn(&AnyObject) -> Result<V, Error> + Send + Sync>;
pub(crate) type Putter<V> = Box<dyn Fn(&AnyObject, V) -> Result<(), Error> + Send + Sync>;
pub(crate) type Home = Box<dyn Fn(&AnyObject) -> (AnyObject, &'static KeyInfo) + Send + Sync>;

/// A key with no field: a computed or a dynamic one.
pub(crate) struct Closures<V: 'static> {
    pub(crate) codec: &'static Codec<V>,
    pub(crate) get: Getter<V>,
    pub(crate) set: Option<Putter<V>>,
    pub(crate) same: Option<SameFn<V>>,
}

impl<V> Access for Closures<V> {
    fn get(&self, object: &AnyObject) -> Result<Value, Error> {
        (self.get)(object).map(|value| (self.codec.to_value)(&value))
    }

    fn peek(&self, object: &AnyObject, f: &mut dyn FnMut(Peek<'_>)) -> Result<(), Error> {
        (self.get)(object).map(|value| f(self.codec.peek(&value)))
    }

    fn set(&self, object: &AnyObject, value: &Value) -> Result<(), Error> {
        let set = self.set.as_ref().ok_or(ErrorKind::ReadOnly)?;
        let value = (self.codec.from_value)(value)?;
        batch(|| set(object, value))
    }

    fn check(&self, _: &AnyObject, value: &Value) -> Result<Value, Error> {
        (self.codec.from_value)(value).map(|value| (self.codec.to_value)(&value))
    }

    fn same(&self, a: &Value, b: &Value) -> Option<bool> {
        self.codec.compare(self.same?, a, b)
    }
}

/// Tells the observers of a dynamic key that a later key has taken its name, by dropping what they depend on.
pub(crate) struct Tripwire(Mutex<AnyObject>);

impl Tripwire {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(AnyObject::anchor(false)))
    }

    /// The object that the next trip drops.
    pub(crate) fn anchor(&self) -> AnyObject {
        self.0.lock().clone()
    }

    pub(super) fn trip(&self) {
        let tripped = mem::replace(&mut *self.0.lock(), AnyObject::anchor(false));
        drop(tripped);
    }
}
