//! The writer's side: from a change made under the data lock to its delivery.

use super::backlog::{self, Job};
use super::delivery::{broadcast, refresh, release, walk};
use super::ledger::{Held, Landing, Staged};
use crate::dispatch::{self, Task};
use crate::mailbox::ThreadId;
use crate::model::Data;
use crate::notice::{Head, Notice, Payload, Phase, Record, Topic, Wants};
use crate::pause::{self, Pause};
use crate::raw::{AnyObject, Books, Flag, Labelled, Packed, Turn, Writing};
use std::any::Any;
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

    /// What the key's listeners want of a whole value that is about to be set. It brings their mirrors up to date.
    #[inline(always)]
    pub(crate) fn wanted<V>(slot: &Writing<'_, V>, key: u32) -> Wants {
        let mut books = slot.books();
        let silenced = books.silenced;
        let state = books.topic(Topic::key(key));
        state.notified = state.notified.max(silenced);
        state.wants
    }

    /// Call before changing the field. Returns `None` if nobody listens to it.
    #[inline(always)]
    pub(crate) fn begin<V: ?Sized>(slot: &Writing<'_, V>, key: u32) -> Option<Self> {
        let topic = Topic::key(key);
        let mut books = slot.books();
        let wants = books.wants(topic);
        if wants == Wants::NOTHING {
            return None;
        }
        let idle = pause::is_idle();
        if !idle {
            dispatch::refuse_if_halted();
        }
        books.seq += 1;
        let (seq, silenced) = (books.seq, books.silenced);
        let state = books.topic(topic);
        let stale = mem::replace(&mut state.notified, seq) < silenced;
        let wants = if mem::take(&mut state.announced) { wants.without(Wants::PRIOR) } else { wants };
        Some(Self { wants, stale, topic, seq, direct: idle && state.held.is_none() })
    }

    /// As `begin`, if the write will need nothing but [`publish`](Self::publish). Otherwise it changes nothing.
    #[inline(always)]
    pub(crate) fn begin_simple<V>(slot: &Writing<'_, V>, key: u32, unless: Wants) -> Option<Self> {
        let topic = Topic::key(key);
        let (seq, wants) = pause::is_idle()
            .then(|| slot.with_ledger(|ledger| ledger.begin_simple(topic, Wants::PRIOR | unless)))??;
        Some(Self { wants, stale: false, topic, seq, direct: true })
    }

    /// Whether the write should be taken back and [staged](Self::stage), so that prior observers find the old value.
    #[inline(always)]
    pub(crate) fn should_stage<V>(&self, slot: &Writing<'_, V>) -> bool {
        self.wants.has(Wants::PRIOR) && self.direct && slot.books().staged.is_none()
    }

    /// Queues the key's whole value for the listeners that mirror it.
    pub(crate) fn resync<V>(&self, slot: &Writing<'_, V>, value: Box<dyn Payload>) {
        enqueue(slot.books(), slot.object(), Record { head: self.head(Phase::Silent), payload: value });
    }

    fn head(&self, phase: Phase) -> Head {
        let owes_prior = phase == Phase::Final && self.wants.has(Wants::PRIOR);
        Head { origin: dispatch::origin(), owes_prior, ..Head::new(self.topic, self.seq, phase) }
    }

    /// Unlocks, and delivers the change, or queues it if it has to wait. The usual write allocates nothing.
    #[inline(always)]
    pub(crate) fn publish<V, P: Payload>(self, slot: Writing<'_, V>, payload: P) {
        self.publish_from(slot, &mut Some(Labelled::new(payload)));
    }

    /// As `publish`, without moving a large payload.
    #[inline(always)]
    pub(crate) fn publish_from<V, P: Payload>(self, slot: Writing<'_, V>, payload: &mut Option<Labelled<P>>) {
        // A listener that the write's own closure added is told apart by the write's number, which a spot lacks.
        let unchanged = self.direct
            && slot.with_ledger(|ledger| ledger.joined(self.topic)).is_some_and(|joined| joined < self.seq);
        if unchanged && let Some(spot) = Spot::claim_topic(&slot, self.topic) {
            Spot { wants: self.wants, ..spot }.publish_from(slot, payload);
        } else if let Some(payload) = payload.take() {
            self.publish_numbered(Packed::new(slot), payload.into_value());
        }
    }

    #[inline(never)]
    fn publish_numbered<V, P: Payload>(self, slot: Packed<'_, V>, payload: P) {
        let slot = slot.unpack();
        let direct = self.direct && !self.wants.has(Wants::PRIOR) && pause::is_idle();
        let turn = if direct { slot.books().take_idle_turn() } else { None };
        let Some(mut turn) = turn else { return self.publish_later(slot, Box::new(payload)) };
        let (object, head) = (slot.object(), Head::new(self.topic, self.seq, Phase::Final));
        drop(slot);
        dispatch::deferring(move || {
            broadcast(&mut turn, object, &Notice::new(head, &payload));
            release(turn, object);
            drop(payload);
        });
    }

    #[inline(never)]
    fn publish_later<V>(self, slot: Writing<'_, V>, payload: Box<dyn Payload>) {
        dispatch::deferring(|| {
            let merged = self.enqueue(&slot, payload, false, false);
            drop(slot);
            drop(merged);
        });
    }

    /// Queues one of several changes that make up this write. Returns what to drop after unlocking.
    pub(crate) fn enqueue<V: ?Sized>(
        &self,
        slot: &Writing<'_, V>,
        payload: Box<dyn Payload>,
        continues: bool,
        more: bool,
    ) -> Option<Record> {
        enqueue(
            slot.books(),
            slot.object(),
            Record { head: Head { continues, more, ..self.head(Phase::Final) }, payload },
        )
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
                backlog::post(&mut books, object, job);
            }
            drop(books);
            drop(slot);
        });
    }
}

/// A write that is delivered on the spot: nothing is waiting, it has its object's turn, and exactly those who now
/// listen to its key are to hear it. So it needs no number, and leaves the ledger shut.
pub(crate) struct Spot<'a> {
    pub(crate) wants: Wants,
    turn: Turn<'a>,
    topic: Topic,
}

impl<'a> Spot<'a> {
    /// The usual write, or `None` if it needs a [`Plan`]. No code of the user's may run between this and
    /// [`publish`](Self::publish).
    #[inline(always)]
    pub(crate) fn claim<V>(slot: &Writing<'a, V>, key: u32) -> Option<Self> {
        Self::claim_topic(slot, Topic::key(key))
    }

    #[inline(always)]
    fn claim_topic<V>(slot: &Writing<'a, V>, topic: Topic) -> Option<Self> {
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
    fn publish_from<V, P: Payload>(self, slot: Writing<'a, V>, owner: &mut Option<Labelled<P>>) {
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

/// Queues a record, or holds it for the end of the batch. Returns it if it was merged into an earlier one.
pub(super) fn enqueue(mut books: Books<'_, '_>, object: &AnyObject, mut record: Record) -> Option<Record> {
    let (topic, thread) = (record.head.topic, ThreadId::current());
    if let Some(foreign) = books.topic(topic).held.take_if(|held| held.thread != thread) {
        books.caution(false);
        // Another thread's batch wrote the key first. Its merging ends here.
        foreign.records.into_iter().for_each(|record| backlog::push(&mut books, None, Job::Change(record)));
    }
    if !dispatch::is_batching() {
        backlog::post(&mut books, object, Job::Change(record));
        return None;
    }
    record.head.batched = true;
    let joined = books.topic(topic).joined.max(books.topic(Topic::ANY_KEY).joined);
    if books.topic(topic).held.is_none() {
        books.caution(true);
    }
    let held = books.topic(topic).held.get_or_insert_with(|| {
        let task =
            Task { object: object.clone(), run: end_batch, argument: topic.position() as u64, key: None };
        dispatch::at_batch_end(task);
        Held { thread, records: Vec::new() }
    });
    if record.head.phase == Phase::Final {
        // A listener that joined between two writes must hear the second alone, so they stay apart.
        let mergeable = |last: &Head| {
            last.phase == Phase::Final && joined < last.seq && last.origin == record.head.origin
        };
        if held
            .records
            .last_mut()
            .is_some_and(|last| mergeable(&last.head) && last.payload.absorb(&mut *record.payload))
        {
            return Some(record);
        }
        if let Some(earlier) = held.records.iter_mut().rfind(|earlier| earlier.head.phase == Phase::Final) {
            earlier.head.more = true;
            record.head.continues = true;
        }
    }
    held.records.push(record);
    None
}

fn end_batch(object: &AnyObject, topic: u64) {
    let mut books = object.books();
    let topic = Topic::at(topic as usize);
    let held = books.topic(topic).held.take_if(|held| held.thread.is_current());
    match held.inspect(|_| books.caution(false)) {
        Some(held) => {
            held.records.into_iter().for_each(|record| backlog::post(&mut books, object, Job::Change(record)))
        }
        // Another thread queued them, and they may not have been delivered yet.
        None => backlog::post(&mut books, object, Job::FollowUp(topic)),
    }
}

/// Lands the staged write if it is to `key`.
#[cold]
fn land_into<T: ?Sized>(guard: &mut Writing<'_, T>, key: u32, slot: impl FnOnce(&mut T) -> &mut dyn Any) {
    let Some(staged) = guard.books().staged.take_if(|staged| staged.key == key) else { return };
    let wants = guard.books().wants(Topic::key(key));
    let payload = guard.lend_mut(|data| (staged.land)(slot(data), wants));
    let mut books = guard.books();
    books.restore_isa(guard.object());
    books.backlog.change(staged.seq).payload = payload;
}

/// Lands the staged write, if there is one, for a writer that is about to look at the whole struct.
#[inline]
pub(crate) fn land_staged(data: &mut Writing<'_, dyn Data>) {
    let class = data.object().isa();
    let Some(key) = class.is_notifying().then(|| Some(data.books().staged.as_ref()?.key)).flatten() else {
        return;
    };
    let storage = class.key_at(key).storage().expect("only stored keys are staged");
    land_into(data, key, |data| storage.slot_mut(data));
}

pub(super) fn land_if_still_staged(object: &AnyObject, seq: u64) {
    let _pause = Pause::new();
    let mut data = object.lock::<true>("");
    if data.books().staged.as_ref().is_some_and(|staged| staged.seq == seq) {
        land_staged(&mut data);
    }
}

/// Tells the listeners that follow links, and no user, that any key may be about to change.
pub(crate) fn note_silent_write(data: &Writing<'_, dyn Data>) {
    let object = data.object();
    if !object.isa().is_notifying() {
        return;
    }
    let mut books = data.books();
    books.seq += 1;
    books.silenced = books.seq;
    drop(books);
    for topic in object.isa().key_table().iter().map(|key| Topic::key(key.index())).chain([Topic::ANY_KEY]) {
        tell_followers(data.books(), object, topic);
    }
}

/// As [`note_silent_write`], for a write to one `manual` key. The caller must hold a `Flush`.
pub(crate) fn note_manual_write<V: ?Sized>(data: &Writing<'_, V>, key: u32) {
    if data.object().isa().is_notifying() {
        data.books().seq += 1;
        tell_followers(data.books(), data.object(), Topic::key(key));
    }
}

fn tell_followers(mut books: Books<'_, '_>, object: &AnyObject, topic: Topic) {
    if books.topic(topic).wants.has(Wants::SILENT) {
        let head = Head { origin: dispatch::origin(), ..Head::new(topic, books.seq, Phase::Silent) };
        enqueue(books, object, Record::bare(head));
    }
}
