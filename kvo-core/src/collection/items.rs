//! The run of elements that an edit carries.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

/// The elements that an edit inserted or removed; use it as a slice.
///
/// One element is stored inline, so the edit for a single push allocates nothing.
///
/// ```
/// use kvo_core::prelude::*;
///
/// let items = Items::from(["a", "b"]);
/// assert_eq!(items, ["a", "b"]);
/// assert_eq!(items.last(), Some(&"b"));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Items<T>(SmallVec<[T; 1]>);

impl<T> Items<T> {
    #[inline]
    pub(crate) fn one(item: T) -> Self {
        Self(SmallVec::from_buf([item]))
    }

    pub(super) fn push(&mut self, item: T) {
        self.0.push(item);
    }

    /// Moves the elements into a `Vec`.
    #[must_use]
    pub fn into_vec(self) -> Vec<T> {
        self.0.into_vec()
    }
}

impl<T> Default for Items<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T> Deref for Items<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: fmt::Debug> fmt::Debug for Items<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: PartialEq<U>, U, const N: usize> PartialEq<[U; N]> for Items<T> {
    fn eq(&self, other: &[U; N]) -> bool {
        **self == *other
    }
}

impl<T> From<Vec<T>> for Items<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
    }
}

impl<T, const N: usize> From<[T; N]> for Items<T> {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T> FromIterator<T> for Items<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T> IntoIterator for Items<T> {
    type Item = T;
    type IntoIter = smallvec::IntoIter<[T; 1]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Items<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
