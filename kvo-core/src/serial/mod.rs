//! serde: a handle has the form of its struct.
//!
//! For patches it can also work on one object at a time, with the handles in it left as tokens.

#[cfg(feature = "json")]
pub(crate) mod elements;
#[cfg(feature = "json")]
pub(crate) mod form;
#[cfg(feature = "json")]
mod member;
pub(crate) mod nesting;
#[cfg(feature = "json")]
pub(crate) mod order;
#[cfg(feature = "json")]
pub(crate) mod revive;
#[cfg(feature = "json")]
pub(crate) mod sketch;

use crate::class::Class;
use crate::key::transaction;
use crate::model::{Observable, Reference, object_of};
use crate::{Error, Handle, WeakRef};
use nesting::Level;
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// A handle's `Serialize`.
pub fn serialize<H: Reference<Model: Serialize>, S: Serializer>(
    handle: &H,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[cfg(feature = "json")]
    if let Some(token) = sketch::token_for::<H, S>(handle) {
        return serializer.serialize_str(&token);
    }
    let _level = Level::enter(Some(object_of(handle))).map_err(ser::Error::custom)?;
    #[cfg(feature = "json")]
    return handle.read(|value| sketch::inline(value, serializer));
    #[cfg(not(feature = "json"))]
    handle.read(|value| value.serialize(serializer))
}

/// A handle's `Deserialize`.
pub fn deserialize<'de, H: Reference<Model: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<H, D::Error> {
    #[cfg(feature = "json")]
    if revive::is_reviving() {
        return revive::handle(deserializer);
    }
    make(deserializer)
}

fn make<'de, H: Reference<Model: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<H, D::Error> {
    let (value, verdict) = read::<H::Model, D>(deserializer)?;
    verdict.map(|()| Observable::create(value)).map_err(de::Error::custom)
}

/// A struct, and what its validators say of it.
fn read<'de, T: Observable + Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<(T, Result<(), Error>), D::Error> {
    let _level = Level::enter(None).map_err(de::Error::custom)?;
    let value = T::deserialize(deserializer)?;
    let verdict = transaction::validate(Class::initialized::<T>(), &value);
    Ok((value, verdict))
}

/// A weak link is no part of a document, so it is written as `None`.
impl<H> Serialize for WeakRef<H> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

/// Reads `None`, or a missing field, as an empty link.
impl<'de, H> Deserialize<'de> for WeakRef<H> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Option::<IgnoredAny>::deserialize(deserializer)? {
            None => Ok(Self::new()),
            Some(_) => Err(de::Error::custom("a weak link cannot own an object; expected null")),
        }
    }
}

/// Gives a handle the serde traits that its struct has. The bounds are checked where they are used.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_impls {
    ($handle:ty, $model:ty, [$($parameters:tt)*], [$($bounds:tt)*]) => {
        #[automatically_derived]
        impl<$($parameters)*> $crate::__private::serde::Serialize for $handle
        where
            for<'__a> $model: $crate::__private::serde::Serialize,
            $($bounds)*
        {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                __serializer: __S,
            ) -> $crate::__private::Result<__S::Ok, __S::Error> {
                $crate::__private::serialize(self, __serializer)
            }
        }

        #[automatically_derived]
        impl<'__de, $($parameters)*> $crate::__private::serde::Deserialize<'__de> for $handle
        where
            $model: $crate::__private::serde::Deserialize<'__de>,
            $($bounds)*
        {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'__de>>(
                __deserializer: __D,
            ) -> $crate::__private::Result<Self, __D::Error> {
                $crate::__private::deserialize(__deserializer)
            }
        }
    };
}
