//! Classes: what an object's isa points to.

mod access;
mod key;
mod names;
mod registry;
mod setters;

pub(crate) use access::{Access, Closures, Getter, Putter, Replace};
pub use key::{FieldLayout, KeyInfo};
pub(crate) use key::{Side, Storage};
pub use registry::{ClassCell, Description};
pub(crate) use setters::Thunk;

use crate::model::Observable;
use crate::observe::{self, Info};
use crate::raw::Shape;
use parking_lot::RwLock;
use setters::Setters;
use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fmt, iter, ptr};

/// Releases an object's info, and calls the second argument to drop its struct.
pub(crate) type Dealloc = fn(Box<Info>, &mut dyn FnMut());

/// A hook on one key, with its type erased.
pub(crate) type ClassHook = (u32, Arc<dyn Any + Send + Sync>);

/// The run-time description of a struct, or of a subclass built for it. Classes live for ever, and compare by
/// identity.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Lamp { on: bool }
///
/// let lamp = LampRef::new(Lamp { on: false });
/// let watch = lamp.observe(key_path!(Lamp.on), |_, _| {});
/// assert_eq!((lamp.class().name(), lamp.isa().name()), ("Lamp", "KVONotifying_Lamp"));
/// assert_eq!(lamp.isa().method_names(), ["class", "dealloc", "is_kvo", "set_on"]);
/// drop(watch);
/// assert_eq!(lamp.isa(), lamp.class());
/// ```
pub struct Class {
    name: String,
    module: &'static str,
    superclass: Option<&'static Class>,
    shape: Shape,
    /// Inherited keys first. A key's index is its position.
    keys: Vec<&'static KeyInfo>,
    /// The keys that strings reach, built at the first lookup.
    names: OnceLock<&'static names::Names>,
    /// The setters that this class overrides.
    setters: Setters,
    dealloc: Dealloc,
    is_notifying: bool,
    notifying: OnceLock<&'static Class>,
    hooks: RwLock<Vec<ClassHook>>,
    /// Whether this class or a superclass has hooks. Changed under the registry's lock.
    hooked: AtomicBool,
}

impl Class {
    /// A subclass that adds nothing yet.
    fn extending(superclass: &'static Class, name: String) -> Self {
        Self {
            module: superclass.module,
            superclass: Some(superclass),
            keys: superclass.keys.clone(),
            ..Self::new(name, superclass.shape)
        }
    }

    fn new(name: String, shape: Shape) -> Self {
        Self {
            name,
            module: "kvo_core",
            superclass: None,
            shape,
            keys: Vec::new(),
            names: OnceLock::new(),
            setters: Setters::new(0),
            dealloc: |info, drop_struct| {
                drop(info);
                drop_struct();
            },
            is_notifying: false,
            notifying: OnceLock::new(),
            hooks: RwLock::default(),
            hooked: AtomicBool::new(false),
        }
    }

    /// The class of the struct `T`.
    #[inline]
    pub fn of<T: Observable>() -> &'static Class {
        T::class_cell().class::<T>()
    }

    /// `Object`, from which every other class descends.
    pub fn root() -> &'static Class {
        static ROOT: OnceLock<&Class> = OnceLock::new();
        ROOT.get_or_init(|| Class::new("Object".into(), Shape::of::<()>()).register())
    }

    /// The struct's name, without its module or type arguments.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The class that this one inherits from. Only the root class has none.
    pub fn superclass(&self) -> Option<&'static Class> {
        self.superclass
    }

    /// Whether this is `other` or descends from it.
    pub fn is_subclass_of(&self, other: &Class) -> bool {
        self.lineage().any(|class| class == other)
    }

    /// Whether this is a subclass that the runtime built for observed objects.
    pub fn is_notifying(&self) -> bool {
        self.is_notifying
    }

    /// The names of the keys, inherited ones first.
    pub fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(|key| key.name()).collect()
    }

    /// The names of this class's own methods, without the inherited ones.
    ///
    /// A notifying class has `class`, `dealloc`, `is_kvo`, and a setter for each key observed so far on any
    /// instance.
    pub fn method_names(&self) -> Vec<&str> {
        if self.is_notifying {
            let installed = self.keys.iter().filter(|key| self.notifies(key.index()));
            return ["class", "dealloc", "is_kvo"]
                .into_iter()
                .chain(installed.filter_map(|key| key.setter_name()))
                .collect();
        }
        let own = &self.keys[self.superclass.map_or(0, |superclass| superclass.keys.len())..];
        own.iter().flat_map(|key| iter::once(key.name()).chain(key.setter_name())).collect()
    }

    /// This class, then its superclasses.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Class> {
        iter::successors(Some(self), |class| class.superclass)
    }

    /// The class that instances admit to: this one, unless it is notifying.
    #[inline]
    pub(crate) fn nominal(&self) -> &Class {
        self.superclass.filter(|_| self.is_notifying).unwrap_or(self)
    }

    /// The notifying subclass of the nominal class, built on first use.
    #[inline]
    pub(crate) fn notifying(&'static self) -> &'static Class {
        if self.is_notifying {
            return self;
        }
        self.notifying.get_or_init(|| {
            Class {
                setters: Setters::new(self.keys.len()),
                dealloc: observe::dealloc,
                is_notifying: true,
                ..Class::extending(self, format!("KVONotifying_{}", self.name))
            }
            .register()
        })
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn dealloc(&self) -> Dealloc {
        self.dealloc
    }

    #[inline]
    pub(crate) fn key_table(&self) -> &[&'static KeyInfo] {
        &self.keys
    }

    #[inline]
    pub(crate) fn key_at(&self, index: u32) -> &'static KeyInfo {
        self.keys[index as usize]
    }

    #[inline(always)]
    pub(crate) fn is_hooked(&self) -> bool {
        self.hooked.load(Ordering::Relaxed)
    }

    /// This class's own hooks, oldest first.
    pub(crate) fn hooks(&self) -> &RwLock<Vec<ClassHook>> {
        &self.hooks
    }
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<S: Hasher>(&self, state: &mut S) {
        ptr::hash(self, state);
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Class({}::{})", self.module, self.name)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
