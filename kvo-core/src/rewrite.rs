//! Writes that span several objects, and writes that put values in place exactly as they are.
//!
//! String paths, patches and undo all work through these. One object's validated write is a
//! [`transaction`].

use crate::Error;
use crate::class::KeyInfo;
use crate::dispatch::{self, batch};
use crate::key::hooks;
use crate::key::transaction::{self, Draft};
use crate::model::Data;
use crate::notice::Payload;
use crate::observe::Epoch;
use crate::raw::{AnyObject, Writing};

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
