//! Adding methods and keys to a class that already exists.

use super::builder::check_name;
use super::signature::{Receiver, receiver};
use super::{AssociationKey, IntoClassMethod, IntoMethod};
use crate::class::{self, Class, KeyInfo, Members};
use crate::path::FieldPath;
use crate::{Error, ErrorKind, ValueType};
use std::fmt;

/// A named set of methods and keys for an existing class, which may be another crate's.
///
/// Once attached, it holds for ever, for all instances of the class and its subclasses, observed or not. It wins
/// over the class's own methods and over earlier categories, but not over a subclass. Its keys are read, written
/// and observed by string, and each has its accessors as methods.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { name: String }
///
/// static NICKNAME: AssociationKey<String> = AssociationKey::new();
///
/// Category::new("Informal", Class::of::<Person>())
///     .stored_key("nickname", &NICKNAME)
///     .method("wave", |this: &PersonRef| format!("{} waves", this.name()))
///     .attach()?;
///
/// let ada = PersonRef::new(Person { name: "Ada".into() });
/// ada.set_value_for_key_path("nickname", "Countess")?;
/// assert_eq!(ada.associated(&NICKNAME).as_deref(), Some("Countess"));
/// assert_eq!(ada.call("wave", &[])?, "Ada waves".into());
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a category does nothing until it is `attach`ed"]
pub struct Category {
    name: String,
    class: &'static Class,
    members: Members,
    keys: Vec<&'static KeyInfo>,
    load: Option<fn()>,
}

impl Category {
    /// Starts a category of `class`. A notifying class stands for the class that it was built for.
    pub fn new(name: &str, class: &'static Class) -> Self {
        let (class, members) = (class.nominal(), Members::default());
        Self { name: name.into(), class, members, keys: Vec::new(), load: None }
    }

    /// Adds a method, or replaces one; see [`ClassBuilder::method`](super::ClassBuilder::method).
    pub fn method<S>(mut self, selector: &str, f: impl IntoMethod<S>) -> Self {
        self.members.methods.push(f.into_method(selector));
        self
    }

    /// Adds a method to the metaclass, for [`Class::call`].
    pub fn class_method<S>(mut self, selector: &str, f: impl IntoClassMethod<S>) -> Self {
        self.members.class_methods.push(f.into_class_method(selector));
        self
    }

    /// Overrides a field's setter, for every way of writing it. `f` is as for a [hook](Class::hook).
    pub fn override_set<P: FieldPath<Leaf: Clone>, F>(mut self, path: P, f: F) -> Self
    where
        F: Fn(&P::Root, P::Leaf, &dyn Fn(P::Leaf)) + Send + Sync + 'static,
    {
        self.members.override_set(path, f);
        self
    }

    /// Adds a writable key of type `Option<V>`, which is the value that each object carries under `key`.
    ///
    /// Its observers hear every write, also by [`set_associated`](crate::AnyObject::set_associated).
    pub fn stored_key<V>(self, name: &str, key: &'static AssociationKey<V>) -> Self
    where
        V: ValueType + Clone + Send + Sync,
    {
        self.key(key.as_key(name), Class::root)
    }

    /// Adds a read-only key. Like any computed key, it depends on whatever `get` reads.
    pub fn computed_key<H: Receiver, V: ValueType>(
        self,
        name: &str,
        get: impl Fn(&H) -> V + Send + Sync + 'static,
    ) -> Self {
        let get = Box::new(move |object: &_| Ok(get(&receiver(object)?)));
        self.key(KeyInfo::dynamic(name, V::codec(), get, None), H::class)
    }

    /// Adds a computed key with a setter, whose writes count as one batch.
    pub fn computed_key_mut<H: Receiver, V: ValueType>(
        self,
        name: &str,
        get: impl Fn(&H) -> V + Send + Sync + 'static,
        set: impl Fn(&H, V) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        let get = Box::new(move |object: &_| Ok(get(&receiver(object)?)));
        let set = Box::new(move |object: &_, value| set(&receiver(object)?, value));
        self.key(KeyInfo::dynamic(name, V::codec(), get, Some(set)), H::class)
    }

    fn key(mut self, key: KeyInfo, receiver: fn() -> &'static Class) -> Self {
        let key = &*Box::leak(Box::new(key));
        self.members.add_accessors(key, receiver);
        self.keys.push(key);
        self
    }

    /// Has `load` run once the category is attached.
    pub fn load(mut self, load: fn()) -> Self {
        self.load = Some(load);
        self
    }

    /// Adds everything to the class. To have that done at the runtime's first use, see [`category!`](crate::category).
    ///
    /// The observers of a key that it replaces move to the new key, and are notified.
    ///
    /// # Errors
    ///
    /// [`NameInUse`](ErrorKind::NameInUse) if the class has a category of this name, or its struct has one of the
    /// keys; [`InvalidName`](ErrorKind::InvalidName) unless the names are identifiers; and
    /// [`WrongClass`](ErrorKind::WrongClass) if a method or a key is another class's. Nothing is added then.
    pub fn attach(self) -> Result<(), Error> {
        let Self { name, class, members, keys, load } = self;
        class::load();
        check_name(&name)?;
        members.check(class)?;
        for key in &keys {
            check_name(key.name())?;
            if class.key_table().iter().any(|declared| declared.exposed && declared.name() == key.name()) {
                return Err(ErrorKind::NameInUse(key.name().into()).into());
            }
        }
        class.add_category(name, members, keys)?;
        if let Some(load) = load {
            load();
        }
        Ok(())
    }
}

impl fmt::Debug for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Category({}: {})", self.name, self.class)
    }
}

/// Attaches a [`Category`] at the runtime's first use, after every class's `load`, without anyone calling it.
///
/// Write it where an item can stand. Such categories are attached in the order of their module paths, and within a
/// module from top to bottom. One that is refused is a panic at that first use.
///
/// ```
/// use kvo_core::prelude::*;
///
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// category!(Category::new("Law", Class::of::<Person>()).computed_key("adult", |p: &PersonRef| p.age() >= 18));
///
/// fn main() -> Result<(), Error> {
///     assert_eq!(PersonRef::new(Person { age: 36 }).value_for_key_path("adult")?, true.into());
///     Ok(())
/// }
/// ```
#[macro_export]
macro_rules! category {
    ($category:expr $(,)?) => {
        $crate::__private::submit!($crate::__private::LinkedCategory {
            place: (::core::module_path!(), ::core::line!()),
            attach: || $crate::Category::attach($category),
        });
    };
}
