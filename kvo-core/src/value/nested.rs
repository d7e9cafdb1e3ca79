//! Lists and maps of values, which need no more stack however deep they lie in one another.

use super::Value;
use super::describe::elided;
use crate::raw::discard;
use crate::sync::thread_local;
use crate::{Error, ErrorKind};
use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::{fmt, iter, mem};

/// How many lists and maps deep the code that has to recurse will go.
const MAX_DEPTH: usize = 128;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// The `Vec` of a [`Value::List`] or the `BTreeMap` of a [`Value::Map`], to which it derefs.
///
/// It adds only a destructor that does not recurse. Make one with `into` or `collect`.
///
/// ```
/// use kvo_core::Value;
///
/// let Value::List(mut items) = Value::from([1, 2]) else { unreachable!() };
/// items.push(3.into());
/// assert_eq!(items[2], 3.into());
/// assert_eq!(items.into_inner().len(), 3);
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Nested<C: Default + 'static>(C);

impl<C: Default> Nested<C> {
    /// The collection itself.
    pub fn into_inner(mut self) -> C {
        mem::take(&mut self.0)
    }
}

impl<C: Default> Drop for Nested<C> {
    #[inline(never)]
    fn drop(&mut self) {
        discard(&mut Some(mem::take(&mut self.0)));
    }
}

impl<C: Default> Deref for Nested<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0
    }
}

impl<C: Default> DerefMut for Nested<C> {
    fn deref_mut(&mut self) -> &mut C {
        &mut self.0
    }
}

impl<C: Default> From<C> for Nested<C> {
    fn from(all: C) -> Self {
        Self(all)
    }
}

impl<T, C: Default + FromIterator<T>> FromIterator<T> for Nested<C> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(C::from_iter(items))
    }
}

impl<C: Default + IntoIterator> IntoIterator for Nested<C> {
    type Item = C::Item;
    type IntoIter = C::IntoIter;

    fn into_iter(self) -> C::IntoIter {
        self.into_inner().into_iter()
    }
}

macro_rules! iterate_by_reference {
    ($(&'a $($mut:ident)?),*) => {$(
        impl<'a, C: Default> IntoIterator for &'a $($mut)? Nested<C>
        where
            &'a $($mut)? C: IntoIterator,
        {
            type Item = <&'a $($mut)? C as IntoIterator>::Item;
            type IntoIter = <&'a $($mut)? C as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                (&$($mut)? self.0).into_iter()
            }
        }
    )*};
}

iterate_by_reference!(&'a, &'a mut);

impl<C: Default + fmt::Debug> fmt::Debug for Nested<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        elided(f, |f| self.0.fmt(f))
    }
}

/// Runs `f`, which recurses into a list or a map, unless that lies too deep.
pub(crate) fn descend<R>(f: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    struct Ascend(usize);

    impl Drop for Ascend {
        fn drop(&mut self) {
            DEPTH.with(|depth| depth.set(self.0));
        }
    }

    let above = Ascend(DEPTH.with(|depth| depth.replace(depth.get() + 1)));
    if above.0 >= MAX_DEPTH {
        return Err(
            ErrorKind::TooLarge { what: "levels of lists and maps in a value", limit: MAX_DEPTH }.into()
        );
    }
    f()
}

impl Value {
    pub(super) fn is_nested(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    /// The elements of a list, or the values of a map.
    pub(super) fn items(&self) -> impl Iterator<Item = &Self> {
        let (list, map) = match self {
            Self::List(items) => (&items[..], None),
            Self::Map(entries) => (&[][..], Some(entries.values())),
            _ => (&[][..], None),
        };
        list.iter().chain(map.into_iter().flatten())
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (list, map) = match self {
            Self::List(items) => (&mut items[..], None),
            Self::Map(entries) => (&mut [][..], Some(entries.values_mut())),
            _ => (&mut [][..], None),
        };
        list.iter_mut().chain(map.into_iter().flatten())
    }

    /// This value and all that lie in it, each list or map before its items.
    pub(crate) fn traverse(&self) -> impl Iterator<Item = &Self> {
        let mut open = Vec::new();
        iter::successors(Some(self), move |&last| {
            open.extend(last.is_nested().then(|| last.items()));
            loop {
                match open.last_mut()?.next() {
                    None => open.pop(),
                    next => return next,
                };
            }
        })
    }

    /// Copies a list or a map, one level at a time.
    pub(super) fn clone_nested(&self) -> Self {
        let leaf = |item: &Self| if item.is_nested() { Self::Null } else { item.clone() };
        let level = |all: &Self| match all {
            Self::Map(entries) => {
                Self::Map(entries.iter().map(|(key, item)| (key.clone(), leaf(item))).collect())
            }
            list => Self::List(list.items().map(leaf).collect()),
        };
        let (mut copy, mut waiting) = (Self::Null, Vec::new());
        let mut next = Some((self, &mut copy));
        while let Some((from, to)) = next {
            *to = level(from);
            waiting.extend(iter::zip(from.items(), to.items_mut()).filter(|(item, _)| item.is_nested()));
            next = waiting.pop();
        }
        copy
    }
}
