//! Equality of values, with numbers compared by value.

use std::hash::{Hash, Hasher};
use std::iter;

use super::Value;
use super::scalars::exact_int;

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::F32(a), b) | (b, Self::F32(a)) => Self::F64((*a).into()) == *b,
            (Self::F64(a), Self::F64(b)) => a == b,
            (Self::F64(a), Self::Int(b)) | (Self::Int(b), Self::F64(a)) => exact_int(*a) == Some(*b),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::List(_) | Self::Map(_), _) => self.matches(other, Self::eq),
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Opaque(a), Self::Opaque(b)) => a == b,
            _ => false,
        }
    }
}

/// A value for which NaN equals NaN, so that it can be in a set.
pub(crate) struct Alike<'a>(pub(crate) &'a Value);

impl PartialEq for Alike<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.matches(other.0, |a, b| a == b || a.is_nan() && b.is_nan())
    }
}

impl Eq for Alike<'_> {}

impl Hash for Alike<'_> {
    fn hash<S: Hasher>(&self, state: &mut S) {
        self.0.traverse().for_each(|value| match (value, value.float()) {
            (_, Some(float)) => match exact_int(float) {
                Some(int) => int.hash(state),
                None => (!float.is_nan()).then_some(float.to_bits()).hash(state),
            },
            (Value::Int(int), _) => int.hash(state),
            (Value::Bool(flag), _) => flag.hash(state),
            (Value::String(text), _) => text.hash(state),
            (Value::List(items), _) => items.len().hash(state),
            (Value::Map(entries), _) => entries.keys().for_each(|key| key.hash(state)),
            (Value::Object(object), _) => object.hash(state),
            (Value::Opaque(opaque), _) => opaque.address().hash(state),
            _ => state.write_u8(0),
        });
    }
}

impl Value {
    /// Whether both have the same lists and maps, and what else lies in them is pairwise the `same`.
    fn matches(&self, other: &Self, same: fn(&Self, &Self) -> bool) -> bool {
        iter::zip(self.traverse(), other.traverse()).all(|pair| match pair {
            (Self::List(a), Self::List(b)) => a.len() == b.len(),
            (Self::Map(a), Self::Map(b)) => a.keys().eq(b.keys()),
            (a, b) => !a.is_nested() && same(a, b),
        })
    }

    fn is_nan(&self) -> bool {
        self.float().is_some_and(f64::is_nan)
    }

    fn float(&self) -> Option<f64> {
        match *self {
            Self::F32(float) => Some(float.into()),
            Self::F64(float) => Some(float),
            _ => None,
        }
    }
}
