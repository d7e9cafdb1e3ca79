//! What `#[derive(ValueType)]` calls.

use super::{Codec, Scalar, Shape, Value, ValueType};
use crate::{Error, ErrorKind};

/// The variant that a value names.
pub fn variant<E: ValueType, const N: usize>(value: &Value, variants: [(&str, E); N]) -> Result<E, Error> {
    let names = variants.each_ref().map(|&(name, _)| name);
    let named = value.as_opaque::<E>().ok().map(E::to_value);
    let position = match named.as_ref().unwrap_or(value) {
        Value::String(text) => (names.iter().position(|&name| name == text.trim()))
            .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()))),
        _ => None,
    };
    position.and_then(|position| variants.into_iter().nth(position)).map(|(_, variant)| variant).ok_or_else(
        || {
            ErrorKind::TypeMismatch { expected: format!("one of {}", names.join(", ")), found: value.brief() }
                .into()
        },
    )
}

/// The codec of an enum that converts to text.
pub fn variant_codec<E: ValueType>() -> &'static Codec<E> {
    const { &Codec::native(Shape::Scalar(Scalar::Text)) }
}
