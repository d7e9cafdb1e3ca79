//! Learning, while a value is serialized, which of its arrays have the same order in every copy of it.
//!
//! serde shows a `HashSet` just as it shows a `Vec`, and a `Serialize` impl may copy one into the other. So an array
//! counts as ordered only if it is a tuple, or an ordered collection that is seen to be stored in the object. Any other
//! ends in a [mark](sketch::unordered_mark), if the sketch asks for those.

use super::sketch;
use serde::ser::{self, Serialize, Serializer};
use serde_json::Value;
use std::any::type_name;
use std::ops::Range;
use std::ptr;

// If one of these types is renamed, its arrays are merely replaced whole.
const POINTERS: [&str; 4] = ["&", "alloc::boxed::Box<", "alloc::rc::Rc<", "alloc::sync::Arc<"];
const ORDERED: [&str; 6] = [
    "alloc::vec::Vec<",
    "alloc::collections::vec_deque::",
    "alloc::collections::btree::",
    "alloc::collections::linked_list::",
    "serde_json::value::Value",
    "[",
];
const OTHER_HOLDERS: [&str; 3] = ["std::collections::hash::", "core::option::Option<", "("];

/// The addresses that a value takes up.
pub(super) fn bytes_of<T: ?Sized>(value: &T) -> Range<usize> {
    let start = ptr::from_ref(value).addr();
    start..start + size_of_val(value)
}

/// What is known of a value that is being serialized.
#[derive(Clone)]
pub(super) struct Origin {
    ty: &'static str,
    bytes: Range<usize>,
    /// It is part of an object, and was not made for the occasion.
    is_stored: bool,
}

impl Origin {
    pub(super) fn stored<T: ?Sized>(value: &T) -> Self {
        Self { ty: type_name::<T>(), bytes: bytes_of(value), is_stored: true }
    }

    fn is_any_of(&self, types: &[&str]) -> bool {
        let mut ty = self.ty;
        while let Some(target) = POINTERS.iter().find_map(|pointer| ty.strip_prefix(pointer)) {
            ty = target;
        }
        types.iter().any(|prefix| ty.starts_with(prefix))
    }

    /// A value that this one hands to the serializer.
    pub(super) fn part<'a, T: ?Sized>(&self, value: &'a T) -> Traced<'a, T> {
        let origin = Self::stored(value);
        let lies_in = |bytes: &Range<usize>| bytes.contains(&origin.bytes.start);
        let is_own = || lies_in(&self.bytes) || self.is_any_of(&ORDERED) || self.is_any_of(&OTHER_HOLDERS);
        let is_stored = self.is_stored && is_own() || lies_in(&sketch::inlined_bytes());
        Traced(value, Self { is_stored, ..origin })
    }
}

/// A value that serializes through a [`Tracer`].
pub(super) struct Traced<'a, T: ?Sized>(&'a T, Origin);

impl<'a, T: ?Sized> Traced<'a, T> {
    pub(super) fn stored(value: &'a T) -> Self {
        Self(value, Origin::stored(value))
    }
}

impl<T: Serialize + ?Sized> Serialize for Traced<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Tracer::new(serializer, self.1.clone()))
    }
}

/// A serializer, or its state within a compound value, that marks the arrays of unknown order.
pub(super) struct Tracer<S> {
    inner: S,
    origin: Origin,
}

impl<S> Tracer<S> {
    pub(super) fn new(inner: S, origin: Origin) -> Self {
        Self { inner, origin }
    }
}

/// Takes the mark off an array of a sketch, and returns whether it had one.
pub(crate) fn unmark(values: &mut Vec<Value>) -> bool {
    values.pop_if(|last| sketch::is_mark(last)).is_some()
}

/// An array of a sketch, without its mark.
pub(crate) fn unmarked(values: &[Value]) -> &[Value] {
    values.split_last().filter(|(last, _)| sketch::is_mark(last)).map_or(values, |(_, rest)| rest)
}

macro_rules! plain {
    ($($method:ident($($argument:ident: $ty:ty),*)),*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
    ($($method:ident: $ty:ty),*) => { plain!($($method(value: $ty)),*); };
}

macro_rules! wrapping {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($argument: $ty,)* value: &T) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument,)* &self.origin.part(value))
        }
    )*};
}

macro_rules! opening {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $state:ident;)*) => {$(
        type $state = Tracer<S::$state>;

        fn $method(self, $($argument: $ty),*) -> Result<Self::$state, S::Error> {
            Ok(Tracer::new(self.inner.$method($($argument),*)?, self.origin))
        }
    )*};
}

type Name = &'static str;

impl<S: Serializer> Serializer for Tracer<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    plain!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    plain!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);
    plain!(serialize_f32: f32, serialize_f64: f64, serialize_bool: bool, serialize_char: char);
    plain!(serialize_str: &str, serialize_unit_struct: Name);
    plain!(serialize_none(), serialize_unit(), serialize_unit_variant(name: Name, index: u32, variant: Name));
    wrapping! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }
    opening! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant;
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<S::Ok, S::Error> {
        self.collect_seq(bytes)
    }
}

macro_rules! compound {
    ($($state:ident::$method:ident($($argument:ident: $ty:ty)?);)*) => {$(
        impl<S: ser::$state> ser::$state for Tracer<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($argument: $ty,)? value: &T) -> Result<(), S::Error> {
                self.inner.$method($($argument,)? &self.origin.part(value))
            }

            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

compound! {
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name: Name);
    SerializeStructVariant::serialize_field(name: Name);
}

impl<S: ser::SerializeSeq> ser::SerializeSeq for Tracer<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        self.inner.serialize_element(&self.origin.part(value))
    }

    fn end(mut self) -> Result<S::Ok, S::Error> {
        if !(self.origin.is_stored && self.origin.is_any_of(&ORDERED))
            && let Some(mark) = sketch::unordered_mark()
        {
            self.inner.serialize_element(mark)?;
        }
        self.inner.end()
    }
}

impl<S: ser::SerializeMap> ser::SerializeMap for Tracer<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        self.inner.serialize_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        self.inner.serialize_value(&self.origin.part(value))
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        self.inner.end()
    }
}
