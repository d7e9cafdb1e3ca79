//! The usual write, which meets no other and is delivered from the writer's stack.

use super::delivery::{refresh, release, walk};
use crate::dispatch;
use crate::notice::{Head, Notice, Payload, Phase, Topic, Wants};
use crate::pause::{self, Pause};
use crate::raw::{AnyObject, Flag, Labelled, Turn, Writing};
use std::mem;

/// A write that is delivered on the spot: nothing is waiting, it has its object's turn, and exactly those who now
/// listen to its key are to hear it. So it needs no number, and leaves the ledger shut.
pub(crate) struct Spot<'a> {
    pub(crate) wants: Wants,
    turn: Turn<'a>,
    topic: Topic,
}

impl<'a> Spot<'a> {
    /// The usual write, or `None` if it needs a [`Plan`](super::Plan). No code of the user's may run between this and
    /// [`publish`](Self::publish).
    #[inline(always)]
    pub(crate) fn claim<V>(slot: &Writing<'a, V>, key: u32) -> Option<Self> {
        Self::claim_topic(slot, Topic::key(key))
    }

    #[inline(always)]
    pub(super) fn claim_topic<V>(slot: &Writing<'a, V>, topic: Topic) -> Option<Self> {
        let (turn, wants) =
            pause::is_idle().then(|| slot.take_idle_turn(|table| table.plain_wants(topic)))??;
        Some(Self { wants, turn, topic })
    }

    /// Unlocks and delivers.
    #[inline(always)]
    pub(crate) fn publish<V, P: Payload>(self, slot: Writing<'a, V>, payload: P) {
        self.publish_from(slot, &mut Some(Labelled::new(payload)));
    }

    #[inline(always)]
    pub(super) fn publish_from<V, P: Payload>(self, slot: Writing<'a, V>, owner: &mut Option<Labelled<P>>) {
        #[inline(never)]
        fn finish<'a>(
            mut turn: Turn<'a>,
            object: &'a AnyObject,
            topic: Topic,
            from: usize,
            payload: &dyn Payload,
        ) {
            walk(
                &mut turn,
                object,
                topic,
                from,
                &Notice::new(Head::new(topic, u64::MAX, Phase::Final), payload),
            );
            release(turn, object);
        }

        let Self { mut turn, topic, wants } = self;
        let (object, desk) = (slot.object(), turn.desk());
        let payload = owner.as_ref().expect("a write has a payload");
        let pause = Pause::from_idle();
        drop(slot);
        let rest = match wants.has(Wants::NEW) {
            true => turn.walk_plainly(object, topic, payload.erase(), || desk.has(Flag::Mail)),
            false => Some(0),
        };
        // Dropped while still paused, so that whatever the old value's drop causes is part of this write.
        let discard = |owner: &mut Option<_>| {
            if mem::needs_drop::<P>() {
                dispatch::guarded(|| *owner = None);
            }
        };
        match rest {
            None => {
                release(turn, object);
                discard(owner);
            }
            Some(from) if turn.only_rereads(topic, from) => {
                discard(owner);
                refresh(turn, object, topic, from);
            }
            Some(from) => {
                finish(turn, object, topic, from, payload.value());
                discard(owner);
            }
        }
        drop(pause);
        drop(dispatch::Flush);
    }
}
