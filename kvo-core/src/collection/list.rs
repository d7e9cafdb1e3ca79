//! Edits of a `Vec` or `VecDeque`, and the primitives that the two share.

use std::collections::VecDeque;
use std::ops::{IndexMut, Range};

use super::Items;
use crate::edit::{ChangeKind, Collection, Edit, Sealed, Span, VisitItem};

/// One change to a `Vec` or `VecDeque`.
///
/// Indexes refer to the list as the previous edit left it, so applying the edits in order
/// reproduces the list.
///
/// ```
/// use kvo_core::prelude::*;
///
/// let mut mirror = vec!['a', 'd'];
/// ListEdit::Insert { index: 1, items: ['b', 'c'].into() }.apply_to(&mut mirror);
/// ListEdit::Move { from: 0, to: 3 }.apply_to(&mut mirror);
/// assert_eq!(mirror, ['b', 'c', 'd', 'a']);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListEdit<T> {
    /// The list starts over: observation began, or the whole value was assigned.
    Reset {
        /// Everything in the list.
        items: Vec<T>,
    },
    /// Adjacent elements were inserted.
    Insert {
        /// Where the first of them now is.
        index: usize,
        /// The new elements; never empty.
        items: Items<T>,
    },
    /// Adjacent elements were removed.
    Remove {
        /// Where the first of them was.
        index: usize,
        /// The removed elements; never empty.
        items: Items<T>,
    },
    /// Adjacent elements gave way to others, not always as many.
    Replace {
        /// Where both runs start.
        index: usize,
        /// The elements that were there.
        old: Items<T>,
        /// The elements that are there now.
        new: Items<T>,
    },
    /// One element moved, and those in between shifted by one.
    Move {
        /// Where the element was.
        from: usize,
        /// Where the element now is.
        to: usize,
    },
}

impl<T> ListEdit<T> {
    /// Makes the same change to `mirror`, a `Vec` or a `VecDeque`.
    ///
    /// # Panics
    ///
    /// If an index is out of bounds, because `mirror` has missed an earlier edit.
    pub fn apply_to<C: Collection<Edit = Self>>(&self, mirror: &mut C) {
        mirror.apply(self);
    }

    /// Makes the same change to a list of something else, such as one widget for each element.
    ///
    /// `make` is called for each element that enters, in order. The other rows are kept, also when they move, and
    /// those that leave are dropped. A row need not be `Clone`.
    ///
    /// ```
    /// use kvo_core::prelude::*;
    ///
    /// let (mut rows, label) = (Vec::new(), |n: &u32| format!("row {n}"));
    /// ListEdit::Reset { items: vec![1, 2] }.apply_mapped(&mut rows, label);
    /// ListEdit::Move { from: 1, to: 0 }.apply_mapped(&mut rows, label);
    /// assert_eq!(rows, ["row 2", "row 1"]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is out of bounds, because `rows` has missed an earlier edit.
    pub fn apply_mapped<R>(&self, rows: &mut Vec<R>, make: impl FnMut(&T) -> R) {
        if let Self::Move { from, to } = *self {
            return shift(rows, from, to);
        }
        let (range, new) = self.splice(rows.len());
        rows.splice(range, new.iter().map(make));
    }

    /// What leaves a list of `len` elements, and what takes its place. A move has neither.
    fn splice(&self, len: usize) -> (Range<usize>, &[T]) {
        match self {
            Self::Reset { items } => (0..len, items),
            Self::Insert { index, items } => (*index..*index, items),
            Self::Remove { index, items } => (*index..index + items.len(), &[]),
            Self::Replace { index, old, new } => (*index..index + old.len(), new),
            Self::Move { .. } => (0..0, &[]),
        }
    }
}

impl<T: Clone + 'static> Edit for ListEdit<T> {
    fn kind(&self) -> ChangeKind {
        match self {
            Self::Reset { .. } => ChangeKind::Setting,
            Self::Insert { .. } => ChangeKind::Insertion,
            Self::Remove { .. } => ChangeKind::Removal,
            Self::Replace { .. } | Self::Move { .. } => ChangeKind::Replacement,
        }
    }

    fn indexes(&self) -> Option<Range<usize>> {
        match self {
            Self::Reset { .. } => None,
            Self::Insert { index, items }
            | Self::Remove { index, items }
            | Self::Replace { index, old: items, .. } => Some(*index..index + items.len()),
            Self::Move { from, to } => Some(*from.min(to)..from.max(to) + 1),
        }
    }

    #[inline(always)]
    fn for_each_item(&self, visit: VisitItem<'_>) {
        let (old, new): (&[T], &[T]) = match self {
            Self::Reset { items } => (&[], items),
            Self::Insert { items, .. } => (&[], items),
            Self::Remove { items, .. } => (items, &[]),
            Self::Replace { old, new, .. } => (old, new),
            Self::Move { .. } => return,
        };
        old.iter().for_each(|item| visit(false, None, item));
        new.iter().for_each(|item| visit(true, None, item));
    }

    fn span(&self) -> Option<Span> {
        Some(match *self {
            Self::Reset { .. } => return None,
            Self::Insert { index, .. } => Span::Splice { index, removed: 0 },
            Self::Remove { index, items: ref old } | Self::Replace { index, ref old, .. } => {
                Span::Splice { index, removed: old.len() }
            }
            Self::Move { from, to } => Span::Move { from, to },
        })
    }

    fn inverse(&self) -> Self {
        match self.clone() {
            reset @ Self::Reset { .. } => reset,
            Self::Insert { index, items } => Self::Remove { index, items },
            Self::Remove { index, items } => Self::Insert { index, items },
            Self::Replace { index, old, new } => Self::Replace { index, old: new, new: old },
            Self::Move { from, to } => Self::Move { from: to, to: from },
        }
    }
}

/// What the editor needs from a `Vec` or a `VecDeque`.
pub trait List<T: Clone>: Collection<Edit = ListEdit<T>> + IndexMut<usize, Output = T> {
    /// The number of elements.
    fn count(&self) -> usize;

    /// Inserts one element.
    fn put(&mut self, index: usize, item: T);

    /// Inserts one element at the end.
    fn append_one(&mut self, item: T);

    /// Removes one element.
    fn take(&mut self, index: usize) -> T;

    /// Exchanges two elements.
    fn exchange(&mut self, a: usize, b: usize);

    /// Replaces `range` with `new`, and returns what was there.
    fn replace(&mut self, range: Range<usize>, new: impl Iterator<Item = T>) -> Items<T>;

    /// All the elements; linear time for a deque.
    fn as_one_slice(&mut self) -> &mut [T];

    /// Clones the elements in `range`.
    fn copy(&self, range: Range<usize>) -> Items<T> {
        range.map(|index| self[index].clone()).collect()
    }

    /// Moves one element, in time proportional to the distance or less.
    fn shift(&mut self, from: usize, to: usize);
}

fn apply<T: Clone>(list: &mut impl List<T>, edit: &ListEdit<T>) {
    match edit {
        ListEdit::Move { from, to } => list.shift(*from, *to),
        ListEdit::Insert { index, items } if items.len() == 1 => list.put(*index, items[0].clone()),
        _ => {
            let (range, new) = edit.splice(list.count());
            list.replace(range, new.iter().cloned());
        }
    }
}

fn fit<T: Clone + 'static>(list: &impl List<T>, edit: &ListEdit<T>) -> Option<ListEdit<T>> {
    let present = || list.copy(edit.splice(list.count()).0);
    edit.span().is_none_or(|span| span.fits(list.count())).then(|| match *edit {
        ListEdit::Remove { index, .. } => ListEdit::Remove { index, items: present() },
        ListEdit::Replace { index, ref new, .. } => {
            ListEdit::Replace { index, old: present(), new: new.clone() }
        }
        _ => edit.clone(),
    })
}

fn shift<T>(list: &mut [T], from: usize, to: usize) {
    if from < to {
        list[from..=to].rotate_left(1);
    } else {
        list[to..=from].rotate_right(1);
    }
}

macro_rules! list_collection {
    ($($list:ident),*) => {$(
        impl<T> Sealed for $list<T> {}

        #[diagnostic::do_not_recommend]
        impl<T: Clone + 'static> Collection for $list<T> {
            type Edit = ListEdit<T>;

            fn apply(&mut self, edit: &ListEdit<T>) {
                apply(self, edit);
            }

            fn fit(&self, edit: &ListEdit<T>) -> Option<ListEdit<T>> {
                fit(self, edit)
            }

            fn reset(contents: Option<&Self>) -> ListEdit<T> {
                ListEdit::Reset { items: contents.cloned().unwrap_or_default().into() }
            }
        }
    )*};
}

list_collection!(Vec, VecDeque);

impl<T: Clone + 'static> List<T> for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn put(&mut self, index: usize, item: T) {
        self.insert(index, item);
    }

    #[inline(always)]
    fn append_one(&mut self, item: T) {
        self.push(item);
    }

    fn take(&mut self, index: usize) -> T {
        self.remove(index)
    }

    fn exchange(&mut self, a: usize, b: usize) {
        self.swap(a, b);
    }

    fn replace(&mut self, range: Range<usize>, new: impl Iterator<Item = T>) -> Items<T> {
        self.splice(range, new).collect()
    }

    fn as_one_slice(&mut self) -> &mut [T] {
        self
    }

    fn shift(&mut self, from: usize, to: usize) {
        shift(self, from, to);
    }
}

impl<T: Clone + 'static> List<T> for VecDeque<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn put(&mut self, index: usize, item: T) {
        self.insert(index, item);
    }

    #[inline(always)]
    fn append_one(&mut self, item: T) {
        self.push_back(item);
    }

    fn take(&mut self, index: usize) -> T {
        self.remove(index).expect("index out of bounds")
    }

    fn exchange(&mut self, a: usize, b: usize) {
        self.swap(a, b);
    }

    fn replace(&mut self, range: Range<usize>, new: impl Iterator<Item = T>) -> Items<T> {
        // Overwriting first means that a replacement of equal length shifts nothing.
        let mut new = new.fuse();
        let mut old: Items<T> = (self.range_mut(range.clone()).zip(&mut new))
            .map(|(slot, item)| std::mem::replace(slot, item))
            .collect();
        let index = range.start + old.len();
        if index < range.end {
            self.drain(index..range.end).for_each(|item| old.push(item));
        } else if let Some(first) = new.next() {
            // A rotation costs the shorter of its two sides, so both ends stay cheap.
            let tail = self.len() - index;
            self.rotate_right(tail);
            self.push_back(first);
            self.extend(new);
            self.rotate_left(tail);
        }
        old
    }

    fn as_one_slice(&mut self) -> &mut [T] {
        self.make_contiguous()
    }

    fn shift(&mut self, from: usize, to: usize) {
        let to_an_end = |index: usize| index.min(self.len().abs_diff(index));
        if to_an_end(from) + to_an_end(to) < from.abs_diff(to) {
            let item = List::take(self, from);
            self.insert(to, item);
        } else if from < to {
            (from..to).for_each(|index| self.swap(index, index + 1));
        } else {
            (to..from).rev().for_each(|index| self.swap(index, index + 1));
        }
    }
}
