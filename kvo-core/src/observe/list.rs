//! The listeners of one topic, in the order they were added.
//!
//! A removal leaves a gap, and gaps are closed once they outnumber the listeners. So adding and removing take
//! constant time on average, and a walk runs over an array.

use super::entry::{Entry, Role};
use super::{AnyListener, Crowd};
use crate::hint::{rarely, unlikely};
use crate::notice::{Topic, Wants};
use crate::raw::{AnyLabelled, AnyObject, Desk};
use std::{iter, mem};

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

/// Pushes an item, building it in place. A full vector doubles from one, because most keys have one listener and
/// objects may number millions.
#[inline(always)]
pub(super) fn push<T>(items: &mut Vec<T>, item: impl FnOnce() -> T) {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, item: T) {
        items.reserve_exact(items.len().max(1));
        items.push(item);
    }
    if items.len() == items.capacity() { grow(items, item()) } else { items.push(item()) }
}

/// Lengthens a table of topics to at least `len`, with no room to spare.
pub(super) fn extend<T: Default>(items: &mut Vec<T>, len: usize) {
    let missing = len.saturating_sub(items.len());
    items.reserve_exact(missing);
    items.extend(iter::repeat_with(T::default).take(missing));
}

impl List {
    /// `places` is where each slot's entry is.
    #[inline(always)]
    pub(super) fn remove(&mut self, position: usize, places: &mut [Place], heir: &mut Option<AnyListener>) {
        let is_last = (position + 1 == self.entries.len()) & !self.walking;
        if let Some(last) = self.entries.pop_if(|_| is_last) {
            return mem::forget(heir.replace(last.listener));
        }
        self.entries[position].vacate(heir);
        self.gaps += 1;
        self.tidy(places);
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

    /// Tells the listeners for as long as they take the shortcut. The list must be as it was when the write began.
    /// Returns the position at which to go on, unless that was all.
    #[inline(always)]
    pub(super) fn offer(&mut self, desk: &Desk, host: &AnyObject, payload: AnyLabelled<'_>) -> Option<usize> {
        if let [only] = &mut *self.entries {
            return unlikely(!only.shortcut(|listener| listener.hear_plain(host, payload))).then_some(0);
        }
        rarely();
        let (last, entries) = self.entries.split_last_mut()?;
        last.listener.lead(Crowd { entries, desk, host, payload })
    }

    /// Whether the listeners from a position on need to know only that the key changed.
    #[inline(always)]
    pub(super) fn only_rereads(&self, from: usize) -> bool {
        self.entries[from..].iter().all(|entry| entry.wants.only_rereads() || entry.role == Role::Gap)
    }
}
