//! Deserializing a [sketch](super::sketch), whose tokens turn back into the objects that they stand for.

use super::scope::{Scope, scoped};
use crate::class::Class;
use crate::model::{Data, Observable, Reference};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;

/// [`revive`] for one struct.
pub(crate) type Reviver = fn(Value) -> Result<Box<dyn Data>>;

pub(crate) fn revive<'de, T: Observable + Deserialize<'de>>(value: Value) -> Result<Box<dyn Data>> {
    Ok(Box::new(T::deserialize(value)?))
}

/// The objects that tokens may stand for, and the classes that can be deserialized.
#[derive(Default)]
pub(crate) struct Known {
    /// By token.
    pub(crate) objects: HashMap<String, AnyObject>,
    /// Only a handle's `Deserialize` impl knows that its struct has one. So each object is deserialized before
    /// those inside it, even if it has not changed.
    revivers: HashMap<&'static Class, Reviver>,
}

thread_local! {
    static REVIVING: Scope<Known> = const { RefCell::new(ManuallyDrop::new(None)) };
}

impl Known {
    /// Knows only how to deserialize the root.
    pub(crate) fn new(root: &'static Class, reviver: Reviver) -> Self {
        Self { objects: HashMap::new(), revivers: HashMap::from([(root, reviver)]) }
    }

    /// Makes a struct of `class` from its sketch.
    pub(crate) fn revive(&mut self, class: &Class, sketch: Value) -> Result<Box<dyn Data>> {
        let unreadable = || Error::custom("it lies in a field that is not deserialized");
        let reviver = *self.revivers.get(class).ok_or_else(unreadable)?;
        scoped(&REVIVING, self, || reviver(sketch))
    }
}

/// Whether a handle that is being deserialized may meet a token.
pub(super) fn is_reviving() -> bool {
    REVIVING.with_borrow(|known| known.is_some())
}

/// The object that a value stands for, if it is a token.
pub(super) fn claim<'de, H: Reference<Model: Deserialize<'de>>>(value: &Value) -> Option<H> {
    let class = Class::of::<H::Model>();
    REVIVING.with_borrow_mut(|known| {
        let known = known.as_mut()?;
        known.revivers.insert(class, revive::<H::Model>);
        known.objects.get(value.as_str()?)?.downcast()
    })
}
