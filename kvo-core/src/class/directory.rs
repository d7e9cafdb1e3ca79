//! The list of all classes, and finding one by name.

use super::{Class, ClassHook, Members, lifecycle};
use crate::{Error, ErrorKind};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

type Classes = BTreeMap<&'static str, Vec<&'static Class>>;

/// By short name. No code of the user's runs under this lock, and no object's lock is taken.
static CLASSES: RwLock<Classes> = RwLock::new(BTreeMap::new());

impl Class {
    /// The class with this name, whether or not it has had an instance.
    ///
    /// A name that several structs share gives `None`, until enough of the module path is put before it. A struct's
    /// [`type_name`](std::any::type_name) works too, and tells the instantiations of a generic one apart; these
    /// exist from their first use. A class of the program's wins over a root or notifying class of the same name.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// mod shop { #[derive(kvo_core::Observable)] pub struct Item { pub price: u32 } }
    /// mod menu { #[derive(kvo_core::Observable)] pub struct Item { pub title: String } }
    /// # fn main() {
    /// assert_eq!(Class::named("Item"), None);
    /// assert_eq!(Class::named("shop::Item").unwrap().keys(), ["price"]);
    /// # }
    /// ```
    pub fn named(name: &str) -> Option<&'static Class> {
        lifecycle::realize_linked();
        let (module, short) = name.rsplit_once("::").map_or((None, name), |(m, short)| (Some(m), short));
        let is_within = |class: &Class, module| {
            class.module.strip_suffix(module).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
        };
        let classes = CLASSES.read();
        let mut found: Vec<_> = classes.get(short).into_iter().flatten().copied().collect();
        found.retain(|class| class.is_listed() && module.is_none_or(|module| is_within(class, module)));
        // The whole path is the best match. For a class built at run time, that is its bare name.
        let rank = |class: &Class| {
            (class.is_notifying || class.superclass.is_none(), class.module != module.unwrap_or(""))
        };
        let best = found.iter().map(|class| rank(class)).min();
        only(found.into_iter().filter(|class| Some(rank(class)) == best)).or_else(|| {
            only(classes.values().flatten().copied().filter(|class| class.type_name == Some(name)))
        })
    }

    /// Every class but the metaclasses, sorted by name and then by module.
    pub fn all() -> Vec<&'static Class> {
        lifecycle::realize_linked();
        let mut all: Vec<_> = CLASSES.read().values().flatten().copied().filter(|c| c.is_listed()).collect();
        all.sort_by_key(|class| (class.name(), class.module, class.type_name));
        all
    }

    /// The classes that inherit directly from this one, in the order of [`all`](Self::all).
    pub fn subclasses(&self) -> Vec<&'static Class> {
        Class::all().into_iter().filter(|class| class.superclass == Some(self)).collect()
    }

    /// The classes of the library's own objects stay out of sight, and take no names from the program's.
    fn is_listed(&self) -> bool {
        !(self.module.starts_with("kvo_core::") || self.module == "kvo_core" && self.is_notifying)
    }

    /// Enters the class, whoever else has its name.
    pub(super) fn enter(self, members: Members) -> &'static Class {
        self.enter_in(members, &mut CLASSES.write())
    }

    /// Makes a subclass that adds no fields, unless its name is in use.
    pub(crate) fn add_subclass(
        &'static self,
        name: String,
        members: Members,
    ) -> Result<&'static Class, Error> {
        lifecycle::realize_linked();
        let mut classes = CLASSES.write();
        if classes.get(name.as_str()).into_iter().flatten().any(|class| class.is_listed()) {
            return Err(ErrorKind::NameInUse(name).into());
        }
        Ok(Class::extending(self, name).enter_in(members, &mut classes))
    }

    /// Nobody can find the class before it is complete.
    fn enter_in(self, members: Members, classes: &mut Classes) -> &'static Class {
        let class = &*Box::leak(Box::new(self));
        *class.hooks.write() = members.add_methods_to(class);
        class.refresh_hooked();
        classes.entry(class.name()).or_default().push(class);
        class
    }

    /// Changes this class's hooks, and tells its subclasses.
    pub(crate) fn edit_hooks<R>(&self, edit: impl FnOnce(&mut Vec<ClassHook>) -> R) -> R {
        let classes = CLASSES.write();
        let result = edit(&mut self.hooks.write());
        let heirs = classes.values().flatten().filter(|class| class.is_subclass_of(self));
        heirs.for_each(|class| class.refresh_hooked());
        result
    }

    fn refresh_hooked(&self) {
        self.hooked.store(self.lineage().any(|class| !class.hooks.read().is_empty()), Ordering::Relaxed);
        self.refresh_cache();
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
