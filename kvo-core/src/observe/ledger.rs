//! What writers need to know about an object's listeners. Guarded by the books.

use super::backlog::Backlog;
use super::demand::Demand;
use super::entry::{Role, Ticket};
use super::errand::Errands;
use super::list::{extend, push};
use super::listener::{Id, ObserverInfo, Site};
use super::table::Mail;
use crate::hint::{rarely, unlikely};
use crate::mailbox::ThreadId;
use crate::notice::{Payload, Record, Topic, Wants};
use crate::raw::{AnyObject, Books, Flag, WeakObject};
use std::any::{Any, TypeId};
use std::mem;

#[derive(Default)]
pub(crate) struct Ledger {
    /// The number of the latest write.
    pub(super) seq: u64,
    /// The number of the latest silent write.
    pub(super) silenced: u64,
    topics: Vec<TopicState>,
    /// Parallel to the table's entries, which follow these by mail.
    slots: Vec<Slot>,
    /// The slot that was freed last. It means nothing while all are taken.
    free: u32,
    taken: u32,
    /// A removed subscription's pointer to this object, which spares the next one an atomic count.
    pub(super) spare: Option<WeakObject>,
    pub(super) mail: Vec<Mail>,
    pub(super) backlog: Backlog,
    /// How many threads wait for the bell.
    pub(super) sleepers: u32,
    pub(super) errands: Errands,
    pub(super) staged: Option<Staged>,
    pub(super) interim: Option<Box<super::savepoint::Interim>>,
    /// How many keys are held by a batch or are between `will_change` and `did_change`.
    cautions: u32,
    /// At most one of each type.
    attachments: Vec<(TypeId, Box<dyn Any>)>,
}

/// An object has one for every key up to the last that is observed, so it is kept small.
#[derive(Default)]
pub(super) struct TopicState {
    pub(super) demand: Demand,
    /// The value of `seq` when a listener last subscribed.
    pub(super) joined: u64,
    trail: Option<Box<Trail>>,
}

/// What writes to a key leave behind, unless they are delivered on the spot.
#[derive(Default)]
pub(super) struct Trail {
    /// The last write that notified by itself.
    pub(super) notified: u64,
    /// A `will_change` has sent the prior notice of the next write.
    pub(super) announced: bool,
    /// Those two as the latest planned write found them, in case it changes nothing.
    pub(super) before: (u64, bool),
    /// The last write that sent mirrors the whole value first.
    pub(super) resynced: u64,
    /// The thread whose batch has written the key.
    pub(super) holder: Option<ThreadId>,
    /// The changes that wait for the end of that batch.
    pub(super) held: Vec<Record>,
}

impl Trail {
    /// Whether its mirrors have been told nothing since the silent write with this number.
    #[inline(always)]
    pub(super) fn is_behind(&self, silenced: u64) -> bool {
        self.notified.max(self.resynced) < silenced
    }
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
    next_free: u32,
    topic: Topic,
    wants: Wants,
    /// It forwards to a listener elsewhere.
    is_link: bool,
    is_taken: bool,
    site: Site,
}

impl Books<'_, '_> {
    /// Counts something that every write has to consult the ledger about, or with `false` its end.
    #[inline(always)]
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
        extend(&mut self.topics, topic.position().max(Topic::ANY_KEY.position()) + 1);
        &mut self.topics[topic.position()]
    }

    #[inline(always)]
    pub(super) fn trail(&mut self, topic: Topic) -> &mut Trail {
        #[cold]
        fn empty() -> Box<Trail> {
            Box::default()
        }
        self.topic(topic).trail.get_or_insert_with(empty)
    }

    /// What the listeners of a key want, those of any key included.
    #[inline(always)]
    pub(super) fn wants(&mut self, topic: Topic) -> Wants {
        self.topic(topic).demand.all() | self.topics[Topic::ANY_KEY.position()].demand.all()
    }

    /// Whether the key's mirrors may have missed a silent write.
    #[inline(always)]
    pub(super) fn is_stale(&self, topic: Topic) -> bool {
        let is_behind =
            |state: &TopicState| state.trail.as_ref().is_none_or(|trail| trail.is_behind(self.silenced));
        unlikely(self.silenced > 0) && self.topics.get(topic.position()).is_some_and(is_behind)
    }

    /// Makes room for a listener.
    #[inline(always)]
    pub(super) fn register(&mut self, topic: Topic, wants: Wants, role: Role, site: &Site) -> Ticket {
        let (seq, mut since) = (self.seq, self.seq);
        if let Some(staged) = &self.staged {
            rarely();
            // Readers have not seen a staged write yet, so a new listener must hear it.
            if [Topic::key(staged.key), Topic::ANY_KEY].contains(&topic) {
                since = staged.seq - 1;
            }
        }
        if self.taken as usize == self.slots.len() {
            self.add_slot(site);
        }
        let (index, slot) = (self.free, &mut self.slots[self.free as usize]);
        slot.site = site.clone();
        (self.free, self.taken) = (slot.next_free, self.taken + 1);
        (slot.topic, slot.wants, slot.is_link, slot.is_taken) = (topic, wants, role.is_link(), true);
        let id = Id::new(index, slot.generation);
        let state = self.topic(topic);
        state.joined = seq;
        Ticket { id, topic, since, role, wants, all: state.demand.add(wants) }
    }

    #[cold]
    fn add_slot(&mut self, site: &Site) {
        self.free = u32::try_from(self.slots.len() + 1).expect("an object has fewer than 2^32 observers") - 1;
        push(&mut self.slots, || Slot {
            generation: 0,
            next_free: 0,
            topic: Topic::NONE,
            wants: Wants::NOTHING,
            is_link: false,
            is_taken: false,
            site: site.clone(),
        });
    }

    /// Returns what its topic's listeners now want, unless the listener was removed before.
    #[inline(always)]
    pub(super) fn unregister(&mut self, id: Id) -> Option<Wants> {
        let slot = Some(&mut self.slots[id.slot()]).filter(|slot| slot.generation == id.generation())?;
        let (topic, wants) = (slot.topic, slot.wants);
        slot.is_taken = false;
        slot.generation = slot.generation.wrapping_add(1);
        slot.next_free = mem::replace(&mut self.free, id.slot() as u32);
        self.taken -= 1;
        Some(self.topic(topic).demand.remove(wants))
    }

    pub(super) fn is_live(&self, id: Id) -> bool {
        self.slots[id.slot()].generation == id.generation()
    }

    /// Puts the isa back if nothing needs the notifying class any more.
    #[inline]
    pub(super) fn restore_isa(&self, object: &AnyObject) {
        if self.taken == 0 && self.staged.is_none() {
            object.set_isa(object.isa().nominal());
        }
    }

    pub(super) fn describe(&self, object: &AnyObject) -> Vec<ObserverInfo> {
        let name = |topic: Topic| match topic.key_index() {
            Some(index) => object.isa().key_at(index).name(),
            None if topic == Topic::ANY_KEY => "<any key>",
            None => "<lifetime>",
        };
        let describe = |slot: &Slot| ObserverInfo {
            site: slot.site.clone(),
            link: slot.is_link.then(|| name(slot.topic)),
        };
        self.slots.iter().filter(|slot| slot.is_taken).map(describe).collect()
    }

    /// State that a higher layer keeps on this object, dropped with it.
    pub(crate) fn attachment<A: Any + Default>(&mut self) -> &mut A {
        let position =
            self.attachments.iter().position(|(id, _)| *id == TypeId::of::<A>()).unwrap_or_else(|| {
                self.attachments.push((TypeId::of::<A>(), Box::new(A::default())));
                self.attachments.len() - 1
            });
        self.attachments[position].1.downcast_mut().expect("found by its type")
    }
}
