//! Reading and writing a path. Most are one key, or links and then a key, and take a shortcut past the general walk.

use super::commit;
use super::path::Path;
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
#[inline]
fn follow_links<'a>(root: &AnyObject, mut path: Path<'a>) -> (Option<AnyObject>, Path<'a>) {
    let mut reached = None;
    loop {
        let (object, (name, rest)) = (reached.as_ref().unwrap_or(root), path.split());
        let link = (!rest.is_empty()).then(|| plain_key(object, name)?.1.link(object));
        match link.flatten() {
            Some(next) => (reached, path) = (Some(next), rest),
            None => return (reached, path),
        }
    }
}

#[inline(always)]
pub(super) fn get(object: &AnyObject, path: &str) -> Result<Value, Error> {
    fn access(object: &AnyObject, name: &str) -> Option<&'static dyn Access> {
        plain_key(object, name).map(|(_, access)| access)
    }

    fn get_further(root: &AnyObject, path: &str) -> Result<Value, Error> {
        let (reached, rest) = follow_links(root, Path::parse(path)?);
        let object = reached.as_ref().unwrap_or(root);
        access(object, rest.as_str())
            .map_or_else(|| Walk::default().read(object, rest), |key| key.get(object))
    }

    let Some(access) = access(object, path) else { return get_further(object, path) };
    access.word(object).map_or_else(|| access.get(object), |word| Ok(word.into()))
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
        let path = Path::parse(path)?;
        match untracked(|| follow_links(root, path)) {
            (Some(object), rest) => set_by_reference(&object, rest.as_str(), value),
            (None, _) => write(root, path.as_str(), Input::Value(value)),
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
        [write] if write.part.is_empty() => write.check().map_err(|error| write.blame(error)),
        writes => commit::rehearse(writes).map(|()| value.clone()),
    }
}
