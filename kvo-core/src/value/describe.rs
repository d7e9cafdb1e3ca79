//! Values and type names as text, for people.

use std::any::type_name;
use std::fmt::{self, Display, Write};

use super::{Value, descend};
use crate::{Error, ErrorKind};

/// Text as it is, numbers as Rust prints them, and `null`. Inside a list or a map, text is quoted.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.pad("null"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::F32(float) => float.fmt(f),
            Self::F64(float) => float.fmt(f),
            Self::String(text) => text.fmt(f),
            Self::List(items) => elided(f, |f| f.debug_list().entries(items.iter().map(Quoted)).finish()),
            Self::Map(entries) => {
                elided(f, |f| f.debug_map().entries(entries.iter().map(|(k, v)| (k, Quoted(v)))).finish())
            }
            Self::Object(object) => write!(f, "{object:?}"),
            Self::Opaque(opaque) => write!(f, "{opaque:?}"),
        }
    }
}

/// Writes a list or a map, or `..` if it lies too deep.
pub(super) fn elided(
    f: &mut fmt::Formatter<'_>,
    write: impl FnOnce(&mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    descend(|| Ok(write(f))).unwrap_or_else(|_| f.write_str(".."))
}

struct Quoted<'a>(&'a Value);

impl fmt::Debug for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => write!(f, "{text:?}"),
            other => Display::fmt(other, f),
        }
    }
}

impl Value {
    /// The path segment that names a map entry with this key.
    pub(crate) fn into_key(self) -> String {
        match self {
            Self::String(text) => text,
            Self::Null => String::new(),
            other => other.as_opaque::<u128>().map_or_else(|_| other.to_string(), u128::to_string),
        }
    }

    /// A description of bounded length, for an error.
    pub(crate) fn brief(&self) -> String {
        let mut text = Clipped(String::new());
        let whole = match self {
            Self::Object(object) => write!(text, "an object of class {}", object.class().name()),
            _ => write!(text, "{:?}", Quoted(self)),
        };
        if whole.is_ok() { text.0 } else { text.0 + "..." }
    }
}

/// Stops the formatting once it is full, so that a huge value costs no more than a small one.
struct Clipped(String);

impl Write for Clipped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|c| (self.0.len() < 60).then(|| self.0.push(c)).ok_or(fmt::Error))
    }
}

/// Drops the module paths: `alloc::vec::Vec<app::Row>` becomes `Vec<Row>`.
pub(crate) fn short_type_name(name: &str) -> String {
    name.split_inclusive(|c: char| !(c.is_alphanumeric() || "_:{}".contains(c)))
        .filter_map(|path| path.rsplit("::").next())
        .collect()
}

#[cold]
pub(crate) fn mismatch<T: ?Sized>(value: &Value) -> Error {
    if value.is_overflow() {
        return ErrorKind::Overflow.into();
    }
    ErrorKind::TypeMismatch { expected: short_type_name(type_name::<T>()), found: value.brief() }.into()
}

#[cold]
pub(super) fn lossy<T>(value: &Value) -> Error {
    ErrorKind::Lossy { expected: short_type_name(type_name::<T>()), found: value.brief() }.into()
}

#[cold]
pub(super) fn unparsable<T>(text: &str) -> Error {
    mismatch::<T>(&text.into())
}
