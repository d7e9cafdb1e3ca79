//! Conversions of numbers, `bool` and text.

use std::borrow::Cow;
use std::num::IntErrorKind;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::describe::{lossy, mismatch, unparsable};
use super::{Codec, Scalar, Shape, Value, ValueType};
use crate::Error;

/// The integer that `float` equals, if there is one.
pub(super) fn exact_int(float: f64) -> Option<i128> {
    const LIMIT: f64 = -(i128::MIN as f64);
    (float.fract() == 0.0 && (-LIMIT..LIMIT).contains(&float)).then_some(float as i128)
}

macro_rules! scalar {
    ($kind:ident) => {
        fn codec() -> &'static Codec<Self> {
            const { &Codec::native(Shape::Scalar(Scalar::$kind)) }
        }
    };
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl ValueType for $int {
            #[inline]
            fn to_value(&self) -> Value {
                i128::try_from(*self).map_or_else(|_| Value::opaque(*self), Value::Int)
            }

            #[inline]
            fn from_value(value: &Value) -> Result<Self, Error> {
                let int = match *value {
                    Value::Int(int) => Some(int),
                    Value::F32(float) => exact_int(float.into()),
                    Value::F64(float) => exact_int(float),
                    _ => return value.as_opaque().copied(),
                };
                int.and_then(|int| int.try_into().ok()).ok_or_else(|| lossy::<Self>(value))
            }

            fn from_text(text: &str) -> Result<Self, Error> {
                text.trim().parse().map_err(|_| bad_integer::<Self>(text))
            }

            scalar!(Number);
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// Tells a number that is out of range from text that is not a whole number.
fn bad_integer<T>(text: &str) -> Error {
    match text.trim().parse::<i128>().as_ref().map_err(|error| error.kind()) {
        Ok(_) | Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => lossy::<T>(&text.into()),
        Err(_) => unparsable::<T>(text),
    }
}

macro_rules! floats {
    ($($float:ident $kind:ident)*) => {$(
        impl ValueType for $float {
            #[inline]
            fn to_value(&self) -> Value {
                Value::$kind(*self)
            }

            #[inline]
            fn from_value(value: &Value) -> Result<Self, Error> {
                match *value {
                    Value::F32(float) => Some(float.into()),
                    Value::F64(float) => Some(float as Self).filter(|near| near.is_finite() == float.is_finite()),
                    Value::Int(int) => Some(int as Self).filter(|&near| exact_int(near.into()) == Some(int)),
                    _ => return value.as_opaque().copied(),
                }
                .ok_or_else(|| lossy::<Self>(value))
            }

            fn from_text(text: &str) -> Result<Self, Error> {
                let float: Self = text.trim().parse().map_err(|_| unparsable::<Self>(text))?;
                // Digits that are too large parse as infinity.
                let overflowed = float.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
                if overflowed { Err(lossy::<Self>(&text.into())) } else { Ok(float) }
            }

            scalar!(Number);
        }
    )*};
}

floats!(f32 F32 f64 F64);

impl ValueType for bool {
    #[inline]
    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    #[inline]
    fn from_value(value: &Value) -> Result<Self, Error> {
        match *value {
            Value::Bool(flag) => Ok(flag),
            _ => value.as_opaque().copied(),
        }
    }

    fn from_text(text: &str) -> Result<Self, Error> {
        match &*text.trim().to_ascii_lowercase() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(unparsable::<Self>(text)),
        }
    }

    scalar!(Bool);
}

impl ValueType for char {
    fn to_value(&self) -> Value {
        Value::String(self.to_string())
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        match value {
            Value::String(text) => text.parse().map_err(|_| mismatch::<Self>(value)),
            _ => value.as_opaque().copied(),
        }
    }

    scalar!(Text);
}

macro_rules! texts {
    ($($text:ty, |$this:ident| $to_value:expr;)*) => {$(
        impl ValueType for $text {
            fn to_value(&self) -> Value {
                let $this = self;
                $to_value
            }

            fn from_value(value: &Value) -> Result<Self, Error> {
                match value {
                    Value::String(text) => Ok(text.clone().into()),
                    _ => value.as_opaque().cloned(),
                }
            }

            scalar!(Text);
        }
    )*};
}

texts! {
    String, |text| Value::String(text.clone());
    Box<str>, |text| Value::from(&**text);
    Rc<str>, |text| Value::from(&**text);
    Arc<str>, |text| Value::from(&**text);
    Cow<'static, str>, |text| Value::from(&**text);
    PathBuf, |path| path.to_str().map_or_else(|| Value::opaque(path.clone()), Value::from);
}

/// Reads as text. Text cannot be made `'static`, so only an opaque `&'static str` converts back.
impl ValueType for &'static str {
    fn to_value(&self) -> Value {
        Value::from(*self)
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        value.as_opaque().copied()
    }

    scalar!(Text);
}

/// Converts to and from [`Value::Null`].
impl ValueType for () {
    fn to_value(&self) -> Value {
        Value::Null
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        value.is_null().then_some(()).ok_or_else(|| mismatch::<Self>(value))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.to_value()
    }
}

macro_rules! into_value {
    ($($scalar:ty)*) => {$(
        impl From<$scalar> for Value {
            #[inline]
            fn from(value: $scalar) -> Self {
                value.to_value()
            }
        }
    )*};
}

into_value!(() i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 bool char PathBuf);
