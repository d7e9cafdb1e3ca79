//! The dynamically typed [`Value`], and how each field type converts to and from it.

mod codec;
mod compare;
mod containers;
mod describe;
#[cfg(feature = "json")]
pub(crate) mod json;
mod links;
mod nested;
mod opaque;
mod peek;
mod probe;
mod scalars;
mod splice;
mod variant;
mod word;
mod wrappers;

use std::collections::BTreeMap;

pub use self::codec::{Codec, ValueType};
pub(crate) use self::codec::{Container, EditedItem, Layout, Scalar, Shape, Type, cast};
pub(crate) use self::compare::Alike;
pub(crate) use self::describe::{mismatch, short_type_name};
pub use self::nested::Nested;
pub(crate) use self::nested::descend;
pub use self::opaque::Opaque;
pub(crate) use self::peek::{Peek, Place};
pub use self::probe::CodecProbe;
pub(crate) use self::splice::{At, Editing, Get, Splice};
pub use self::variant::{variant, variant_codec};
pub(crate) use self::word::Word;
pub use self::wrappers::Wrapping;
use crate::{AnyObject, Error};

/// How to serialize single elements of a type, if it is a list or a map.
#[cfg(feature = "json")]
pub(crate) type JsonOps = Option<&'static json::Elements>;
#[cfg(not(feature = "json"))]
pub(crate) type JsonOps = Option<std::convert::Infallible>;

/// A value of any type, as string keys read and write it.
///
/// Numbers compare by value, whatever their variant. Objects and opaque values compare by identity.
///
/// Lists and maps may nest to any depth. Past 128 levels they print as `..`, and converting them to a recursive type or
/// mapping a key over them is [`TooLarge`](crate::ErrorKind::TooLarge).
///
/// It is `Send + Sync` whatever it holds. A local object or a value that is not `Send + Sync` gives
/// [`WrongThread`](crate::ErrorKind::WrongThread) on another thread, and so does a clone of a local object made there.
///
/// ```
/// use kvo_core::Value;
///
/// assert_eq!(Value::from(3_u8), Value::from(3.0));
/// assert_eq!(Value::from(vec![1, 2]).to::<Vec<u64>>()?, [1, 2]);
/// assert!(Value::from(300).to::<u8>().is_err());
/// # Ok::<(), kvo_core::Error>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
// With a narrower tag, the small payloads share its word and a move copies that in pieces.
#[repr(u64)]
pub enum Value {
    /// `None`, a dead weak link, or an element that is not there.
    #[default]
    Null,
    /// A `bool`.
    Bool(bool),
    /// An integer of any width. A `u128` that does not fit is opaque instead.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// Text: a string, a `char` or a path.
    String(String),
    /// The elements of a list or a set.
    List(Nested<Vec<Value>>),
    /// The entries of a map, by the text of their keys.
    Map(Nested<BTreeMap<String, Value>>),
    /// An observable object.
    Object(AnyObject),
    /// A value of any other type; see [`Value::opaque`].
    Opaque(Opaque),
}

impl Value {
    /// Wraps a value of any type, to be taken out again with [`as_opaque`](Self::as_opaque).
    ///
    /// This is the form of every `Clone` field whose type does not implement [`ValueType`].
    ///
    /// ```
    /// use kvo_core::Value;
    /// use std::time::Duration;
    ///
    /// let value = Value::opaque(Duration::from_secs(2));
    /// assert_eq!(value.as_opaque::<Duration>()?.as_secs(), 2);
    /// # Ok::<(), kvo_core::Error>(())
    /// ```
    pub fn opaque<T: 'static>(value: T) -> Self {
        Self::Opaque(Opaque::new(value))
    }

    /// Converts to a Rust type. For an opaque value, use [`as_opaque`](Self::as_opaque).
    ///
    /// Numbers convert when nothing is lost, except that an `f64` rounds to an `f32` as a literal would.
    ///
    /// # Errors
    ///
    /// [`TypeMismatch`](crate::ErrorKind::TypeMismatch) for a value of another sort,
    /// [`Lossy`](crate::ErrorKind::Lossy) for a number that `T` cannot hold, and
    /// [`WrongThread`](crate::ErrorKind::WrongThread) for another thread's local object.
    #[inline]
    pub fn to<T: ValueType>(&self) -> Result<T, Error> {
        T::from_value(self)
    }

    /// Borrows what [`Value::opaque`] wrapped.
    ///
    /// # Errors
    ///
    /// [`TypeMismatch`](crate::ErrorKind::TypeMismatch) unless this is an opaque `T`, and
    /// [`WrongThread`](crate::ErrorKind::WrongThread) if `T` cannot leave the thread that wrapped it.
    pub fn as_opaque<T: 'static>(&self) -> Result<&T, Error> {
        match self {
            Self::Opaque(opaque) => opaque.get(),
            _ => None,
        }
        .unwrap_or_else(|| Err(mismatch::<T>(self)))
    }

    /// Whether this is [`Value::Null`].
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Null => Self::Null,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Int(int) => Self::Int(*int),
            Self::F32(float) => Self::F32(*float),
            Self::F64(float) => Self::F64(*float),
            Self::String(text) => Self::String(text.clone()),
            Self::List(_) | Self::Map(_) => self.clone_nested(),
            Self::Object(object) => object.to_value(),
            Self::Opaque(opaque) => Self::Opaque(opaque.clone()),
        }
    }
}
