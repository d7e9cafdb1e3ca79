//! Equality of values, with numbers compared by value.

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
