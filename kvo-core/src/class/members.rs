//! What a struct, a builder or a category adds to a class.

use super::{Access, Class, ClassHook, KeyInfo, Method};
use crate::dispatch::batch;
use crate::value::Value;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(crate) struct Members {
    pub(crate) methods: Vec<Method>,
    pub(crate) class_methods: Vec<Method>,
    pub(super) overrides: Vec<ClassHook>,
}

impl Members {
    /// Adds the key's getter, and its setter if it has one. `class` is the one that has the key.
    pub(crate) fn add_accessors(&mut self, key: &'static KeyInfo, class: fn() -> &'static Class) {
        self.methods.push(getter(key, class));
        self.methods.extend(setter(key, class));
    }

    /// Overrides the key's setter by `hook`.
    pub(crate) fn add_override(
        &mut self,
        key: &'static KeyInfo,
        class: fn() -> &'static Class,
        hook: ClassHook,
    ) {
        self.methods.extend(setter(key, class));
        self.overrides.push(hook);
    }

    /// Makes sure that they suit instances of `class`.
    pub(crate) fn check(&self, class: &Class) -> Result<(), Error> {
        if class.is_metaclass {
            return Err(class.mismatch("a class that can have instances"));
        }
        self.methods.iter().try_for_each(|method| method.check(class))
    }

    /// Returns the overriding setters, which go in under the directory's lock.
    pub(super) fn add_methods_to(self, class: &Class) -> Vec<ClassHook> {
        class.add_methods(self.methods);
        if !self.class_methods.is_empty() {
            class.isa().add_methods(self.class_methods);
        }
        self.overrides
    }
}

impl Class {
    /// The names of this class's own categories, in the order they were attached.
    pub fn category_names(&self) -> Vec<&'static str> {
        self.categories.lock().clone()
    }

    /// Fails, and adds nothing, if the class has a category of this name.
    pub(crate) fn add_category(
        &'static self,
        name: String,
        members: Members,
        keys: Vec<&'static KeyInfo>,
    ) -> Result<(), Error> {
        // The batch keeps observers from running under the lock, which puts racing categories in one order.
        batch(|| {
            let mut categories = self.categories.lock();
            if categories.contains(&name.as_str()) {
                return Err(ErrorKind::NameInUse(name).into());
            }
            categories.push(name.leak());
            let overrides = members.add_methods_to(self);
            self.edit_hooks(|hooks| hooks.extend(overrides));
            keys.into_iter().for_each(|key| self.attach_key(key));
            Ok(())
        })
    }
}

fn getter(key: &'static KeyInfo, class: fn() -> &'static Class) -> Method {
    Method::new(key.name(), 0, class, move |target, _| access(key)?.get(target.instance_of(class())?))
}

fn setter(key: &'static KeyInfo, class: fn() -> &'static Class) -> Option<Method> {
    Some(Method::new(key.setter_name()?, 1, class, move |target, arguments| {
        let (access, object) = (access(key)?, target.instance_of(class())?);
        if !key.writable {
            return Err(ErrorKind::ReadOnly.into());
        }
        access.set(object, &arguments[0]).map(|()| Value::Null)
    }))
}

/// A selector reaches no further than a string does.
fn access(key: &KeyInfo) -> Result<&dyn Access, ErrorKind> {
    if !key.exposed {
        return Err(ErrorKind::UnknownKey { suggestion: None });
    }
    key.access.as_deref().ok_or(ErrorKind::NotClone { type_name: key.type_name })
}
