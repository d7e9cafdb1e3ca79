//! A class's keys, with their types erased.

use super::Thunk;
use super::access::{Access, Home, Tripwire};
use crate::Error;
use crate::model::Data;
use crate::notice::Payload;
use crate::raw::{AnyObject, SharedLabelled, Writing};
use crate::value::{Editing, JsonOps, Type};
use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

/// What a class knows about one key.
pub struct KeyInfo {
    pub(crate) name: &'static str,
    pub(crate) setter_name: Option<String>,
    pub(crate) index: u32,
    pub(crate) type_name: &'static str,
    /// `None` if its value cannot be copied into a [`Value`](crate::Value).
    pub(crate) ty: Option<&'static dyn Type>,
    /// As visible as its struct. Only such keys may be shown to code that did not name them by type.
    pub(crate) exposed: bool,
    /// Neither `read_only` nor a computed key without a setter.
    pub(crate) writable: bool,
    #[cfg_attr(not(feature = "json"), expect(dead_code))]
    pub(crate) json: JsonOps,
    /// Only a collection that has edits has it.
    pub(crate) editing: Option<&'static Editing>,
    pub(crate) layout: Option<FieldLayout>,
    pub(crate) storage: Option<Box<dyn Storage>>,
    pub(crate) distinct: bool,
    /// Present exactly if `ty` is.
    pub(crate) access: Option<Box<dyn Access>>,
    /// Only a dynamic key has one.
    pub(crate) tripwire: Option<Tripwire>,
    /// For a dynamic key whose changes are those of a stored key of another object.
    pub(crate) home: Option<Home>,
    /// A notifying thunk that copies values, once any class has been given one.
    pub(crate) copying: OnceLock<SharedLabelled>,
}

/// Where a field lies in the struct that declares it, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    /// From the start of the struct.
    pub offset: usize,
    /// The size of its type.
    pub size: usize,
    /// The alignment of its type.
    pub align: usize,
}

impl KeyInfo {
    /// The key's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of its value's type, as [`std::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// Where its field lies. A computed key has none.
    pub fn layout(&self) -> Option<FieldLayout> {
        self.layout
    }

    pub(crate) fn setter_name(&self) -> Option<&str> {
        self.setter_name.as_deref()
    }

    pub(crate) fn index(&self) -> u32 {
        self.index
    }

    /// `None` for a computed key.
    pub(crate) fn storage(&self) -> Option<&dyn Storage> {
        self.storage.as_deref()
    }

    /// The storage of a key that is known to have a field.
    pub(crate) fn field(&self) -> &dyn Storage {
        self.storage().expect("the key is a field")
    }
}

impl fmt::Debug for KeyInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.type_name)
    }
}

/// Which half of a change a snapshot is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Old,
    New,
}

/// A stored key. Every `dyn Any` here is a value of the key's type, and most methods run code of the user's.
pub(crate) trait Storage: Send + Sync {
    fn thunk(&self) -> &dyn Thunk;
    fn is_manual(&self) -> bool;
    /// Whether it has a custom setter.
    fn has_setter(&self) -> bool;
    /// Whether a custom setter or a hook has to see each new value whole.
    fn is_intercepted(&self, object: &AnyObject) -> bool;

    fn slot<'a>(&self, data: &'a dyn Data) -> &'a dyn Any;
    fn slot_mut<'a>(&self, data: &'a mut dyn Data) -> &'a mut dyn Any;

    /// A change that holds a copy of the value on one side, if it can be copied.
    fn snapshot(&self, object: &AnyObject, data: &dyn Data, side: Side) -> Box<dyn Payload>;

    /// Values that cannot be compared always differ.
    fn differ(&self, a: &dyn Any, b: &dyn Any) -> bool;
    /// As `differ`, for its values in two structs.
    fn differ_in(&self, a: &dyn Data, b: &dyn Data) -> bool;
    fn swap(&self, a: &mut dyn Any, b: &mut dyn Any);
    /// Does nothing if the value cannot be copied.
    fn copy_into(&self, from: &dyn Any, to: &mut dyn Any);

    /// Replaces `value` by what the key's hooks pass on. Returns false if they pass nothing on.
    fn run_hooks(&self, object: &AnyObject, value: &mut dyn Any) -> bool;
    /// Passes the stored value through the custom setter.
    fn run_setter(&self, data: &mut dyn Data) -> Result<(), Error>;
    fn validate(&self, data: &dyn Data) -> Result<(), Error>;

    /// Queues the change from `old` to the stored value, if anyone listens. Returns what to drop after unlocking.
    fn announce(&self, data: &Writing<'_, dyn Data>, old: &dyn Any) -> Option<Box<dyn Payload>>;
}
