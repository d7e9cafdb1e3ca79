//! Taking back one object's part of a refused write, without harming what has been written to it since.

use super::{Revision, Splices};
use crate::value::{At, Editing, Splice};
use std::any::Any;
use std::{iter, mem};

/// Copies of what a revision stores.
pub(super) struct Receipt {
    /// One for each key, if it can be copied.
    values: Vec<Option<Box<dyn Any>>>,
    /// For each splice, the element that it puts in.
    items: Vec<Vec<Option<Box<dyn Any>>>>,
}

/// What cannot be compared is taken to be unchanged.
fn is_unchanged(now: &dyn Any, stored: &dyn Any, differ: impl Fn(&dyn Any, &dyn Any) -> bool) -> bool {
    !differ(now, stored) || differ(stored, stored)
}

impl Receipt {
    /// For a revision that is about to be stored.
    pub(super) fn of(Revision { values, keys, splices, .. }: &mut Revision) -> Self {
        let items = |Splices { editing, list, .. }: &Splices| {
            list.iter().map(|splice| editing.get.and(splice.item.as_deref()).map(editing.copy)).collect()
        };
        Self {
            values: keys.iter().map(|key| key.access.as_ref()?.copy(values.slot(key))).collect(),
            items: splices.iter().map(items).collect(),
        }
    }

    /// Restores the fields and elements that are still as the revision left them.
    pub(super) fn take_back(&self, mut revision: Revision) {
        let mut splices = mem::take(&mut revision.splices);
        super::overwrite(&revision.object.clone(), |data, spent| {
            let mut values = self.values.iter().map(Option::as_deref);
            data.lend(|data| {
                revision.keys.retain(|key| {
                    let (field, stored) = (key.field(), values.next().flatten());
                    stored.is_none_or(|stored| {
                        is_unchanged(field.slot(data), stored, |a, b| field.differ(a, b))
                    })
                });
                let Revision { equal, values, .. } = &mut revision;
                equal.retain(|key| !key.field().differ(key.field().slot(data), values.slot(key)));
            });
            revision.store(data, spent);
            for (splices, items) in iter::zip(&mut splices, &self.items) {
                let editing = splices.editing;
                let mut rest = iter::zip(&mut splices.list, items.iter().rev());
                let next = |all: &dyn Any| {
                    rest.find_map(|(splice, item)| {
                        aim(splice, item.as_deref(), all, editing)?;
                        (editing.edit)(all, splice)
                    })
                };
                super::edit(data, splices.key, next, spent);
            }
        });
    }
}

/// Points a splice at the element that it is to take out, which may have shifted. Fails if a later write prevails.
fn aim(splice: &mut Splice, stored: Option<&dyn Any>, all: &dyn Any, editing: &Editing) -> Option<()> {
    // A set's splices name their members, and so cannot go astray.
    let Some(get) = editing.get else { return Some(()) };
    let is_as_left = |at: &At| match (get(all, at), stored) {
        (Some(now), Some(stored)) => is_unchanged(now, stored, editing.differ),
        (now, stored) => now.is_none() && stored.is_none(),
    };
    match splice.at {
        At::Key(_) => is_as_left(&splice.at).then_some(()),
        At::Index(_) if stored.is_none() => Some(()),
        At::Index(index) => {
            let distances =
                (0..).take_while(|&far| far <= index || get(all, &At::Index(index + far)).is_some());
            let outwards = distances.flat_map(|far| [Some(index + far), index.checked_sub(far)]);
            outwards.flatten().map(At::Index).find(is_as_left).map(|at| splice.at = at)
        }
    }
}
