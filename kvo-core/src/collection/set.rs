//! Edits of a `HashSet` or `BTreeSet`, and the primitives that the two share.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use super::Items;
use crate::edit::{ChangeKind, Collection, Edit, Sealed, VisitItem};

/// One change to a `HashSet` or `BTreeSet`, naming only the elements that really came or went.
///
/// ```
/// use kvo_core::prelude::*;
/// use std::collections::BTreeSet;
///
/// let mut mirror = BTreeSet::from([1, 2]);
/// SetEdit::Insert { items: [3, 4].into() }.apply_to(&mut mirror);
/// SetEdit::Remove { items: [1].into() }.apply_to(&mut mirror);
/// assert_eq!(mirror, BTreeSet::from([2, 3, 4]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetEdit<T> {
    /// The set starts over: observation began, or the whole value was assigned.
    Reset {
        /// Everything in the set, in its own order.
        items: Vec<T>,
    },
    /// Elements were added.
    Insert {
        /// The new elements; never empty.
        items: Items<T>,
    },
    /// Elements were removed.
    Remove {
        /// The removed elements; never empty.
        items: Items<T>,
    },
}

impl<T> SetEdit<T> {
    /// Makes the same change to `mirror`, a `HashSet` or a `BTreeSet`.
    pub fn apply_to<C: Collection<Edit = Self>>(&self, mirror: &mut C) {
        mirror.apply(self);
    }
}

impl<T: Clone + 'static> Edit for SetEdit<T> {
    fn kind(&self) -> ChangeKind {
        match self {
            Self::Reset { .. } => ChangeKind::Setting,
            Self::Insert { .. } => ChangeKind::Insertion,
            Self::Remove { .. } => ChangeKind::Removal,
        }
    }

    fn indexes(&self) -> Option<Range<usize>> {
        None
    }

    #[inline(always)]
    fn for_each_item(&self, visit: VisitItem<'_>) {
        let (inserted, items): (_, &[T]) = match self {
            Self::Reset { items } => (true, items),
            Self::Insert { items } => (true, items),
            Self::Remove { items } => (false, items),
        };
        items.iter().for_each(|item| visit(inserted, None, item));
    }

    fn inverse(&self) -> Self {
        match self.clone() {
            reset @ Self::Reset { .. } => reset,
            Self::Insert { items } => Self::Remove { items },
            Self::Remove { items } => Self::Insert { items },
        }
    }
}

/// What the editor needs from a `HashSet` or a `BTreeSet`.
pub trait Set<T: 'static>: Collection<Edit = SetEdit<T>> + SetLookup<T, T> {
    /// Every element.
    fn items(&self) -> impl ExactSizeIterator<Item = &T>;

    /// Adds an element.
    fn put(&mut self, item: T);

    /// Removes every element.
    fn take_all(&mut self) -> Vec<T>;
}

/// A set whose elements can be found by a `Q`, the element type or a borrowed form of it.
pub trait SetLookup<T, Q: ?Sized> {
    /// The element equal to `item`.
    fn find(&self, item: &Q) -> Option<&T>;

    /// Removes the element equal to `item`.
    fn extract(&mut self, item: &Q) -> Option<T>;
}

macro_rules! set_collection {
    ($set:ty, [$($hasher:tt)*], [$($item:tt)*], $take_all:expr) => {
        impl<T, $($hasher)*> Sealed for $set {}

        #[diagnostic::do_not_recommend]
        impl<T: $($item)* + Clone + 'static, $($hasher)*> Collection for $set {
            type Edit = SetEdit<T>;

            fn apply(&mut self, edit: &SetEdit<T>) {
                match edit {
                    SetEdit::Reset { items } => {
                        self.clear();
                        self.extend(items.iter().cloned());
                    }
                    SetEdit::Insert { items } => self.extend(items.iter().cloned()),
                    SetEdit::Remove { items } => {
                        for item in items {
                            self.remove(item);
                        }
                    }
                }
            }

            fn fit(&self, edit: &SetEdit<T>) -> Option<SetEdit<T>> {
                let those = |items: &[T], present| {
                    let items = items.iter().filter(|item| self.contains(item) == present);
                    Some(items.cloned().collect::<Items<T>>()).filter(|items| !items.is_empty())
                };
                Some(match edit {
                    SetEdit::Reset { .. } => edit.clone(),
                    SetEdit::Insert { items } => SetEdit::Insert { items: those(items, false)? },
                    SetEdit::Remove { items } => SetEdit::Remove { items: those(items, true)? },
                })
            }

            fn reset(contents: Option<&Self>) -> SetEdit<T> {
                SetEdit::Reset { items: contents.into_iter().flatten().cloned().collect() }
            }
        }

        impl<T: $($item)* + Clone + 'static, $($hasher)*> Set<T> for $set {
            fn items(&self) -> impl ExactSizeIterator<Item = &T> {
                self.iter()
            }

            fn put(&mut self, item: T) {
                self.insert(item);
            }

            fn take_all(&mut self) -> Vec<T> {
                Vec::from_iter($take_all(self))
            }
        }

        impl<T: $($item)* + Borrow<Q>, Q: $($item)* + ?Sized, $($hasher)*> SetLookup<T, Q> for $set {
            fn find(&self, item: &Q) -> Option<&T> {
                self.get(item)
            }

            fn extract(&mut self, item: &Q) -> Option<T> {
                self.take(item)
            }
        }
    };
}

set_collection!(HashSet<T, S>, [S: BuildHasher + Clone + 'static], [Eq + Hash], HashSet::drain);
set_collection!(BTreeSet<T>, [], [Ord], std::mem::take);
