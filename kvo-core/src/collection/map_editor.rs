//! The editor methods of a map.

use std::collections::BTreeMap;
use std::mem;

use super::map::{Map, MapLookup};
use super::{MapEdit, finally, update_element};
use crate::edit::Recorder;
use crate::key::{Editor, Outcome};
use crate::model::Observable;

/// # Maps
///
/// The methods of a `HashMap` or `BTreeMap` field. Each call is one write, with one edit for each
/// entry that it touches; one that touches none notifies nobody.
impl<T, K, V, C, M> Editor<'_, T, C, M, MapEdit<K, V>>
where
    T: Observable,
    K: Clone + 'static,
    V: Clone + 'static,
    C: Map<K, V>,
    M: Outcome,
{
    /// Returns the number of entries.
    #[must_use]
    #[track_caller]
    pub fn len(&self) -> usize {
        self.read(|map| map.entries().len())
    }

    /// Returns whether the map has no entries.
    #[must_use]
    #[track_caller]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds or overwrites an entry and returns the old value; notifies even if the two are equal.
    ///
    /// ```
    /// use kvo_core::prelude::*;
    /// use std::collections::HashMap;
    ///
    /// #[derive(Observable)]
    /// struct Menu { prices: HashMap<String, u32> }
    ///
    /// let menu = MenuRef::new(Menu { prices: HashMap::new() });
    /// assert_eq!(menu.prices_mut().insert("tea".into(), 2), None);
    /// menu.prices_mut().update("tea", |price| *price += 1);
    /// assert_eq!(menu.prices_mut().remove("tea"), Some(3));
    /// ```
    #[track_caller]
    pub fn insert(&self, key: K, value: V) -> M::Out<Option<V>> {
        self.edit(|map, recorder| insert(map, recorder, key, value))
    }

    /// Removes the entry for `key` and returns its value, if there is one.
    #[track_caller]
    pub fn remove<Q: ?Sized>(&self, key: &Q) -> M::Out<Option<V>>
    where
        C: MapLookup<K, V, Q>,
    {
        let mut removed_key = None;
        self.edit(|map, recorder| {
            let (key, value) = remove(map, recorder, key)?;
            removed_key = Some(key);
            Some(value)
        })
    }

    /// Edits the value for `key` in place and returns what `change` returns, or `None` if there is
    /// no such entry.
    ///
    /// Observers hear one update, also if `change` panics. Only that entry is copied.
    ///
    /// # Panics
    ///
    /// If `change` uses the object that owns the map.
    #[track_caller]
    pub fn update<Q: ?Sized, R>(&self, key: &Q, change: impl FnOnce(&mut V) -> R) -> M::Out<Option<R>>
    where
        C: MapLookup<K, V, Q>,
    {
        self.edit(|map, recorder| {
            if !recorder.is_on() {
                return MapLookup::<K, V, Q>::find_mut(map, key).map(change);
            }
            let stored = MapLookup::<K, V, Q>::find(map, key)?.0.clone();
            let value = MapLookup::<K, V, Q>::find_mut(map, key)?;
            let edit = |old, new| MapEdit::Update { key: stored, old, new };
            Some(update_element(value, recorder, change, edit))
        })
    }

    /// Like [`update`](Self::update), but a missing entry starts as `default` and is heard as one
    /// insertion. This is the editor's form of `entry(key).or_insert(default)`.
    ///
    /// # Panics
    ///
    /// If `change` uses the object that owns the map.
    #[track_caller]
    pub fn update_or_insert<R>(&self, key: K, default: V, change: impl FnOnce(&mut V) -> R) -> M::Out<R> {
        let mut unused = None;
        self.edit(|map, recorder| match map.find_mut(&key) {
            Some(value) => {
                unused = Some(default);
                update_element(value, recorder, change, |old, new| MapEdit::Update { key, old, new })
            }
            None => finally(default, change, |value| drop(insert(map, recorder, key, value))),
        })
    }

    /// Adds or overwrites an entry for each of `entries`.
    #[track_caller]
    pub fn extend(&self, entries: impl IntoIterator<Item = (K, V)>) -> M::Out<()> {
        let entries = Vec::from_iter(entries);
        self.discard(|map, recorder| {
            Vec::from_iter(entries.into_iter().filter_map(|(k, v)| insert(map, recorder, k, v)))
        })
    }

    /// Removes the entries that `keep` rejects. If `keep` panics, nothing is removed.
    #[track_caller]
    pub fn retain(&self, mut keep: impl FnMut(&K, &V) -> bool) -> M::Out<()> {
        self.discard(|map, recorder| {
            let rejected = map.entries().filter(|(key, value)| !keep(key, value));
            let keys = Vec::from_iter(rejected.map(|(key, _)| key.clone()));
            Vec::from_iter(keys.iter().filter_map(|key| remove(map, recorder, key)))
        })
    }

    /// Removes and returns every entry.
    #[track_caller]
    pub fn drain(&self) -> M::Out<Vec<(K, V)>> {
        self.edit(drain)
    }

    /// Removes every entry.
    #[track_caller]
    pub fn clear(&self) -> M::Out<()> {
        self.discard(drain)
    }
}

/// # `BTreeMap` only
impl<T, K, V, M> Editor<'_, T, BTreeMap<K, V>, M, MapEdit<K, V>>
where
    T: Observable,
    K: Ord + Clone + 'static,
    V: Clone + 'static,
    M: Outcome,
{
    /// Removes and returns the entry with the least key, if there is one.
    #[track_caller]
    pub fn pop_first(&self) -> M::Out<Option<(K, V)>> {
        self.edit(|map, recorder| {
            let entry = map.first_entry()?;
            recorder.record(|| removal((entry.key(), entry.get())));
            Some(entry.remove_entry())
        })
    }

    /// Removes and returns the entry with the greatest key, if there is one.
    #[track_caller]
    pub fn pop_last(&self) -> M::Out<Option<(K, V)>> {
        self.edit(|map, recorder| {
            let entry = map.last_entry()?;
            recorder.record(|| removal((entry.key(), entry.get())));
            Some(entry.remove_entry())
        })
    }
}

type Edits<K, V> = Recorder<MapEdit<K, V>>;

fn removal<K: Clone, V: Clone>((key, value): (&K, &V)) -> MapEdit<K, V> {
    MapEdit::Remove { key: key.clone(), value: value.clone() }
}

fn insert<K: Clone + 'static, V: Clone + 'static>(
    map: &mut impl Map<K, V>,
    recorder: &mut Edits<K, V>,
    key: K,
    value: V,
) -> Option<V> {
    if let Some(old) = map.find_mut(&key) {
        recorder.record(|| MapEdit::Update { key, old: old.clone(), new: value.clone() });
        return Some(mem::replace(old, value));
    }
    recorder.record(|| MapEdit::Insert { key: key.clone(), value: value.clone() });
    map.put(key, value);
    None
}

fn remove<K: Clone, V: Clone, Q: ?Sized>(
    map: &mut impl MapLookup<K, V, Q>,
    recorder: &mut Edits<K, V>,
    key: &Q,
) -> Option<(K, V)> {
    if recorder.is_on() {
        let entry = map.find(key)?;
        recorder.record(|| removal(entry));
    }
    map.take(key)
}

fn drain<K: Clone + 'static, V: Clone + 'static>(
    map: &mut impl Map<K, V>,
    recorder: &mut Edits<K, V>,
) -> Vec<(K, V)> {
    if recorder.is_on() {
        for edit in Vec::from_iter(map.entries().map(removal)) {
            recorder.record(|| edit);
        }
    }
    map.take_all()
}
