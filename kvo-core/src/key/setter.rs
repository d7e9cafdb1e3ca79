//! The notifying setter thunk, and the in-place update that shares its second half.

use super::Meta;
use crate::class::Thunk;
use crate::dispatch;
use crate::notice::{CopyFn, Payload, Replaced, SameFn, Wants};
use crate::observe::{Plan, Spot};
use crate::raw::{Packed, SharedLabelled, Writing};
use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

/// What a notifying class installs for a key of type `V`.
pub struct Setter<V> {
    /// Stores the value, unlocks and notifies.
    store: fn(Packed<'_, V>, &Meta<V>, V),
    pub(crate) copy: Option<CopyFn<V>>,
}

impl<V: 'static> Setter<V> {
    /// For values that cannot be copied, so observers are told only that they changed.
    pub(crate) const BARE: &'static Self =
        &Self { store: |slot, meta, value| store(slot, meta, value, None), copy: None };

    /// Calls the thunk. Callers know `meta` at compile time, so only a `distinct` key pays for the comparison.
    #[inline(always)]
    pub(super) fn call(&self, slot: Writing<'_, V>, meta: &Meta<V>, value: V) {
        // A staged write could make the comparison wrong, but then either way ends in a plan, which compares again.
        match meta.same.is_some_and(|same| slot.lend(|current| same(current, &value))) {
            true => store_planned(Packed::new(slot), meta, value, None, self.copy),
            false => (self.store)(Packed::new(slot), meta, value),
        }
    }

    pub(crate) fn thunk(&'static self) -> Thunk {
        Thunk {
            setter: self,
            erase: |setter| {
                SharedLabelled::leak(Self { ..*setter.downcast_ref::<Self>().expect("made just here") })
            },
            copies: self.copy.is_some(),
        }
    }
}

impl<V: Clone + 'static> Setter<V> {
    pub(crate) const COPYING: &'static Self =
        &Self { store: |slot, meta, value| store(slot, meta, value, Some(V::clone)), copy: Some(V::clone) };
}

/// The plain thunk.
#[inline(always)]
pub(super) fn store_plainly<V>(mut slot: Writing<'_, V>, value: V) {
    let old = mem::replace(&mut *slot, value);
    drop(slot);
    drop(old);
}

/// Copies `value` if that is `wanted` and possible. The `Clone` of a value with no destructor is taken not to reach for
/// objects, which spares the bookkeeping.
#[inline(always)]
fn copy_if<V>(wanted: bool, slot: &Writing<'_, V>, value: &V, copy: Option<CopyFn<V>>) -> Option<V> {
    let copy = copy.filter(|_| wanted)?;
    Some(if mem::needs_drop::<V>() { slot.lend(|_| copy(value)) } else { copy(value) })
}

#[inline(always)]
fn store<V: 'static>(slot: Packed<'_, V>, meta: &Meta<V>, value: V, copy: Option<CopyFn<V>>) {
    let mut slot = slot.unpack();
    let copy_for = |wants: Wants| copy_if(wants.has(Wants::NEW), &slot, &value, copy);
    // A `Clone` that may be the user's runs before the turn is claimed.
    let early = (mem::needs_drop::<V>() && as_text(&value).is_none())
        .then(|| copy_for(Plan::wanted(&slot, meta.index)));
    let Some(spot) = Spot::claim(&slot, meta.index) else {
        return store_planned(Packed::new(slot), meta, value, early.flatten(), copy);
    };
    let (old, new);
    if as_text(&value).is_some() && spot.wants.has(Wants::NEW) && !spot.wants.has(Wants::OLD) {
        // Nobody wants the old text, so its buffer can carry the observers' copy of the new.
        let mut buffer = mem::replace(&mut *slot, value);
        if let Some((to, from)) = (&mut buffer as &mut dyn Any).downcast_mut().zip(as_text(&*slot)) {
            String::clone_from(to, from);
        }
        (old, new) = (None, Some(buffer));
    } else {
        new = early.unwrap_or_else(|| copy_for(spot.wants));
        old = Some(mem::replace(&mut *slot, value));
    }
    spot.publish(slot, Replaced { old, new, copy, same: None });
}

#[inline(always)]
fn as_text(value: &dyn Any) -> Option<&String> {
    value.downcast_ref()
}

/// `new` is a copy of `value`, if one has been made already.
#[inline(never)]
fn store_planned<V: 'static>(
    slot: Packed<'_, V>,
    meta: &Meta<V>,
    value: V,
    new: Option<V>,
    copy: Option<CopyFn<V>>,
) {
    let mut slot = slot.unpack();
    Plan::land(&mut slot, meta.index);
    let unchanged = meta.same.is_some_and(|same| slot.lend(|current| same(current, &value)));
    let Some(plan) = (if unchanged { None } else { Plan::begin(&slot, meta.index) }) else {
        return dispatch::flushing(|| store_plainly(slot, value));
    };
    let new = new.or_else(|| copy_if(plan.wants.has(Wants::NEW), &slot, &value, copy));
    let old = Some(mem::replace(&mut *slot, value));
    finish(plan, slot, Replaced { old, new, copy, same: meta.same });
}

/// Publishes a value that has been stored.
#[inline(always)]
pub(super) fn finish<V: 'static>(plan: Plan, slot: Writing<'_, V>, change: Replaced<V>) {
    if plan.should_stage(&slot) { stage(plan, slot, change) } else { plan.publish(slot, change) }
}

#[cold]
fn stage<V: 'static>(plan: Plan, mut slot: Writing<'_, V>, mut change: Replaced<V>) {
    let Some(old) = change.old.take() else { return plan.publish(slot, change) };
    let copy = change.copy;
    let shown = copy.filter(|_| plan.wants.has(Wants::OLD)).map(|copy| slot.lend(|_| copy(&old)));
    let new = mem::replace(&mut *slot, old);
    let land = move |slot: &mut dyn Any, wants: Wants| -> Box<dyn Payload> {
        let slot = slot.downcast_mut::<V>().expect("a write lands in its own field");
        change.old = Some(mem::replace(slot, new));
        if change.new.is_none() && wants.has(Wants::NEW) {
            dispatch::guarded(|| change.new = copy.map(|copy| copy(slot)));
        }
        Box::new(change)
    };
    plan.stage(slot, Box::new(Replaced { old: shown, new: None, copy, same: None }), Box::new(land));
}

/// Mutates a field in place and notifies, also if `f` panics.
#[inline]
pub(super) fn update<V: 'static, R>(
    mut slot: Writing<'_, V>,
    meta: &Meta<V>,
    f: impl FnOnce(&mut V) -> R,
) -> R {
    let setter = slot.object().isa().setter::<Setter<V>>(meta.index);
    let plan = setter.and_then(|_| {
        Plan::land(&mut slot, meta.index);
        Plan::begin(&slot, meta.index)
    });
    let (Some(setter), Some(plan)) = (setter, plan) else { return slot.lend_mut(f) };
    update_planned(slot, plan, setter.copy, meta.same, f)
}

#[inline(always)]
pub(super) fn update_planned<V: 'static, R>(
    mut slot: Writing<'_, V>,
    plan: Plan,
    copy: Option<CopyFn<V>>,
    same: Option<SameFn<V>>,
    f: impl FnOnce(&mut V) -> R,
) -> R {
    let old = copy_if(plan.wants.has(Wants::OLD | Wants::PRIOR) || same.is_some(), &slot, &*slot, copy);
    let result = panic::catch_unwind(AssertUnwindSafe(|| slot.lend_mut(f)));
    conclude(result, move || {
        if same.zip(old.as_ref()).is_some_and(|(same, old)| slot.lend(|new| same(old, new))) {
            return drop(slot);
        }
        let new = copy_if(plan.wants.has(Wants::NEW), &slot, &*slot, copy);
        finish(plan, slot, Replaced { old, new, copy, same });
    })
}

/// Publishes what a closure did, and then returns as it did. Its panic wins over an observer's.
#[inline(always)]
pub(super) fn conclude<R>(result: thread::Result<R>, publish: impl FnOnce()) -> R {
    // One call of `publish` serves both outcomes, so that it can be inlined.
    match (result, panic::catch_unwind(AssertUnwindSafe(publish))) {
        (Ok(result), Ok(())) => result,
        (Err(payload), _) | (_, Err(payload)) => panic::resume_unwind(payload),
    }
}
