//! One listener in an object's table, and calling it.

use super::AnyListener;
use super::listener::{Cx, Id, Listener};
use crate::dispatch::guarded;
use crate::mailbox::ThreadId;
use crate::notice::{Head, Notice, Topic, Wants};
use crate::raw::{AnyLabelled, AnyObject};
use std::cell::Cell;
use std::mem;

/// In declaration order, so that the listener is moved in and out in whole words.
#[repr(C)]
pub(super) struct Entry {
    pub(super) listener: AnyListener,
    pub(super) id: Id,
    /// The last write that it does not hear.
    since: u64,
    pub(super) role: Role,
    scheduled: Cell<Option<ThreadId>>,
    pub(super) wants: Wants,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Listens,
    /// It forwards to a listener elsewhere.
    Links,
    /// It has no listener of its own, but forwards to this one in the same table, under this tag.
    Relays(Id, u32),
    /// Its listener has yet to begin. The flag says that a notice was forwarded here meanwhile.
    Awaits(bool),
    Gap,
}

impl Role {
    #[inline(always)]
    pub(super) fn is_link(self) -> bool {
        matches!(self, Self::Links | Self::Relays(..))
    }
}

/// What the ledger has decided about a new entry.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub(super) id: Id,
    pub(super) topic: Topic,
    /// The last write that it does not hear.
    pub(super) since: u64,
    pub(super) role: Role,
    pub(super) wants: Wants,
    /// What its topic's listeners now want.
    pub(super) all: Wants,
}

/// Stands in where an entry has no listener of its own.
pub(super) struct Nobody;

impl Listener for Nobody {
    fn hear(&mut self, _: &Cx<'_>, _: &Notice<'_>) {}
}

/// Stands in for a listener that has been removed. It holds no shortcut up.
struct Gap;

impl Listener for Gap {
    fn hear(&mut self, _: &Cx<'_>, _: &Notice<'_>) {}

    fn hear_plain(&mut self, _: &AnyObject, _: AnyLabelled<'_>) -> bool {
        true
    }

    fn refresh(&mut self, _: &AnyObject, _: Id) -> bool {
        true
    }
}

/// Returns whether a listener took the shortcut that it is offered. One that panics has.
#[inline(always)]
pub(super) fn attempt(offer: impl FnOnce() -> bool) -> bool {
    let mut taken = true;
    guarded(|| taken = offer());
    taken
}

/// What to call on a listener.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    Hear(u32, &'a Notice<'a>),
    Missed(u32),
    Settle,
}

impl Entry {
    #[inline(always)]
    pub(super) fn gap() -> Self {
        let listener = AnyListener::new(Gap);
        Self {
            listener,
            id: Id::NONE,
            since: 0,
            role: Role::Gap,
            scheduled: Cell::new(None),
            wants: Wants::NOTHING,
        }
    }

    #[inline(always)]
    pub(super) fn new(Ticket { id, since, role, wants, .. }: Ticket, listener: AnyListener) -> Self {
        Self { listener, id, since, role, scheduled: Cell::new(None), wants }
    }

    /// Leaves a gap. The listener goes straight to `heir`, because returning it would copy it at every level.
    #[inline(always)]
    pub(super) fn vacate(&mut self, heir: &mut Option<AnyListener>) {
        *heir = Some(mem::replace(self, Self::gap()).listener);
    }

    #[inline(always)]
    pub(super) fn hears(&self, head: &Head) -> bool {
        let (wants, later) = (self.wants, self.since < head.seq);
        wants.has(Wants(head.phase as u8))
            && match (head.void, wants.has(Wants::REREADS)) {
                (false, rereads) => later || rereads && head.manual,
                // A prior notice that `will_change` sent has to be followed by its change.
                (true, rereads) => {
                    later && (rereads && head.batched || head.manual && wants.has(Wants::PRIOR))
                }
            }
    }

    #[inline(always)]
    pub(super) fn shortcut(&mut self, offer: impl FnOnce(&mut dyn Listener) -> bool) -> bool {
        attempt(|| offer(&mut *self.listener))
    }

    #[inline(always)]
    pub(super) fn refresh(&mut self, host: &AnyObject) -> bool {
        let id = self.id;
        self.shortcut(|listener| listener.refresh(host, id))
    }

    #[inline(always)]
    pub(super) fn call(&mut self, host: &AnyObject, call: Call<'_>) {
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
