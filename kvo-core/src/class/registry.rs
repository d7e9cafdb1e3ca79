//! Making the class of a struct, once, and finding classes again.

use super::{Class, ClassHook, KeyInfo};
use crate::model::Observable;
use crate::raw::Shape;
use parking_lot::RwLock;
use std::any::TypeId;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

static CLASSES: RwLock<Vec<&Class>> = RwLock::new(Vec::new());

/// What the derive says about a struct.
pub struct Description {
    pub(crate) name: &'static str,
    pub(crate) module: &'static str,
    pub(crate) superclass: &'static Class,
    pub(crate) keys: Vec<KeyInfo>,
    /// The inherited setters that it overrides.
    pub(crate) overrides: Vec<ClassHook>,
}

impl Description {
    /// A struct with no superclass and no keys.
    pub fn new(name: &'static str, module: &'static str) -> Self {
        Self { name, module, superclass: Class::root(), keys: Vec::new(), overrides: Vec::new() }
    }

    /// Names the superclass.
    pub fn superclass<T: Observable>(&mut self) {
        self.superclass = Class::of::<T>();
    }

    fn build(self, shape: Shape) -> &'static Class {
        let mut class = Class::extending(self.superclass, self.name.into());
        class.keys.extend(&*self.keys.leak());
        Class { module: self.module, shape, hooks: RwLock::new(self.overrides), ..class }.register()
    }
}

/// Where a struct keeps its class. All instantiations of a generic struct share one, so it is a list.
#[derive(Default)]
pub struct ClassCell {
    class: OnceLock<&'static Class>,
    next: OnceLock<Box<ClassCell>>,
}

impl ClassCell {
    /// An empty cell.
    pub const fn new() -> Self {
        Self { class: OnceLock::new(), next: OnceLock::new() }
    }

    #[inline]
    pub(super) fn class<T: Observable>(&self) -> &'static Class {
        let mut cell = Some(self);
        while let Some(class) = cell.and_then(|cell| cell.class.get()) {
            if class.shape.type_id == TypeId::of::<T>() {
                return class;
            }
            cell = cell.and_then(|cell| cell.next.get()).map(Box::as_ref);
        }
        // Described outside the cell's lock: the superclass may live in this very list.
        self.insert(T::describe(), Shape::of::<T>())
    }

    #[cold]
    fn insert(&self, description: Description, shape: Shape) -> &'static Class {
        let mut description = Some(description);
        let mut cell = self;
        loop {
            let class = cell.class.get_or_init(|| description.take().expect("built only once").build(shape));
            if class.shape.type_id == shape.type_id {
                return class;
            }
            cell = cell.next.get_or_init(Box::default);
        }
    }
}

impl Class {
    pub(super) fn register(self) -> &'static Class {
        let class = &*Box::leak(Box::new(self));
        let mut classes = CLASSES.write();
        class.refresh_hooked();
        classes.push(class);
        class
    }

    /// The one class with this name, or with this module path and name.
    pub fn named(name: &str) -> Option<&'static Class> {
        let (module, name) =
            name.rsplit_once("::").map_or((None, name), |(module, name)| (Some(module), name));
        let classes = CLASSES.read();
        let mut found =
            classes.iter().filter(|class| class.name == name && module.is_none_or(|m| m == class.module));
        found.next().filter(|_| found.next().is_none()).copied()
    }

    /// Changes this class's hooks, and tells its subclasses.
    pub(crate) fn edit_hooks<R>(&self, edit: impl FnOnce(&mut Vec<ClassHook>) -> R) -> R {
        let classes = CLASSES.write();
        let result = edit(&mut self.hooks.write());
        classes.iter().filter(|class| class.is_subclass_of(self)).for_each(|class| class.refresh_hooked());
        result
    }

    fn refresh_hooked(&self) {
        self.hooked.store(self.lineage().any(|class| !class.hooks.read().is_empty()), Ordering::Relaxed);
    }
}
