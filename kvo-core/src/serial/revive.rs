//! Deserializing a [sketch](super::sketch), whose tokens turn back into the objects that they stand for.

use super::member::member_type;
use crate::class::{Class, KeyInfo};
use crate::model::{Data, Observable, Reference};
use crate::raw::{AnyObject, Scoped};
use crate::sync::thread_local;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Error, Result, Value};
use std::any::type_name;
use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;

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
    flattened: Vec<Flattened>,
}

/// An object that was made of members of its holder, since no token can stand for it.
///
/// It may only be a copy of an existing one, whose setters have their say before its validators. So the verdict of those,
/// on it and on what it flattens in turn, is kept for later.
pub(crate) struct Flattened {
    pub(crate) object: AnyObject,
    pub(crate) verdict: std::result::Result<(), crate::Error>,
}

thread_local! {
    static REVIVING: Scoped<RefCell<Known>> = const { Scoped::new() };
}

impl Known {
    /// Knows only how to deserialize the root.
    pub(crate) fn new(root: &'static Class, reviver: Reviver) -> Self {
        Self { revivers: HashMap::from([(root, reviver)]), ..Self::default() }
    }

    pub(crate) fn reviver(&self, class: &Class) -> Result<Reviver> {
        self.revivers
            .get(class)
            .copied()
            .ok_or_else(|| Error::custom("it lies in a field that is not deserialized"))
    }

    /// Makes a struct of `class` from its sketch.
    pub(crate) fn revive(&mut self, class: &Class, sketch: Value) -> Result<(Box<dyn Data>, Vec<Flattened>)> {
        let (reviver, known) = (self.reviver(class)?, RefCell::new(mem::take(self)));
        let data = REVIVING.with(|reviving| reviving.set(Some(&known), || (reviver.revive)(sketch)));
        *self = known.into_inner();
        Ok((data?, mem::take(&mut self.flattened)))
    }

    /// Whether the member `name` goes into this field of `class` untouched, so that part of it can stand for the whole.
    pub(crate) fn is_plain(&self, class: &Class, name: &str, key: &KeyInfo) -> bool {
        self.revivers.get(class).and_then(|reviver| (reviver.member_type)(name)) == Some(key.type_name())
    }
}

/// Whether a handle that is being deserialized may meet a token.
pub(super) fn is_reviving() -> bool {
    REVIVING.with(|reviving| reviving.get(|known| known.is_some()))
}

fn with_known<R>(f: impl FnOnce(&mut Known) -> R) -> R {
    REVIVING.with(|reviving| reviving.get(|known| f(&mut known.expect("one is being revived").borrow_mut())))
}

/// A handle's `Deserialize` while [`is_reviving`]: the object that a token stands for, or else a new one.
pub(super) fn handle<'de, H: Reference<Model: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<H, D::Error> {
    with_known(|known| known.revivers.insert(Class::of::<H::Model>(), Reviver::of::<H::Model>()));
    // If serde renames it, a flattened object is replaced, and a test fails.
    if !type_name::<D>().contains("::FlatMapDeserializer") {
        let value = Value::deserialize(deserializer)?;
        let claimed = with_known(|known| known.objects.get(value.as_str()?)?.downcast());
        return claimed.map_or_else(|| super::make(value).map_err(D::Error::custom), Ok);
    }
    let earlier = with_known(|known| known.flattened.len());
    let read = super::read::<H::Model, D>(deserializer);
    let inside = with_known(|known| known.flattened.split_off(earlier));
    let (value, verdict) = read?;
    let verdict = inside.into_iter().try_for_each(|inner| inner.verdict).and(verdict);
    let handle: H = Observable::create(value);
    with_known(|known| known.flattened.push(Flattened { object: handle.clone().into(), verdict }));
    Ok(handle)
}
