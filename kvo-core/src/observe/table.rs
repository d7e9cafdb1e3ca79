//! An object's listeners: one list per topic, in the order they were added.
//!
//! A removal leaves a gap, and gaps are closed once they outnumber the listeners. So adding and removing take
//! constant time on average, and a walk runs over an array.

use super::backlog::schedule_settle;
use super::listener::{Cx, Id, Listener};
use crate::dispatch::{Stage, guarded};
use crate::mailbox::ThreadId;
use crate::notice::{Head, Notice, Phase, Topic, Wants};
use crate::raw::{AnyLabelled, AnyObject};
use std::cell::Cell;
use std::mem;

#[derive(Default)]
pub(crate) struct Table {
    lists: Vec<List>,
    /// Where each slot's entry is.
    places: Vec<(Topic, u32)>,
    /// The topic whose positions must not move, because it is being walked.
    walking: Option<Topic>,
    has_any_key: bool,
}

#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    gaps: u32,
    /// A copy of the ledger's, so that the usual write need not open that.
    wants: Wants,
}

pub(super) struct Entry {
    listener: Box<dyn Listener>,
    id: Id,
    /// The last write that it does not hear.
    since: u64,
    role: Role,
    scheduled: Cell<Option<ThreadId>>,
    wants: Wants,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Listens,
    /// It forwards to a listener elsewhere.
    Links,
    /// It has no listener of its own, but forwards to this one in the same table, under this tag.
    Relays(Id, u32),
    /// Its listener is still being set up. The flag says that a notice was forwarded here meanwhile.
    Awaits(bool),
    /// It `Listens`, and has yet to be told that it missed a notice.
    Late,
    Gap,
}

/// Stands in where an entry has no listener. It needs no allocation.
pub(super) struct Nobody;

impl Listener for Nobody {
    fn hear(&mut self, _: &Cx<'_>, _: &Notice<'_>) {}
}

/// A change to the table. It waits in the ledger while another call has the turn.
/// Each `Wants` is what the topic's listeners want afterwards.
pub(super) enum Mail {
    Add(Topic, Wants, Entry),
    Fill(Id, Box<dyn Listener>),
    Remove(Id, Wants),
}

/// What to call on a listener.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    Hear(u32, &'a Notice<'a>),
    Missed(u32),
    Settle,
}

impl Table {
    /// Returns the listener that the change displaced, to be dropped when no lock is held.
    pub(super) fn apply(&mut self, mail: Mail) -> Option<Box<dyn Listener>> {
        match mail {
            Mail::Add(topic, wants, entry) => self.add(topic, wants, entry),
            Mail::Fill(id, listener) => return self.fill(id, listener),
            Mail::Remove(id, wants) => return Some(self.remove(id, wants)),
        }
        None
    }

    #[inline(always)]
    pub(super) fn add(&mut self, topic: Topic, wants: Wants, entry: Entry) {
        if topic.position() >= self.lists.len() {
            self.lists.resize_with(topic.position() + 1, List::default);
        }
        let list = &mut self.lists[topic.position()];
        let place = (topic, list.entries.len() as u32);
        match self.places.get_mut(entry.id.slot()) {
            Some(free) => *free = place,
            None => self.places.push(place),
        }
        list.entries.push(entry);
        list.wants = wants;
        self.has_any_key |= topic == Topic::ANY_KEY;
    }

    fn fill(&mut self, id: Id, listener: Box<dyn Listener>) -> Option<Box<dyn Listener>> {
        let Some(entry) = self.entry(id) else { return Some(listener) };
        entry.role = if entry.role == Role::Awaits(true) { Role::Late } else { Role::Listens };
        entry.listener = listener;
        None
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, id: Id, wants: Wants) -> Box<dyn Listener> {
        let (topic, position) = self.places[id.slot()];
        let list = &mut self.lists[topic.position()];
        list.wants = wants;
        if topic == Topic::ANY_KEY {
            self.has_any_key = wants != Wants::NOTHING;
        }
        let is_last = position as usize + 1 == list.entries.len();
        if let Some(entry) = list.entries.pop_if(|_| is_last && self.walking != Some(topic)) {
            return entry.listener;
        }
        let entry = &mut list.entries[position as usize];
        (entry.role, entry.wants, entry.id) = (Role::Gap, Wants::NOTHING, Id(u64::MAX));
        let listener = mem::replace(&mut entry.listener, Box::new(Nobody));
        list.gaps += 1;
        self.tidy(topic);
        listener
    }

    #[inline]
    fn tidy(&mut self, topic: Topic) {
        #[inline(never)]
        fn close_gaps(list: &mut List, places: &mut [(Topic, u32)]) {
            list.entries.retain(|entry| entry.role != Role::Gap);
            list.gaps = 0;
            for (position, entry) in (0..).zip(&list.entries) {
                places[entry.id.slot()].1 = position;
            }
        }
        let list = &mut self.lists[topic.position()];
        if list.gaps as usize * 2 > list.entries.len() && self.walking != Some(topic) {
            close_gaps(list, &mut self.places);
        }
    }

    #[inline(always)]
    fn entry(&mut self, id: Id) -> Option<&mut Entry> {
        let &(topic, position) = self.places.get(id.slot())?;
        let entry = self.lists.get_mut(topic.position())?.entries.get_mut(position as usize)?;
        Some(entry).filter(|entry| entry.id == id)
    }

    #[inline(always)]
    pub(super) fn has_any_key(&self) -> bool {
        self.has_any_key
    }

    /// What a key's listeners want, if they are all that a write has to tell, and only afterwards.
    #[inline(always)]
    pub(super) fn plain_wants(&self, topic: Topic) -> Option<Wants> {
        let wants = self.lists.get(topic.position())?.wants;
        (!self.has_any_key && !wants.has(Wants::PRIOR)).then_some(wants)
    }

    /// Tells a topic's listeners for as long as they take the shortcut and nothing `interrupts`. The table must be as
    /// it was when the write began. Returns the position at which to go on, unless that was all.
    #[inline(always)]
    pub(super) fn walk_plainly(
        &mut self,
        host: &AnyObject,
        topic: Topic,
        payload: AnyLabelled<'_>,
        interrupts: impl Fn() -> bool,
    ) -> Option<usize> {
        let mut rest = self.lists.get_mut(topic.position())?.entries.iter_mut();
        let unheard = loop {
            let entry = rest.next()?;
            if !entry.shortcut(|listener, id| listener.hear_plain(host, payload, id, Cx::UNTAGGED)) {
                break rest.len() + 1;
            }
            if interrupts() {
                break rest.len();
            }
        };
        Some(self.lists[topic.position()].entries.len() - unheard)
    }

    /// Whether a topic's listeners from a position on need to know only that it changed.
    #[inline(always)]
    pub(super) fn only_rereads(&self, topic: Topic, from: usize) -> bool {
        let entries =
            self.lists.get(topic.position()).and_then(|list| list.entries.get(from..)).unwrap_or_default();
        entries.iter().all(|entry| entry.wants.only_rereads() || entry.role == Role::Gap)
    }

    /// Refreshes one entry of the walk, if it takes that shortcut.
    #[inline(always)]
    pub(super) fn refresh_at(&mut self, host: &AnyObject, topic: Topic, position: usize) -> bool {
        let entry = &mut self.lists[topic.position()].entries[position];
        match entry.role {
            Role::Relays(id, _) => self.refresh(host, id),
            _ => entry.shortcut(|listener, id| listener.refresh(host, id)),
        }
    }

    #[inline(always)]
    pub(super) fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        let entry = self.entry(id).filter(|entry| entry.role == Role::Listens);
        entry.is_some_and(|entry| entry.shortcut(|listener, id| listener.refresh(host, id)))
    }

    /// Fixes the positions of a topic's listeners, and returns how many there are.
    #[inline]
    pub(super) fn begin_walk(&mut self, topic: Topic) -> usize {
        self.walking = Some(topic);
        self.lists.get(topic.position()).map_or(0, |list| list.entries.len())
    }

    #[inline]
    pub(super) fn end_walk(&mut self) {
        if let Some(topic) = self.walking.take().filter(|topic| topic.position() < self.lists.len()) {
            self.tidy(topic);
        }
    }

    /// Gives `notice` to one entry of the walk.
    #[inline(always)]
    pub(super) fn tell(&mut self, host: &AnyObject, topic: Topic, position: usize, notice: &Notice<'_>) {
        let entry = &mut self.lists[topic.position()].entries[position];
        if !entry.hears(&notice.head) {
            if notice.head.manual {
                self.tell_late_link(host, topic, position, notice.head);
            }
            return;
        }
        match entry.role {
            Role::Relays(id, tag) => self.call(host, id, Call::Hear(tag, notice)),
            _ => entry.call(host, Call::Hear(Cx::UNTAGGED, notice)),
        }
    }

    /// A link made between `will_change` and `did_change` may serve an older observer, which has to learn the outcome.
    /// It is given no values, because it may never have seen the old one.
    #[cold]
    fn tell_late_link(&mut self, host: &AnyObject, topic: Topic, position: usize, head: Head) {
        let entry = &self.lists[topic.position()].entries[position];
        let is_link = matches!(entry.role, Role::Links | Role::Relays(..));
        if is_link && head.phase == Phase::Final && entry.wants.has(Wants::CHANGES) {
            self.tell(host, topic, position, &Notice::new(Head { seq: u64::MAX, ..head }, &()));
        }
    }

    /// Calls one listener, if it is still there.
    #[inline(always)]
    pub(super) fn call(&mut self, host: &AnyObject, id: Id, call: Call<'_>) {
        let Some(entry) = self.entry(id) else { return };
        if entry.role == Role::Listens || entry.catch_up(host) {
            entry.call(host, call);
        }
    }

    /// Calls one listener by the shortcut, if it takes that.
    #[inline(always)]
    pub(super) fn call_plainly(
        &mut self,
        host: &AnyObject,
        id: Id,
        tag: u32,
        payload: AnyLabelled<'_>,
    ) -> bool {
        let entry = self.entry(id).filter(|entry| entry.role == Role::Listens);
        entry.is_some_and(|entry| entry.shortcut(|listener, id| listener.hear_plain(host, payload, id, tag)))
    }

    /// Has this thread settle every listener that a topic is forwarded to.
    pub(super) fn follow_up(&mut self, host: &AnyObject, topic: Topic) {
        for entry in self.lists.get_mut(topic.position()).into_iter().flat_map(|list| &mut list.entries) {
            match entry.role {
                Role::Relays(id, _) => schedule_settle(host, id, Stage::Settle),
                _ => entry.listener.follow_up(),
            }
        }
    }

    /// Tells the listeners that wait for the object's death.
    pub(super) fn mourn(&mut self) {
        let entries =
            self.lists.get_mut(Topic::DEALLOC.position()).into_iter().flat_map(|list| &mut list.entries);
        entries.for_each(|entry| guarded(|| entry.listener.mourn()));
    }
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(listener: Box<dyn Listener>, role: Role, id: Id, since: u64, wants: Wants) -> Self {
        Self { listener, id, since, role, scheduled: Cell::new(None), wants }
    }

    #[inline(always)]
    fn hears(&self, head: &Head) -> bool {
        self.wants.has(Wants(head.phase as u8))
            && match self.wants.has(Wants::REREADS) {
                true => self.since < head.seq || head.manual,
                false => self.since < head.seq && !head.void,
            }
    }

    /// Returns whether the listener took the shortcut. One that panics has.
    #[inline(always)]
    fn shortcut(&mut self, offer: impl FnOnce(&mut dyn Listener, Id) -> bool) -> bool {
        let (listener, id, mut taken) = (&mut *self.listener, self.id, true);
        guarded(|| taken = offer(listener, id));
        taken
    }

    /// Returns whether the entry has its listener yet.
    #[cold]
    fn catch_up(&mut self, host: &AnyObject) -> bool {
        let late = self.role == Role::Late;
        self.role = if late { Role::Listens } else { Role::Awaits(true) };
        if late {
            self.call(host, Call::Missed(Cx::UNTAGGED));
        }
        late
    }

    #[inline(always)]
    fn call(&mut self, host: &AnyObject, call: Call<'_>) {
        let cx = |tag| Cx { scheduled: Some(&self.scheduled), ..Cx::new(host, self.id, tag) };
        guarded(|| match call {
            Call::Hear(tag, notice) => self.listener.hear(&cx(tag), notice),
            Call::Missed(tag) => self.listener.missed(&cx(tag)),
            Call::Settle => {
                self.scheduled.set(None);
                self.listener.settle(&cx(Cx::UNTAGGED));
            }
        });
    }
}
