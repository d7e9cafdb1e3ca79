//! Serializing one object at a time. In a *sketch*, each handle is a token: a string that stands for its object.
//!
//! Being plain JSON, a token passes through anything that serde can do. It starts with a random secret, so no input
//! can forge one.

use super::form::{Filter, Form, Former, Members, form_of};
use super::order::{Tracer, bytes_of};
use super::scope::{Scope, scoped};
use crate::class::Class;
use crate::model::{Data, Reference, object_of};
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
use std::ops::Range;
use std::sync::LazyLock;

static SECRET: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new();
    format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
});

thread_local! {
    static SKETCHING: Scope<Found> = const { RefCell::new(ManuallyDrop::new(None)) };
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
        sketch(|| (self.former)(data, filter), |form| &form.value)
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
    marks: bool,
    /// Where the struct lies that is being written out in place.
    inlining: Range<usize>,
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

/// Runs a serialization as a sketch.
pub(crate) fn sketch<R>(serialize: impl Fn() -> Result<R>, value: fn(&R) -> &Value) -> Result<(R, Found)> {
    run(false, serialize, value)
}

/// As [`sketch`], with a mark at the end of each array whose [order](super::order) is not known.
pub(crate) fn marked_sketch<R>(
    serialize: impl Fn() -> Result<R>,
    value: fn(&R) -> &Value,
) -> Result<(R, Found)> {
    run(true, serialize, value)
}

fn run<R>(marks: bool, serialize: impl Fn() -> Result<R>, value: fn(&R) -> &Value) -> Result<(R, Found)> {
    let mut found = Found { marks, ..Found::default() };
    let result = scoped(&SKETCHING, &mut found, &serialize)?;
    if found.count(value(&result))? == found.issued {
        return Ok((result, found));
    }
    // Code of the user's took a handle's JSON apart, so it needs the real thing.
    found = Found { inline_all: true, marks, ..Found::default() };
    Ok((scoped(&SKETCHING, &mut found, serialize)?, found))
}

/// The token to write for a handle, if this is a sketch and `S` puts a string into it unchanged.
pub(super) fn token_for<H: Reference<Model: Serialize>, S>(handle: &H) -> Option<String> {
    SKETCHING.with_borrow_mut(|found| {
        let found = found.as_mut()?;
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
    })
}

/// What to end an array of unknown order with, if this sketch has marks.
pub(super) fn unordered_mark() -> Option<&'static str> {
    SKETCHING.with_borrow(|found| found.as_ref().is_some_and(|found| found.marks)).then(|| SECRET.as_str())
}

pub(super) fn is_mark(value: &Value) -> bool {
    *value == *SECRET
}

/// The addresses of the innermost struct that is being written out in place.
pub(super) fn inlined_bytes() -> Range<usize> {
    SKETCHING.with_borrow(|found| found.as_ref().map_or(0..0, |found| found.inlining.clone()))
}

/// Lasts while an object's struct is written out in place. It keeps the addresses of the one around that.
pub(super) struct Inlining(Range<usize>);

impl Inlining {
    pub(super) fn begin<T>(value: &T) -> Self {
        let mut inlining = Self(bytes_of(value));
        inlining.exchange();
        inlining
    }

    fn exchange(&mut self) {
        SKETCHING.with_borrow_mut(|found| {
            found.iter_mut().for_each(|found| mem::swap(&mut found.inlining, &mut self.0));
        });
    }
}

impl Drop for Inlining {
    fn drop(&mut self) {
        self.exchange();
    }
}
