//! serde: a handle has the form of its struct.

use crate::model::{Reference, object_of};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use crate::{Handle, WeakRef};
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use std::cell::{Cell, RefCell};

/// How many objects may lie inside one another. serde recurses, so this is what protects the stack.
const MAX_NESTING: usize = 256;

thread_local! {
    /// How many objects this thread is in the middle of serializing or deserializing.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Their addresses, outermost first. One that is being deserialized has none yet.
    static OPEN: RefCell<[Option<usize>; MAX_NESTING]> = const { RefCell::new([None; MAX_NESTING]) };
}

/// One object that is being serialized or deserialized. Dropping it also closes those inside it.
pub(crate) struct Level(usize);

impl Level {
    /// The error says why this object cannot lie inside the open ones.
    pub(crate) fn enter(object: Option<&AnyObject>) -> Result<Self, String> {
        let depth = DEPTH.with(Cell::get);
        OPEN.with(|open| {
            let open = &mut *open.borrow_mut();
            if let Some(object) = object.filter(|object| open[..depth].contains(&Some(object.address()))) {
                let class = object.class();
                return Err(format!(
                    "a `{class}` contains itself through a strong cycle; \
                     make the back link a `WeakRef`, or mark it `#[serde(skip)]`"
                ));
            }
            let place = open.get_mut(depth);
            *place.ok_or_else(|| format!("objects are nested more than {MAX_NESTING} deep"))? =
                object.map(AnyObject::address);
            DEPTH.with(|current| current.set(depth + 1));
            Ok(Self(depth))
        })
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.with(|current| current.set(current.get().min(self.0)));
    }
}

/// A handle's `Serialize`.
pub fn serialize<H: Reference<Model: Serialize>, S: Serializer>(
    handle: &H,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[cfg(feature = "json")]
    if let Some(token) = crate::patch::token_for::<H, S>(handle) {
        return serializer.serialize_str(&token);
    }
    let _level = Level::enter(Some(object_of(handle))).map_err(ser::Error::custom)?;
    handle.read(|value| value.serialize(serializer))
}

/// A handle's `Deserialize`.
pub fn deserialize<'de, H: Reference<Model: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<H, D::Error> {
    #[cfg(feature = "json")]
    if crate::patch::is_revising() {
        let value = serde_json::Value::deserialize(deserializer)?;
        return crate::patch::claim(&value).map_or_else(|| make(value).map_err(de::Error::custom), Ok);
    }
    make(deserializer)
}

fn make<'de, H: Reference<Model: Deserialize<'de>>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<H, D::Error> {
    let _level = Level::enter(None).map_err(de::Error::custom)?;
    crate::__private::try_new(H::Model::deserialize(deserializer)?).map_err(de::Error::custom)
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
