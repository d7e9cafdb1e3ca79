//! An object's listeners: a slab, threaded by one list per topic in the order they were added.

use super::forward::Forward;
use super::listener::{Cx, Id, Listener};
use crate::dispatch::guarded;
use crate::mailbox::ThreadId;
use crate::notice::{Head, Notice, Topic, Wants};
use crate::raw::AnyObject;
use std::cell::Cell;
use std::mem;

/// The end of a list. No slot has this index.
const END: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Table {
    entries: Vec<Entry>,
    lists: Vec<List>,
    /// The next entry of the walk in progress. Removal keeps it valid.
    cursor: u32,
}

#[derive(Clone, Copy)]
struct List {
    first: u32,
    last: u32,
}

pub(super) struct Entry {
    pub(super) body: Body,
    since: u64,
    next: u32,
    previous: u32,
    generation: u32,
    topic: Topic,
    scheduled: Cell<Option<ThreadId>>,
    wants: Wants,
    /// A notice was forwarded here before the listener arrived.
    missed: bool,
}

#[derive(Default)]
pub(super) enum Body {
    /// A free slot, or one whose listener is still being set up.
    #[default]
    Vacant,
    Listener(Box<dyn Listener>),
    /// Forwards to a listener in this same table.
    Neighbour(Id, u32),
    Forward(Box<Forward>),
}

/// A change to the table. It waits in the ledger while another call has the turn.
pub(super) enum Mail {
    Add { id: Id, topic: Topic, wants: Wants, since: u64, body: Body },
    Fill(Id, Body),
    Remove(Id),
}

/// What to call on a listener.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    Hear(u32, &'a Notice<'a>),
    Missed(u32),
    Settle,
}

impl Table {
    /// Returns what the change displaced, to be dropped when no lock is held.
    #[inline]
    pub(super) fn apply(&mut self, mail: Mail) -> Body {
        match mail {
            Mail::Add { id, topic, wants, since, body } => {
                if topic.position() >= self.lists.len() {
                    self.lists.resize(topic.position() + 1, List { first: END, last: END });
                }
                let previous = mem::replace(&mut self.lists[topic.position()].last, id.slot);
                *self.next_of(previous, topic) = id.slot;
                let (generation, scheduled) = (id.generation, Cell::new(None));
                let entry = Entry {
                    body,
                    since,
                    next: END,
                    previous,
                    generation,
                    topic,
                    scheduled,
                    wants,
                    missed: false,
                };
                match self.entries.get_mut(id.slot as usize) {
                    Some(free) => *free = entry,
                    None => self.entries.push(entry),
                }
                Body::Vacant
            }
            Mail::Fill(id, body) => match self.entry(id) {
                Some(entry) => mem::replace(&mut entry.body, body),
                None => body,
            },
            Mail::Remove(id) => {
                let entry = &mut self.entries[id.slot as usize];
                entry.generation = entry.generation.wrapping_add(1);
                let (body, previous, next, topic) =
                    (mem::take(&mut entry.body), entry.previous, entry.next, entry.topic);
                *self.next_of(previous, topic) = next;
                match self.entries.get_mut(next as usize) {
                    Some(entry) => entry.previous = previous,
                    None => self.lists[topic.position()].last = previous,
                }
                if self.cursor == id.slot {
                    self.cursor = next;
                }
                body
            }
        }
    }

    #[inline]
    fn next_of(&mut self, slot: u32, topic: Topic) -> &mut u32 {
        match self.entries.get_mut(slot as usize) {
            Some(entry) => &mut entry.next,
            None => &mut self.lists[topic.position()].first,
        }
    }

    #[inline]
    fn entry(&mut self, id: Id) -> Option<&mut Entry> {
        self.entries.get_mut(id.slot as usize).filter(|entry| entry.generation == id.generation)
    }

    /// Starts a walk. Returns false if the topic has no listeners.
    #[inline(always)]
    pub(super) fn rewind(&mut self, topic: Topic) -> bool {
        self.cursor = self.lists.get(topic.position()).map_or(END, |list| list.first);
        self.cursor != END
    }

    /// Gives `notice` to the next entry of the walk. Returns false at the end.
    #[inline(always)]
    pub(super) fn step(&mut self, host: &AnyObject, notice: &Notice<'_>) -> bool {
        let slot = self.cursor;
        let Some(entry) = self.entries.get_mut(slot as usize) else { return false };
        self.cursor = entry.next;
        if entry.hears(&notice.head) {
            match &mut entry.body {
                Body::Listener(listener) => {
                    let id = Id { slot, generation: entry.generation };
                    let cx = Cx { host, subject: host, tag: Cx::UNTAGGED, id, scheduled: &entry.scheduled };
                    guarded(|| listener.hear(&cx, notice));
                }
                &mut Body::Neighbour(id, tag) => self.call(host, id, Call::Hear(tag, notice)),
                Body::Forward(forward) => guarded(|| forward.send(Some(host), notice)),
                Body::Vacant => {}
            }
        }
        true
    }

    /// Calls one listener, if it is still there.
    #[inline]
    pub(super) fn call(&mut self, host: &AnyObject, id: Id, call: Call<'_>) {
        let Some(entry) = self.entry(id) else { return };
        let Body::Listener(listener) = &mut entry.body else {
            entry.missed = true;
            return;
        };
        let cx = |tag| Cx { host, subject: host, tag, id, scheduled: &entry.scheduled };
        guarded(|| {
            if mem::take(&mut entry.missed) {
                listener.missed(&cx(Cx::UNTAGGED));
            }
            match call {
                Call::Hear(tag, notice) => listener.hear(&cx(tag), notice),
                Call::Missed(tag) => listener.missed(&cx(tag)),
                Call::Settle => {
                    entry.scheduled.set(None);
                    listener.settle(&cx(Cx::UNTAGGED));
                }
            }
        });
    }

    /// The entries that wait for the object's death.
    pub(super) fn mourners(&self) -> impl Iterator<Item = &Forward> {
        self.entries.iter().filter(|entry| entry.topic == Topic::DEALLOC).filter_map(|entry| {
            match &entry.body {
                Body::Forward(forward) => Some(&**forward),
                _ => None,
            }
        })
    }
}

impl Entry {
    #[inline(always)]
    fn hears(&self, head: &Head) -> bool {
        self.wants.has(Wants(head.phase as u8))
            && (self.since < head.seq || head.manual && self.wants.has(Wants::REREADS))
    }
}
