//! The listeners of one topic, in the order they were added.
//!
//! A removal leaves a gap, and gaps are closed once they outnumber the listeners. So adding and removing take
//! constant time on average, and a walk runs over an array.

use super::entry::{Entry, Role};
use super::listener::AnyListener;
use crate::hint::{rarely, unlikely};
use crate::notice::{Topic, Wants};
use crate::raw::{AnyLabelled, AnyObject};
use std::{iter, mem, ptr};

/// A topic, and a position in its list.
pub(super) type Place = (Topic, u32);

#[derive(Default)]
pub(super) struct List {
    pub(super) entries: Vec<Entry>,
    gaps: u32,
    /// A copy of the ledger's, so that the usual write need not open that.
    pub(super) wants: Wants,
    /// Positions must not move, because it is being walked.
    pub(super) walking: bool,
}

/// Doubles a full vector, starting from one. Most keys have one listener, and objects may number millions.
#[inline(always)]
pub(super) fn make_room<T>(items: &mut Vec<T>) {
    if unlikely(items.len() == items.capacity()) {
        items.reserve_exact(items.len().max(1));
    }
}

impl List {
    /// Adds a gap at the end, to be filled at once.
    #[inline(always)]
    pub(super) fn grow(&mut self) -> &mut Entry {
        make_room(&mut self.entries);
        // Unlike `push`, this builds the entry where it will stay.
        self.entries.extend(iter::once_with(Entry::gap));
        self.entries.last_mut().expect("just added")
    }

    /// `places` is where each slot's entry is.
    #[inline(always)]
    pub(super) fn remove(&mut self, position: usize, places: &mut [Place], heir: &mut Option<AnyListener>) {
        self.entries[position].vacate(heir);
        if (position + 1 == self.entries.len()) & !self.walking {
            // A gap has nothing to drop.
            mem::forget(self.entries.pop());
        } else {
            self.gaps += 1;
            self.tidy(places);
        }
    }

    #[inline]
    pub(super) fn tidy(&mut self, places: &mut [Place]) {
        if self.gaps as usize * 2 > self.entries.len() && !self.walking {
            self.close_gaps(places);
        }
    }

    #[inline(never)]
    fn close_gaps(&mut self, places: &mut [Place]) {
        self.entries.retain(|entry| entry.role != Role::Gap);
        self.gaps = 0;
        for (position, entry) in (0..).zip(&self.entries) {
            places[entry.id.slot()].1 = position;
        }
    }

    /// Tells the listeners for as long as they take the shortcut and nothing `interrupts`. The list must be as it was
    /// when the write began. Returns the position at which to go on, unless that was all.
    #[inline(always)]
    pub(super) fn walk_plainly(
        &mut self,
        host: &AnyObject,
        payload: AnyLabelled<'_>,
        interrupts: impl Fn() -> bool,
    ) -> Option<usize> {
        let mut rest = self.entries.iter_mut();
        let Some(mut entry) = rest.next() else {
            rarely();
            return None;
        };
        while !unlikely(!entry.shortcut(|listener| listener.hear_plain(host, payload))) {
            entry = rest.next()?;
            if unlikely(interrupts()) {
                break;
            }
        }
        // Counting in the loop would slow it.
        let address = ptr::from_mut(entry).addr();
        Some((address - self.entries.as_ptr().addr()) / size_of::<Entry>())
    }

    /// Whether the listeners from a position on need to know only that the key changed.
    #[inline(always)]
    pub(super) fn only_rereads(&self, from: usize) -> bool {
        self.entries[from..].iter().all(|entry| entry.wants.only_rereads() || entry.role == Role::Gap)
    }
}
