//! Writing several keys of one object at once: atomic for readers, validated as a whole, and all or nothing.

use super::hooks;
use crate::Error;
use crate::class::{Class, KeyInfo, Storage};
use crate::dispatch::{self, batch};
use crate::model::{Data, Observable, part_mut};
use crate::observe::{Epoch, land_staged, note_silent_write};
use crate::raw::{AnyObject, View, Writing};
use smallvec::SmallVec;
use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

type Stored = (&'static KeyInfo, &'static dyn Storage);

/// New values for some of an object's stored keys.
pub(crate) trait Draft {
    /// The new value of a key, or `None` if the draft has none for it.
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any>;

    /// Whether it has a new value for the key, which differs from the one in `data`.
    fn differs(&mut self, data: &dyn Data, (key, storage): Stored) -> bool {
        self.slot(key).is_some_and(|slot| storage.differ(storage.slot(data), slot))
    }

    /// Swaps the new values with the object's. A second call swaps them back.
    fn exchange(&mut self, data: &mut dyn Data);
}

/// A whole struct.
pub(crate) struct Whole<T>(pub(crate) T);

impl<T: Observable> Draft for Whole<T> {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        key.storage().filter(|_| key.index() < T::KEY_COUNT).map(|storage| storage.slot_mut(&mut self.0))
    }

    fn differs(&mut self, data: &dyn Data, (key, storage): Stored) -> bool {
        key.index() < T::KEY_COUNT && storage.differ_in(data, &self.0)
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        mem::swap(&mut self.0, part_mut(data));
    }
}

#[inline]
fn stored(class: &Class) -> impl Iterator<Item = Stored> {
    class.key_table().iter().filter_map(|&key| Some((key, key.storage()?)))
}

/// Runs every validator.
pub(crate) fn validate(class: &Class, data: &dyn Data) -> Result<(), Error> {
    stored(class).try_for_each(|(_, storage)| storage.validate(data))
}

#[track_caller]
pub(crate) fn lock(object: &AnyObject) -> Writing<'_, dyn Data> {
    let mut data = object.lock::<true>("");
    if object.is_gated() {
        data = hooks::relock(data, || object.lock(""));
    }
    land_staged(&mut data);
    data
}

/// Stores the draft that `prepare` makes from the current state, with no other write in between.
///
/// The keys whose values differ go through their hooks and custom setters, and then every validator sees the final
/// state. What still differs is notified, as one batch.
#[track_caller]
pub(crate) fn commit<D: Draft>(
    object: &AnyObject,
    prepare: impl FnOnce(&dyn Data) -> D,
) -> Result<(), Error> {
    dispatch::refuse_if_halted();
    let (class, hooked) = (object.isa().nominal(), object.is_hooked());
    batch(|| {
        hooks::exclusive(object, hooked, || {
            // Declared before the lock, so dropped after it.
            let (mut draft, _merged): (D, Vec<_>);
            let mut data = lock(object);
            draft = data.lend(prepare);
            let mut changed = SmallVec::new();
            data.lend(|data| find_changes(class, &mut draft, data, &mut changed));
            if hooked {
                drop(data);
                changed.retain(|(key, storage)| {
                    draft.slot(key).is_some_and(|slot| storage.run_hooks(object, slot))
                });
                data = lock(object);
                // The other keys keep their values, which a hook may have written or refused to replace.
                let others = stored(class)
                    .filter(|(key, _)| changed.binary_search_by_key(&key.index(), |c| c.0.index()).is_err());
                data.lend(|data| {
                    for (key, storage) in others {
                        draft
                            .slot(key)
                            .into_iter()
                            .for_each(|slot| storage.copy_into(storage.slot(data), slot));
                    }
                });
            }
            data.lend_mut(|data| exchange_if(&mut draft, data, |data| accept(class, &changed, data)))?;
            let is_final = |storage: &dyn Storage| !hooked && !storage.has_setter();
            data.lend(|data| changed.retain(|&mut key| is_final(key.1) || draft.differs(data, key)));
            Epoch::note_write(object);
            _merged = changed
                .iter()
                .filter_map(|(key, storage)| storage.announce(&data, draft.slot(key)?))
                .collect();
            Ok(())
        })
    })
}

fn find_changes(class: &Class, draft: &mut impl Draft, data: &dyn Data, changed: &mut SmallVec<[Stored; 8]>) {
    stored(class).filter(|&key| draft.differs(data, key)).for_each(|key| changed.push(key));
}

/// Runs the custom setters of the `changed` keys, and then every validator.
fn accept(class: &Class, changed: &[Stored], data: &mut dyn Data) -> Result<(), Error> {
    changed.iter().try_for_each(|(_, storage)| storage.run_setter(data))?;
    validate(class, data)
}

/// Swaps the draft in, and out again if `accept` refuses or panics.
pub(crate) fn exchange_if(
    draft: &mut dyn Draft,
    data: &mut dyn Data,
    accept: impl FnOnce(&mut dyn Data) -> Result<(), Error>,
) -> Result<(), Error> {
    draft.exchange(data);
    let verdict = panic::catch_unwind(AssertUnwindSafe(|| accept(data)));
    if !matches!(verdict, Ok(Ok(()))) {
        draft.exchange(data);
    }
    verdict.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

#[track_caller]
pub(crate) fn write_silently<T: Observable, R>(view: View<'_, T>, f: impl FnOnce(&mut T) -> R) -> R {
    let flush = dispatch::Flush;
    let mut data = hooks::write(view, "").whole();
    land_staged(&mut data);
    note_silent_write(&data);
    let result = data.lend_mut(|data| f(part_mut(data)));
    drop(data);
    drop(flush);
    result
}
