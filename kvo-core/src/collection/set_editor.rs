//! The editor methods of a set.

use std::collections::BTreeSet;

use super::set::{Set, SetLookup};
use super::{Items, SetEdit, finally};
use crate::edit::Recorder;
use crate::key::{Editor, Outcome};
use crate::model::Observable;

/// # Sets
///
/// The methods of a `HashSet` or `BTreeSet` field. Each call is one write and at most one edit;
/// one that adds and removes nothing notifies nobody.
impl<T: Observable, V: Clone + 'static, C: Set<V>, M: Outcome> Editor<'_, T, C, M, SetEdit<V>> {
    /// Returns the number of elements.
    #[must_use]
    #[track_caller]
    pub fn len(&self) -> usize {
        self.read(|set| set.items().len())
    }

    /// Returns whether the set has no elements.
    #[must_use]
    #[track_caller]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds an element, and returns whether it is new.
    ///
    /// ```
    /// use kvo_core::prelude::*;
    /// use std::collections::HashSet;
    ///
    /// #[derive(Observable)]
    /// struct Post { tags: HashSet<String> }
    ///
    /// let post = PostRef::new(Post { tags: HashSet::new() });
    /// assert!(post.tags_mut().insert("rust".into()));
    /// assert!(!post.tags_mut().insert("rust".into()));
    /// assert!(post.tags_mut().remove("rust"));
    /// ```
    #[track_caller]
    pub fn insert(&self, item: V) -> M::Out<bool> {
        let mut duplicate = None;
        self.edit(|set, recorder| {
            if set.find(&item).is_some() {
                duplicate = Some(item);
                return false;
            }
            recorder.record(|| SetEdit::Insert { items: Items::one(item.clone()) });
            set.put(item);
            true
        })
    }

    /// Removes an element, and returns whether it was there.
    #[track_caller]
    pub fn remove<Q: ?Sized>(&self, item: &Q) -> M::Out<bool>
    where
        C: SetLookup<V, Q>,
    {
        let mut removed = None;
        self.edit(|set, recorder| {
            removed = take(set, recorder, item);
            removed.is_some()
        })
    }

    /// Removes and returns the element equal to `item`, if there is one.
    #[track_caller]
    pub fn take<Q: ?Sized>(&self, item: &Q) -> M::Out<Option<V>>
    where
        C: SetLookup<V, Q>,
    {
        self.edit(|set, recorder| take(set, recorder, item))
    }

    /// Adds each of `items` that is not yet in the set: a union.
    #[track_caller]
    pub fn extend(&self, items: impl IntoIterator<Item = V>) -> M::Out<()> {
        let items = Vec::from_iter(items);
        self.discard(|set, recorder| insert_all(set, recorder, items))
    }

    /// Removes each of `items` that is in the set: a difference.
    #[track_caller]
    pub fn remove_all(&self, items: impl IntoIterator<Item = V>) -> M::Out<()> {
        let items = Vec::from_iter(items);
        self.discard(|set, recorder| remove_all(set, recorder, &items))
    }

    /// Removes the elements that `keep` rejects. If `keep` panics, nothing is removed.
    #[track_caller]
    pub fn retain(&self, mut keep: impl FnMut(&V) -> bool) -> M::Out<()> {
        self.discard(|set, recorder| {
            let rejected = Vec::from_iter(set.items().filter(|item| !keep(item)).cloned());
            remove_all(set, recorder, &rejected)
        })
    }

    /// Removes and returns every element.
    #[track_caller]
    pub fn drain(&self) -> M::Out<Vec<V>> {
        self.edit(drain)
    }

    /// Removes every element.
    #[track_caller]
    pub fn clear(&self) -> M::Out<()> {
        self.discard(drain)
    }
}

/// # `BTreeSet` only
impl<T: Observable, V: Ord + Clone + 'static, M: Outcome> Editor<'_, T, BTreeSet<V>, M, SetEdit<V>> {
    /// Removes and returns the least element, if there is one.
    #[track_caller]
    pub fn pop_first(&self) -> M::Out<Option<V>> {
        self.edit(|set, recorder| {
            record_removal(recorder, set.first()?);
            set.pop_first()
        })
    }

    /// Removes and returns the greatest element, if there is one.
    #[track_caller]
    pub fn pop_last(&self) -> M::Out<Option<V>> {
        self.edit(|set, recorder| {
            record_removal(recorder, set.last()?);
            set.pop_last()
        })
    }
}

type Edits<V> = Recorder<SetEdit<V>>;

fn record_removal<V: Clone>(recorder: &mut Edits<V>, item: &V) {
    recorder.record(|| SetEdit::Remove { items: Items::one(item.clone()) });
}

fn take<V: Clone, Q: ?Sized>(set: &mut impl SetLookup<V, Q>, recorder: &mut Edits<V>, item: &Q) -> Option<V> {
    if recorder.is_on() {
        record_removal(recorder, set.find(item)?);
    }
    set.extract(item)
}

/// Records one edit for all the elements that `change` notes, also if it panics halfway.
fn gather<V: Clone, R>(
    recorder: &mut Edits<V>,
    edit: fn(Items<V>) -> SetEdit<V>,
    change: impl FnOnce(&mut dyn FnMut(&V)) -> R,
) -> R {
    if !recorder.is_on() {
        return change(&mut |_| {});
    }
    finally(
        Items::default(),
        |items| change(&mut |item| items.push(item.clone())),
        |items| {
            if !items.is_empty() {
                recorder.record(|| edit(items));
            }
        },
    )
}

/// Returns those of `items` that were already there.
fn insert_all<V: Clone + 'static>(set: &mut impl Set<V>, recorder: &mut Edits<V>, items: Vec<V>) -> Vec<V> {
    gather(
        recorder,
        |items| SetEdit::Insert { items },
        |note| {
            let mut duplicates = Vec::new();
            for item in items {
                if set.find(&item).is_some() {
                    duplicates.push(item);
                } else {
                    note(&item);
                    set.put(item);
                }
            }
            duplicates
        },
    )
}

fn remove_all<V: Clone + 'static>(set: &mut impl Set<V>, recorder: &mut Edits<V>, items: &[V]) -> Vec<V> {
    gather(
        recorder,
        |items| SetEdit::Remove { items },
        |note| {
            let remove = |item| {
                note(set.find(item)?);
                set.extract(item)
            };
            items.iter().filter_map(remove).collect()
        },
    )
}

fn drain<V: Clone + 'static>(set: &mut impl Set<V>, recorder: &mut Edits<V>) -> Vec<V> {
    if set.items().len() > 0 {
        recorder.record(|| SetEdit::Remove { items: set.items().cloned().collect() });
    }
    set.take_all()
}
