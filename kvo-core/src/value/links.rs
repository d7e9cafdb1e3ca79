//! Conversions of handles, weak links, erased objects and classes.

use super::{Codec, Shape, Value, ValueType, mismatch};
use crate::model::object_of;
use crate::{AnyObject, Class, Error, ErrorKind, Reference, WeakRef};

/// Stands in for another thread's local object, which cannot be copied.
struct ForeignObject;

impl Value {
    /// Whether this is a local object of another thread, or a copy of one.
    pub(crate) fn is_foreign(&self) -> bool {
        match self {
            Self::Object(object) => !object.is_reachable(),
            Self::Opaque(opaque) => opaque.get::<ForeignObject>().is_some(),
            _ => false,
        }
    }
}

impl ValueType for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        if value.traverse().any(Self::is_foreign) {
            Err(ErrorKind::WrongThread.into())
        } else {
            Ok(value.clone())
        }
    }
}

impl<V: ValueType> Codec<V> {
    const fn to_object<H: Reference>(weak: bool, link: fn(&V) -> Option<AnyObject>) -> Self {
        Self { link: Some(link), ..Self::native(Shape::Object { class: Some(Class::of::<H::Model>), weak }) }
    }
}

impl<H: Reference> ValueType for H {
    fn to_value(&self) -> Value {
        self.clone().into()
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        match value {
            _ if value.is_foreign() => Err(ErrorKind::WrongThread.into()),
            Value::Object(object) => object.downcast().ok_or_else(|| mismatch::<H>(value)),
            _ => value.as_opaque().cloned(),
        }
    }

    fn codec() -> &'static Codec<Self> {
        const { &Codec::to_object::<H>(false, |handle: &H| Some(object_of(handle).clone())) }
    }
}

impl<H: Reference> ValueType for WeakRef<H> {
    fn to_value(&self) -> Value {
        self.upgrade().into()
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        Ok(value.to::<Option<H>>()?.as_ref().map(WeakRef::to).unwrap_or_default())
    }

    fn from_text(text: &str) -> Result<Self, Error> {
        Option::<H>::from_text(text).map(|_| Self::default())
    }

    fn codec() -> &'static Codec<Self> {
        const { &Codec::to_object::<H>(true, |link: &Self| link.upgrade().map(AnyObject::from)) }
    }
}

impl ValueType for AnyObject {
    fn to_value(&self) -> Value {
        if self.is_reachable() { Value::Object(self.clone()) } else { Value::opaque(ForeignObject) }
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        match value {
            _ if value.is_foreign() => Err(ErrorKind::WrongThread.into()),
            Value::Object(object) => Ok(object.clone()),
            _ => Err(mismatch::<Self>(value)),
        }
    }

    fn codec() -> &'static Codec<Self> {
        const { &Codec::native(Shape::Object { class: None, weak: false }) }
    }
}

/// A class travels as an opaque value.
impl ValueType for &'static Class {
    fn to_value(&self) -> Value {
        Value::opaque(*self)
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        value.as_opaque().copied()
    }
}

impl<H: Reference> From<H> for Value {
    fn from(handle: H) -> Self {
        Self::Object(handle.into())
    }
}

impl<H: Reference> From<WeakRef<H>> for Value {
    fn from(link: WeakRef<H>) -> Self {
        link.to_value()
    }
}

impl From<AnyObject> for Value {
    fn from(object: AnyObject) -> Self {
        Self::Object(object)
    }
}
