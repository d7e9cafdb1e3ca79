//! Learning a struct's JSON form from its own `Serialize` impl.
//!
//! A member is known to be a key when serde is handed a reference to that very field. Such a member can be left out,
//! which is what keeps the cost of one write apart from the size of its neighbours.

use super::order::{Origin, Traced, Tracer};
use crate::class::{Class, KeyInfo};
use crate::model::{Data, Observable, part};
use crate::value::json::member_name;
use serde::ser::{Error as _, SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Map, Result, Value, value};
use std::any::type_name;
use std::borrow::Cow;
use std::{mem, ptr};

/// Where the value of a member comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// It is this field, in the form of its type.
    Key(&'static KeyInfo),
    /// It is made from one field by `#[serde(with)]`.
    Adapted,
    /// It is an entry of this flattened map, as are all that follow. Leaving out the first leaves out the rest.
    Rest(&'static KeyInfo),
    Unknown,
}

/// The name of a member.
pub(crate) type Name = Cow<'static, str>;

/// Says whether to serialize the member with this name.
pub(crate) type Filter<'a> = &'a dyn Fn(&str, Source) -> bool;

/// [`form_of`] for one struct.
pub(crate) type Former = fn(&dyn Data, Filter<'_>) -> Result<Form>;

#[derive(Default)]
pub(crate) struct Form {
    /// Without the members that were left out.
    pub(crate) value: Value,
    /// The members that are keys, also those that were left out.
    pub(crate) keys: Vec<(Name, &'static KeyInfo)>,
    pub(crate) left_out: Vec<Name>,
    /// The members that `skip_serializing_if` hid.
    pub(crate) hidden: Vec<&'static str>,
    /// The flattened map whose entries come last.
    pub(crate) rest: Option<&'static KeyInfo>,
    /// With such a map, the names of the members that are not its entries.
    pub(crate) others: Vec<String>,
    /// Its entries were left out.
    pub(crate) is_cut: bool,
    /// One of its entries has the name of another member.
    pub(crate) collides: bool,
}

impl Form {
    pub(crate) fn has(&self, member: &str) -> bool {
        self.value.get(member).is_some()
    }

    pub(crate) fn leaves_out(&self, member: &str) -> bool {
        self.left_out.iter().any(|name| name == member)
    }
}

pub(crate) fn form_of<T: Observable + Serialize>(data: &dyn Data, filter: Filter<'_>) -> Result<Form> {
    let field = |&key: &&'static KeyInfo| Some((ptr::from_ref(key.storage()?.slot(data)).addr(), key));
    let mut fields: Vec<_> = Class::of::<T>().key_table().iter().filter_map(field).collect();
    fields.sort_unstable_by_key(|&(address, _)| address);
    let rest = T::FLATTENED_LAST.map(|index| Class::of::<T>().key_at(index));
    let mut form =
        Form { rest: rest.filter(|key| key.json.is_some_and(|map| map.name.is_some())), ..Form::default() };
    let mut map = Map::new();
    let members = Members {
        data,
        origin: Origin::stored(part::<T>(data)),
        fields,
        filter,
        form: &mut form,
        map: &mut map,
        in_rest: false,
        name: String::new(),
    };
    let value = part::<T>(data).serialize(members);
    form.value = if form.is_cut { map.into() } else { value? };
    Ok(form)
}

/// serde_json's serializer to a `Value`, except for the outermost struct or map.
pub(super) struct Members<'a> {
    data: &'a dyn Data,
    origin: Origin,
    /// Sorted by address.
    fields: Vec<(usize, &'static KeyInfo)>,
    filter: Filter<'a>,
    form: &'a mut Form,
    map: &'a mut Map<String, Value>,
    /// The entries of the form's `rest` have begun.
    in_rest: bool,
    /// Of the member whose value comes next.
    name: String,
}

impl Members<'_> {
    fn source<T: ?Sized>(&self, value: &T) -> Source {
        if let Some(key) = self.form.rest.filter(|_| self.in_rest) {
            return Source::Rest(key);
        }
        let (address, ty) = (ptr::from_ref(value).addr(), type_name::<T>());
        let first = self.fields.partition_point(|field| field.0 < address);
        let mut here = self.fields[first..].iter().take_while(|field| field.0 == address);
        match here.find(|field| field.1.type_name() == ty) {
            Some(&(_, key)) => Source::Key(key),
            // If serde renames its wrapper, such members are merely serialized more often than they need be.
            None if ty.contains("::__SerializeWith") => Source::Adapted,
            None => Source::Unknown,
        }
    }

    fn add<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<()> {
        let source = self.source(value);
        match source {
            Source::Key(key) => self.form.keys.push((name.clone(), key)),
            // Only an error stops serde from going through the map.
            Source::Rest(_) if !(self.filter)(&name, source) => {
                self.form.is_cut = true;
                return Err(Error::custom(""));
            }
            Source::Rest(_) => self.form.collides |= self.form.others.iter().any(|other| *other == name),
            Source::Adapted | Source::Unknown => {}
        }
        if self.form.rest.is_some() && !self.in_rest {
            self.form.others.push(name.to_string());
        }
        if (self.filter)(&name, source) {
            let value = match source {
                Source::Key(key @ KeyInfo { json: Some(elements), .. }) => {
                    (elements.whole)(key.field().slot(self.data))
                }
                Source::Key(_) | Source::Rest(_) => serde_json::to_value(Traced::stored(value)),
                Source::Adapted | Source::Unknown => serde_json::to_value(self.origin.part(value)),
            };
            self.map.insert(name.into_owned(), value?);
        } else {
            self.form.left_out.push(name);
        }
        Ok(())
    }
}

macro_rules! delegate {
    ($($method:ident $(<$value:ident>)? ($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, $($argument: $ty),*) -> Result<$output> {
            Tracer::new(value::Serializer, self.origin).$method($($argument),*)
        }
    )*};
    ($($method:ident: $ty:ty),*) => { delegate!($($method(value: $ty) -> Value;)*); };
}

type Text = &'static str;

impl Serializer for Members<'_> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = <Tracer<value::Serializer> as Serializer>::SerializeSeq;
    type SerializeTuple = <Tracer<value::Serializer> as Serializer>::SerializeTuple;
    type SerializeTupleStruct = <Tracer<value::Serializer> as Serializer>::SerializeTupleStruct;
    type SerializeTupleVariant = <Tracer<value::Serializer> as Serializer>::SerializeTupleVariant;
    type SerializeStructVariant = <Tracer<value::Serializer> as Serializer>::SerializeStructVariant;
    type SerializeMap = Self;
    type SerializeStruct = Self;

    delegate!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    delegate!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);
    delegate!(serialize_f32: f32, serialize_f64: f64, serialize_bool: bool, serialize_char: char);
    delegate!(serialize_str: &str, serialize_bytes: &[u8], serialize_unit_struct: Text);
    delegate! {
        serialize_none() -> Value;
        serialize_unit() -> Value;
        serialize_unit_variant(name: Text, index: u32, variant: Text) -> Value;
        serialize_newtype_variant<T>(name: Text, index: u32, variant: Text, value: &T) -> Value;
        serialize_seq(len: Option<usize>) -> Self::SerializeSeq;
        serialize_tuple(len: usize) -> Self::SerializeTuple;
        serialize_tuple_struct(name: Text, len: usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(name: Text, index: u32, variant: Text, len: usize) -> Self::SerializeTupleVariant;
        serialize_struct_variant(name: Text, index: u32, variant: Text, len: usize) -> Self::SerializeStructVariant;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Text, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    /// A `transparent` struct hands over its only field.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Value> {
        let ty = type_name::<I>().strip_prefix('&');
        let is_field = matches!(self.fields[..], [(_, key)] if ty == Some(key.type_name()));
        let origin = if is_field { Origin::stored(&items) } else { self.origin };
        Tracer::new(value::Serializer, origin).collect_seq(items)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: Text, _: usize) -> Result<Self> {
        Ok(self)
    }
}

impl SerializeStruct for Members<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Text, value: &T) -> Result<()> {
        self.add(name.into(), value)
    }

    fn skip_field(&mut self, name: Text) -> Result<()> {
        self.form.hidden.push(name);
        Ok(())
    }

    fn end(self) -> Result<Value> {
        Ok(mem::take(self.map).into())
    }
}

impl SerializeMap for Members<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        // serde names a field with a `str`, and an entry with a reference to its key.
        let is_entry = type_name::<T>().starts_with('&');
        if self.in_rest && !is_entry {
            self.form.rest = None;
        }
        self.in_rest = is_entry;
        member_name(key).map(|name| self.name = name)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let name = mem::take(&mut self.name);
        self.add(name.into(), value)
    }

    fn end(self) -> Result<Value> {
        Ok(mem::take(self.map).into())
    }
}
