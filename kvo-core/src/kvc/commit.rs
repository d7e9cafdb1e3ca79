//! Carrying out writes, all or nothing.

use super::fields::Fields;
use super::write::Write;
use crate::Error;
use crate::dispatch::batch;
use crate::rewrite::{self, Part};
use crate::value::Value;
use std::collections::HashMap;

/// Carries out what one path writes. A lone write is just what the key's setter or editor would do.
pub(super) fn commit(writes: &[Write<'_>]) -> Result<(), Error> {
    let [write] = writes else { return commit_all(writes) };
    let result = if write.part.is_empty() {
        write.store()
    } else {
        write.edit().unwrap_or_else(|| commit_all(writes))
    };
    result.map_err(|error| write.blame(error))
}

/// Carries out the writes as one batch, with each object's fields validated together.
pub(super) fn commit_all(writes: &[Write<'_>]) -> Result<(), Error> {
    let (mut setters, mut fields) = sort(writes);
    if let Some(last) = fields.last_mut() {
        last.is_last = true;
    }
    batch(|| {
        if setters.len() + fields.len() > 1 {
            setters.iter().try_for_each(Setter::check)?;
            fields.iter_mut().try_for_each(Fields::rehearse)?;
        }
        // A rehearsal cannot vouch for setters, so they go first: then their refusal leaves the least to revert.
        let setters = setters.iter_mut().map(|setter| setter as &mut dyn Part);
        rewrite::all_or_nothing(setters.chain(fields.iter_mut().map(|fields| fields as _)))
    })
}

/// Whether [`commit_all`] would succeed, as far as can be told without running a hook or a setter.
pub(super) fn rehearse(writes: &[Write<'_>]) -> Result<(), Error> {
    let (setters, fields) = sort(writes);
    setters.iter().try_for_each(Setter::check)?;
    fields.iter().try_for_each(Fields::check)
}

fn sort<'a>(writes: &'a [Write<'a>]) -> (Vec<Setter<'a>>, Vec<Fields<'a>>) {
    let (mut setters, mut fields, mut positions) = (Vec::new(), Vec::new(), HashMap::new());
    for write in writes {
        let Some(key) = write.key.filter(|key| key.storage().is_some()) else {
            setters.push(Setter { write, old: None });
            continue;
        };
        let position = *positions.entry(write.object.address()).or_insert_with(|| {
            fields.push(Fields::new(&write.object));
            fields.len() - 1
        });
        fields[position].add(key, write);
    }
    (setters, fields)
}

/// A write to a key without a field, and what it replaced.
struct Setter<'a> {
    write: &'a Write<'a>,
    old: Option<Value>,
}

impl Setter<'_> {
    fn check(&self) -> Result<(), Error> {
        self.write.check().map(drop).map_err(|error| self.write.blame(error))
    }
}

impl Part for Setter<'_> {
    fn apply(&mut self) -> Result<(), Error> {
        self.old = self.write.get().ok();
        self.write.store().map_err(|error| self.write.blame(error))
    }

    fn revert(&mut self) {
        // A refusal to go back is not reported: the caller has the error that caused the attempt.
        _ = self.old.as_ref().map(|old| self.write.set(old));
    }
}
