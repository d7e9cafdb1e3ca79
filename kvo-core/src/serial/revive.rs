//! Deserializing a [sketch](super::sketch), whose tokens turn back into the objects that they stand for.

use super::member::member_type;
use super::scope::{Scope, scoped};
use crate::class::{Class, KeyInfo};
use crate::model::{Data, Observable, Reference};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;

/// One struct's `Deserialize` impl.
#[derive(Clone, Copy)]
pub(crate) struct Reviver {
    revive: fn(Value) -> Result<Box<dyn Data>>,
    member_type: fn(&str) -> Option<&'static str>,
}

impl Reviver {
    pub(crate) fn of<'de, T: Observable + Deserialize<'de>>() -> Self {
        Self {
            revive: |value| Ok(Box::new(T::deserialize(value)?)),
            member_type: |name| member_type::<T>(name),
        }
    }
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

    pub(crate) fn reviver(&self, class: &Class) -> Result<Reviver> {
        self.revivers
            .get(class)
            .copied()
            .ok_or_else(|| Error::custom("it lies in a field that is not deserialized"))
    }

    /// Makes a struct of `class` from its sketch.
    pub(crate) fn revive(&mut self, class: &Class, sketch: Value) -> Result<Box<dyn Data>> {
        let reviver = self.reviver(class)?;
        scoped(&REVIVING, self, || (reviver.revive)(sketch))
    }

    /// Whether the member `name` goes into this field of `class` untouched, so that part of it can stand for the whole.
    pub(crate) fn is_plain(&self, class: &Class, name: &str, key: &KeyInfo) -> bool {
        self.revivers.get(class).and_then(|reviver| (reviver.member_type)(name)) == Some(key.type_name())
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
        known.revivers.insert(class, Reviver::of::<H::Model>());
        known.objects.get(value.as_str()?)?.downcast()
    })
}
