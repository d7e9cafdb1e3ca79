//! Learning from a struct's `Deserialize` impl which type it reads a member as.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{DeserializeSeed, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use std::any::type_name;

/// The name of that type, if the impl is derived and builds the struct directly. It is the field's own type unless
/// the member is flattened or has an attribute such as `deserialize_with`.
pub(super) fn member_type<'de, T: Deserialize<'de>>(name: &str) -> Option<&'static str> {
    let mut inquiry = Inquiry { owner: type_name::<T>(), name, answer: None };
    _ = T::deserialize(&mut inquiry);
    inquiry.answer
}

/// Offers one member, and fails once it has seen what is asked of it.
struct Inquiry<'a> {
    owner: &'static str,
    name: &'a str,
    answer: Option<&'static str>,
}

impl<'de> Deserializer<'de> for &mut Inquiry<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        // If serde renames its visitor, collections are merely set whole.
        let is_derived = type_name::<V>().contains("::__Visitor") && type_name::<V::Value>() == self.owner;
        if is_derived { visitor.visit_map(self) } else { Err(Error::custom("")) }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Inquiry<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        seed.deserialize(StrDeserializer::new(self.name)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, _: V) -> Result<V::Value, Error> {
        self.answer = Some(type_name::<V::Value>());
        Err(Error::custom(""))
    }
}
