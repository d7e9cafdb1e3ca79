//! Writes that span several objects, and writes that put values in place exactly as they are.
//!
//! String paths, patches and undo all work through these.

mod journal;
mod receipt;
mod revision;
mod splice;

pub(crate) use journal::{Journal, all_or_nothing, by_object};
pub(crate) use revision::{Revision, Splices};

use crate::class::{KeyInfo, Side};
use crate::key::{hooks, transaction};
use crate::model::Data;
use crate::notice::{Payload, Wants};
use crate::observe::{Epoch, Plan, note_manual_write};
use crate::raw::{AnyObject, Writing};
use std::any::Any;
use std::mem;

/// What is to be dropped once the object is unlocked, because that runs code of the user's.
pub(crate) type Spent = Vec<Box<dyn Payload>>;

/// Lets `f` change and announce any of an object's fields, as one atomic write. The caller holds a batch.
pub(crate) fn overwrite<R>(
    object: &AnyObject,
    f: impl FnOnce(&mut Writing<'_, dyn Data>, &mut Spent) -> R,
) -> R {
    hooks::exclusive(object, object.is_hooked(), || {
        // Declared before the lock, so dropped after it.
        let mut spent = Spent::new();
        let mut data = transaction::lock(object);
        Epoch::note_write(object);
        f(&mut data, &mut spent)
    })
}

/// Makes and announces the edits that `next` gives for a collection, one after the other, during [`overwrite`].
pub(crate) fn edit(
    data: &mut Writing<'_, dyn Data>,
    key: &KeyInfo,
    mut next: impl FnMut(&dyn Any) -> Option<Box<dyn Payload>>,
    spent: &mut Spent,
) {
    let (field, object) = (key.field(), data.object());
    let make = |change: &dyn Payload, data: &mut dyn Data| {
        change.edit().expect("the change is an edit").apply_to(field.slot_mut(data));
    };
    while let Some(mut change) = data.lend(|data| next(field.slot(data))) {
        if field.is_manual() {
            note_manual_write(data, key.index());
        }
        let plan = object.isa().notifies(key.index()).then(|| Plan::begin(data, key.index())).flatten();
        let as_whole = plan.is_some_and(|plan| plan.stale || plan.wants.has(Wants::WHOLE));
        data.lend_mut(|data| {
            let old = as_whole.then(|| field.snapshot(object, data, Side::Old));
            make(&*change, data);
            if let Some(mut whole) = old {
                // One pair of copies serves for the rest too.
                while let Some(change) = next(field.slot(data)) {
                    make(&*change, data);
                    spent.push(change);
                }
                whole.absorb(&mut *field.snapshot(object, data, Side::New));
                spent.push(mem::replace(&mut change, whole));
            }
        });
        spent.extend(match plan {
            Some(plan) => plan.enqueue(data.cover(), change, false, false),
            None => Some(change),
        });
    }
}
