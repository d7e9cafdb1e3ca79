//! Taking back one object's part of a refused patch, without harming what has been written to it since.

use super::revise::Revision;
use crate::class::Side;
use crate::notice::Payload;
use crate::rewrite::{self, Splices};
use crate::value::json::Elements;
use crate::value::{At, Splice};
use std::any::Any;
use std::{iter, mem};

/// Copies of what a revision stores.
pub(super) struct Receipt {
    /// One for each key, on its old side.
    values: Vec<Box<dyn Payload>>,
    /// For each splice, the element that it puts in a list or map.
    items: Vec<Vec<Option<Box<dyn Any>>>>,
}

/// What cannot be compared is taken to be unchanged.
fn is_unchanged(now: &dyn Any, stored: &dyn Any, differ: impl Fn(&dyn Any, &dyn Any) -> bool) -> bool {
    !differ(now, stored) || differ(stored, stored)
}

/// `None` for a set, whose splices name their members and so cannot go astray.
fn places(splices: &Splices) -> Option<&'static Elements> {
    splices.key.json.filter(|elements| elements.has_places)
}

impl Receipt {
    /// For a revision that is about to be stored.
    pub(super) fn of(Revision { object, values, keys, splices, .. }: &Revision) -> Self {
        let items = |splices: &Splices| {
            let copy =
                |splice: &Splice| places(splices).and(splice.item.as_deref()).map(splices.editing.copy);
            splices.list.iter().map(copy).collect()
        };
        Self {
            values: keys.iter().map(|key| key.field().snapshot(object, &**values, Side::Old)).collect(),
            items: splices.iter().map(items).collect(),
        }
    }

    /// Restores the fields and elements that are still as the revision left them.
    pub(super) fn take_back(&self, revision: &mut Revision) {
        let mut splices = mem::take(&mut revision.splices);
        rewrite::overwrite(&revision.object.clone(), |data, spent| {
            let mut values = self.values.iter().map(|value| value.values()[0]);
            data.lend(|data| {
                revision.keys.retain(|key| {
                    let (field, stored) = (key.field(), values.next().flatten());
                    stored.is_none_or(|stored| {
                        is_unchanged(field.slot(data), stored, |a, b| field.differ(a, b))
                    })
                });
            });
            revision.store(data, spent);
            for (splices, items) in iter::zip(&mut splices, &self.items) {
                let (elements, editing) = (places(splices), splices.editing);
                let mut rest = iter::zip(&mut splices.list, items.iter().rev());
                let next = |all: &dyn Any| {
                    rest.find_map(|(splice, item)| {
                        elements.map_or(Some(()), |elements| {
                            aim(splice, item.as_deref(), all, elements, editing.differ)
                        })?;
                        (editing.edit)(all, splice)
                    })
                };
                rewrite::edit(data, splices.key, next, spent);
            }
        });
    }
}

/// Points a splice at the element that it is to take out, which may have shifted. Fails if a later write prevails.
fn aim(
    splice: &mut Splice,
    stored: Option<&dyn Any>,
    all: &dyn Any,
    elements: &Elements,
    differ: fn(&dyn Any, &dyn Any) -> bool,
) -> Option<()> {
    let is_as_left = |at: &At| match ((elements.get)(all, at), stored) {
        (Some(now), Some(stored)) => is_unchanged(now, stored, differ),
        (now, stored) => now.is_none() && stored.is_none(),
    };
    match splice.at {
        At::Key(_) => is_as_left(&splice.at).then_some(()),
        At::Index(_) if stored.is_none() => Some(()),
        At::Index(index) => {
            let distances = 0..=index.max((elements.len)(all));
            let outwards =
                distances.flat_map(|distance| [Some(index + distance), index.checked_sub(distance)]);
            outwards.flatten().map(At::Index).find(is_as_left).map(|at| splice.at = at)
        }
    }
}
