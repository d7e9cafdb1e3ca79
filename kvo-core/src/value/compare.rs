//! Equality of values, with numbers compared by value.

use std::hash::{Hash, Hasher};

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
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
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
        let is_nan = |value: &Value| value.float().is_some_and(f64::is_nan);
        match (self.0, other.0) {
            (Value::List(a), Value::List(b)) => a.iter().map(Alike).eq(b.iter().map(Alike)),
            (Value::Map(a), Value::Map(b)) => {
                a.keys().eq(b.keys()) && a.values().map(Alike).eq(b.values().map(Alike))
            }
            (a, b) => a == b || is_nan(a) && is_nan(b),
        }
    }
}

impl Eq for Alike<'_> {}

impl Hash for Alike<'_> {
    fn hash<S: Hasher>(&self, state: &mut S) {
        match (self.0, self.0.float()) {
            (_, Some(float)) => match exact_int(float) {
                Some(int) => int.hash(state),
                None => (!float.is_nan()).then_some(float.to_bits()).hash(state),
            },
            (Value::Int(int), _) => int.hash(state),
            (Value::Bool(flag), _) => flag.hash(state),
            (Value::String(text), _) => text.hash(state),
            (Value::List(items), _) => items.iter().for_each(|item| Alike(item).hash(state)),
            (Value::Map(entries), _) => entries.iter().for_each(|(key, item)| (key, Alike(item)).hash(state)),
            (Value::Object(object), _) => object.hash(state),
            (Value::Opaque(opaque), _) => opaque.address().hash(state),
            _ => state.write_u8(0),
        }
    }
}

impl Value {
    fn float(&self) -> Option<f64> {
        match *self {
            Self::F32(float) => Some(float.into()),
            Self::F64(float) => Some(float),
            _ => None,
        }
    }
}
