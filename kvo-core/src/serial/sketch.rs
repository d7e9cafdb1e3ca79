//! Serializing one object at a time. In a *sketch*, each handle is a token: a string that stands for its object.
//!
//! Being plain JSON, a token passes through anything that serde can do. It starts with a random secret, so no input
//! can forge one.

use super::form::{Filter, Form, Former, Members, form_of};
use super::order::{Tracer, bytes_of};
use crate::class::Class;
use crate::model::{Data, Reference, object_of};
use crate::raw::{AnyObject, Scoped};
use crate::sync::thread_local;
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::{Error, Result, Value, value};
use std::any::type_name;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

static SECRET: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
});

thread_local! {
    static SKETCHING: Scoped<RefCell<Found>> = const { Scoped::new() };
}

/// An object, seen as the struct of the handle that held it.
#[derive(Clone)]
pub(crate) struct Child {
    pub(crate) object: AnyObject,
    pub(crate) class: &'static Class,
    pub(crate) former: Former,
}

impl Child {
    pub(crate) fn of<H: Reference<Model: Serialize>>(handle: &H) -> Self {
        Self {
            object: object_of(handle).clone(),
            class: Class::of::<H::Model>(),
            former: form_of::<H::Model>,
        }
    }

    /// Sketches `data`, which is a struct of its class.
    pub(crate) fn sketch_of(&self, data: &dyn Data, filter: Filter<'_>) -> Result<(Form, Found)> {
        sketch(Marks::None, || (self.former)(data, filter), |form| &form.value)
    }

    pub(crate) fn sketch(&self, filter: Filter<'_>) -> Result<(Form, Found)> {
        self.object.lock::<false>("").lend(|data| self.sketch_of(data, filter))
    }

    pub(crate) fn token(&self) -> String {
        format!("{}{:x}{:p}", *SECRET, self.object.address(), self.class)
    }
}

/// The objects in a sketch.
#[derive(Default)]
pub(crate) struct Found {
    /// By token.
    pub(crate) children: HashMap<String, Child>,
    /// Those that had to be written out in place, as `#[serde(flatten)]` demands.
    pub(crate) inlined: Vec<AnyObject>,
    /// Those of them whose members lie among the outermost struct's own.
    pub(crate) flattened: Vec<Child>,
    issued: usize,
    inline_all: bool,
    marks: Marks,
    /// Where the struct lies that is being written out in place.
    inlining: Range<usize>,
}

/// Which arrays of a sketch end in a mark.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Marks {
    #[default]
    None,
    /// Those whose [order](super::order) is not known.
    Unordered,
}

impl Found {
    pub(crate) fn child(&self, value: &Value) -> Option<&Child> {
        self.children.get(value.as_str().filter(|text| text.starts_with(&*SECRET))?)
    }

    /// How many tokens a value holds. Fails if one of them has ended up in the user's data.
    fn count(&self, value: &Value) -> Result<usize> {
        match value {
            Value::Array(items) => items.iter().map(|item| self.count(item)).sum(),
            Value::Object(members) => members.values().map(|member| self.count(member)).sum(),
            _ if self.child(value).is_some() => Ok(1),
            _ if is_mark(value) => Ok(0),
            Value::String(text) if text.starts_with(&*SECRET) => Err(Error::custom(MISPLACED)),
            _ => Ok(0),
        }
    }
}

const MISPLACED: &str = "an object is where its type does not fit";

/// An error's message, without any token.
pub(crate) fn describe(error: &Error) -> String {
    let text = error.to_string();
    if text.contains(&*SECRET) { MISPLACED.into() } else { text }
}

/// Runs a serialization as a sketch. `value` picks the JSON out of its result.
pub(crate) fn sketch<R>(
    marks: Marks,
    serialize: impl Fn() -> Result<R>,
    value: fn(&R) -> &Value,
) -> Result<(R, Found)> {
    let run = |inline_all| {
        let found = RefCell::new(Found { inline_all, marks, ..Found::default() });
        let result = SKETCHING.with(|sketching| sketching.set(Some(&found), &serialize));
        result.map(|result| (result, found.into_inner()))
    };
    let (result, found) = run(false)?;
    // If a token is missing, code of the user's took a handle's JSON apart, and so needs the real thing.
    if found.count(value(&result))? == found.issued { Ok((result, found)) } else { run(true) }
}

/// `None` outside a sketch.
fn with_found<R>(f: impl FnOnce(&mut Found) -> R) -> Option<R> {
    SKETCHING.with(|sketching| sketching.get(|found| found.map(|found| f(&mut found.borrow_mut()))))
}

/// The token to write for a handle, if this is a sketch and `S` puts a string into it unchanged.
pub(super) fn token_for<H: Reference<Model: Serialize>, S>(handle: &H) -> Option<String> {
    with_found(|found| {
        let plain = [type_name::<Tracer<value::Serializer>>(), type_name::<value::Serializer>()];
        if found.inline_all || !plain.contains(&type_name::<S>()) {
            found.inlined.push(object_of(handle).clone());
            found
                .flattened
                .extend(type_name::<S>().contains(type_name::<Members<'_>>()).then(|| Child::of(handle)));
            return None;
        }
        let child = Child::of(handle);
        let token = child.token();
        found.children.insert(token.clone(), child);
        found.issued += 1;
        Some(token)
    })?
}

/// What to end an array of unknown order with, if this sketch has marks.
pub(super) fn unordered_mark() -> Option<&'static str> {
    with_found(|found| found.marks == Marks::Unordered)?.then(|| SECRET.as_str())
}

pub(super) fn is_mark(value: &Value) -> bool {
    *value == *SECRET
}

/// The addresses of the innermost struct that is being written out in place.
pub(super) fn inlined_bytes() -> Range<usize> {
    with_found(|found| found.inlining.clone()).unwrap_or_default()
}

/// Writes an object's struct out in place.
pub(super) fn inline<T: Serialize, S: Serializer>(
    value: &T,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    let outer = with_found(|found| mem::replace(&mut found.inlining, bytes_of(value)));
    let result = value.serialize(serializer);
    with_found(|found| found.inlining = outer.unwrap_or_default());
    result
}
