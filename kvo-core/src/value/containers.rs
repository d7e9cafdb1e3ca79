//! Codecs of `Option` and the standard collections, built from the codec of their elements.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::codec::{Form, Native, cast};
use super::describe::{lossy, unparsable};
use super::{Codec, Container, Layout, Place, Shape, Value, ValueType, descend};
use crate::Error;

/// Copies a container that was made opaque as a whole, element by element, since it need not be `Clone`.
fn unwrapped<C: 'static>(codec: &Codec<C>, value: &Value) -> Result<C, Error> {
    (codec.from_value)(&(codec.to_value)(value.as_opaque()?))
}

pub(super) fn option<T: 'static, F: Form<T>>() -> &'static Codec<Option<T>> {
    const {
        &Codec {
            shape: Shape::Optional {
                inner: F::erased,
                get: |option| cast::<Option<T>>(option).as_ref().map(|value| value as _),
            },
            to_value: |option: &Option<T>| option.as_ref().map_or(Value::Null, F::codec().to_value),
            from_value: |value| match value {
                Value::Null => Ok(None),
                Value::Opaque(opaque) if opaque.get::<Option<T>>().is_some() => {
                    unwrapped(option::<T, F>(), value)
                }
                _ => (F::codec().from_value)(value).map(Some),
            },
            link: Some(|option| F::codec().link?(option.as_ref()?)),
            from_text: |text| (!text.is_empty()).then(|| (F::codec().from_text)(text)).transpose(),
        }
    }
}

/// A list or a set.
pub trait Unkeyed: FromIterator<Self::Item> + 'static {
    type Item: 'static;
    const ORDERED: bool;
    fn items(&self) -> impl ExactSizeIterator<Item = &Self::Item>;
}

pub(super) fn unkeyed<C: Unkeyed, F: Form<C::Item>>() -> &'static Codec<C> {
    const {
        &Codec {
            shape: Shape::Collection(Container {
                layout: if C::ORDERED { Layout::List } else { Layout::Set },
                item: F::erased,
                len: |all| cast::<C>(all).items().len(),
                get: |all, segment| {
                    let index = segment.parse().ok().filter(|_| C::ORDERED)?;
                    Some(cast::<C>(all).items().nth(index)?)
                },
                for_each: |all, visit| {
                    let codec = F::codec();
                    for (index, item) in cast::<C>(all).items().enumerate() {
                        visit(if C::ORDERED { Place::Index(index) } else { Place::Member }, codec.peek(item));
                    }
                },
            }),
            to_value: |all: &C| all.items().map(F::codec().to_value).collect(),
            from_value: |value| match value {
                Value::List(items) => descend(|| items.iter().map(F::codec().from_value).collect()),
                _ => unwrapped(unkeyed::<C, F>(), value),
            },
            link: None,
            from_text: |text| Err(unparsable::<C>(text)),
        }
    }
}

/// A map.
pub trait Keyed: FromIterator<(Self::Key, Self::Item)> + 'static {
    type Key: 'static;
    type Item: 'static;
    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Item)>;
    fn lookup(&self, key: &Self::Key) -> Option<&Self::Item>;
}

const fn map_shape<M: Keyed, K: Form<M::Key>, F: Form<M::Item>>() -> Shape {
    Shape::Collection(Container {
        layout: Layout::Map { key: K::erased },
        item: F::erased,
        len: |map| cast::<M>(map).entries().len(),
        get: |map, segment| Some(cast::<M>(map).lookup(&(K::codec().from_text)(segment).ok()?)?),
        for_each: |map, visit| {
            let (keys, items) = (K::codec(), F::codec());
            for (key, item) in cast::<M>(map).entries() {
                visit(Place::Key(keys.peek(key)), items.peek(item));
            }
        },
    })
}

pub(super) fn map<M: Keyed<Key: ValueType>, F: Form<M::Item>>() -> &'static Codec<M> {
    const {
        &Codec {
            shape: map_shape::<M, Native, F>(),
            to_value: |map: &M| {
                let convert = F::codec().to_value;
                Value::Map(
                    map.entries().map(|(key, item)| (key.to_value().into_key(), convert(item))).collect(),
                )
            },
            from_value: |value| {
                let Value::Map(entries) = value else { return unwrapped(map::<M, F>(), value) };
                let convert = F::codec().from_value;
                let entry = |(key, item): (&String, _)| Ok((M::Key::from_text(key)?, convert(item)?));
                let map: M = descend(|| entries.iter().map(entry).collect())?;
                // Two texts, such as "1" and "01", can spell one key.
                if map.entries().len() == entries.len() { Ok(map) } else { Err(lossy::<M>(value)) }
            },
            link: None,
            from_text: |text| Err(unparsable::<M>(text)),
        }
    }
}

/// A map whose keys have no text is opaque as a whole, but its values can still be counted and visited.
pub(super) fn opaque_keyed_map<M: Keyed + Clone, K: Form<M::Key>, F: Form<M::Item>>() -> &'static Codec<M> {
    const { &Codec::opaque(map_shape::<M, K, F>()) }
}

macro_rules! value_type {
    ([$($generics:tt)*] $container:ty => $codec:expr) => {
        impl<$($generics)*> ValueType for $container {
            fn to_value(&self) -> Value {
                (Self::codec().to_value)(self)
            }

            fn from_value(value: &Value) -> Result<Self, Error> {
                (Self::codec().from_value)(value)
            }

            fn from_text(text: &str) -> Result<Self, Error> {
                (Self::codec().from_text)(text)
            }

            fn codec() -> &'static Codec<Self> {
                $codec
            }
        }
    };
}

macro_rules! unkeyed {
    ($container:ty, ordered: $ordered:literal, T: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: 'static + $($bounds)* $($rest)*> Unkeyed for $container {
            type Item = T;
            const ORDERED: bool = $ordered;

            fn items(&self) -> impl ExactSizeIterator<Item = &T> {
                self.iter()
            }
        }

        value_type!([T: ValueType + $($bounds)* $($rest)*] $container => unkeyed::<Self, Native>());
    };
}

macro_rules! keyed {
    ($container:ty, K: [$($bounds:tt)*] $($rest:tt)*) => {
        impl<T: 'static, K: 'static + $($bounds)* $($rest)*> Keyed for $container {
            type Key = K;
            type Item = T;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &T)> {
                self.iter()
            }

            fn lookup(&self, key: &K) -> Option<&T> {
                self.get(key)
            }
        }

        value_type!([T: ValueType, K: ValueType + $($bounds)* $($rest)*] $container => map::<Self, Native>());
    };
}

value_type!([T: ValueType] Option<T> => option::<T, Native>());
unkeyed!(Vec<T>, ordered: true, T: []);
unkeyed!(VecDeque<T>, ordered: true, T: []);
unkeyed!(BTreeSet<T>, ordered: false, T: [Ord]);
unkeyed!(HashSet<T, S>, ordered: false, T: [Eq + Hash], S: BuildHasher + Default + 'static);
keyed!(BTreeMap<K, T>, K: [Ord]);
keyed!(HashMap<K, T, S>, K: [Eq + Hash], S: BuildHasher + Default + 'static);
