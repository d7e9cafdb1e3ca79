//! Serializing or changing one element of a list or a map without the others.

pub(crate) use super::codec::cast;
use crate::notice::Payload;
use serde::{Serialize, Serializer};
use serde_json::{Result, Value, value};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::str::FromStr;

type ToJson<T = Value> = fn(&dyn Any) -> Result<T>;

/// The JSON form of one collection type.
#[derive(Clone, Copy)]
pub struct Elements {
    pub(crate) whole: ToJson,
    pub(crate) item: ToJson,
    /// False for a set, whose elements have no position that an edit could name.
    pub(crate) has_places: bool,
    /// The member name of a key, for a map.
    pub(crate) name: Option<ToJson<String>>,
    /// The element that a pointer's segment names, if it can be found without a search.
    pub(crate) get: for<'a> fn(&'a dyn Any, &str) -> Option<&'a dyn Any>,
    /// `None` if the elements cannot be copied.
    pub(crate) editing: Option<Editing>,
}

/// How to change single elements.
#[derive(Clone, Copy)]
pub struct Editing {
    pub(crate) copy: fn(&dyn Any) -> Box<dyn Any>,
    pub(crate) len: fn(&dyn Any) -> usize,
    /// Whether the place that a segment names can be found without a search.
    pub(crate) accepts: fn(&str) -> bool,
    /// The edit that makes a splice in the collection as it is now. The splice becomes its own inverse.
    pub(crate) edit: fn(&dyn Any, &mut Splice) -> Option<Box<dyn Payload>>,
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

/// Takes an element out, puts one in, or both.
pub(crate) struct Splice {
    pub(crate) place: Place,
    pub(crate) removes: bool,
    pub(crate) item: Option<Box<dyn Any>>,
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
pub(crate) fn key_named<K: 'static>(name: &str) -> Option<K> {
    let mut key = None::<K>;
    macro_rules! parse {
        ($($ty:ty),*) => {$(
            if let Some(key) = (&mut key as &mut dyn Any).downcast_mut::<Option<$ty>>() {
                *key = canonical(name);
            }
        )*};
    }
    parse!(String, u8, u16, u32, u64, usize, i32, i64);
    key
}

macro_rules! list {
    ($list:ident) => {
        impl<T: Serialize + 'static> HasElements for $list<T> {
            const ELEMENTS: &'static Elements = &Elements {
                whole: to_json::<Self>,
                item: to_json::<T>,
                has_places: true,
                name: None,
                editing: None,
                get: |list, segment| Some(cast::<Self>(list).get(array_index(segment)?)?),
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
                name: Some(|key| member_name(cast::<K>(key))),
                editing: None,
                get: |map, segment| Some(cast::<Self>(map).get(&key_named::<K>(segment)?)?),
            };
        }
    };
}

macro_rules! set {
    ($set:ident $(, $hasher:ident)?) => {
        impl<T: Serialize + 'static $(, $hasher: BuildHasher + 'static)?> HasElements for $set<T $(, $hasher)?> {
            const ELEMENTS: &'static Elements = &Elements {
                whole: to_json::<Self>,
                item: to_json::<T>,
                has_places: false,
                name: None,
                editing: None,
                get: |_, _| None,
            };
        }
    };
}

list!(Vec);
list!(VecDeque);
map!(BTreeMap<K, T>, K: [Ord]);
map!(HashMap<K, T, S>, K: [Eq + Hash], S: BuildHasher + 'static);
set!(BTreeSet);
set!(HashSet, S);
