//! Values kept on an object by code that does not own its struct.
//!
//! Each lives in a small object of its own, so reading it is tracked and writing it notifies, as for any key.

use crate::class::{Class, KeyInfo};
use crate::raw::{AnyObject, Confined};
use crate::{Error, ErrorKind, Observable, Value, ValueType, tracking};
use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::{fmt, mem, ptr};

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
    show: OnceLock<fn(&V) -> Value>,
}

#[derive(Observable)]
#[observable(crate = crate)]
struct Association {
    held: Option<Held>,
}

/// A [`Kept`] value of any type. It is shared, so that it can be lent with no lock held.
#[derive(Clone)]
struct Held(Arc<dyn Show>);

struct Kept<V: 'static> {
    value: Confined<V>,
    key: &'static AssociationKey<V>,
}

trait Show: Any + Send + Sync {
    /// The form that strings see.
    fn show(&self) -> Value;
}

impl<V> Show for Kept<V> {
    fn show(&self) -> Value {
        self.key.show.get().zip(self.value.get()).map_or(Value::Null, |(show, value)| show(value))
    }
}

impl Held {
    fn get<V: 'static>(&self) -> &V {
        let kept = (&*self.0 as &dyn Any).downcast_ref::<Kept<V>>();
        kept.and_then(|kept| kept.value.get())
            .expect("a key holds values of its own type, where they can be used")
    }

    /// `None` while it is lent, or is the old value of a change.
    fn unshared<V>(&mut self) -> Option<&mut Kept<V>> {
        (Arc::get_mut(&mut self.0)? as &mut dyn Any).downcast_mut()
    }
}

impl ValueType for Held {
    fn to_value(&self) -> Value {
        self.0.show()
    }

    fn from_value(_: &Value) -> Result<Self, Error> {
        Err(ErrorKind::ReadOnly.into())
    }
}

/// By the address of the key. An entry is never removed, because something may depend on it.
#[derive(Default)]
struct Associations(BTreeMap<usize, AssociationRef>);

impl<V> AssociationKey<V> {
    /// A key that differs from every other.
    pub const fn new() -> Self {
        Self { show: OnceLock::new() }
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
        place.held().map(|held| f(held.get()))
    }

    pub(super) fn set(&'static self, object: &AnyObject, value: V) {
        let new = Kept { value: Confined::new(value), key: self };
        // What is replaced comes out, to be dropped after unlocking.
        self.place(object).update_held(|held| match held.as_mut().and_then(Held::unshared) {
            Some(kept) => (Some(mem::replace(kept, new)), None),
            None => (None, held.replace(Held(Arc::new(new)))),
        });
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
        self.show.get_or_init(|| V::to_value);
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
