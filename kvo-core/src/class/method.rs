//! Method tables, and calling a method by its selector.

use super::Class;
use crate::raw::AnyObject;
use crate::{Error, ErrorKind, Value};
use std::fmt;

/// What a method is called on.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Object(&'a AnyObject),
    Class(&'static Class),
}

impl<'a> Target<'a> {
    pub(crate) fn instance_of(self, class: &Class) -> Result<&'a AnyObject, Error> {
        match self {
            Self::Object(object) => object.class().require(class).map(|()| object),
            Self::Class(found) => Err(found.isa().mismatch(&format!("an instance of `{class}`"))),
        }
    }

    fn isa(self) -> &'static Class {
        match self {
            Self::Object(object) => object.isa(),
            Self::Class(class) => class.isa(),
        }
    }

    /// Searches the real class, and then its superclasses.
    fn send(self, selector: &str, arguments: &[Value]) -> Result<Value, Error> {
        let class = self.isa();
        let unknown = || Error::from(ErrorKind::UnknownSelector).at(class.nominal().name(), selector);
        class.method(selector).ok_or_else(unknown)?.invoke(self, arguments)
    }
}

type Body = dyn Fn(Target<'_>, &[Value]) -> Result<Value, Error> + Send + Sync;

/// An entry in a class's method table, found with [`Class::method`].
///
/// It stays callable after a subclass or a category has overridden it, which is how they call the original.
pub struct Method {
    selector: String,
    arity: usize,
    /// The class that its receiver must be a kind of.
    receiver: fn() -> &'static Class,
    /// It gets `arity` arguments.
    body: Box<Body>,
}

impl Method {
    pub(crate) fn new(
        selector: &str,
        arity: usize,
        receiver: fn() -> &'static Class,
        body: impl Fn(Target<'_>, &[Value]) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { selector: selector.into(), arity, receiver, body: Box::new(body) }
    }

    /// A method without arguments that suits every object.
    pub(super) fn of_any_object(
        selector: &str,
        body: impl Fn(&AnyObject) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        Self::new(selector, 0, Class::root, move |target, _| body(target.instance_of(Class::root())?))
    }

    /// The name that it is called by.
    pub fn selector(&self) -> &str {
        &self.selector
    }

    /// The number of its arguments, without the receiver.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// Calls this very method, whatever the object's class has for the selector.
    ///
    /// # Errors
    ///
    /// As for [`AnyObject::call`], and [`WrongClass`](ErrorKind::WrongClass) if the method is not for this object.
    pub fn call(&self, object: &AnyObject, arguments: &[Value]) -> Result<Value, Error> {
        self.invoke(Target::Object(object), arguments)
    }

    /// Calls this very class method on `class`.
    ///
    /// # Errors
    ///
    /// As for [`Class::call`], and [`WrongClass`](ErrorKind::WrongClass) if it is a method of instances.
    pub fn call_on_class(&self, class: &'static Class, arguments: &[Value]) -> Result<Value, Error> {
        class.initialize();
        self.invoke(Target::Class(class), arguments)
    }

    fn invoke(&self, target: Target<'_>, arguments: &[Value]) -> Result<Value, Error> {
        let (expected, found) = (self.arity, arguments.len());
        let result = match target {
            Target::Object(object) if !object.is_reachable() => Err(ErrorKind::WrongThread.into()),
            _ if expected != found => Err(ErrorKind::ArgumentCount { expected, found }.into()),
            _ => (self.body)(target, arguments),
        };
        result.map_err(|error| error.at(target.isa().nominal().name(), &self.selector))
    }

    /// Makes sure that instances of `class` can be its receiver.
    pub(super) fn check(&self, class: &Class) -> Result<(), Error> {
        class.require((self.receiver)()).map_err(|error| error.at(class.name(), &self.selector))
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Method({}/{})", self.selector, self.arity)
    }
}

impl Class {
    /// The method that instances run for `selector`: this class's own, or else the nearest superclass's.
    ///
    /// For a class method, ask the [metaclass](Self::isa).
    pub fn method(&self, selector: &str) -> Option<&'static Method> {
        super::lifecycle::load();
        self.lineage()
            .find_map(|class| class.methods.read().iter().copied().find(|method| method.selector == selector))
    }

    /// The selectors of this class's own methods, without the inherited ones.
    ///
    /// A struct's class starts with a getter and a setter for each key. A notifying class has `class`, `dealloc`,
    /// `is_kvo`, and a setter for each key observed so far on any instance.
    pub fn method_names(&self) -> Vec<&str> {
        let notifying = self.keys.iter().filter(|key| self.notifies(key.index()));
        let methods = self.methods.read();
        methods
            .iter()
            .map(|method| method.selector())
            .chain(notifying.filter_map(|key| key.setter_name()))
            .collect()
    }

    /// Calls a class method, which the [metaclass](Self::isa) or one of its superclasses holds.
    ///
    /// # Errors
    ///
    /// As for [`AnyObject::call`].
    pub fn call(&'static self, selector: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.initialize();
        Target::Class(self).send(selector, arguments)
    }

    /// Each takes the place of this class's method with the same selector, if there is one.
    pub(super) fn add_methods(&self, added: impl IntoIterator<Item = Method>) {
        let mut methods = self.methods.write();
        for method in added {
            let method = &*Box::leak(Box::new(method));
            match methods.iter_mut().find(|old| old.selector == method.selector) {
                Some(old) => *old = method,
                None => methods.push(method),
            }
        }
    }
}

impl AnyObject {
    /// Calls a method by its selector, searching the object's real class and then the superclasses.
    ///
    /// A key's accessors are `key` and `set_key`. They reach what access by string reaches.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Lamp { on: bool }
    ///
    /// let lamp = AnyObject::from(LampRef::new(Lamp { on: false }));
    /// lamp.call("set_on", &[true.into()])?;
    /// assert_eq!(lamp.call("on", &[])?, true.into());
    /// assert!(lamp.call("explode", &[]).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`UnknownSelector`](ErrorKind::UnknownSelector), [`ArgumentCount`](ErrorKind::ArgumentCount), an argument
    /// that [does not convert](Value::to), [`WrongThread`](ErrorKind::WrongThread), or what the method returns.
    pub fn call(&self, selector: &str, arguments: &[Value]) -> Result<Value, Error> {
        Target::Object(self).send(selector, arguments)
    }

    /// Whether [`call`](Self::call) finds a method for `selector`.
    pub fn responds_to(&self, selector: &str) -> bool {
        self.isa().method(selector).is_some()
    }
}
