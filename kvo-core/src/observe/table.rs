//! An object's listeners: a list for each topic, and those that hear only what is forwarded to them.

use super::AnyListener;
use super::entry::{Call, Entry, Role, Ticket};
use super::jobs::{relay_later, schedule_settle};
use super::list::{List, Place, extend, push};
use super::listener::{Cx, Id};
use crate::dispatch::{Stage, guarded};
use crate::hint::{rarely, unlikely};
use crate::notice::{Head, Notice, Phase, Topic, Wants};
use crate::raw::{AnyLabelled, AnyObject};
use std::mem;

#[derive(Default)]
pub(crate) struct Table {
    lists: Vec<List>,
    /// The entries of [`Topic::NONE`], which have no order. Each is at its slot, so that a link finds it at once.
    hosted: Vec<Entry>,
    /// Where each slot's entry is.
    places: Vec<Place>,
    /// What the listeners of any key want.
    any_key: Wants,
}

/// A change to the table. It waits in the ledger while another call has the turn.
pub(super) enum Mail {
    Add(Ticket, AnyListener),
    Fill(Id, AnyListener),
    /// With what the topic's listeners want afterwards.
    Remove(Id, Wants),
}

impl Table {
    /// Returns the listener that the change displaced, to be dropped when no lock is held.
    pub(super) fn apply(&mut self, mail: Mail) -> Option<AnyListener> {
        let mut displaced = None;
        match mail {
            Mail::Add(ticket, listener) => self.seat(ticket, listener),
            Mail::Fill(id, listener) => match self.entry(id) {
                Some(entry) => entry.listener = listener,
                None => return Some(listener),
            },
            Mail::Remove(id, wants) => self.remove(id, wants, &mut displaced),
        }
        displaced
    }

    #[inline(always)]
    pub(super) fn seat(&mut self, ticket: Ticket, listener: AnyListener) {
        let (topic, slot) = (ticket.topic, ticket.id.slot());
        let (Some(list), Some(place)) = (self.lists.get_mut(topic.position()), self.places.get_mut(slot))
        else {
            return self.extend_and_seat(ticket, listener);
        };
        *place = (topic, list.entries.len() as u32);
        list.wants = ticket.all;
        if unlikely(topic == Topic::ANY_KEY) {
            self.any_key = ticket.all;
        }
        if unlikely(topic == Topic::NONE) {
            return host(&mut self.hosted, Entry::new(ticket, listener));
        }
        push(&mut list.entries, || Entry::new(ticket, listener));
    }

    #[cold]
    #[inline(never)]
    fn extend_and_seat(&mut self, ticket: Ticket, listener: AnyListener) {
        let (topic, slot) = (ticket.topic, ticket.id.slot());
        extend(&mut self.lists, topic.position() + 1);
        self.places.resize(self.places.len().max(slot + 1), (Topic::NONE, 0));
        self.seat(ticket, listener);
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, id: Id, wants: Wants, heir: &mut Option<AnyListener>) {
        let (topic, position) = self.places[id.slot()];
        if unlikely(topic == Topic::NONE) {
            return self.hosted[id.slot()].vacate(heir);
        }
        if unlikely(topic == Topic::ANY_KEY) {
            self.any_key = wants;
        }
        let list = &mut self.lists[topic.position()];
        list.wants = wants;
        list.remove(position as usize, &mut self.places, heir);
    }

    #[inline(always)]
    fn entry(&mut self, id: Id) -> Option<&mut Entry> {
        let entry = match *self.places.get(id.slot())? {
            (Topic::NONE, _) => self.hosted.get_mut(id.slot())?,
            (topic, position) => self.lists.get_mut(topic.position())?.entries.get_mut(position as usize)?,
        };
        Some(entry).filter(|entry| entry.id == id)
    }

    #[inline(always)]
    pub(super) fn has_any_key(&self) -> bool {
        self.any_key != Wants::NOTHING
    }

    /// A key's listeners, if they are all that a write has to tell, and only afterwards.
    #[inline(always)]
    pub(super) fn plain_list(&mut self, topic: Topic) -> Option<&mut List> {
        if unlikely(topic.position() >= self.lists.len()) {
            return None;
        }
        let list = &mut self.lists[topic.position()];
        if unlikely(list.wants.0 & Wants::PRIOR.0 | self.any_key.0 != 0) { None } else { Some(list) }
    }

    #[inline(always)]
    pub(super) fn is_unheard(&self, topic: Topic) -> bool {
        self.lists[topic.position()].wants == Wants::NOTHING
    }

    #[inline(always)]
    pub(super) fn only_rereads(&self, topic: Topic, from: usize) -> bool {
        self.lists[topic.position()].only_rereads(from)
    }

    /// Refreshes a topic's listeners from a position on, if they all only reread, for as long as they take that
    /// shortcut and nothing `interrupts`. Returns the position at which to go on, unless that was all.
    #[inline(always)]
    pub(super) fn refresh_from(
        &mut self,
        host: &AnyObject,
        topic: Topic,
        from: usize,
        interrupts: impl Fn() -> bool,
    ) -> Option<usize> {
        let Self { lists, hosted, .. } = self;
        let list = &mut lists[topic.position()];
        if unlikely(!list.only_rereads(from)) {
            return Some(from);
        }
        for (position, entry) in (from..).zip(&mut list.entries[from..]) {
            let entry = match entry.role {
                Role::Relays(id, _) => ready(hosted, id),
                _ => Some(entry),
            };
            if unlikely(interrupts() || !entry.is_some_and(|entry| entry.refresh(host))) {
                return Some(position);
            }
        }
        None
    }

    /// Refreshes the listener that a link leads to, if it takes that shortcut.
    #[inline(always)]
    pub(super) fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        ready(&mut self.hosted, id).is_some_and(|entry| entry.refresh(host))
    }

    /// Gives a plain notice to the listener that a link leads to, if it takes that shortcut.
    #[inline(always)]
    pub(super) fn pass_plain(
        &mut self,
        host: &AnyObject,
        id: Id,
        tag: u32,
        payload: AnyLabelled<'_>,
    ) -> bool {
        let entry = ready(&mut self.hosted, id);
        entry.is_some_and(|entry| entry.shortcut(|listener| listener.pass_plain(host, payload, tag)))
    }

    /// Fixes the positions of a topic's listeners, and returns how many there are.
    #[inline]
    pub(super) fn begin_walk(&mut self, topic: Topic) -> usize {
        self.lists.get_mut(topic.position()).map_or(0, |list| {
            list.walking = true;
            list.entries.len()
        })
    }

    #[inline]
    pub(super) fn end_walk(&mut self, topic: Topic) {
        if let Some(list) = self.lists.get_mut(topic.position()) {
            list.walking = false;
            list.tidy(&mut self.places);
        }
    }

    /// Gives `notice` to one entry of the walk.
    #[inline(always)]
    pub(super) fn tell(&mut self, host: &AnyObject, topic: Topic, position: usize, notice: &Notice<'_>) {
        let entry = &mut self.lists[topic.position()].entries[position];
        if !entry.hears(&notice.head) {
            if notice.head.manual && !notice.head.void {
                self.tell_late_link(host, topic, position, notice.head);
            }
            return;
        }
        match entry.role {
            Role::Relays(id, tag) => match ready(&mut self.hosted, id) {
                Some(target) if entry.wants.only_rereads() => target.call(host, Call::Hear(tag, notice)),
                target => {
                    let has_begun = target.is_some();
                    guarded(|| {
                        if !relay_later(host, id, has_begun, tag, notice) {
                            self.call(host, id, Call::Hear(tag, notice));
                        }
                    });
                }
            },
            _ => entry.call(host, Call::Hear(Cx::UNTAGGED, notice)),
        }
    }

    /// A link made between `will_change` and `did_change` may serve an older observer, which has to learn the outcome.
    /// It is given no values, because it may never have seen the old one.
    #[cold]
    fn tell_late_link(&mut self, host: &AnyObject, topic: Topic, position: usize, head: Head) {
        let entry = &self.lists[topic.position()].entries[position];
        if entry.role.is_link() && head.phase == Phase::Final && entry.wants.has(Wants::CHANGES) {
            self.tell(host, topic, position, &Notice::new(Head { seq: u64::MAX, ..head }, &()));
        }
    }

    /// Calls one listener, if it is still there.
    #[inline(always)]
    pub(super) fn call(&mut self, host: &AnyObject, id: Id, call: Call<'_>) {
        let Some(entry) = self.entry(id) else { return };
        match entry.role {
            Role::Listens => entry.call(host, call),
            _ => entry.role = Role::Awaits(true),
        }
    }

    /// Lets a new listener hear from now on, and settles it.
    pub(super) fn begin(&mut self, host: &AnyObject, id: Id) {
        let Some(entry) = self.entry(id) else { return };
        let has_missed = mem::replace(&mut entry.role, Role::Listens) == Role::Awaits(true);
        entry.call(host, Call::Settle);
        // It catches up in a later settle, once the rest of that write has been delivered.
        if has_missed {
            entry.call(host, Call::Missed(Cx::UNTAGGED));
        }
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

#[inline(never)]
fn host(hosted: &mut Vec<Entry>, entry: Entry) {
    let slot = entry.id.slot();
    hosted.resize_with(hosted.len().max(slot + 1), Entry::gap);
    hosted[slot] = entry;
}

/// A hosted entry, if it is still there and has begun.
#[inline(always)]
fn ready(hosted: &mut [Entry], id: Id) -> Option<&mut Entry> {
    match hosted.get_mut(id.slot()) {
        Some(entry) if entry.id == id && entry.role == Role::Listens => Some(entry),
        _ => {
            rarely();
            None
        }
    }
}
