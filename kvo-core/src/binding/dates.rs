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

/// An object's attachment, by key.
type Shared<V> = BTreeMap<u32, Weak<Dates<V>>>;

struct State<V> {
    /// The value that the key was last found to hold, and its date.
    value: Option<V>,
    date: Date,
    /// When that was.
    found: Stamp,
    /// The values that bindings are writing, each under the number of its write.
    incoming: Vec<(u64, V, Stamp)>,
    writes: u64,
    /// The latest stamp that has reached the key.
    latest: Stamp,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Date {
    pub(super) stamp: Stamp,
    /// Counts the key's values, since two may have one stamp.
    pub(super) version: u64,
    /// False for a value with a NaN inside.
    pub(super) is_comparable: bool,
}

impl<V: 'static> Dates<V> {
    /// Those of a key, which last for as long as a binding holds them.
    pub(super) fn of(object: &AnyObject, key: u32) -> Arc<Self> {
        let mut books = object.books();
        let shared = books.attachment::<Shared<V>>().entry(key).or_default();
        shared.upgrade().unwrap_or_else(|| {
            let (value, date, found, incoming, writes, latest) = Default::default();
            let dates = Arc::new(Self(Mutex::new(State { value, date, found, incoming, writes, latest })));
            *shared = Arc::downgrade(&dates);
            dates
        })
    }

    /// `None` unless a two-way binding ends at the key.
    pub(super) fn existing(object: &AnyObject, key: u32) -> Option<Arc<Self>> {
        object.books().attachment::<Shared<V>>().get(&key)?.upgrade()
    }

    /// Notes that a value with this stamp has reached the key. Returns false if a later one has.
    pub(super) fn reach(&self, stamp: Stamp) -> bool {
        let mut state = self.0.lock();
        state.latest = state.latest.max(stamp);
        state.latest == stamp
    }
}

impl<V: Clone + PartialEq + 'static> Dates<V> {
    /// The date of the key's present value, and a copy to drop once the object is unlocked. A field must stay borrowed
    /// meanwhile.
    #[inline(always)]
    pub(super) fn date(&self, value: &V, heard: Option<Heard>) -> (Date, Option<V>) {
        let state = &mut *self.0.lock();
        let is_comparable = same(value, value);
        // What cannot be compared is taken to be as it was, unless a change has been heard since.
        let is_quiet = heard.is_none_or(|heard| !heard.is_copy && heard.stamp <= state.found);
        let holds =
            |known: &V| if is_comparable { same(known, value) } else { is_quiet && !same(known, known) };
        let arrived =
            state.incoming.iter().filter(|(_, copy, _)| holds(copy)).map(|&(.., stamp)| stamp).max();
        if arrived <= Some(state.date.stamp) && state.value.as_ref().is_some_and(holds) {
            return (state.date, None);
        }
        let stamp = arrived.unwrap_or_else(|| match heard {
            Some(Heard { stamp, is_copy }) if is_copy || stamp > state.latest => stamp,
            _ => state.latest.corrected(),
        });
        let outdated = state.value.replace(value.clone());
        state.found = Stamp::now();
        state.renew(Date { stamp, is_comparable, ..state.date });
        (state.date, outdated)
    }

    /// Begins a write of `value`, which is to be dated before the result is dropped. If the writer `insists`, a refusal
    /// counts as a correction.
    #[inline(always)]
    pub(super) fn writing(&self, value: V, stamp: Stamp, insists: bool) -> Writing<'_, V> {
        let state = &mut *self.0.lock();
        (state.writes, state.latest) = (state.writes + 1, state.latest.max(stamp));
        state.incoming.push((state.writes, value, stamp));
        Writing { dates: self, number: state.writes, unwanted: insists.then_some(state.date.version) }
    }
}

pub(super) struct Writing<'a, V> {
    dates: &'a Dates<V>,
    number: u64,
    /// The version that counts as a correction if the key still holds it.
    unwanted: Option<u64>,
}

impl<V> Drop for Writing<'_, V> {
    #[inline(always)]
    fn drop(&mut self) {
        let mut state = self.dates.0.lock();
        if self.unwanted == Some(state.date.version) {
            let date = Date { stamp: state.latest.corrected(), ..state.date };
            state.renew(date);
        }
        let position = state.incoming.iter().position(|&(number, ..)| number == self.number);
        let copy = position.map(|position| state.incoming.swap_remove(position));
        drop((state, copy));
    }
}

impl<V> State<V> {
    fn renew(&mut self, date: Date) {
        self.latest = self.latest.max(date.stamp);
        self.date = Date { version: date.version + 1, ..date };
    }
}
