//! Writes that span several objects, and writes that put values in place exactly as they are.
//!
//! String paths, patches and undo all work through these. One object's validated write is a
//! [`transaction`].

use crate::Error;
use crate::class::{KeyInfo, Side};
use crate::dispatch::{self, batch};
use crate::key::hooks;
use crate::key::transaction::{self, Draft};
use crate::model::Data;
use crate::notice::{Payload, Wants};
use crate::observe::{Epoch, Plan};
use crate::raw::{AnyObject, Writing};
use std::mem;

/// One part of a write that must happen entirely or not at all.
pub(crate) trait Part {
    /// Changes nothing if it fails.
    fn apply(&mut self) -> Result<(), Error>;

    /// Takes back a successful `apply`.
    fn revert(&mut self);
}

/// Applies the parts in order, as one batch. If one fails, those before it are reverted.
pub(crate) fn all_or_nothing(parts: &mut [impl Part]) -> Result<(), Error> {
    dispatch::refuse_if_halted();
    batch(|| {
        for position in 0..parts.len() {
            if let Err(error) = parts[position].apply() {
                parts[..position].iter_mut().rev().for_each(Part::revert);
                return Err(error);
            }
        }
        Ok(())
    })
}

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

/// Makes an edit of a collection during [`overwrite`], and announces it.
pub(crate) fn edit(
    data: &mut Writing<'_, dyn Data>,
    key: &KeyInfo,
    mut change: Box<dyn Payload>,
    spent: &mut Spent,
) {
    let (field, object) = (key.field(), data.object());
    let plan = object.isa().notifies(key.index()).then(|| Plan::begin(data, key.index())).flatten();
    let as_whole = plan.is_some_and(|plan| plan.stale || plan.wants.has(Wants::WHOLE));
    data.lend_mut(|data| {
        let old = as_whole.then(|| field.snapshot(object, data, Side::Old));
        change.edit().expect("the change is an edit").apply_to(field.slot_mut(data));
        if let Some(mut whole) = old {
            whole.absorb(&mut *field.snapshot(object, data, Side::New));
            spent.push(mem::replace(&mut change, whole));
        }
    });
    spent.extend(match plan {
        Some(plan) => plan.enqueue(data, change, false, false).map(|merged| merged.payload),
        None => Some(change),
    });
}

/// Swaps a draft with the object's values and announces `keys`, unless `accept` refuses the result.
///
/// No hook or custom setter runs, so a second swap restores the object exactly. The caller holds a batch.
pub(crate) fn swap(
    object: &AnyObject,
    draft: &mut dyn Draft,
    keys: &[&'static KeyInfo],
    accept: impl FnOnce(&mut dyn Data) -> Result<(), Error>,
) -> Result<(), Error> {
    overwrite(object, |data, spent| {
        data.lend_mut(|data| transaction::exchange_if(draft, data, accept))?;
        spent.extend(keys.iter().filter_map(|key| key.field().announce(data, draft.slot(key)?)));
        Ok(())
    })
}

/// Takes back a write of `keys` that left their old values in `draft`.
pub(crate) fn swap_back(object: &AnyObject, draft: &mut dyn Draft, keys: &[&'static KeyInfo]) {
    swap(object, draft, keys, |_| Ok(())).expect("nothing refuses it");
}
