//! The editor methods that add, remove and replace the elements of a list.

use std::collections::VecDeque;
use std::mem;
use std::ops::{Bound, Range, RangeBounds};

use super::list::List;
use super::{Items, ListEdit, update_element};
use crate::edit::Recorder;
use crate::key::{Editor, Outcome};
use crate::model::Observable;

/// Past this many separate runs, a scattered removal is recorded as one replacement: replaying a
/// run shifts the rest of the list, so an unbounded number of them would take quadratic time.
const MAX_RUNS: usize = 32;

/// # Lists
///
/// The methods of a `Vec` or `VecDeque` field. Each call is one write, and one that adds, removes
/// and replaces nothing notifies nobody. A call that panics on an index changes nothing.
impl<T: Observable, V: Clone, C: List<V>, M: Outcome> Editor<'_, T, C, M, ListEdit<V>> {
    /// Returns the number of elements.
    #[must_use]
    #[track_caller]
    pub fn len(&self) -> usize {
        self.read(C::count)
    }

    /// Returns whether the list has no elements.
    #[must_use]
    #[track_caller]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Appends an element.
    ///
    /// ```
    /// use kvo_core::prelude::*;
    ///
    /// #[derive(Observable)]
    /// struct Post { tags: Vec<&'static str> }
    ///
    /// let post = PostRef::new(Post { tags: vec!["a"] });
    /// let (send, edits) = std::sync::mpsc::channel();
    /// let _edits = post.observe_edits(key_path!(Post.tags), move |_, edit| {
    ///     send.send(edit.clone()).unwrap();
    /// });
    /// post.tags_mut().push("b");
    /// assert_eq!(Vec::from_iter(edits.try_iter()), [
    ///     ListEdit::Reset { items: vec!["a"] },
    ///     ListEdit::Insert { index: 1, items: ["b"].into() },
    /// ]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn push(&self, item: V) -> M::Out<()> {
        let describe =
            |list: &C, item: &V| ListEdit::Insert { index: list.count(), items: Items::one(item.clone()) };
        self.edit_once(item, describe, |list, item| list.append_one(item))
    }

    /// Removes and returns the last element, if there is one.
    #[track_caller]
    pub fn pop(&self) -> M::Out<Option<V>> {
        self.edit(|list, recorder| Some(remove(list, recorder, list.count().checked_sub(1)?)))
    }

    /// Inserts an element at `index`, shifting those after it.
    ///
    /// # Panics
    ///
    /// If `index` is greater than the length.
    #[track_caller]
    pub fn insert(&self, index: usize, item: V) -> M::Out<()> {
        self.edit(|list, recorder| {
            let len = list.count();
            assert!(index <= len, "cannot insert at index {index} of a list of length {len}");
            insert(list, recorder, index, item);
        })
    }

    /// Replaces the element at `index` and returns the old one; notifies even if they are equal.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn set(&self, index: usize, item: V) -> M::Out<V> {
        self.edit(|list, recorder| {
            check_index(index, list.count());
            set(list, recorder, index, item)
        })
    }

    /// Edits the element at `index` in place, and returns what `change` returns.
    ///
    /// Observers hear one replacement, also if `change` panics. Only that element is copied.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds, or `change` uses the object that owns the list.
    #[track_caller]
    pub fn update<R>(&self, index: usize, change: impl FnOnce(&mut V) -> R) -> M::Out<R> {
        self.edit(|list, recorder| {
            check_index(index, list.count());
            update_element(&mut list[index], recorder, change, |old, new| replacement(index, old, new))
        })
    }

    /// Appends every element of `items`, as one insertion.
    #[track_caller]
    pub fn extend(&self, items: impl IntoIterator<Item = V>) -> M::Out<()> {
        let items = Vec::from_iter(items);
        self.edit(|list, recorder| {
            splice(list, recorder, list.count()..list.count(), items);
        })
    }

    /// Appends clones of `items`, as one insertion.
    #[track_caller]
    pub fn extend_from_slice(&self, items: &[V]) -> M::Out<()> {
        self.extend(items.iter().cloned())
    }

    /// Replaces the elements in `range` with `items`, as one edit, and returns the old ones.
    ///
    /// # Panics
    ///
    /// If `range` is reversed or out of bounds.
    #[track_caller]
    pub fn splice(
        &self,
        range: impl RangeBounds<usize>,
        items: impl IntoIterator<Item = V>,
    ) -> M::Out<Vec<V>> {
        let items = Vec::from_iter(items);
        self.edit(|list, recorder| {
            splice(list, recorder, check_range(&range, list.count()), items).into_vec()
        })
    }

    /// Removes and returns the elements in `range`.
    ///
    /// # Panics
    ///
    /// If `range` is reversed or out of bounds.
    #[track_caller]
    pub fn drain(&self, range: impl RangeBounds<usize>) -> M::Out<Vec<V>> {
        self.splice(range, [])
    }

    /// Removes all but the first `len` elements.
    #[track_caller]
    pub fn truncate(&self, len: usize) -> M::Out<()> {
        self.discard(|list, recorder| splice(list, recorder, len.min(list.count())..list.count(), Vec::new()))
    }

    /// Removes every element, as one removal.
    #[track_caller]
    pub fn clear(&self) -> M::Out<()> {
        self.truncate(0)
    }

    /// Truncates the list to `len` elements, or fills it up to `len` with clones of `item`.
    #[track_caller]
    pub fn resize(&self, len: usize, item: V) -> M::Out<()> {
        self.discard(|list, recorder| {
            let count = list.count();
            let filling = (count..len).map(|_| item.clone()).collect();
            splice(list, recorder, len.min(count)..count, filling)
        })
    }

    /// Removes the elements that `keep` rejects.
    ///
    /// Observers hear one removal for each run of adjacent elements, last run first, or one
    /// replacement if there are dozens of runs. If `keep` panics, nothing is removed.
    #[track_caller]
    pub fn retain(&self, mut keep: impl FnMut(&V) -> bool) -> M::Out<()> {
        self.discard(|list, recorder| {
            let kept: Vec<bool> = (0..list.count()).map(|index| keep(&list[index])).collect();
            remove_scattered(list, recorder, &kept)
        })
    }

    /// Removes each element that equals the one before it; notifies like [`retain`](Self::retain).
    #[track_caller]
    pub fn dedup(&self) -> M::Out<()>
    where
        V: PartialEq,
    {
        self.discard(|list, recorder| {
            let differs = |index: usize| index == 0 || list[index] != list[index - 1];
            let kept: Vec<bool> = (0..list.count()).map(differs).collect();
            remove_scattered(list, recorder, &kept)
        })
    }
}

/// # `Vec` only
impl<T: Observable, V: Clone + 'static, M: Outcome> Editor<'_, T, Vec<V>, M, ListEdit<V>> {
    /// Removes and returns the element at `index`, shifting those after it.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn remove(&self, index: usize) -> M::Out<V> {
        self.edit(|list, recorder| {
            check_index(index, list.len());
            remove(list, recorder, index)
        })
    }

    /// Removes and returns the element at `index`, and puts the last one in its place.
    ///
    /// Observers hear the last element's removal, and then a replacement at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn swap_remove(&self, index: usize) -> M::Out<V> {
        self.edit(|list, recorder| {
            check_index(index, list.len());
            let last = remove(list, recorder, list.len() - 1);
            if index == list.len() { last } else { set(list, recorder, index, last) }
        })
    }
}

/// # `VecDeque` only
impl<T: Observable, V: Clone + 'static, M: Outcome> Editor<'_, T, VecDeque<V>, M, ListEdit<V>> {
    /// Removes and returns the element at `index`, if there is one.
    #[track_caller]
    pub fn remove(&self, index: usize) -> M::Out<Option<V>> {
        self.edit(|list, recorder| (index < list.len()).then(|| remove(list, recorder, index)))
    }

    /// Prepends an element.
    #[track_caller]
    pub fn push_front(&self, item: V) -> M::Out<()> {
        self.insert(0, item)
    }

    /// Appends an element.
    #[track_caller]
    pub fn push_back(&self, item: V) -> M::Out<()> {
        self.push(item)
    }

    /// Removes and returns the first element, if there is one.
    #[track_caller]
    pub fn pop_front(&self) -> M::Out<Option<V>> {
        self.remove(0)
    }

    /// Removes and returns the last element, if there is one.
    #[track_caller]
    pub fn pop_back(&self) -> M::Out<Option<V>> {
        self.pop()
    }
}

type Edits<V> = Recorder<ListEdit<V>>;

#[inline]
pub(super) fn check_index(index: usize, len: usize) {
    assert!(index < len, "index {index} is out of bounds for a list of length {len}");
}

fn check_range(range: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    assert!(start <= end && end <= len, "range {start}..{end} is not within a list of length {len}");
    start..end
}

pub(super) fn replacement<V>(index: usize, old: V, new: V) -> ListEdit<V> {
    ListEdit::Replace { index, old: Items::one(old), new: Items::one(new) }
}

#[inline]
fn insert<V: Clone>(list: &mut impl List<V>, recorder: &mut Edits<V>, index: usize, item: V) {
    recorder.record(|| ListEdit::Insert { index, items: Items::one(item.clone()) });
    list.put(index, item);
}

#[inline]
fn remove<V: Clone>(list: &mut impl List<V>, recorder: &mut Edits<V>, index: usize) -> V {
    recorder.record(|| ListEdit::Remove { index, items: Items::one(list[index].clone()) });
    list.take(index)
}

#[inline]
fn set<V: Clone>(list: &mut impl List<V>, recorder: &mut Edits<V>, index: usize, item: V) -> V {
    recorder.record(|| replacement(index, list[index].clone(), item.clone()));
    mem::replace(&mut list[index], item)
}

fn splice<V: Clone>(
    list: &mut impl List<V>,
    recorder: &mut Edits<V>,
    range: Range<usize>,
    items: Vec<V>,
) -> Items<V> {
    let index = range.start;
    let (old, new) = (|| list.copy(range.clone()), || items.iter().cloned().collect());
    match (range.is_empty(), items.is_empty()) {
        (true, true) => {}
        (true, false) => recorder.record(|| ListEdit::Insert { index, items: new() }),
        (false, true) => recorder.record(|| ListEdit::Remove { index, items: old() }),
        (false, false) => recorder.record(|| ListEdit::Replace { index, old: old(), new: new() }),
    }
    list.replace(range, items.into_iter())
}

/// Removes each element whose entry in `kept` is false.
fn remove_scattered<V: Clone>(list: &mut impl List<V>, recorder: &mut Edits<V>, kept: &[bool]) -> Items<V> {
    if recorder.is_on() {
        for edit in scattered_edits(list, kept) {
            recorder.record(|| edit);
        }
    }
    let mut len = 0;
    for index in (0..kept.len()).filter(|&index| kept[index]) {
        list.exchange(len, index);
        len += 1;
    }
    list.replace(len..kept.len(), std::iter::empty())
}

fn scattered_edits<V: Clone>(list: &impl List<V>, kept: &[bool]) -> Vec<ListEdit<V>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in kept.chunk_by(PartialEq::eq) {
        if !run[0] {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    if runs.len() > MAX_RUNS {
        let span = runs[0].start..runs[runs.len() - 1].end;
        let survivors = span.clone().filter(|&index| kept[index]);
        let new = survivors.map(|index| list[index].clone()).collect();
        return vec![ListEdit::Replace { index: span.start, old: list.copy(span), new }];
    }
    let removal = |run: Range<usize>| ListEdit::Remove { index: run.start, items: list.copy(run) };
    runs.into_iter().rev().map(removal).collect()
}
