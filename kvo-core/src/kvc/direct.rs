//! Reading and writing a path. Most are one key, or links and then a key, and take a shortcut past the general walk.

use super::commit;
use super::path::{Path, split_at_dot};
use super::read::Walk;
use super::write::{Input, Writes, locate};
use crate::class::{Access, KeyInfo};
use crate::tracking::untracked;
use crate::{AnyObject, Error, Value};
use std::mem;

/// The declared key with exactly this name.
#[inline(always)]
fn plain_key(object: &AnyObject, name: &str) -> Option<(&'static KeyInfo, &'static dyn Access)> {
    object.isa().declared_key(name).filter(|_| object.is_reachable())
}

/// Follows the fields at the start of `path` that hold an object. Returns the last object, if any, and the rest.
///
/// The name of a key is a good segment, so only the rest is left to be parsed.
#[inline(always)]
fn follow_links<'a>(root: &AnyObject, mut path: &'a str) -> Result<(Option<AnyObject>, &'a str), Error> {
    Path::check_limits(path)?;
    let mut reached = None;
    while let Some((name, rest)) = split_at_dot(path) {
        let object = reached.as_ref().unwrap_or(root);
        let Some(next) = plain_key(object, name).and_then(|(_, access)| access.link(object)) else { break };
        (reached, path) = (Some(next), rest);
    }
    Ok((reached, path))
}

#[inline(always)]
pub(super) fn get(object: &AnyObject, path: &str) -> Result<Value, Error> {
    fn get_further(root: &AnyObject, path: &str) -> Result<Value, Error> {
        let walk = |object: &AnyObject, path: &str| Walk::default().read(object, Path::parse(path)?);
        match follow_links(root, path)? {
            (Some(object), rest) => get_key_or(&object, rest, walk),
            (None, _) => walk(root, path),
        }
    }

    get_key_or(object, path, get_further)
}

/// Reads the declared key that `path` names, or else leaves it to `other`.
///
/// It is inlined, so that a scalar becomes a `Value` where that is used.
#[inline(always)]
fn get_key_or(
    object: &AnyObject,
    path: &str,
    other: impl FnOnce(&AnyObject, &str) -> Result<Value, Error>,
) -> Result<Value, Error> {
    #[inline(never)]
    fn access(object: &AnyObject, name: &str) -> Option<&'static dyn Access> {
        object.isa().declared_key(name).map(|(_, access)| access)
    }

    let access = access(object, path);
    if let Some(word) = access.and_then(|access| access.word(object)) {
        return Ok(word.into());
    }
    // Passing a result on whole would put the one above in memory too.
    Ok(match access.filter(|_| object.is_reachable()) {
        Some(access) => access.get(object)?,
        None => other(object, path)?,
    })
}

#[inline(always)]
pub(super) fn set(object: &AnyObject, path: &str, value: Value) -> Result<(), Error> {
    let result = set_by_reference(object, path, &value);
    // A number has nothing to drop, but the compiler would still make the call.
    if matches!(value, Value::Int(_) | Value::F64(_)) {
        mem::forget(value);
    }
    result
}

fn set_by_reference(object: &AnyObject, path: &str, value: &Value) -> Result<(), Error> {
    #[inline(never)]
    fn set_further(root: &AnyObject, path: &str, value: &Value) -> Result<(), Error> {
        match untracked(|| follow_links(root, path))? {
            (Some(object), rest) => set_by_reference(&object, rest, value),
            (None, _) => write(root, path, Input::Value(value)),
        }
    }

    match plain_key(object, path).filter(|(key, _)| key.writable) {
        Some((_, access)) => access.set(object, value).map_err(|error| error.at(object.class().name(), path)),
        None => set_further(object, path, value),
    }
}

#[inline(never)]
pub(super) fn write(object: &AnyObject, path: &str, input: Input<'_>) -> Result<(), Error> {
    let mut writes = Writes::new();
    locate(object, path, input, &mut writes)?;
    commit::commit(&writes)
}

pub(super) fn validate(object: &AnyObject, path: &str, value: &Value) -> Result<Value, Error> {
    let mut writes = Writes::new();
    locate(object, path, Input::Value(value), &mut writes)?;
    match &*writes {
        [write] if write.part.is_empty() => write.check(),
        writes => commit::rehearse(writes).map(|()| value.clone()),
    }
}
