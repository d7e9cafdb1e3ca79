//! The writer's side: from a change made under the data lock to its delivery.

use super::backlog::Job;
use super::batching::{enqueue, enqueue_inline};
use super::delivery::{broadcast, release};
use super::jobs;
use super::ledger::{Landing, Staged};
use super::staging::{land_if_still_staged, land_into};
use super::table::Mail;
use crate::notice::{Head, Notice, Payload, Phase, Record, Topic, Wants};
use crate::raw::{AnyObject, Books, HasBooks, Held, Packed, Writing};
use crate::{dispatch, pause};
use std::mem;

/// What one write owes to the listeners that it found when it began.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) wants: Wants,
    /// Mirrors of the key have missed a silent write. An edit must [`resync`](Self::resync) them first.
    pub(crate) stale: bool,
    topic: Topic,
    seq: u64,
    /// Nothing that this write must follow is held back.
    direct: bool,
}

impl Plan {
    /// Lands the staged write to this field, if there is one. A writer does so before it looks at the value.
    #[inline(always)]
    pub(crate) fn land<V: 'static>(slot: &mut Writing<'_, V>, key: u32) {
        if slot.books().staged.is_some() {
            land_into(slot, key, |slot| slot);
        }
    }

    /// Call before changing the field. Returns `None` if nobody listens to it.
    #[inline(always)]
    pub(crate) fn begin<V: ?Sized>(slot: &Writing<'_, V>, key: u32) -> Option<Self> {
        let topic = Topic::key(key);
        let mut books = slot.books();
        let mut wants = books.wants(topic);
        if wants == Wants::NOTHING {
            return None;
        }
        let idle = pause::is_idle();
        if !idle {
            dispatch::refuse_if_halted();
            wants = wants | super::savepoint::note(slot.object(), &mut books, topic);
        }
        books.seq += 1;
        let (seq, silenced) = (books.seq, books.silenced);
        let state = books.trail(topic);
        let stale = state.is_behind(silenced);
        state.before = (mem::replace(&mut state.notified, seq), state.announced);
        let wants = if mem::take(&mut state.announced) { wants.without(Wants::PRIOR) } else { wants };
        Some(Self { wants, stale, topic, seq, direct: idle && state.holder.is_none() })
    }

    /// Numbers a write that began on a [`Spot`](super::Spot), and must now wait its turn like any other.
    pub(super) fn queued(books: &mut Books<'_, '_>, topic: Topic, wants: Wants) -> Self {
        books.seq += 1;
        let seq = books.seq;
        books.trail(topic).notified = seq;
        // These were added after the write began.
        for mail in &mut books.mail {
            if let Mail::Add(ticket, _) = mail {
                ticket.since = seq;
            }
        }
        Self { wants, stale: false, topic, seq, direct: false }
    }

    /// Unlocks after a write that changed nothing. It sets no mirror right, and stands in for no `did_change`.
    pub(crate) fn abandon<V>(self, slot: Writing<'_, V>) {
        let mut books = slot.books();
        let state = books.trail(self.topic);
        (state.notified, state.announced) = state.before;
    }

    /// Whether the write should be taken back and [staged](Self::stage), so that prior observers find the old value.
    #[inline(always)]
    pub(crate) fn should_stage<V>(&self, slot: &Writing<'_, V>) -> bool {
        self.wants.has(Wants::PRIOR) && self.direct && slot.books().staged.is_none()
    }

    /// Queues the key's whole value for the listeners that mirror it.
    pub(crate) fn resync<V>(&self, slot: &Writing<'_, V>, value: Box<dyn Payload>) {
        slot.books().trail(self.topic).resynced = self.seq;
        enqueue(slot.books(), Record { head: self.head(Phase::Silent), payload: value });
    }

    #[inline(always)]
    fn head(&self, phase: Phase) -> Head {
        let owes_prior = phase == Phase::Final && self.wants.has(Wants::PRIOR);
        Head {
            origin: dispatch::origin(),
            owes_prior,
            stale: self.stale,
            ..Head::new(self.topic, self.seq, phase)
        }
    }

    /// Unlocks, and delivers the change, or queues it if it has to wait.
    #[inline(always)]
    pub(crate) fn publish<V, P: Payload>(self, slot: Writing<'_, V>, payload: P) {
        if self.direct && !self.wants.has(Wants::PRIOR) && pause::is_idle() {
            self.publish_directly(Packed::new(slot), payload);
        } else {
            self.publish_later(Packed::new(slot), Box::new(payload));
        }
    }

    #[inline(never)]
    fn publish_directly<V, P: Payload>(self, slot: Packed<'_, V>, payload: P) {
        let slot = slot.unpack();
        let turn = slot.books().take_idle_turn();
        let Some(mut turn) = turn else { return self.publish_later(Packed::new(slot), Box::new(payload)) };
        let (object, head) = (slot.object(), Head::new(self.topic, self.seq, Phase::Final));
        drop(slot);
        dispatch::deferring(move || {
            broadcast(&mut turn, object, &Notice::new(head, &payload));
            release(turn, object);
            drop(payload);
        });
    }

    #[inline(never)]
    fn publish_later<V>(&self, slot: Packed<'_, V>, payload: Box<dyn Payload>) {
        dispatch::deferring(|| {
            let slot = slot.unpack();
            let merged = self.enqueue(slot.cover(), payload, false, false);
            drop(slot);
            drop(merged);
        });
    }

    /// Queues one of several changes that make up this write. Returns what to drop after unlocking.
    #[inline(never)]
    pub(crate) fn enqueue(
        &self,
        lock: &Held<'_, true>,
        payload: Box<dyn Payload>,
        continues: bool,
        more: bool,
    ) -> Option<Box<dyn Payload>> {
        let head = Head { continues, more, ..self.head(Phase::Final) };
        enqueue_inline(lock.open_books(), head, payload)
    }

    /// Unlocks and delivers a write that the caller has taken back: the prior notice, then `land`, then the change.
    #[cold]
    pub(crate) fn stage<V>(self, slot: Writing<'_, V>, prior: Box<dyn Payload>, land: Landing) {
        /// Lands the write even if its delivery is left to a stalled thread, or panics.
        struct Land<'a>(&'a AnyObject, u64);

        impl Drop for Land<'_> {
            fn drop(&mut self) {
                dispatch::deferring(|| land_if_still_staged(self.0, self.1));
            }
        }

        let object = slot.object();
        // The change has a number of its own, so a listener that joins now hears it and makes up the prior notice.
        let seq = slot.books().seq + 1;
        let prior = Record { head: self.head(Phase::Prior), payload: prior };
        let change = Record::bare(Head { seq, owes_prior: false, ..self.head(Phase::Final) });
        let _land = Land(object, seq);
        dispatch::deferring(|| {
            let mut books = slot.books();
            books.seq = seq;
            books.staged = self.topic.key_index().map(|key| Staged { key, seq, land });
            for job in [Job::Change(prior), Job::Land(seq), Job::Change(change)] {
                jobs::post(&mut books, job);
            }
            drop(books);
            drop(slot);
        });
    }
}
