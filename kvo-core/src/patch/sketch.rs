//! Serializing one object at a time. In a *sketch*, each handle is a token: a string that stands for its object.
//!
//! Being plain JSON, a token passes through anything that serde can do. It starts with a random secret, so no input
//! can forge one.

use super::form::{Former, form_of};
use crate::class::Class;
use crate::model::{Reference, object_of};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use serde::Serialize;
use serde::ser::Error as _;
use serde_json::{Error, Result, Value, value};
use std::any::type_name;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::mem::{self, ManuallyDrop};
use std::sync::LazyLock;
use std::thread::LocalKey;

static SECRET: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
});

/// Empty outside [`scoped`], so it needs no destructor.
pub(super) type Scope<T> = RefCell<ManuallyDrop<Option<T>>>;

thread_local! {
    static SKETCHING: Scope<Found> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Runs `f` with `state` in `scope`, where the serde impls of handles find it.
pub(super) fn scoped<T: Default, R>(
    scope: &'static LocalKey<Scope<T>>,
    state: &mut T,
    f: impl FnOnce() -> R,
) -> R {
    struct Restore<'a, T: Default + 'static>(&'static LocalKey<Scope<T>>, Option<T>, &'a mut T);

    impl<T: Default> Drop for Restore<'_, T> {
        fn drop(&mut self) {
            *self.2 =
                self.0.with_borrow_mut(|scope| mem::replace(&mut **scope, self.1.take())).unwrap_or_default();
        }
    }

    let outer = scope.with_borrow_mut(|scope| scope.replace(mem::take(state)));
    let _restore = Restore(scope, outer, state);
    f()
}

/// An object, seen as the struct of the handle that held it.
#[derive(Clone)]
pub(super) struct Child {
    pub(super) object: AnyObject,
    pub(super) class: &'static Class,
    pub(super) former: Former,
}

impl Child {
    pub(super) fn of<H: Reference<Model: Serialize>>(handle: &H) -> Self {
        Self {
            object: object_of(handle).clone(),
            class: Class::of::<H::Model>(),
            former: form_of::<H::Model>,
        }
    }

    pub(super) fn token(&self) -> String {
        format!("{}{:x}{:p}", *SECRET, self.object.address(), self.class)
    }
}

/// The objects in a sketch.
#[derive(Default)]
pub(super) struct Found {
    /// By token.
    pub(super) children: HashMap<String, Child>,
    /// Those that had to be written out in place, as `#[serde(flatten)]` demands.
    pub(super) inlined: Vec<AnyObject>,
    issued: usize,
    inline_all: bool,
}

impl Found {
    pub(super) fn child(&self, value: &Value) -> Option<&Child> {
        self.children.get(value.as_str().filter(|text| text.starts_with(&*SECRET))?)
    }

    /// How many tokens a value holds. Fails if one of them has ended up in the user's data.
    fn count(&self, value: &Value) -> Result<usize> {
        match value {
            Value::Array(items) => items.iter().map(|item| self.count(item)).sum(),
            Value::Object(members) => members.values().map(|member| self.count(member)).sum(),
            _ if self.child(value).is_some() => Ok(1),
            Value::String(text) if text.starts_with(&*SECRET) => Err(Error::custom(MISPLACED)),
            _ => Ok(0),
        }
    }
}

const MISPLACED: &str = "an object is where its type does not fit";

/// An error's message, without any token.
pub(super) fn describe(error: &Error) -> String {
    Some(error.to_string()).filter(|text| !text.contains(&*SECRET)).unwrap_or_else(|| MISPLACED.into())
}

/// Runs a serialization as a sketch.
pub(super) fn sketch<R>(serialize: impl Fn() -> Result<R>, value: fn(&R) -> &Value) -> Result<(R, Found)> {
    let mut found = Found::default();
    let result = scoped(&SKETCHING, &mut found, &serialize)?;
    if found.count(value(&result))? == found.issued {
        return Ok((result, found));
    }
    // Code of the user's took a handle's JSON apart, so it needs the real thing.
    found = Found { inline_all: true, ..Found::default() };
    Ok((scoped(&SKETCHING, &mut found, serialize)?, found))
}

/// The token to write for a handle, if this is a sketch and `S` puts a string into it unchanged.
pub(crate) fn token_for<H: Reference<Model: Serialize>, S>(handle: &H) -> Option<String> {
    SKETCHING.with_borrow_mut(|found| {
        let found = found.as_mut()?;
        if found.inline_all || type_name::<S>() != type_name::<value::Serializer>() {
            found.inlined.push(object_of(handle).clone());
            return None;
        }
        let child = Child::of(handle);
        let token = child.token();
        found.children.insert(token.clone(), child);
        found.issued += 1;
        Some(token)
    })
}
