//! The usual write, which meets no other and is delivered from the writer's stack.

use super::delivery::{finish, release};
use super::list::List;
use super::publish::Plan;
use crate::dispatch::{self, Flush};
use crate::edit::Collection;
use crate::hint::{rarely, unlikely};
use crate::notice::{Edited, Payload, Replaced, Swap, Topic, Wants};
use crate::pause::{self, Pause};
use crate::raw::{AnyLabelled, AnyObject, Flag, Focus, Labelled, Turn, Writing};
use std::mem;

/// A write that is delivered on the spot: nothing is waiting, it has its object's turn, and exactly those who now
/// listen to its key are to hear it. So it needs no number, and leaves the ledger shut.
pub(crate) struct Spot<'a> {
    pub(crate) wants: Wants,
    list: Focus<'a, List>,
    topic: Topic,
}

impl<'a> Spot<'a> {
    /// The usual write, or `None` if it needs a [`Plan`].
    #[inline(always)]
    pub(crate) fn claim<V>(slot: &Writing<'a, V>, key: u32) -> Option<Self> {
        let topic = Topic::key(key);
        // Only collections are mirrored, and those all have a destructor.
        if unlikely(!pause::is_idle())
            || mem::needs_drop::<V>() && unlikely(slot.glance(|ledger| ledger.is_stale(topic))?)
        {
            return None;
        }
        let mut list = slot.take_idle_turn(|table| table.plain_list(topic))?;
        Some(Self { wants: list.part().0.wants, list, topic })
    }

    /// To be called if code of the user's has run since the claim. What that wrote goes out first, and the listeners
    /// that it removed must not be called, so in either case the write needs a plan after all.
    #[inline(always)]
    pub(crate) fn confirm<V>(mut self, slot: &Writing<'a, V>) -> Result<Self, Plan> {
        if pause::is_idle() && !self.list.part().1.has(Flag::Mail) {
            return Ok(self);
        }
        rarely();
        Err(self.into_plan(slot))
    }

    #[inline(always)]
    pub(crate) fn into_plan<V>(self, slot: &Writing<'a, V>) -> Plan {
        let mut books = slot.books();
        books.return_turn(self.list.into_turn());
        Plan::queued(&mut books, self.topic, self.wants)
    }

    /// Unlocks after a write that changed nothing.
    pub(crate) fn abandon<V>(self, slot: Writing<'a, V>) {
        dispatch::deferring(|| {
            let object = slot.object();
            drop(slot);
            release(self.list.into_turn(), object);
        });
    }

    /// Unlocks, and delivers a whole value.
    #[inline(always)]
    pub(crate) fn set<V: 'static>(mut self, slot: Writing<'a, V>, change: Replaced<V>) {
        let (object, _flush, _pause) = (slot.object(), Flush, Pause::from_idle());
        drop(slot);
        let Replaced { old, new, copy, same } = change;
        let Some(new) = new else {
            rarely();
            return go_on(
                self.list.into_turn(),
                object,
                self.topic,
                0,
                Replaced { old, new: None, copy, same },
            );
        };
        let swap = Labelled::new(Swap { old, new });
        let (rest, turn) = (self.offer(object, swap.erase()), self.list.into_turn());
        let Some(from) = rest else { return release(turn, object) };
        let Swap { old, new } = swap.into_value();
        go_on(turn, object, self.topic, from, Replaced { old, new: Some(new), copy, same });
    }

    /// Unlocks, and delivers an edit. It is taken from its owner only if need be, because it is large.
    #[inline(always)]
    pub(crate) fn edit<C: Collection>(
        mut self,
        slot: Writing<'a, C>,
        owner: &mut Option<Labelled<Edited<C>>>,
    ) {
        let (object, _flush, _pause) = (slot.object(), Flush, Pause::from_idle());
        drop(slot);
        let edit = owner.as_ref().expect("the caller made an edit");
        let (rest, turn) = (self.offer(object, edit.erase()), self.list.into_turn());
        let Some(from) = rest else { return release(turn, object) };
        go_on(turn, object, self.topic, from, owner.take().expect("just offered").into_value());
    }

    /// Tells the listeners for as long as they take the shortcut. Returns where to go on, unless that was all.
    #[inline(always)]
    fn offer(&mut self, object: &AnyObject, payload: AnyLabelled<'_>) -> Option<usize> {
        let (listeners, desk) = self.list.part();
        listeners.offer(desk, object, payload)
    }
}

/// Finishes what a write leaves behind if the user's `Clone` panics in it: the listeners removed under its spot are
/// released, and what was written meanwhile is delivered. Declare it before the lock guard, and forget it on success.
pub(crate) struct Aftermath<'a>(pub(crate) &'a AnyObject);

impl Drop for Aftermath<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn clear_up(object: &AnyObject) {
            dispatch::deferring(|| {
                let turn = object.books().take_turn();
                turn.into_iter().for_each(|turn| release(turn, object));
            });
        }
        clear_up(self.0);
    }
}

/// Tells a topic's listeners from a position on.
#[inline(always)]
fn go_on<'a, P: Payload>(turn: Turn<'a>, object: &'a AnyObject, topic: Topic, from: usize, payload: P) {
    if !mem::needs_drop::<P>() || !turn.only_rereads(topic, from) {
        return finish(turn, object, topic, from, &payload);
    }
    if turn.is_unheard(topic) {
        // Other writers need not wait for the drop.
        return release(turn, object);
    }
    // Whatever the old value's drop causes is one of their inputs too.
    dispatch::guarded(|| drop(payload));
    finish(turn, object, topic, from, &());
}
