//! What a name means to a class: a key, the business of an undefined-key handler, or an error.

use crate::class::{Access, Class, KeyInfo};
use crate::value::{Type, Value, short_type_name};
use crate::{AnyObject, Error, ErrorKind};
use parking_lot::RwLock;
use std::sync::Arc;

type Get = dyn Fn(&AnyObject, &str) -> Option<Value> + Send + Sync;
type Set = dyn Fn(&AnyObject, &str, &Value) -> Result<bool, Error> + Send + Sync;

static GETTERS: Handlers<Get> = Handlers(RwLock::new(Vec::new()));
static SETTERS: Handlers<Set> = Handlers(RwLock::new(Vec::new()));

/// At most one for each class.
struct Handlers<F: ?Sized>(RwLock<Vec<(&'static Class, Arc<F>)>>);

impl<F: ?Sized> Handlers<F> {
    fn replace(&self, class: &'static Class, handler: Arc<F>) {
        let mut handlers = self.0.write();
        let replaced =
            handlers.iter().position(|(owner, _)| *owner == class).map(|at| handlers.swap_remove(at));
        handlers.push((class, handler));
        drop((handlers, replaced));
    }

    /// The class's handler, and then its superclasses'.
    fn of(&self, class: &Class) -> impl Iterator<Item = Arc<F>> {
        class.lineage().filter_map(|class| {
            self.0.read().iter().find(|(owner, _)| *owner == class).map(|(_, handler)| handler.clone())
        })
    }
}

/// One key that strings reach, as listed by [`key_descriptions`](crate::KeyValueCoding::key_descriptions).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyDescription {
    /// The key's name.
    pub name: &'static str,
    /// Its type, without module paths: `Option<String>`.
    pub type_name: String,
    /// False for a type that cannot be copied into a [`Value`].
    pub readable: bool,
    /// False also for a `read_only` field, and for a computed key without a setter.
    pub writable: bool,
}

impl Class {
    /// The keys that strings reach on instances, inherited ones first. Private fields are left out.
    pub fn key_descriptions(&'static self) -> Vec<KeyDescription> {
        let describe = |key: &KeyInfo| KeyDescription {
            name: key.name,
            type_name: short_type_name(key.type_name),
            readable: key.ty.is_some(),
            writable: key.ty.is_some() && key.writable,
        };
        self.nominal().named_keys().into_iter().map(describe).collect()
    }

    /// Has `handler` answer reads by string of the keys that this class and its subclasses lack.
    ///
    /// It replaces the class's earlier handler. If it returns `None`, the superclass's is asked, and in the end the
    /// read is an [`UnknownKey`](ErrorKind::UnknownKey) error. Such a key is observed like a computed one.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Person { name: String }
    ///
    /// Class::of::<Person>().on_undefined_get(|person, key| {
    ///     (key == "title").then(|| person.value_for_key_path("name").ok())?
    /// });
    /// let ada = PersonRef::new(Person { name: "Ada".into() });
    /// assert_eq!(ada.value_for_key_path("title")?, "Ada".into());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn on_undefined_get(
        &'static self,
        handler: impl Fn(&AnyObject, &str) -> Option<Value> + Send + Sync + 'static,
    ) {
        GETTERS.replace(self.nominal(), Arc::new(handler));
    }

    /// Has `handler` take writes by string to the keys for which this class has neither a setter nor a field.
    ///
    /// It returns whether it took the write, and is otherwise like [`on_undefined_get`](Self::on_undefined_get).
    pub fn on_undefined_set(
        &'static self,
        handler: impl Fn(&AnyObject, &str, &Value) -> Result<bool, Error> + Send + Sync + 'static,
    ) {
        SETTERS.replace(self.nominal(), Arc::new(handler));
    }
}

/// The object's key of this name, if it has one.
pub(super) fn find(object: &AnyObject, name: &str) -> Result<Option<&'static KeyInfo>, Error> {
    if !object.is_reachable() {
        return Err(Error::from(ErrorKind::WrongThread).at(object.class().name(), name));
    }
    Ok(object.class().key_named(name).map(|key| key.current(object)))
}

/// The key's type and access, unless its values cannot be copied.
#[inline]
pub(super) fn open(key: &'static KeyInfo) -> Result<(&'static dyn Type, &'static dyn Access), Error> {
    key.ty.zip(key.access.as_deref()).ok_or_else(|| ErrorKind::NotClone { type_name: key.type_name }.into())
}

pub(super) fn get_undefined(object: &AnyObject, name: &str) -> Result<Value, Error> {
    let class = object.class();
    GETTERS.of(class).find_map(|get| get(object, name)).ok_or_else(|| missing(class, name))
}

pub(super) fn set_undefined(object: &AnyObject, name: &str, value: &Value) -> Result<(), Error> {
    for set in SETTERS.of(object.class()) {
        if set(object, name, value)? {
            return Ok(());
        }
    }
    Err(missing(object.class(), name))
}

pub(super) fn gets_undefined(class: &Class) -> bool {
    GETTERS.of(class).next().is_some()
}

pub(super) fn sets_undefined(class: &Class) -> bool {
    SETTERS.of(class).next().is_some()
}

/// Why the class could not read or write `name`.
#[cold]
pub(super) fn missing(class: &'static Class, name: &str) -> Error {
    match class.key_named(name) {
        Some(_) => ErrorKind::ReadOnly.into(),
        None => unknown_key(name, class.named_keys().iter().map(|key| key.name)),
    }
    .at(class.name(), name)
}

#[cold]
pub(super) fn unknown_key<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let (name, slips) = (name.to_lowercase(), (name.len() / 3).max(1));
    let nearest = known
        .into_iter()
        .filter(|known| known.len().abs_diff(name.len()) <= slips)
        .map(|known| (strsim::osa_distance(&known.to_lowercase(), &name), known))
        .filter(|&(distance, known)| distance <= slips && distance < known.len())
        .min_by_key(|&(distance, _)| distance);
    ErrorKind::UnknownKey { suggestion: nearest.map(|(_, known)| known.into()) }.into()
}
