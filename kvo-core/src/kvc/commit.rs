//! Carrying out writes, all or nothing.

use super::lookup::open;
use super::write::Write;
use crate::class::KeyInfo;
use crate::key::transaction::{self, Draft};
use crate::model::Data;
use crate::rewrite::{self, Part};
use crate::value::Value;
use crate::{AnyObject, Error};
use std::any::Any;
use std::collections::{BTreeMap, HashMap};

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
    let mut units = units(writes);
    if units.len() > 1 {
        units.iter().try_for_each(Unit::rehearse)?;
    }
    rewrite::all_or_nothing(&mut units)
}

/// Whether [`commit_all`] would succeed, as far as can be told without writing.
pub(super) fn rehearse(writes: &[Write<'_>]) -> Result<(), Error> {
    units(writes).iter().try_for_each(Unit::rehearse)
}

/// Writes that succeed or fail together, and what they replaced.
enum Unit<'a> {
    /// A key without a field.
    Setter {
        write: &'a Write<'a>,
        old: Option<Value>,
    },
    Fields {
        object: &'a AnyObject,
        writes: Vec<&'a Write<'a>>,
        old: Fields,
    },
}

/// Those that a rehearsal cannot vouch for come first, so that a refusal seldom leaves anything to revert.
fn units<'a>(writes: &'a [Write<'a>]) -> Vec<Unit<'a>> {
    let (mut units, mut positions) = (Vec::new(), HashMap::new());
    for write in writes {
        if write.key.and_then(KeyInfo::storage).is_none() {
            units.push(Unit::Setter { write, old: None });
            continue;
        }
        let position = *positions.entry(write.object.address()).or_insert_with(|| {
            units.push(Unit::Fields { object: &write.object, writes: Vec::new(), old: Fields::default() });
            units.len() - 1
        });
        if let Unit::Fields { writes, .. } = &mut units[position] {
            writes.push(write);
        }
    }
    units.sort_by_cached_key(|unit| match unit {
        Unit::Setter { .. } => 0,
        Unit::Fields { object, .. } if object.is_hooked() => 1,
        Unit::Fields { .. } => 2,
    });
    units
}

impl Unit<'_> {
    fn rehearse(&self) -> Result<(), Error> {
        match self {
            Self::Setter { write, .. } => write.check().map(drop).map_err(|error| write.blame(error)),
            Self::Fields { object, writes, .. } => {
                let (mut fields, mut drafted) = (Fields::default(), Ok(()));
                let verdict = transaction::rehearse(object, |data| fields.draft(writes, data, &mut drafted));
                // A hook may yet turn a value into one that is accepted.
                drafted.and(if object.is_hooked() { Ok(()) } else { verdict })
            }
        }
    }
}

impl Part for Unit<'_> {
    fn apply(&mut self) -> Result<(), Error> {
        match self {
            Self::Setter { write, old } => {
                *old = write.get().ok();
                write.store().map_err(|error| write.blame(error))
            }
            Self::Fields { object, writes, old } => {
                let mut drafted = Ok(());
                let verdict = transaction::commit(object, |data| old.draft(writes, data, &mut drafted));
                drafted.and(verdict)
            }
        }
    }

    fn revert(&mut self) {
        match self {
            // A refusal to go back is not reported: the caller has the error that caused the attempt.
            Self::Setter { write, old: Some(old) } => _ = write.set(old),
            Self::Setter { old: None, .. } => {}
            Self::Fields { object, old, .. } => {
                let changed = object.lock::<false>("").lend(|data| old.differing(data));
                rewrite::swap_back(object, &mut &mut *old, &changed);
            }
        }
    }
}

/// Values for some of an object's fields, by key index. Committing them leaves the old values here.
#[derive(Default)]
struct Fields(BTreeMap<u32, (&'static KeyInfo, Box<dyn Any>)>);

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
        let key = write.key.expect("a write to a field");
        let (ty, _) = open(key)?;
        let current = self.0.get(&key.index).map_or(key.field().slot(data), |(_, drafted)| &**drafted);
        let value = ty.convert(&*write.whole(|| Ok(ty.to_value(current)))?)?;
        self.0.insert(key.index, (key, value));
        Ok(())
    }

    /// The keys that have another value in `data`.
    fn differing(&self, data: &dyn Data) -> Vec<&'static KeyInfo> {
        let differing =
            self.0.values().filter(|(key, value)| key.field().differ(key.field().slot(data), &**value));
        differing.map(|&(key, _)| key).collect()
    }
}

impl Draft for &mut Fields {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        self.0.get_mut(&key.index).map(|(_, value)| &mut **value)
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        for (key, value) in self.0.values_mut() {
            key.field().swap(&mut **value, key.field().slot_mut(data));
        }
    }
}
