//! The editor methods that reorder a list.

use std::cmp::Ordering;
use std::mem;

use super::ListEdit;
use super::list::List;
use super::list_editor::{check_index, replacement};
use crate::edit::Recorder;
use crate::key::{Editor, Outcome};
use crate::model::Observable;

/// # Reordering lists
///
/// A call that leaves every element where it was notifies nobody.
impl<T: Observable, V: Clone, C: List<V>, M: Outcome> Editor<'_, T, C, M, ListEdit<V>> {
    /// Moves the element at `from` so that it ends up at `to`. No element is copied.
    ///
    /// # Panics
    ///
    /// If either index is out of bounds.
    #[track_caller]
    pub fn move_item(&self, from: usize, to: usize) -> M::Out<()> {
        self.edit(|list, recorder| {
            check_index(from.max(to), list.count());
            if from != to {
                recorder.record(|| ListEdit::Move { from, to });
                list.shift(from, to);
            }
        })
    }

    /// Exchanges two elements; observers hear a replacement at `a`, and then one at `b`.
    ///
    /// # Panics
    ///
    /// If either index is out of bounds.
    #[track_caller]
    pub fn swap(&self, a: usize, b: usize) -> M::Out<()> {
        self.edit(|list, recorder| {
            check_index(a.max(b), list.count());
            if a != b && recorder.is_on() {
                let edit = |at: usize, other| replacement(at, list[at].clone(), V::clone(&list[other]));
                for edit in [edit(a, b), edit(b, a)] {
                    recorder.record(|| edit);
                }
            }
            list.exchange(a, b);
        })
    }

    /// Reverses the list, as one replacement.
    #[track_caller]
    pub fn reverse(&self) -> M::Out<()> {
        self.edit(|list, recorder| {
            let items = list.as_one_slice();
            if items.len() > 1 {
                recorder.record(|| ListEdit::Replace {
                    index: 0,
                    old: items.iter().cloned().collect(),
                    new: items.iter().rev().cloned().collect(),
                });
                items.reverse();
            }
        })
    }

    /// Sorts the list; see [`sort_by`](Self::sort_by).
    #[track_caller]
    pub fn sort(&self) -> M::Out<()>
    where
        V: Ord,
    {
        self.sort_by(V::cmp)
    }

    /// Sorts the list by a key; see [`sort_by`](Self::sort_by).
    #[track_caller]
    pub fn sort_by_key<K: Ord>(&self, mut key: impl FnMut(&V) -> K) -> M::Out<()> {
        self.sort_by(|a, b| key(a).cmp(&key(b)))
    }

    /// Sorts the list, keeping equal elements in order.
    ///
    /// Observers hear one replacement, from the first element that moved to the last. If `compare`
    /// panics, nothing moves.
    #[track_caller]
    pub fn sort_by(&self, mut compare: impl FnMut(&V, &V) -> Ordering) -> M::Out<()> {
        self.edit(|list, recorder| {
            let items = list.as_one_slice();
            let mut order = Vec::from_iter(0..items.len());
            order.sort_by(|&a, &b| compare(&items[a], &items[b]));
            permute(items, recorder, order);
        })
    }
}

/// Brings the element at `order[i]` to `i`, for every `i`.
fn permute<V: Clone>(items: &mut [V], recorder: &mut Recorder<ListEdit<V>>, mut order: Vec<usize>) {
    let mut moved = (0..items.len()).filter(|&index| order[index] != index);
    let (Some(first), Some(last)) = (moved.next(), moved.next_back()) else { return };
    recorder.record(|| ListEdit::Replace {
        index: first,
        old: items[first..=last].iter().cloned().collect(),
        new: order[first..=last].iter().map(|&index| items[index].clone()).collect(),
    });
    // Follows each cycle of the permutation once, marking its places as settled on the way.
    for start in first..=last {
        let mut place = start;
        loop {
            let source = mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}
