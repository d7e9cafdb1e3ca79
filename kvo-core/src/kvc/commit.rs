//! Carrying out writes, all or nothing.

use super::lookup::open;
use super::write::Write;
use crate::class::{KeyInfo, Storage};
use crate::dispatch::batch;
use crate::key::transaction::{self, Draft};
use crate::model::Data;
use crate::value::Value;
use crate::{AnyObject, Error};
use std::any::Any;
use std::collections::{BTreeMap, HashMap};

/// Carries out what one path writes. A lone write is just what the key's setter or editor would do.
pub(super) fn commit(writes: &[Write<'_>]) -> Result<(), Error> {
    let [write] = writes else { return commit_all(writes) };
    match write.part.is_empty() {
        true => Some(write.whole(|| write.get()).and_then(|value| write.set(&value))),
        false => write.edit(),
    }
    .unwrap_or_else(|| commit_all(writes))
    .map_err(|error| write.blame(error))
}

/// Carries out the writes as one batch, with each object's fields validated together.
pub(super) fn commit_all(writes: &[Write<'_>]) -> Result<(), Error> {
    let mut units = units(writes);
    if units.len() > 1 {
        units.iter().try_for_each(Unit::rehearse)?;
    }
    batch(|| {
        for position in 0..units.len() {
            if let Err(error) = units[position].apply() {
                units[..position].iter_mut().rev().for_each(Unit::revert);
                return Err(error);
            }
        }
        Ok(())
    })
}

/// Whether [`commit_all`] would succeed, as far as can be told without writing.
pub(super) fn rehearse(writes: &[Write<'_>]) -> Result<(), Error> {
    units(writes).iter().try_for_each(Unit::rehearse)
}

/// Writes that succeed or fail together, and what they replaced.
enum Unit<'a> {
    /// A key without a field.
    Setter(&'a Write<'a>, Option<Value>),
    Fields(&'a AnyObject, Vec<&'a Write<'a>>, Fields),
}

/// Those that a rehearsal cannot vouch for come first, so that a refusal seldom leaves anything to revert.
fn units<'a>(writes: &'a [Write<'a>]) -> Vec<Unit<'a>> {
    let (mut units, mut positions) = (Vec::new(), HashMap::new());
    for write in writes {
        if write.key.and_then(KeyInfo::storage).is_none() {
            units.push(Unit::Setter(write, None));
            continue;
        }
        let position = *positions.entry(write.object.address()).or_insert_with(|| {
            units.push(Unit::Fields(&write.object, Vec::new(), Fields::default()));
            units.len() - 1
        });
        if let Unit::Fields(_, writes, _) = &mut units[position] {
            writes.push(write);
        }
    }
    units.sort_by_cached_key(|unit| match unit {
        Unit::Setter(..) => 0,
        Unit::Fields(object, ..) => 1 + u8::from(!object.is_hooked()),
    });
    units
}

impl Unit<'_> {
    fn rehearse(&self) -> Result<(), Error> {
        match self {
            Self::Setter(write, _) => write.check().map(drop).map_err(|error| write.blame(error)),
            Self::Fields(object, writes, _) => {
                let (mut fields, mut drafted) = (Fields::default(), Ok(()));
                let verdict = transaction::rehearse(object, |data| fields.draft(writes, data, &mut drafted));
                // A hook may yet turn a value into one that is accepted.
                drafted.and(if object.is_hooked() { Ok(()) } else { verdict })
            }
        }
    }

    fn apply(&mut self) -> Result<(), Error> {
        match self {
            Self::Setter(write, old) => {
                *old = write.get().ok();
                write
                    .whole(|| write.get())
                    .and_then(|value| write.set(&value))
                    .map_err(|error| write.blame(error))
            }
            Self::Fields(object, writes, fields) => {
                let mut drafted = Ok(());
                let verdict = transaction::commit(object, |data| fields.draft(writes, data, &mut drafted));
                drafted.and(verdict)
            }
        }
    }

    /// A refusal to go back is not reported: the caller has the error that caused the attempt.
    fn revert(&mut self) {
        _ = match self {
            Self::Setter(write, old) => old.as_ref().map_or(Ok(()), |old| write.set(old)),
            Self::Fields(object, _, fields) => transaction::commit(object, |_| fields),
        };
    }
}

/// Values for some of an object's fields, by key index. Committing them leaves the old values here.
#[derive(Default)]
struct Fields(BTreeMap<u32, (&'static dyn Storage, Box<dyn Any>)>);

impl Fields {
    /// Fills in what `writes` make of `data`, or nothing if one of them fails.
    fn draft(
        &mut self,
        writes: &[&Write<'_>],
        data: &dyn Data,
        outcome: &mut Result<(), Error>,
    ) -> &mut Self {
        *outcome =
            writes.iter().try_for_each(|write| self.add(write, data).map_err(|error| write.blame(error)));
        if outcome.is_err() {
            self.0.clear();
        }
        self
    }

    fn add(&mut self, write: &Write<'_>, data: &dyn Data) -> Result<(), Error> {
        let (key, storage) =
            write.key.and_then(|key| Some((key, key.storage()?))).expect("a write to a field");
        let (ty, _) = open(key)?;
        let current = self.0.get(&key.index).map_or(storage.slot(data), |(_, drafted)| &**drafted);
        let value = ty.convert(&*write.whole(|| Ok(ty.to_value(current)))?)?;
        self.0.insert(key.index, (storage, value));
        Ok(())
    }
}

impl Draft for &mut Fields {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        self.0.get_mut(&key.index).map(|(_, value)| &mut **value)
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        self.0.values_mut().for_each(|(storage, value)| storage.swap(&mut **value, storage.slot_mut(data)));
    }
}
