//! One step of a history, which turns into its own inverse when it is taken.

use crate::class::{KeyInfo, Side};
use crate::model::Data;
use crate::notice::Payload;
use crate::observe;
use crate::raw::{AnyObject, WeakObject, Writing};
use crate::rewrite::{self, Spent};
use std::mem;

/// How to take back one change of one key.
pub(super) struct Reversal {
    /// Weak, so that a history does not keep its root alive. A removed object is held by the value that held it.
    pub(super) object: WeakObject,
    pub(super) key: &'static KeyInfo,
    /// The value to put back, on its old side, or the edit to make.
    pub(super) undoing: Box<dyn Payload>,
}

#[derive(Default)]
pub(super) struct Step {
    /// Oldest first.
    pub(super) changes: Vec<Reversal>,
    /// The fields of the objects that left the graph, as they were then. Nobody records what happens to them
    /// outside it, so they are put right before they return.
    pub(super) departed: Vec<Reversal>,
}

/// Copies of an object's fields.
pub(super) fn remember(object: &AnyObject) -> Vec<Reversal> {
    object.lock::<false>("").lend(|data| {
        let remembered = object.isa().key_table().iter().filter_map(|&key| {
            let undoing = key.storage()?.snapshot(object, data, Side::Old);
            let [old, _] = undoing.values();
            old.is_some().then(|| Reversal { object: object.downgrade(), key, undoing })
        });
        remembered.collect()
    })
}

impl Step {
    /// Reverses the changes, newest first, and returns the step that reverses that. The caller holds a batch.
    pub(super) fn take(mut self) -> Self {
        self.departed.retain(Reversal::is_needed);
        reverse(mem::take(&mut self.departed));
        Self { changes: reverse(self.changes), ..self }
    }
}

/// Adjacent changes of one object are made under one lock, so that what was atomic is undone atomically.
fn reverse(mut changes: Vec<Reversal>) -> Vec<Reversal> {
    changes.reverse();
    let mut made = Vec::with_capacity(changes.len());
    for run in changes.chunk_by_mut(|a, b| a.object.address() == b.object.address()) {
        let Some(object) = run[0].object.upgrade() else {
            made.extend(run.iter().map(|_| false));
            continue;
        };
        let manual =
            Vec::from_iter(run.iter().map(|change| change.key).filter(|key| key.field().is_manual()));
        manual.iter().for_each(|key| observe::will_change(&object, key.index()));
        rewrite::overwrite(&object, |data, spent| {
            made.extend(run.iter_mut().map(|change| change.make(data, spent).is_some()));
        });
        manual.iter().rev().for_each(|key| observe::did_change(&object, key.index()));
    }
    changes.into_iter().zip(made).filter_map(|(change, made)| made.then_some(change)).collect()
}

impl Reversal {
    /// Whether the field may differ from the value to put back.
    fn is_needed(&self) -> bool {
        let (Some(object), [Some(value), _]) = (self.object.upgrade(), self.undoing.values()) else {
            return false;
        };
        let storage = self.key.field();
        object.lock::<false>(self.key.name()).lend(|data| storage.differ(storage.slot(data), value))
    }

    /// Changes the field, notifies, and becomes its own inverse. Fails for an edit that an unrecorded write has
    /// left without a place.
    fn make(&mut self, data: &mut Writing<'_, dyn Data>, spent: &mut Spent) -> Option<()> {
        let storage = self.key.field();
        if let Some(value) = self.undoing.old_mut() {
            storage.swap(storage.slot_mut(&mut **data), value);
            spent.extend(storage.announce(data, value));
            return Some(());
        }
        // Observers such as aggregates go by the items that an edit names, which unrecorded writes may have changed.
        let edit = data.lend(|data| self.undoing.fitted(storage.slot(data)))?;
        let inverse = data.lend(|_| edit.undoing())?;
        spent.push(mem::replace(&mut self.undoing, inverse));
        let mut edit = Some(edit);
        rewrite::edit(data, self.key, |_| edit.take(), spent);
        Some(())
    }
}
