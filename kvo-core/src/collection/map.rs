//! Edits of a `HashMap` or `BTreeMap`, and the primitives that the two share.

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use crate::edit::{ChangeKind, Collection, Edit, Sealed, VisitItem};

/// One change to a `HashMap` or `BTreeMap`.
///
/// A call that touches several entries gives one edit for each.
///
/// ```
/// use kvo_core::prelude::*;
///
/// let mut mirror = std::collections::HashMap::new();
/// MapEdit::Insert { key: "tea", value: 2 }.apply_to(&mut mirror);
/// MapEdit::Update { key: "tea", old: 2, new: 3 }.apply_to(&mut mirror);
/// assert_eq!(mirror["tea"], 3);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapEdit<K, V> {
    /// The map starts over: observation began, or the whole value was assigned.
    Reset {
        /// Everything in the map, in its own order.
        entries: Vec<(K, V)>,
    },
    /// An entry was added.
    Insert {
        /// The new entry's key.
        key: K,
        /// The new entry's value.
        value: V,
    },
    /// An existing entry's value was written.
    Update {
        /// The entry's key.
        key: K,
        /// The value that it had.
        old: V,
        /// The value that it has now.
        new: V,
    },
    /// An entry was removed.
    Remove {
        /// The removed entry's key.
        key: K,
        /// The removed entry's value.
        value: V,
    },
}

impl<K, V> MapEdit<K, V> {
    /// Makes the same change to `mirror`, a `HashMap` or a `BTreeMap`.
    pub fn apply_to<C: Collection<Edit = Self>>(&self, mirror: &mut C) {
        mirror.apply(self);
    }

    /// The edit that takes an entry from one state to another, unless it is absent from both.
    pub(crate) fn between(key: K, old: Option<V>, new: Option<V>) -> Option<Self> {
        match (old, new) {
            (Some(old), Some(new)) => Some(Self::Update { key, old, new }),
            (None, Some(value)) => Some(Self::Insert { key, value }),
            (Some(value), None) => Some(Self::Remove { key, value }),
            (None, None) => None,
        }
    }

    /// Returns the key of the entry that changed, or `None` for a reset.
    pub fn key(&self) -> Option<&K> {
        match self {
            Self::Reset { .. } => None,
            Self::Insert { key, .. } | Self::Update { key, .. } | Self::Remove { key, .. } => Some(key),
        }
    }
}

impl<K: Clone + 'static, V: Clone + 'static> Edit for MapEdit<K, V> {
    fn kind(&self) -> ChangeKind {
        match self {
            Self::Reset { .. } => ChangeKind::Setting,
            Self::Insert { .. } => ChangeKind::Insertion,
            Self::Update { .. } => ChangeKind::Replacement,
            Self::Remove { .. } => ChangeKind::Removal,
        }
    }

    fn indexes(&self) -> Option<Range<usize>> {
        None
    }

    #[inline(always)]
    fn for_each_item(&self, visit: VisitItem<'_>) {
        match self {
            Self::Reset { entries } => entries.iter().for_each(|(key, value)| visit(true, Some(key), value)),
            Self::Insert { key, value } => visit(true, Some(key), value),
            Self::Remove { key, value } => visit(false, Some(key), value),
            Self::Update { key, old, new } => {
                visit(false, Some(key), old);
                visit(true, Some(key), new);
            }
        }
    }

    fn inverse(&self) -> Self {
        match self.clone() {
            reset @ Self::Reset { .. } => reset,
            Self::Insert { key, value } => Self::Remove { key, value },
            Self::Update { key, old, new } => Self::Update { key, old: new, new: old },
            Self::Remove { key, value } => Self::Insert { key, value },
        }
    }
}

/// What the editor needs from a `HashMap` or a `BTreeMap`.
pub trait Map<K: 'static, V: 'static>: Collection<Edit = MapEdit<K, V>> + MapLookup<K, V, K> {
    /// Every entry.
    fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)>;

    /// Adds or overwrites an entry.
    fn put(&mut self, key: K, value: V);

    /// Removes every entry.
    fn take_all(&mut self) -> Vec<(K, V)>;
}

/// A map whose entries can be found by a `Q`, the key type or a borrowed form of it.
pub trait MapLookup<K, V, Q: ?Sized> {
    /// The entry for `key`.
    fn find(&self, key: &Q) -> Option<(&K, &V)>;

    /// The value for `key`.
    fn find_mut(&mut self, key: &Q) -> Option<&mut V>;

    /// Removes the entry for `key`.
    fn take(&mut self, key: &Q) -> Option<(K, V)>;
}

macro_rules! map_collection {
    ($map:ty, [$($hasher:tt)*], [$($key:tt)*], $take_all:expr) => {
        impl<K, V, $($hasher)*> Sealed for $map {}

        #[diagnostic::do_not_recommend]
        impl<K: $($key)* + Clone + 'static, V: Clone + 'static, $($hasher)*> Collection for $map {
            type Edit = MapEdit<K, V>;

            fn apply(&mut self, edit: &MapEdit<K, V>) {
                match edit {
                    MapEdit::Reset { entries } => {
                        self.clear();
                        self.extend(entries.iter().cloned());
                    }
                    MapEdit::Insert { key, value } | MapEdit::Update { key, new: value, .. } => {
                        self.insert(key.clone(), value.clone());
                    }
                    MapEdit::Remove { key, .. } => {
                        self.remove(key);
                    }
                }
            }

            fn fit(&self, edit: &MapEdit<K, V>) -> Option<MapEdit<K, V>> {
                let (key, new) = match edit {
                    MapEdit::Reset { .. } => return Some(edit.clone()),
                    MapEdit::Insert { key, value } | MapEdit::Update { key, new: value, .. } => (key, Some(value)),
                    MapEdit::Remove { key, .. } => (key, None),
                };
                MapEdit::between(key.clone(), self.get(key).cloned(), new.cloned())
            }

            fn reset(contents: Option<&Self>) -> MapEdit<K, V> {
                let entries = contents.into_iter().flatten();
                MapEdit::Reset { entries: entries.map(|(k, v)| (k.clone(), v.clone())).collect() }
            }
        }

        impl<K: $($key)* + Clone + 'static, V: Clone + 'static, $($hasher)*> Map<K, V> for $map {
            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
                self.iter()
            }

            fn put(&mut self, key: K, value: V) {
                self.insert(key, value);
            }

            fn take_all(&mut self) -> Vec<(K, V)> {
                Vec::from_iter($take_all(self))
            }
        }

        impl<K: $($key)* + Borrow<Q>, V, Q: $($key)* + ?Sized, $($hasher)*> MapLookup<K, V, Q> for $map {
            fn find(&self, key: &Q) -> Option<(&K, &V)> {
                self.get_key_value(key)
            }

            fn find_mut(&mut self, key: &Q) -> Option<&mut V> {
                self.get_mut(key)
            }

            fn take(&mut self, key: &Q) -> Option<(K, V)> {
                self.remove_entry(key)
            }
        }
    };
}

map_collection!(HashMap<K, V, S>, [S: BuildHasher + Clone + 'static], [Eq + Hash], HashMap::drain);
map_collection!(BTreeMap<K, V>, [], [Ord], std::mem::take);
