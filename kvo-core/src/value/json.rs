//! Serializing one element of a collection without the others.

use super::Get;
use serde::{Serialize, Serializer};
use serde_json::{Result, Value, value};
use std::any::Any;
use std::cmp::Ordering;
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
    pub(crate) get: Get,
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
pub(crate) fn canonical<T: FromStr + ToString>(text: &str) -> Option<T> {
    text.parse().ok().filter(|value: &T| value.to_string() == text)
}
