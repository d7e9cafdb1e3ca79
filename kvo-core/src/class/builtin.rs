//! The classes and methods that the runtime makes itself.

use super::setters::Setters;
use super::{Access, Class, ClassBuilder, IntoMethod, KeyInfo, Members, Method};
use crate::raw::{AnyObject, Shape};
use crate::{Error, ErrorKind, Value, observe};
use std::iter;
use std::sync::OnceLock;

impl Class {
    /// `Object`, from which every other class descends.
    pub fn root() -> &'static Class {
        static ROOT: OnceLock<&Class> = OnceLock::new();
        ROOT.get_or_init(|| {
            let root = Class { module: "kvo_core", ..Class::new("Object".into(), Shape::of::<()>()) };
            let methods = vec![
                AnyObject::isa.into_method("class"),
                dealloc.into_method("dealloc"),
                (|_: &AnyObject| false).into_method("is_kvo"),
            ];
            root.enter(Members { methods, ..Members::default() })
        })
    }

    /// The metaclass: the class of this class, whose methods are this one's class methods.
    ///
    /// The chains are Objective-C's. A metaclass has its class's name, and inherits from the superclass's metaclass.
    /// The root metaclass inherits from the root class, and is the isa of every metaclass, itself included.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Lamp { on: bool }
    ///
    /// let (meta, root_meta) = (Class::of::<Lamp>().isa(), Class::root().isa());
    /// assert_eq!((meta.isa(), meta.superclass()), (root_meta, Some(root_meta)));
    /// assert_eq!((root_meta.isa(), root_meta.superclass()), (root_meta, Some(Class::root())));
    /// ```
    pub fn isa(&self) -> &'static Class {
        if self.is_metaclass {
            return Class::root().isa();
        }
        self.metaclass.get_or_init(|| {
            let superclass = self.superclass.map_or_else(Class::root, Class::isa);
            let meta = Class::extending(superclass, self.name.clone());
            Box::leak(Box::new(Class { module: self.module, is_metaclass: true, ..meta }))
        })
    }

    /// The notifying subclass of the nominal class, built on first use.
    #[inline]
    pub(crate) fn notifying(&'static self) -> &'static Class {
        if self.is_notifying { self } else { self.notifying.get_or_init(|| self.build_notifying()) }
    }

    /// Runs under an object's lock. Its name is only a label, so it may be one that is in use.
    #[cold]
    fn build_notifying(&'static self) -> &'static Class {
        ClassBuilder::new(&format!("KVONotifying_{}", self.name), self)
            .method("class", move |_: &AnyObject| self)
            .method("dealloc", dealloc)
            .method("is_kvo", |_: &AnyObject| true)
            .register_as(|class| Class {
                module: self.module,
                setters: Setters::new(self.keys.len()),
                dealloc: observe::dealloc,
                is_notifying: true,
                ..class
            })
    }
}

/// The real one runs when the last handle is dropped. A caller still has a handle.
fn dealloc(_: &AnyObject) -> Result<(), Error> {
    Err(ErrorKind::NotCallable.into())
}

/// The key's getter, and its setter if it has one. `class` is the one that has the key.
pub(super) fn accessors(
    key: &'static KeyInfo,
    class: fn() -> &'static Class,
) -> impl Iterator<Item = Method> {
    let getter =
        Method::new(key.name(), 0, class, move |target, _| access(key)?.get(target.instance_of(class())?));
    iter::once(getter).chain(setter(key, class))
}

pub(super) fn setter(key: &'static KeyInfo, class: fn() -> &'static Class) -> Option<Method> {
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
