//! What writers need to know about an object's listeners. Guarded by the books.

use super::backlog::Backlog;
use super::listener::{Id, ObserverInfo, Site};
use super::table::Mail;
use crate::mailbox::ThreadId;
use crate::notice::{Payload, Record, Topic, Wants};
use crate::raw::{AnyObject, Books, Flag};
use std::any::Any;

#[derive(Default)]
pub(crate) struct Ledger {
    /// The number of the latest write.
    pub(super) seq: u64,
    /// The number of the latest silent write.
    pub(super) silenced: u64,
    topics: Vec<TopicState>,
    /// Parallel to the table's entries, which follow these by mail.
    slots: Vec<Slot>,
    free: Vec<u32>,
    pub(super) mail: Vec<Mail>,
    pub(super) backlog: Backlog,
    pub(super) staged: Option<Staged>,
    /// How many keys are held by a batch or are between `will_change` and `did_change`.
    cautions: u32,
    /// At most one of each type.
    attachments: Vec<Box<dyn Any>>,
}

#[derive(Default)]
pub(super) struct TopicState {
    /// The union over its listeners.
    pub(super) wants: Wants,
    /// How many listeners have each combination.
    counts: Vec<(Wants, u32)>,
    /// The value of `seq` when a listener last subscribed.
    pub(super) joined: u64,
    /// The last write that notified by itself.
    pub(super) notified: u64,
    /// A `will_change` has sent the prior notice of the next write.
    pub(super) announced: bool,
    pub(super) held: Option<Held>,
}

impl TopicState {
    /// Counts a listener in, and returns the new union. Listeners of one key mostly want the same, so the list is short.
    #[inline(always)]
    fn count_in(&mut self, wants: Wants) -> Wants {
        match self.counts.iter_mut().find(|(known, _)| *known == wants) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((wants, 1)),
        }
        self.wants = self.wants | wants;
        self.wants
    }

    #[inline(always)]
    fn count_out(&mut self, wants: Wants) -> Wants {
        let mut all = Wants::NOTHING;
        for (known, count) in &mut self.counts {
            *count -= u32::from(*known == wants);
            all = all | known.when(*count > 0);
        }
        self.wants = all;
        all
    }
}

/// The changes of one key that wait for the end of a thread's batch.
pub(super) struct Held {
    pub(super) thread: ThreadId,
    pub(super) records: Vec<Record>,
}

/// Stores a decided write into its field, and returns its change with the values that are wanted by then.
pub(crate) type Landing = Box<dyn FnOnce(&mut dyn Any, Wants) -> Box<dyn Payload>>;

/// A write that is kept from readers until its prior notice has gone out. Any other write lands it first.
pub(super) struct Staged {
    pub(super) key: u32,
    pub(super) seq: u64,
    pub(super) land: Landing,
}

struct Slot {
    generation: u32,
    topic: Topic,
    wants: Wants,
    /// It forwards to a listener elsewhere.
    is_link: bool,
    /// `None` while the slot is free.
    site: Option<Site>,
}

impl Books<'_, '_> {
    /// Counts something that every write has to consult the ledger about, or with `false` its end.
    pub(super) fn caution(&mut self, begins: bool) {
        self.cautions = if begins { self.cautions + 1 } else { self.cautions - 1 };
        match (begins, self.cautions) {
            (true, 1) => self.raise(Flag::Caution),
            (false, 0) => self.lower(Flag::Caution),
            _ => {}
        }
    }
}

impl Ledger {
    #[inline(always)]
    pub(super) fn topic(&mut self, topic: Topic) -> &mut TopicState {
        if topic.position() < self.topics.len() {
            &mut self.topics[topic.position()]
        } else {
            self.grow(topic)
        }
    }

    #[cold]
    fn grow(&mut self, topic: Topic) -> &mut TopicState {
        self.topics.resize_with(topic.position().max(Topic::ANY_KEY.position()) + 1, TopicState::default);
        &mut self.topics[topic.position()]
    }

    /// What the listeners of a key want, those of any key included.
    #[inline(always)]
    pub(super) fn wants(&mut self, topic: Topic) -> Wants {
        self.topic(topic).wants | self.topics[Topic::ANY_KEY.position()].wants
    }

    /// Numbers a write, and returns what its listeners want, unless there are none, one wants any of `unless`, or the
    /// write has something to catch up with.
    #[inline(always)]
    pub(super) fn begin_simple(&mut self, topic: Topic, unless: Wants) -> Option<(u64, Wants)> {
        let any_key = self.topics.get(Topic::ANY_KEY.position())?.wants;
        let state = self.topics.get_mut(topic.position())?;
        let wants = state.wants | any_key;
        if wants == Wants::NOTHING
            || wants.has(unless)
            || self.cautions > 0
            || self.staged.is_some()
            || state.notified < self.silenced
        {
            return None;
        }
        self.seq += 1;
        state.notified = self.seq;
        Some((self.seq, wants))
    }

    #[inline(always)]
    pub(super) fn joined(&self, topic: Topic) -> Option<u64> {
        self.topics.get(topic.position()).map(|state| state.joined)
    }

    /// Makes room for a listener. Returns its id, the last write that it is not to hear, and what its topic's
    /// listeners now want.
    #[inline(always)]
    pub(super) fn register(
        &mut self,
        topic: Topic,
        wants: Wants,
        site: &Site,
        is_link: bool,
    ) -> (Id, u64, Wants) {
        // Readers have not seen a staged write yet, so a new listener must hear it.
        let staged =
            self.staged.as_ref().filter(|staged| [Topic::key(staged.key), Topic::ANY_KEY].contains(&topic));
        let (seq, since) = (self.seq, staged.map_or(self.seq, |staged| staged.seq - 1));
        let state = self.topic(topic);
        state.joined = seq;
        let all = state.count_in(wants);
        let index = self.free.pop().unwrap_or_else(|| self.add_slot());
        let slot = &mut self.slots[index as usize];
        (slot.topic, slot.wants, slot.is_link, slot.site) = (topic, wants, is_link, Some(site.clone()));
        (Id::new(index, slot.generation), since, all)
    }

    fn add_slot(&mut self) -> u32 {
        self.slots.push(Slot {
            generation: 0,
            topic: Topic::NONE,
            wants: Wants::NOTHING,
            is_link: false,
            site: None,
        });
        u32::try_from(self.slots.len() - 1).expect("an object has fewer than 2^32 observers")
    }

    /// Returns what its topic's listeners now want, unless the listener was removed before.
    #[inline(always)]
    pub(super) fn unregister(&mut self, id: Id) -> Option<Wants> {
        let slot = Some(&mut self.slots[id.slot()]).filter(|slot| slot.generation == id.generation())?;
        let (topic, wants) = (slot.topic, slot.wants);
        slot.site = None;
        slot.generation = slot.generation.wrapping_add(1);
        self.free.push(id.slot() as u32);
        Some(self.topic(topic).count_out(wants))
    }

    pub(super) fn is_live(&self, id: Id) -> bool {
        self.slots[id.slot()].generation == id.generation()
    }

    /// Puts the isa back if nothing needs the notifying class any more.
    #[inline]
    pub(super) fn restore_isa(&self, object: &AnyObject) {
        if self.free.len() == self.slots.len() && self.staged.is_none() {
            object.set_isa(object.isa().nominal());
        }
    }

    pub(super) fn describe(&self, object: &AnyObject) -> Vec<ObserverInfo> {
        let name = |topic: Topic| match topic.key_index() {
            Some(index) => object.isa().key_at(index).name(),
            None if topic == Topic::ANY_KEY => "<any key>",
            None => "<lifetime>",
        };
        let describe = |slot: &Slot| {
            Some(ObserverInfo { site: slot.site.clone()?, link: slot.is_link.then(|| name(slot.topic)) })
        };
        self.slots.iter().filter_map(describe).collect()
    }

    /// State that a higher layer keeps on this object, dropped with it.
    pub(crate) fn attachment<A: Any + Default>(&mut self) -> &mut A {
        let position =
            self.attachments.iter().position(|attachment| attachment.is::<A>()).unwrap_or_else(|| {
                self.attachments.push(Box::new(A::default()));
                self.attachments.len() - 1
            });
        self.attachments[position].downcast_mut().expect("found by its type")
    }
}
