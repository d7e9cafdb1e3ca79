//! The [`Elements`] of each collection.

use super::order::Traced;
use crate::value::cast;
use crate::value::json::{Elements, canonical, member_name};
use serde::{Serialize, Serializer};
use serde_json::{Result, Value, value};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

/// A collection that can be serialized.
pub trait HasElements {
    const ELEMENTS: &'static Elements;
}

fn to_json<T: Serialize + 'static>(value: &dyn Any) -> Result<Value> {
    serde_json::to_value(Traced::stored(cast::<T>(value)))
}

/// The key that is spelt `name`, for the commonest types of key.
fn key_named<K: 'static>(name: &str) -> Option<Box<dyn Any>> {
    let mut key = None::<K>;
    macro_rules! parse {
        ($($ty:ty),*) => {$(
            if let Some(key) = (&mut key as &mut dyn Any).downcast_mut::<Option<$ty>>() {
                *key = canonical(name);
            }
        )*};
    }
    parse!(String, u8, u16, u32, u64, usize, i32, i64);
    Some(Box::new(key?))
}

macro_rules! list {
    ($list:ident) => {
        impl<T: Serialize + 'static> HasElements for $list<T> {
            const ELEMENTS: &'static Elements = &Elements {
                whole: |list| cast::<Self>(list).iter().map(|item| to_json::<T>(item)).collect(),
                item: to_json::<T>,
                has_places: true,
                order: None,
                name: None,
                key: |_| None,
                len: |list| cast::<Self>(list).len(),
                get: |list, at| Some(cast::<Self>(list).get(at.index()?)?),
            };
        }
    };
}

macro_rules! map {
    ($map:ty, K: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: Serialize + 'static, K: Serialize + 'static + $($bounds)* $($rest)*> HasElements for $map {
            const ELEMENTS: &'static Elements = &Elements {
                whole: |map| {
                    let entries = cast::<Self>(map).iter();
                    value::Serializer.collect_map(entries.map(|(key, item)| (key, Traced::stored(item))))
                },
                item: to_json::<T>,
                has_places: true,
                order: None,
                name: Some(|key| member_name(cast::<K>(key))),
                key: key_named::<K>,
                len: |map| cast::<Self>(map).len(),
                get: |map, at| Some(cast::<Self>(map).get(at.key::<K>()?)?),
            };
        }
    };
}

macro_rules! set {
    ($set:ty, order: $order:expr, T: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: Serialize + 'static + $($bounds)* $($rest)*> HasElements for $set {
            const ELEMENTS: &'static Elements = &Elements {
                whole: to_json::<Self>,
                item: to_json::<T>,
                has_places: false,
                order: $order,
                name: None,
                key: |_| None,
                len: |set| cast::<Self>(set).len(),
                get: |set, at| Some(cast::<Self>(set).iter().nth(at.index()?)?),
            };
        }
    };
}

list!(Vec);
list!(VecDeque);
map!(BTreeMap<K, T>, K: [Ord]);
map!(HashMap<K, T, S>, K: [Eq + Hash], S: BuildHasher + 'static);
set!(BTreeSet<T>, order: Some(|a, b| cast::<T>(a).cmp(cast(b))), T: [Ord]);
set!(HashSet<T, S>, order: None, T: [], S: BuildHasher + 'static);
