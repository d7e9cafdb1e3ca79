//! Values kept on an object by code that does not own its struct.
//!
//! Each lives in a small object of its own, so reading it is tracked and writing it notifies, as for any key.

use crate::class::{Class, KeyInfo};
use crate::raw::AnyObject;
use crate::{Error, ErrorKind, Observable, Value, ValueType, tracking};
use std::any::type_name;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::{fmt, ptr};

/// Names a value of type `V` that any object can carry. Declare it as a `static`: its address is its identity.
///
/// The object owns the value, and drops it when it is dropped itself. For a weak association, and for any link
/// that could close a cycle, make `V` a [`WeakRef`](crate::WeakRef). A computed key or an effect that reads an
/// associated value depends on it.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// static NICKNAME: AssociationKey<String> = AssociationKey::new();
///
/// let ada = PersonRef::new(Person { age: 36 });
/// assert_eq!(ada.associated(&NICKNAME), None);
/// ada.set_associated(&NICKNAME, "Countess".to_string());
/// assert_eq!(ada.associated(&NICKNAME).as_deref(), Some("Countess"));
/// ```
pub struct AssociationKey<V> {
    /// Set once a category shows the value to strings. Being a cell, it also keeps a `const` from passing for a
    /// `static`.
    show: OnceLock<Show>,
    value: PhantomData<fn(V) -> V>,
}

#[derive(Observable)]
#[observable(crate = crate)]
struct Association {
    held: Option<Held>,
}

/// Turns a key's opaque value into the form that strings see.
type Show = fn(&Value) -> Value;

#[derive(Clone)]
struct Held {
    opaque: Value,
    show: &'static OnceLock<Show>,
}

impl ValueType for Held {
    fn to_value(&self) -> Value {
        self.show.get().map_or_else(|| self.opaque.clone(), |show| show(&self.opaque))
    }

    fn from_value(_: &Value) -> Result<Self, Error> {
        Err(ErrorKind::ReadOnly.into())
    }
}

fn open<V: 'static>(opaque: &Value) -> &V {
    opaque.as_opaque().expect("a key holds values of its own type, where they can be used")
}

/// By the address of the key. An entry is never removed, because something may depend on it.
#[derive(Default)]
struct Associations(BTreeMap<usize, AssociationRef>);

impl<V> AssociationKey<V> {
    /// A key that differs from every other.
    pub const fn new() -> Self {
        Self { show: OnceLock::new(), value: PhantomData }
    }
}

/// The callers make sure that `V` is `Send + Sync` unless the object is local.
impl<V: 'static> AssociationKey<V> {
    fn existing(&'static self, object: &AnyObject) -> Option<AssociationRef> {
        object.existing_info()?;
        object.books().attachment::<Associations>().0.get(&ptr::from_ref(self).addr()).cloned()
    }

    fn place(&'static self, object: &AnyObject) -> AssociationRef {
        self.existing(object).unwrap_or_else(|| {
            let new = AssociationRef::new(Association { held: None });
            let mut books = object.books();
            let places = &mut books.attachment::<Associations>().0;
            places.entry(ptr::from_ref(self).addr()).or_insert_with(|| new.clone()).clone()
        })
    }

    pub(super) fn with<R>(&'static self, object: &AnyObject, f: impl FnOnce(&V) -> R) -> Option<R> {
        let place = if tracking::is_tracking() { self.place(object) } else { self.existing(object)? };
        place.held().map(|held| f(open(&held.opaque)))
    }

    pub(super) fn set(&'static self, object: &AnyObject, value: V) {
        self.place(object).set_held(Some(Held { opaque: Value::opaque(value), show: &self.show }));
    }

    pub(super) fn remove(&'static self, object: &AnyObject) {
        if let Some(place) = self.existing(object)
            && tracking::untracked(|| place.with_held(Option::is_some))
        {
            place.set_held(None);
        }
    }

    /// Notifies whatever has depended on the value.
    pub(super) fn touch(&'static self, object: &AnyObject) {
        if let Some(place) = self.existing(object) {
            place.update_held(|_| {});
        }
    }
}

impl<V: ValueType + Clone + Send + Sync> AssociationKey<V> {
    /// A key of type `Option<V>` that is stored under this one.
    pub(super) fn as_key(&'static self, name: &str) -> KeyInfo {
        self.show.get_or_init(|| |opaque| open::<V>(opaque).to_value());
        let set = |object: &AnyObject, value: Option<V>| {
            match value {
                Some(value) => self.set(object, value),
                None => self.place(object).set_held(None),
            }
            Ok(())
        };
        let get = |object: &AnyObject| Ok(self.with(object, V::clone));
        let key = KeyInfo::dynamic(name, Option::<V>::codec(), Box::new(get), Some(Box::new(set)));
        // A weak link also changes when its object is dropped, so its observers have to read it again.
        if key.ty.is_some_and(|ty| ty.is_weak()) {
            return key;
        }
        let home = |object: &AnyObject| (self.place(object).into(), Class::of::<Association>().key_at(0));
        KeyInfo { home: Some(Box::new(home)), ..key }
    }
}

impl<V> Default for AssociationKey<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V> fmt::Debug for AssociationKey<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssociationKey<{}>", type_name::<V>())
    }
}

/// Like cloning it, each of these panics for a local object of another thread.
impl AnyObject {
    /// A clone of the value that the object carries under `key`.
    pub fn associated<V: Clone + Send + Sync>(&self, key: &'static AssociationKey<V>) -> Option<V> {
        key.with(self, V::clone)
    }

    /// Borrows the value that the object carries under `key`. No lock is held while `f` runs.
    pub fn with_associated<V: Send + Sync, R>(
        &self,
        key: &'static AssociationKey<V>,
        f: impl FnOnce(&V) -> R,
    ) -> Option<R> {
        key.with(self, f)
    }

    /// Keeps `value` on the object, in place of the one that it had under `key`.
    pub fn set_associated<V: Send + Sync>(&self, key: &'static AssociationKey<V>, value: V) {
        key.set(self, value);
    }

    /// Drops the value that the object carries under `key`, if it has one.
    pub fn remove_associated<V: Send + Sync>(&self, key: &'static AssociationKey<V>) {
        key.remove(self);
    }
}
