//! The stamp of a key's value, shared by the two-way bindings that end at that key.
//!
//! A notice cannot date what a binding reads, because another thread may have written the key again. So a stamp is kept
//! with a copy of its value, and is entered before a binding writes that value.

use super::stamp::{Heard, Stamp};
use crate::key::same;
use crate::raw::AnyObject;
use crate::sync::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

pub(super) struct Dates<V>(Mutex<State<V>>);

struct State<V> {
    /// The values that the key may hold.
    entries: Vec<Entry<V>>,
    /// The latest stamp that it has had.
    latest: Stamp,
    /// How many writes bindings have begun.
    writes: u64,
}

pub(super) struct Entry<V> {
    value: V,
    stamp: Stamp,
    entered: Stamp,
    landing: Landing,
}

#[derive(PartialEq)]
enum Landing {
    /// The write with this number is under way.
    During(u64),
    /// It landed before any write with a greater number began.
    By(u64),
}

/// Entries that are to be dropped once the object is unlocked.
pub(super) type Outdated<V> = Vec<Entry<V>>;

/// False for a value with a NaN inside.
pub(super) fn is_comparable<V: PartialEq + 'static>(value: &V) -> bool {
    same(value, value)
}

impl<V: Clone + PartialEq + 'static> Dates<V> {
    /// Those of a key, which last for as long as a binding holds them.
    pub(super) fn of(object: &AnyObject, key: u32) -> Arc<Self> {
        let mut books = object.books();
        let shared = books.attachment::<BTreeMap<u32, Weak<Self>>>().entry(key).or_default();
        shared.upgrade().unwrap_or_else(|| {
            let state = State { entries: Vec::new(), latest: Stamp::default(), writes: 0 };
            let dates = Arc::new(Self(Mutex::new(state)));
            *shared = Arc::downgrade(&dates);
            dates
        })
    }

    /// The stamp of the key's present value. A field must stay borrowed meanwhile.
    pub(super) fn date(&self, value: &V, heard: Option<Heard>) -> (Stamp, Outdated<V>) {
        let state = &mut *self.0.lock();
        // What cannot be compared is taken to be as it was entered, unless a change has been heard since.
        let is_current =
            |entry: &Entry<V>| heard.is_none_or(|heard| !heard.is_copy && heard.stamp < entry.entered);
        let holds = |entry: &Entry<V>| match is_comparable(value) {
            true => same(&entry.value, value),
            false => !is_comparable(&entry.value) && is_current(entry),
        };
        let known = state.entries.iter().filter(|entry| holds(entry)).map(|entry| entry.stamp).max();
        let is_outdated = |entry: &mut Entry<V>| matches!(entry.landing, Landing::By(_)) && !holds(entry);
        let outdated = state.entries.extract_if(.., is_outdated).collect();
        let stamp = known.unwrap_or_else(|| {
            let stamp = match heard {
                Some(Heard { stamp, is_copy }) if is_copy || stamp > state.latest => stamp,
                _ => state.latest.next(),
            };
            state.enter(value.clone(), stamp, Landing::By(state.writes));
            stamp
        });
        (stamp, outdated)
    }

    /// Runs `write`, which sets the key to `value`. Whatever the key holds instead will count as more recent.
    pub(super) fn writing<R>(&self, value: V, stamp: Stamp, write: impl FnOnce() -> R) -> R {
        struct Land<'a, V>(&'a Dates<V>, u64);

        impl<V> Drop for Land<'_, V> {
            fn drop(&mut self) {
                let outdated = self.0.0.lock().land(self.1);
                drop(outdated);
            }
        }

        let mut state = self.0.lock();
        state.writes += 1;
        let land = Land(self, state.writes);
        state.enter(value, stamp, Landing::During(land.1));
        drop(state);
        write()
    }
}

impl<V> State<V> {
    fn enter(&mut self, value: V, stamp: Stamp, landing: Landing) {
        self.latest = self.latest.max(stamp);
        self.entries.push(Entry { value, stamp, entered: Stamp::fresh(), landing });
    }

    fn land(&mut self, write: u64) -> Outdated<V> {
        for entry in self.entries.iter_mut().filter(|entry| entry.landing == Landing::During(write)) {
            entry.landing = Landing::By(self.writes);
        }
        self.entries.extract_if(.., |entry| matches!(entry.landing, Landing::By(by) if by < write)).collect()
    }
}
