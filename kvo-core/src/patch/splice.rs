//! Adding, removing or replacing one element of a list or a map whose type has been erased.

use crate::collection::{Items, ListEdit, MapEdit};
use crate::edit::Collection;
use crate::key::Probe;
use crate::notice::{Edited, Payload};
use crate::value::json::{Editing, Elements, HasElements, Place, Splice, cast, key_named};
use std::any::Any;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::mem;

/// A list or a map that has edits.
pub trait Editable: Collection + HasElements {
    const EDITING: Editing;
}

impl<V: Editable> Probe<V> {
    /// How to serialize and edit single elements.
    pub fn editable_json(&self) -> Option<&'static Elements> {
        Some(const { &Elements { editing: Some(V::EDITING), ..*V::ELEMENTS } })
    }
}

fn copy<T: Clone + 'static>(item: &dyn Any) -> Box<dyn Any> {
    Box::new(cast::<T>(item).clone())
}

/// Takes the element that is to go in, and leaves the splice that puts `old` back.
fn invert<T: Clone + 'static>(splice: &mut Splice, old: Option<&T>) -> Option<T> {
    let new = mem::replace(&mut splice.item, old.map(|old| copy::<T>(old)));
    splice.removes = new.is_some();
    new.map(|new| *new.downcast().expect("a key's elements have one type"))
}

macro_rules! list {
    ($list:ident) => {
        impl<T: Clone + 'static> Editable for $list<T>
        where
            Self: HasElements,
        {
            const EDITING: Editing = Editing {
                copy: copy::<T>,
                len: |list| cast::<Self>(list).len(),
                accepts: |_| true,
                edit: |list, splice| {
                    let (list, Place::Index(index)) = (cast::<Self>(list), &mut splice.place) else {
                        return None;
                    };
                    *index = list.len().min(*index);
                    let (index, old) = (*index, list.get(*index).filter(|_| splice.removes));
                    let edit = match (old.cloned().map(Items::one), invert(splice, old).map(Items::one)) {
                        (Some(old), Some(new)) => ListEdit::Replace { index, old, new },
                        (None, Some(items)) => ListEdit::Insert { index, items },
                        (Some(items), None) => ListEdit::Remove { index, items },
                        (None, None) => return None,
                    };
                    Some(Box::new(Edited::<Self>(edit)) as Box<dyn Payload>)
                },
            };
        }
    };
}

macro_rules! map {
    ($map:ty, K: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: Clone + 'static, K: Clone + 'static + $($bounds)* $($rest)*> Editable for $map
        where
            Self: HasElements,
        {
            const EDITING: Editing = Editing {
                copy: copy::<T>,
                len: |map| cast::<Self>(map).len(),
                accepts: |name| key_named::<K>(name).is_some(),
                edit: |map, splice| {
                    let Place::Name(name) = &splice.place else { return None };
                    let key = key_named::<K>(name)?;
                    let old = cast::<Self>(map).get(&key);
                    let edit = MapEdit::between(key, old.cloned(), invert(splice, old))?;
                    Some(Box::new(Edited::<Self>(edit)) as Box<dyn Payload>)
                },
            };
        }
    };
}

list!(Vec);
list!(VecDeque);
map!(BTreeMap<K, T>, K: [Ord]);
map!(HashMap<K, T, S>, K: [Eq + Hash], S: BuildHasher + Clone + 'static);
