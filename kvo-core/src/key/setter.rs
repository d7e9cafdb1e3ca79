//! The notifying setter thunk, and the in-place update that shares its second half.

use super::Meta;
use crate::class::Thunk;
use crate::dispatch;
use crate::notice::{CopyFn, Payload, Replaced, SameFn, Wants};
use crate::observe::{Aftermath, Plan, Spot};
use crate::raw::{Packed, PackedAs, SharedLabelled, Writing};
use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

/// What a notifying class installs for a key of type `V`.
pub struct Setter<V> {
    local: Store<V, true>,
    shared: Store<V, false>,
    pub(crate) copy: Option<CopyFn<V>>,
}

/// Stores the value, unlocks and notifies.
type Store<V, const LOCAL: bool> = fn(PackedAs<'_, V, LOCAL>, &Meta<V>, V);

macro_rules! setter {
    ($copy:expr) => {
        &Setter {
            local: |slot, meta, value| store(slot.unpack(), meta, value, $copy),
            shared: |slot, meta, value| store(slot.unpack(), meta, value, $copy),
            copy: $copy,
        }
    };
}

impl<V: 'static> Setter<V> {
    /// For values that cannot be copied, so observers are told only that they changed.
    pub(crate) const BARE: &'static Self = setter!(None);

    /// Calls the thunk. Callers know `meta` at compile time, so only a `distinct` key pays for the comparison.
    #[inline(always)]
    pub(super) fn call(&self, slot: Writing<'_, V>, meta: &Meta<V>, value: V) {
        // A staged write could make the comparison wrong, but then either way ends in a plan, which compares again.
        match meta.same.is_some_and(|same| slot.lend(|current| same(current, &value))) {
            true => store_planned(Packed::new(slot), meta, value, self.copy),
            false if slot.is_local() => (self.local)(PackedAs::new(slot), meta, value),
            false => (self.shared)(PackedAs::new(slot), meta, value),
        }
    }
}

impl<V: 'static> Thunk for Setter<V> {
    fn entry(&self) -> SharedLabelled {
        SharedLabelled::leak(Self { ..*self })
    }

    fn copies(&self) -> bool {
        self.copy.is_some()
    }
}

impl<V: Clone + 'static> Setter<V> {
    pub(crate) const COPYING: &'static Self = setter!(Some(V::clone));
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
fn store<V: 'static>(mut slot: Writing<'_, V>, meta: &Meta<V>, value: V, copy: Option<CopyFn<V>>) {
    let Some(spot) = Spot::claim(&slot, meta.index) else {
        return store_planned(Packed::new(slot), meta, value, copy);
    };
    if as_text(&value).is_some() && spot.wants.has(Wants::NEW) && !spot.wants.has(Wants::OLD) {
        // Nobody wants the old text, so its buffer can carry the observers' copy of the new.
        let mut buffer = mem::replace(&mut *slot, value);
        if let Some((to, from)) = (&mut buffer as &mut dyn Any).downcast_mut().zip(as_text(&*slot)) {
            String::clone_from(to, from);
        }
        return spot.set(slot, Replaced { old: None, new: Some(buffer), copy, same: None });
    }
    let aftermath = mem::needs_drop::<V>().then(|| Aftermath(slot.object()));
    let (mut slot, spot) = (slot, spot);
    let new = copy_if(spot.wants.has(Wants::NEW), &slot, &value, copy);
    mem::forget(aftermath);
    let change = Replaced { old: Some(mem::replace(&mut *slot, value)), new, copy, same: None };
    if mem::needs_drop::<V>() { finish_spot(spot, slot, change) } else { spot.set(slot, change) }
}

/// A batch needs the new value of a `distinct` key, to tell at its end whether that is the old one again.
#[inline(always)]
fn needs_new<V>(wants: Wants, same: Option<SameFn<V>>) -> bool {
    wants.has(Wants::NEW) || same.is_some() && dispatch::is_batching()
}

#[inline(always)]
fn as_text(value: &dyn Any) -> Option<&String> {
    value.downcast_ref()
}

#[inline(never)]
fn store_planned<V: 'static>(slot: Packed<'_, V>, meta: &Meta<V>, value: V, copy: Option<CopyFn<V>>) {
    let _flush = dispatch::Flush;
    let mut slot = slot.unpack();
    Plan::land(&mut slot, meta.index);
    let unchanged = meta.same.is_some_and(|same| slot.lend(|current| same(current, &value)));
    let Some(plan) = (if unchanged { None } else { Plan::begin(&slot, meta.index) }) else {
        return store_plainly(slot, value);
    };
    let new = copy_if(needs_new(plan.wants, meta.same), &slot, &value, copy);
    let old = Some(mem::replace(&mut *slot, value));
    finish(plan, slot, Replaced { old, new, copy, same: meta.same });
}

/// Publishes a value that has been stored.
#[inline(always)]
pub(super) fn finish<V: 'static>(plan: Plan, slot: Writing<'_, V>, change: Replaced<V>) {
    if plan.should_stage(&slot) { stage(plan, slot, change) } else { plan.publish(slot, change) }
}

/// As [`finish`], for a write that has run code of the user's on its spot.
#[inline(always)]
fn finish_spot<'a, V: 'static>(spot: Spot<'a>, slot: Writing<'a, V>, change: Replaced<V>) {
    match spot.confirm(&slot) {
        Ok(spot) => spot.set(slot, change),
        Err(plan) => plan.publish(slot, change),
    }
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
    let publish = |slot, change| finish(plan, slot, change);
    update_for(plan.wants, slot, setter.copy, meta.same, f, publish, |slot| plan.abandon(slot))
}

/// As [`update`], for a key that is not `distinct` and has claimed its spot.
#[inline(always)]
pub(super) fn update_on_spot<'a, V: 'static, R>(
    spot: Spot<'a>,
    slot: Writing<'a, V>,
    copy: Option<CopyFn<V>>,
    f: impl FnOnce(&mut V) -> R,
) -> R {
    let (wants, aftermath) = (spot.wants, Aftermath(slot.object()));
    let result = update_for(wants, slot, copy, None, f, |slot, change| finish_spot(spot, slot, change), drop);
    mem::forget(aftermath);
    result
}

#[inline(always)]
fn update_for<'a, V: 'static, R>(
    wants: Wants,
    mut slot: Writing<'a, V>,
    copy: Option<CopyFn<V>>,
    same: Option<SameFn<V>>,
    f: impl FnOnce(&mut V) -> R,
    publish: impl FnOnce(Writing<'a, V>, Replaced<V>),
    abandon: impl FnOnce(Writing<'a, V>),
) -> R {
    let old = copy_if(wants.has(Wants::OLD | Wants::PRIOR) || same.is_some(), &slot, &*slot, copy);
    let result = panic::catch_unwind(AssertUnwindSafe(|| slot.lend_mut(f)));
    conclude(result, move || {
        if same.zip(old.as_ref()).is_some_and(|(same, old)| slot.lend(|new| same(old, new))) {
            return abandon(slot);
        }
        let new = copy_if(needs_new(wants, same), &slot, &*slot, copy);
        publish(slot, Replaced { old, new, copy, same });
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
