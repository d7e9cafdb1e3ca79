//! Serializing one element of a collection without the others.

use super::{At, cast};
use serde::{Serialize, Serializer};
use serde_json::{Result, Value, value};
use std::any::Any;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::str::FromStr;

type ToJson<T = Value> = fn(&dyn Any) -> Result<T>;
pub(crate) type Order = fn(&dyn Any, &dyn Any) -> Ordering;

/// The JSON form of one collection type.
#[derive(Clone, Copy)]
pub struct Elements {
    pub(crate) whole: ToJson,
    pub(crate) item: ToJson,
    /// False for a set, whose elements have no position that an edit could name.
    pub(crate) has_places: bool,
    /// Of the members of a sorted set.
    pub(crate) order: Option<Order>,
    /// The member name of a key, for a map.
    pub(crate) name: Option<ToJson<String>>,
    /// The key with a member name, if it is of one of the commonest types.
    pub(crate) key: fn(&str) -> Option<Box<dyn Any>>,
    pub(crate) len: fn(&dyn Any) -> usize,
    /// In a set, it steps over the elements before.
    pub(crate) get: for<'a> fn(&'a dyn Any, &At) -> Option<&'a dyn Any>,
}

/// Where an element is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Index(usize),
    Name(String),
}

impl Place {
    pub(crate) fn segment(&self) -> String {
        match self {
            Self::Index(index) => index.to_string(),
            Self::Name(name) => name.clone(),
        }
    }
}

/// A collection that can be serialized.
pub trait HasElements {
    const ELEMENTS: &'static Elements;
}

fn to_json<T: Serialize + 'static>(value: &dyn Any) -> Result<Value> {
    serde_json::to_value(cast::<T>(value))
}

/// What serde_json calls the member with this key.
pub(crate) fn member_name<K: Serialize + ?Sized>(key: &K) -> Result<String> {
    let Value::Object(map) = value::Serializer.collect_map([(key, ())])? else { unreachable!("it is a map") };
    Ok(map.into_iter().map(|(name, _)| name).collect())
}

/// The array index that a segment spells, without a sign or leading zeros.
pub(crate) fn array_index(segment: &str) -> Option<usize> {
    canonical(segment)
}

/// The value that is written exactly as `text`.
fn canonical<T: FromStr + ToString>(text: &str) -> Option<T> {
    text.parse().ok().filter(|value: &T| value.to_string() == text)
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
                whole: to_json::<Self>,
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
                whole: to_json::<Self>,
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
