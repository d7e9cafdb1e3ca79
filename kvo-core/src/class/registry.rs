//! Making the class of a struct, once.

use super::lifecycle::{self, Once};
use super::{Class, ClassHook, KeyInfo, Members};
use crate::model::Observable;
use crate::raw::{Kind, Shape};
use std::any::{TypeId, type_name};
use std::sync::OnceLock;

/// What the derive says about a struct.
pub struct Description {
    pub(crate) name: &'static str,
    pub(crate) module: &'static str,
    pub(crate) superclass: &'static Class,
    base_offset: usize,
    initialize: Option<fn()>,
    pub(crate) keys: Vec<KeyInfo>,
    /// The inherited setters that it overrides.
    pub(crate) overrides: Vec<ClassHook>,
    /// A field or the superclass belongs to a local struct, so its values need not be `Send`.
    pub(crate) has_local_parts: bool,
}

/// What the compiler says about it.
struct Struct {
    shape: Shape,
    is_local: bool,
    type_name: &'static str,
    class: fn() -> &'static Class,
}

impl Description {
    /// A struct with no superclass and no keys.
    pub fn new(name: &'static str, module: &'static str) -> Self {
        let (superclass, keys, overrides) = (Class::root(), Vec::new(), Vec::new());
        Self {
            name,
            module,
            superclass,
            base_offset: 0,
            initialize: None,
            keys,
            overrides,
            has_local_parts: false,
        }
    }

    /// Names the superclass, and says where its field lies.
    pub fn superclass<T: Observable>(&mut self, offset: usize) {
        (self.superclass, self.base_offset) = (Class::of::<T>(), offset);
        self.has_local_parts |= T::Kind::LOCAL;
    }

    /// The `initialize` option.
    pub fn initialize(&mut self, initialize: fn()) {
        self.initialize = Some(initialize);
    }

    fn build(self, of: &Struct) -> &'static Class {
        let mut class = Class {
            module: self.module,
            type_name: Some(of.type_name),
            shape: of.shape,
            base_offset: self.base_offset,
            initializer: self.initialize.map(|initialize| (Once::new(), initialize)),
            ..Class::extending(self.superclass, self.name.into())
        };
        let mut members = Members::default();
        for key in &*self.keys.leak() {
            class.keys.push(key);
            members.add_accessors(key, of.class);
        }
        for hook in self.overrides {
            members.add_override(class.key_at(hook.0), of.class, hook);
        }
        class.enter(members)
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
        self.insert(
            T::describe,
            &Struct {
                shape: Shape::of::<T>(),
                is_local: T::Kind::LOCAL,
                type_name: type_name::<T>(),
                class: Class::of::<T>,
            },
        )
    }

    #[cold]
    fn insert(&self, describe: fn() -> Description, of: &Struct) -> &'static Class {
        lifecycle::load();
        // Described outside the cell's lock: the superclass may live in this very list.
        let description = describe();
        assert!(
            of.is_local || !description.has_local_parts,
            "the thread-safe `{}` has keys of a local struct",
            of.type_name
        );
        let mut description = Some(description);
        let mut cell = self;
        loop {
            let class = cell.class.get_or_init(|| description.take().expect("built only once").build(of));
            if class.shape.type_id == of.shape.type_id {
                return class;
            }
            cell = cell.next.get_or_init(Box::default);
        }
    }
}
