//! One write to a collection, published as edits.

use super::field::landed;
use super::setter::{conclude, finish};
use super::{Field, Outcome, hooks};
use crate::Error;
use crate::dispatch::{self, flushing};
use crate::edit::{Collection, Edit, Recorder};
use crate::model::Observable;
use crate::notice::{Edited, Payload, Replaced, Wants};
use crate::observe::{Plan, Spot};
use crate::raw::{Labelled, View, Writing};
use smallvec::SmallVec;
use std::any::Any;
use std::marker::PhantomData;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

/// Edits the collection `C` in a field of `T`. It is what `tags_mut()` returns.
///
/// It holds no lock: each call is one write of its own. With a validator, `M` is [`Checked`](crate::Checked) and
/// each call returns a `Result`. A field with a custom setter or a hook is edited by passing a changed copy through
/// them, so its observers hear of a whole new value.
#[must_use = "an editor does nothing until one of its methods is called"]
pub struct Editor<'a, T: 'static, C: Collection, M = super::Unchecked, E = <C as Collection>::Edit> {
    field: &'static Field<T, C>,
    view: View<'a, T>,
    /// `E` tells the families apart, so that lists, maps and sets can each have a method of the same name.
    marker: PhantomData<fn() -> (M, E)>,
}

impl<'a, T, C: Collection, M> Editor<'a, T, C, M> {
    #[inline(always)]
    pub(crate) fn new(field: &'static Field<T, C>, view: View<'a, T>) -> Self {
        Self { field, view, marker: PhantomData }
    }
}

impl<'a, T: Observable, C: Collection, M: Outcome> Editor<'a, T, C, M> {
    #[inline]
    #[track_caller]
    pub(crate) fn read<R>(&self, f: impl FnOnce(&C) -> R) -> R {
        self.field.borrow_in(self.view, f)
    }

    /// Runs `op` as one write. Edits that it recorded before a panic are still published.
    #[inline]
    #[track_caller]
    pub(crate) fn edit<R>(&self, op: impl FnOnce(&mut C, &mut Recorder<C::Edit>) -> R) -> M::Out<R> {
        let flush = dispatch::Flush;
        let result = match self.begin() {
            Begun::Unheard(mut slot) => slot.lend_mut(|collection| op(collection, &mut Recorder::new(false))),
            Begun::Spot(spot, slot) => edit_on_spot(spot, slot, op),
            Begun::Not => return self.edit_uncached(op),
        };
        drop(flush);
        M::from_result(Ok(result))
    }

    #[inline(always)]
    fn begin(&self) -> Begun<'a, C> {
        let Some((slot, setter)) = self.field.lock_if_plain(self.view) else { return Begun::Not };
        if setter.is_none() {
            return Begun::Unheard(slot);
        }
        match Spot::claim(&slot, self.field.meta.index) {
            Some(spot) if spot.wants.has(Wants::CHANGES) && !spot.wants.has(Wants::WHOLE) => {
                Begun::Spot(spot, slot)
            }
            _ => Begun::Not,
        }
    }

    #[inline(never)]
    #[track_caller]
    fn edit_uncached<R>(&self, op: impl FnOnce(&mut C, &mut Recorder<C::Edit>) -> R) -> M::Out<R> {
        let Self { field, view, .. } = *self;
        if field.set.is_some() || hooks::copy_if_hooked::<C>(view.object(), field.meta.index).is_some() {
            return M::from_result(field.update_copy(view, C::clone, |copy| {
                let mut recorder = Recorder::new(true);
                (op(copy, &mut recorder), recorder.has_edits())
            }));
        }
        M::from_result(flushing(|| edit_in_place(field, hooks::write(view, field.meta.name), op)))
    }

    /// As [`edit`](Self::edit), but quicker, for an `op` on `argument` that runs no code of the user's, and makes exactly
    /// the edit that `describe` foresees or else panics having changed nothing.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn edit_once<A, R>(
        &self,
        argument: A,
        describe: impl FnOnce(&C, &A) -> C::Edit,
        op: impl FnOnce(&mut C, A) -> R,
    ) -> M::Out<R> {
        M::from_result(Ok(match self.begin() {
            Begun::Unheard(mut slot) => op(&mut slot, argument),
            Begun::Spot(spot, mut slot) if !mem::needs_drop::<A>() => {
                let edit = &mut Some(Labelled::new(Edited(describe(&slot, &argument))));
                let result = op(&mut slot, argument);
                spot.edit(slot, edit);
                result
            }
            Begun::Spot(spot, mut slot) => flushing(|| {
                let edit = slot.lend(|collection| describe(collection, &argument));
                let result = op(&mut slot, argument);
                publish_on_spot(spot, slot, edit);
                result
            }),
            Begun::Not => return self.edit_described(argument, describe, op),
        }))
    }

    #[inline(never)]
    #[track_caller]
    fn edit_described<A, R>(
        &self,
        argument: A,
        describe: impl FnOnce(&C, &A) -> C::Edit,
        op: impl FnOnce(&mut C, A) -> R,
    ) -> M::Out<R> {
        self.edit_uncached(|collection, recorder| {
            let edit = recorder.is_on().then(|| describe(collection, &argument));
            let result = op(collection, argument);
            edit.into_iter().for_each(|edit| recorder.record(|| edit));
            result
        })
    }
}

/// How an edit starts if no option, hook, superclass or other write stands in its way.
enum Begun<'a, C> {
    Unheard(Writing<'a, C>),
    Spot(Spot<'a>, Writing<'a, C>),
    Not,
}

#[inline(always)]
fn edit_on_spot<'a, C: Collection, R>(
    spot: Spot<'a>,
    mut slot: Writing<'a, C>,
    op: impl FnOnce(&mut C, &mut Recorder<C::Edit>) -> R,
) -> R {
    let mut recorder = Recorder::new(true);
    let result = panic::catch_unwind(AssertUnwindSafe(|| slot.lend_mut(|data| op(data, &mut recorder))));
    conclude(result, || match &mut recorder.edits {
        Some(edits) if edits.len() > 1 => publish(spot.into_plan(&slot), slot, mem::take(edits)),
        edits => match edits.as_mut().and_then(SmallVec::pop) {
            Some(edit) => publish_on_spot(spot, slot, edit),
            None => spot.abandon(slot),
        },
    })
}

#[inline(always)]
fn publish_on_spot<'a, C: Collection>(spot: Spot<'a>, slot: Writing<'a, C>, edit: C::Edit) {
    match spot.confirm(&slot) {
        Ok(spot) => spot.edit(slot, &mut Some(Labelled::new(Edited(edit)))),
        Err(plan) => plan.publish(slot, Edited::<C>(edit)),
    }
}

#[inline]
fn edit_in_place<T: Observable, C: Collection, R>(
    field: &Field<T, C>,
    mut data: Writing<'_, T>,
    op: impl FnOnce(&mut C, &mut Recorder<C::Edit>) -> R,
) -> Result<R, Error> {
    field.note_if_manual(&data);
    let checked = field.validate.is_some();
    let mut plan = None;
    if checked || data.object().isa().notifies(field.meta.index) {
        data = landed(data);
        plan = data
            .object()
            .isa()
            .notifies(field.meta.index)
            .then(|| Plan::begin(&data, field.meta.index))
            .flatten();
    }
    let wants = plan.map_or(Wants::NOTHING, |plan| plan.wants);
    let snapshot = |data: &Writing<'_, T>| data.lend(|data| (field.get)(data).clone());
    if let Some(plan) = plan.filter(|plan| plan.stale && wants.has(Wants::NEW)) {
        plan.resync(&data, Box::new(whole(None, Some(snapshot(&data)))));
    }
    let old = wants.has(Wants::WHOLE).then(|| snapshot(&data));

    let mut recorder = Recorder::new(checked || plan.is_some());
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        data.lend_mut(|data| {
            let result = op((field.get_mut)(data), &mut recorder);
            (result, if recorder.has_edits() { field.check(data, (field.get)(data)) } else { Ok(()) })
        })
    }));
    let mut edits = recorder.edits.unwrap_or_default();
    if checked && !matches!(result, Ok((_, Ok(())))) {
        data.lend_mut(|data| {
            edits.drain(..).rev().for_each(|edit| (field.get_mut)(data).apply(&edit.inverse()))
        });
    }
    let (result, verdict) = conclude(result, move || match plan {
        None => drop(data),
        Some(plan) if edits.is_empty() => plan.abandon(data),
        Some(plan) if old.is_some() => {
            let new = Some(snapshot(&data));
            finish(plan, data.map(field.get_mut), whole(old, new));
        }
        Some(plan) => publish(plan, data.map(field.get_mut), edits),
    });
    verdict.map(|()| result)
}

fn whole<C: Collection>(old: Option<C>, new: Option<C>) -> Replaced<C> {
    Replaced { old, new, copy: Some(C::clone), same: None }
}

#[inline]
fn publish<C: Collection>(plan: Plan, slot: Writing<'_, C>, mut edits: SmallVec<[C::Edit; 1]>) {
    let last = edits.len() - 1;
    if last > 0 {
        return flushing(move || {
            for (position, edit) in edits.into_iter().enumerate() {
                plan.enqueue(slot.cover(), Box::new(Edited::<C>(edit)), position > 0, position < last);
            }
            drop(slot);
        });
    }
    let edit = edits.pop().expect("there is one");
    if plan.should_stage(&slot) { stage(plan, slot, edit) } else { plan.publish(slot, Edited::<C>(edit)) }
}

#[cold]
fn stage<C: Collection>(plan: Plan, mut slot: Writing<'_, C>, edit: C::Edit) {
    let again = slot.lend_mut(|collection| {
        collection.apply(&edit.inverse());
        edit.clone()
    });
    let land = move |slot: &mut dyn Any, wants: Wants| -> Box<dyn Payload> {
        let collection = slot.downcast_mut::<C>().expect("an edit lands in its own field");
        let old = wants.has(Wants::WHOLE).then(|| collection.clone());
        collection.apply(&again);
        match old {
            Some(_) => Box::new(whole(old, Some(collection.clone()))),
            None => Box::new(Edited::<C>(again)),
        }
    };
    plan.stage(slot, Box::new(Edited::<C>(edit)), Box::new(land));
}
