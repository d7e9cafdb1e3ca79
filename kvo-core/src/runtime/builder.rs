//! Making a subclass at run time.

use super::{IntoClassMethod, IntoMethod};
use crate::class::{Class, Members};
use crate::key::hooks;
use crate::model::Reference;
use crate::path::FieldPath;
use crate::{Error, ErrorKind};
use std::fmt;

impl Members {
    pub(super) fn override_set<P: FieldPath<Leaf: Clone>>(
        &mut self,
        path: P,
        f: impl Fn(&P::Root, P::Leaf, &dyn Fn(P::Leaf)) + Send + Sync + 'static,
    ) {
        let class = Class::of::<<P::Root as Reference>::Model>;
        self.add_override(class().key_at(path.index()), class, hooks::for_class(path.index(), f));
    }
}

/// A class, category or key needs a name that cannot be mistaken for a path.
pub(super) fn check_name(name: &str) -> Result<(), Error> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_identifier = name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(is_word);
    if is_identifier { Ok(()) } else { Err(ErrorKind::InvalidName(name.into()).into()) }
}

/// A subclass in the making. It adds no fields, so a live object can [move](crate::AnyObject::set_class) into it.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { name: String }
///
/// let loud = ClassBuilder::new("LoudPerson", Class::of::<Person>())
///     .method("greet", |this: &PersonRef, whom: String| format!("{whom}, I AM {}", this.name()))
///     .override_set(key_path!(Person.name), |_, name, next| next(name.to_uppercase()))
///     .register()?;
///
/// let ada = PersonRef::new(Person { name: String::new() });
/// ada.set_class(loud)?;
/// ada.set_name("Ada".into());
/// assert_eq!(ada.call("greet", &["Bob".into()])?, "Bob, I AM ADA".into());
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a class exists only once it is `register`ed"]
pub struct ClassBuilder {
    name: String,
    superclass: &'static Class,
    members: Members,
}

impl ClassBuilder {
    /// Starts a subclass. A notifying `superclass` stands for the class that it was built for.
    pub fn new(name: &str, superclass: &'static Class) -> Self {
        Self { name: name.into(), superclass: superclass.nominal(), members: Members::default() }
    }

    /// Adds a method, or overrides an inherited one, for calls by selector.
    ///
    /// Rust's own calls do not go by selector. To change what a setter does for them too, use
    /// [`override_set`](Self::override_set).
    pub fn method<S>(mut self, selector: &str, f: impl IntoMethod<S>) -> Self {
        self.members.methods.push(f.into_method(selector));
        self
    }

    /// Adds a method to the metaclass, for [`Class::call`].
    pub fn class_method<S>(mut self, selector: &str, f: impl IntoClassMethod<S>) -> Self {
        self.members.class_methods.push(f.into_class_method(selector));
        self
    }

    /// Overrides a field's setter, for every way of writing it. `f` is as for a [hook](crate::Handle::hook).
    pub fn override_set<P: FieldPath<Leaf: Clone>, F>(mut self, path: P, f: F) -> Self
    where
        F: Fn(&P::Root, P::Leaf, &dyn Fn(P::Leaf)) + Send + Sync + 'static,
    {
        self.members.override_set(path, f);
        self
    }

    /// Makes the class, which then lives for ever.
    ///
    /// # Errors
    ///
    /// [`NameInUse`](ErrorKind::NameInUse) if a class in any module has the name,
    /// [`InvalidName`](ErrorKind::InvalidName) unless it is an identifier, and [`WrongClass`](ErrorKind::WrongClass)
    /// if a method or a key is another class's, or the superclass is a metaclass.
    pub fn register(self) -> Result<&'static Class, Error> {
        check_name(&self.name)?;
        self.members.check(self.superclass)?;
        self.superclass.add_subclass(self.name, self.members)
    }
}

impl fmt::Debug for ClassBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClassBuilder({}: {})", self.name, self.superclass)
    }
}
