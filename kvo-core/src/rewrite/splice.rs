//! The [`Editing`] of each collection.

use crate::collection::{Items, ListEdit, MapEdit, SetEdit};
use crate::edit::Collection;
use crate::key::{Probe, same};
use crate::notice::Edited;
use crate::value::{At, Editing, Get, Splice, cast};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::mem;

/// A collection that has edits.
pub trait Editable: Collection {
    type Item: Clone + 'static;
    const GET: Option<Get>;

    fn edit(&self, splice: &mut Splice) -> Option<Self::Edit>;
}

const fn editing<C: Editable>(differ: fn(&dyn Any, &dyn Any) -> bool) -> Editing {
    Editing {
        copy: |item| Box::new(cast::<C::Item>(item).clone()),
        differ,
        get: C::GET,
        edit: |all, splice| Some(Box::new(Edited::<C>(cast::<C>(all).edit(splice)?))),
    }
}

impl<C: Editable> Probe<C> {
    /// How to change single elements.
    pub fn editing(&self) -> Option<&'static Editing> {
        Some(const { &editing::<C>(|_, _| true) })
    }
}

impl<C: Editable<Item: PartialEq>> Probe<C> {
    /// How to change and compare single elements.
    pub fn comparing_editing(&self) -> Option<&'static Editing> {
        Some(const { &editing::<C>(|a, b| !same::<C::Item>(cast(a), cast(b))) })
    }
}

impl Splice {
    /// Takes the element that is to go in, and leaves the splice that puts `old` back.
    fn invert<T: Clone + 'static>(&mut self, old: Option<&T>) -> Option<T> {
        let new = mem::replace(&mut self.item, old.map(|old| Box::new(old.clone()) as _));
        self.removes = new.is_some();
        new.map(|new| *new.downcast().expect("a key's elements have one type"))
    }
}

macro_rules! list {
    ($list:ident) => {
        impl<T: Clone + 'static> Editable for $list<T> {
            type Item = T;
            const GET: Option<Get> = Some(|list, at| Some(cast::<Self>(list).get(at.index()?)?));

            fn edit(&self, splice: &mut Splice) -> Option<ListEdit<T>> {
                let index = splice.at.index()?.min(self.len());
                let old = self.get(index).filter(|_| splice.removes);
                splice.at = At::Index(index);
                match (old.cloned().map(Items::one), splice.invert(old).map(Items::one)) {
                    (Some(old), Some(new)) => Some(ListEdit::Replace { index, old, new }),
                    (None, Some(items)) => Some(ListEdit::Insert { index, items }),
                    (Some(items), None) => Some(ListEdit::Remove { index, items }),
                    (None, None) => None,
                }
            }
        }
    };
}

macro_rules! map {
    ($map:ty, K: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: Clone + 'static, K: Clone + 'static + $($bounds)* $($rest)*> Editable for $map {
            type Item = T;
            const GET: Option<Get> = Some(|map, at| Some(cast::<Self>(map).get(at.key::<K>()?)?));

            fn edit(&self, splice: &mut Splice) -> Option<MapEdit<K, T>> {
                let key = splice.at.key::<K>()?.clone();
                let old = self.get(&key);
                MapEdit::between(key, old.cloned(), splice.invert(old))
            }
        }
    };
}

macro_rules! set {
    ($set:ty, T: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: Clone + 'static + $($bounds)* $($rest)*> Editable for $set {
            type Item = T;
            const GET: Option<Get> = None;

            fn edit(&self, splice: &mut Splice) -> Option<SetEdit<T>> {
                let member = splice.at.key::<T>()?.clone();
                let old = self.get(&member);
                match (old, splice.invert(old.map(|_| &()))) {
                    (None, Some(())) => Some(SetEdit::Insert { items: Items::one(member) }),
                    (Some(old), None) => Some(SetEdit::Remove { items: Items::one(old.clone()) }),
                    _ => None,
                }
            }
        }
    };
}

list!(Vec);
list!(VecDeque);
map!(BTreeMap<K, T>, K: [Ord]);
map!(HashMap<K, T, S>, K: [Eq + Hash], S: BuildHasher + Clone + 'static);
set!(BTreeSet<T>, T: [Ord]);
set!(HashSet<T, S>, T: [Eq + Hash], S: BuildHasher + Clone + 'static);
