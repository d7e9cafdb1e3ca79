//! Carrying out writes, all or nothing.

use super::fields::Fields;
use super::write::Write;
use crate::Error;
use crate::rewrite::{self, Journal};
use crate::value::Alike;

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
    let (setters, mut fields) = sort(writes);
    rewrite::all_or_nothing(|journal| {
        if setters.len() + fields.len() > 1 {
            setters.iter().try_for_each(|write| write.check().map(drop))?;
            fields.iter_mut().try_for_each(Fields::rehearse)?;
        }
        // A rehearsal cannot vouch for setters, so they go first: then their refusal leaves the least to take back.
        setters.into_iter().try_for_each(|write| run_setter(write, journal))?;
        journal.finish_with(fields, Fields::store)
    })
}

/// Whether [`commit_all`] would succeed, as far as can be told without running a hook or a setter.
pub(super) fn rehearse(writes: &[Write<'_>]) -> Result<(), Error> {
    let (setters, fields) = sort(writes);
    setters.iter().try_for_each(|write| write.check().map(drop))?;
    fields.iter().try_for_each(Fields::check)
}

/// The writes to keys without a field, and the others by object.
fn sort<'a>(writes: &'a [Write<'a>]) -> (Vec<&'a Write<'a>>, Vec<Fields<'a>>) {
    let (setters, fields): (Vec<_>, Vec<_>) = writes.iter().partition(|write| write.field().is_none());
    (setters, rewrite::by_object(fields, |write| &write.object).into_iter().map(Fields::new).collect())
}

/// Writes a key without a field. The way back, also from a setter that fails halfway, is to set its old value.
fn run_setter<'a>(write: &'a Write<'a>, journal: &mut Journal<'a>) -> Result<(), Error> {
    if let Ok(old) = write.get() {
        journal.before_setter(move || {
            if !write.get().is_ok_and(|now| Alike(&now) == Alike(&old)) {
                // A refusal to go back is not reported: the caller has the error that caused the attempt.
                _ = write.set(&old);
            }
        });
    }
    write.store().map_err(|error| write.blame(error))
}
