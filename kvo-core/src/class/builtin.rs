//! The classes and methods that the runtime makes itself.

use super::setters::Setters;
use super::{Class, Members, Method};
use crate::raw::{AnyObject, Shape};
use crate::value::{Value, ValueType};
use crate::{ErrorKind, observe};
use std::sync::OnceLock;

impl Class {
    /// `Object`, from which every other class descends.
    pub fn root() -> &'static Class {
        static ROOT: OnceLock<&Class> = OnceLock::new();
        ROOT.get_or_init(|| {
            let root = Class { module: "kvo_core", ..Class::new("Object".into(), Shape::of::<()>()) };
            root.enter(basic_methods(AnyObject::isa, false))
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
        let class = Class {
            module: self.module,
            setters: Setters::new(self.keys.len()),
            dealloc: observe::dealloc,
            is_notifying: true,
            ..Class::extending(self, format!("KVONotifying_{}", self.name))
        };
        class.enter(basic_methods(move |_| self, true))
    }
}

/// The methods of the root class, which every notifying class overrides.
fn basic_methods(
    class_of: impl Fn(&AnyObject) -> &'static Class + Send + Sync + 'static,
    is_kvo: bool,
) -> Members {
    let methods = vec![
        Method::of_any_object("class", move |object| Ok(class_of(object).to_value())),
        // The real one runs when the last handle is dropped. A caller still has a handle.
        Method::of_any_object("dealloc", |_| Err(ErrorKind::NotCallable.into())),
        Method::of_any_object("is_kvo", move |_| Ok(Value::Bool(is_kvo))),
    ];
    Members { methods, ..Members::default() }
}
