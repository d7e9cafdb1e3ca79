//! Classes: what an object's isa points to.

mod access;
mod builtin;
mod directory;
mod key;
mod layout;
mod lifecycle;
mod members;
mod method;
mod names;
mod registry;
mod setters;

pub(crate) use access::{Access, Closures, Getter, Putter, Replace, Tripwire};
pub use key::{FieldLayout, KeyInfo};
pub(crate) use key::{Side, Storage};
pub(crate) use lifecycle::load;
pub use lifecycle::{LinkedCategory, LinkedClass};
pub(crate) use members::Members;
pub use method::Method;
pub(crate) use method::Target;
pub use registry::{ClassCell, Description};
pub(crate) use setters::{Cached, Thunk};

use crate::model::Observable;
use crate::observe::Info;
use crate::raw::Shape;
use crate::{Error, ErrorKind};
use lifecycle::Once;
use parking_lot::{Mutex, RwLock};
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
    /// Empty for a class built at run time.
    module: &'static str,
    /// Of the struct, if this is the class that the derive described.
    type_name: Option<&'static str>,
    superclass: Option<&'static Class>,
    shape: Shape,
    /// Where the superclass's struct lies in this one's.
    base_offset: usize,
    /// Inherited keys first. A key's index is its position.
    keys: Vec<&'static KeyInfo>,
    /// The keys that strings reach, built at the first lookup.
    names: OnceLock<names::Names>,
    /// The setters that this class overrides.
    setters: Setters,
    dealloc: Dealloc,
    is_notifying: bool,
    notifying: OnceLock<&'static Class>,
    hooks: RwLock<Vec<ClassHook>>,
    /// Whether this class or a superclass has hooks. Changed under the directory's lock.
    hooked: AtomicBool,
    /// Its own, apart from the thunks in `setters`.
    methods: RwLock<Vec<&'static Method>>,
    categories: Mutex<Vec<&'static str>>,
    is_metaclass: bool,
    metaclass: OnceLock<&'static Class>,
    initializer: Option<(Once, fn())>,
    /// Whether every `load`, and the `initialize` of this class and its superclasses, have finished.
    ready: AtomicBool,
    /// Whether [`Lent`](crate::raw::Lent) has kept a handle's zero-sized fields.
    pub(crate) markers_kept: AtomicBool,
}

impl Class {
    /// A subclass that adds nothing yet.
    fn extending(superclass: &'static Class, name: String) -> Self {
        Self {
            superclass: Some(superclass),
            keys: superclass.keys.clone(),
            ..Self::new(name, superclass.shape)
        }
    }

    fn new(name: String, shape: Shape) -> Self {
        Self {
            name,
            module: "",
            type_name: None,
            base_offset: 0,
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
            methods: RwLock::default(),
            categories: Mutex::default(),
            is_metaclass: false,
            metaclass: OnceLock::new(),
            initializer: None,
            ready: AtomicBool::new(false),
            markers_kept: AtomicBool::new(false),
        }
    }

    /// The class of the struct `T`.
    #[inline]
    pub fn of<T: Observable>() -> &'static Class {
        T::class_cell().class::<T>()
    }

    /// The struct's name, without its module or type arguments.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path of the module that declares the struct. It is empty for a class built at run time.
    pub fn module(&self) -> &'static str {
        self.module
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

    /// Whether this is the [class of a class](Self::isa).
    pub fn is_metaclass(&self) -> bool {
        self.is_metaclass
    }

    /// Refuses this class unless it is `base` or descends from it.
    pub(crate) fn require(&self, base: &Class) -> Result<(), Error> {
        if self.is_subclass_of(base) { Ok(()) } else { Err(self.mismatch(&format!("a kind of `{base}`"))) }
    }

    pub(crate) fn mismatch(&self, expected: &str) -> Error {
        ErrorKind::WrongClass { expected: expected.into(), found: format!("{self:?}") }.into()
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
        let kind = if self.is_metaclass { "Metaclass" } else { "Class" };
        let separator = if self.module.is_empty() { "" } else { "::" };
        write!(f, "{kind}({}{separator}{})", self.module, self.name)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
