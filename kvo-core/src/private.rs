//! What generated code calls. Not public API.

pub use crate::aggregate::{Members, Required};
pub use crate::class::{ClassCell, Description, LinkedCategory, LinkedClass};
pub use crate::collection::{ElementProbe, NoElements};
pub use crate::key::{Computed, Fallback, Field, IntoResult, Ops, Probe, ReadOnly, same};
pub use crate::model::Data;
pub use crate::path::Step;
pub use crate::raw::Ref;
pub use crate::value::CodecProbe;
pub use crate::value::{Codec, Wrapping, variant, variant_codec};
pub use crate::{__elements as elements, __ops as ops, __path_end as path_end};
pub use inventory::submit;
pub use kvo_derive::key_path;
pub use std::option::Option;
pub use std::result::Result;

pub use crate::__serde_impls as serde_impls;
#[cfg(feature = "serde")]
pub use {
    crate::serial::{deserialize, serialize},
    serde,
};

use crate::Error;
use crate::class::Class;
use crate::key::{Reason, transaction};
use crate::model::{Observable, Reference};
use crate::raw::SyncIf;

/// Makes an object without running validators.
#[inline]
pub fn new<T: Observable>(value: T) -> T::Handle {
    T::create(value)
}

/// The body of `Observable::create`.
#[inline(always)]
pub fn create<T: Observable + SyncIf<T::Kind>>(value: T) -> T::Handle {
    Reference::wrap(Ref::new(Class::initialized::<T>, value))
}

/// Makes an object if its validators accept it.
pub fn try_new<T: Observable>(value: T) -> Result<T::Handle, Error> {
    transaction::validate(Class::initialized::<T>(), &value).map(|()| new(value))
}

/// Makes an object, and panics if a validator refuses it.
#[track_caller]
pub fn new_checked<T: Observable>(value: T) -> T::Handle {
    match try_new(value) {
        Ok(handle) => handle,
        Err(error) => panic!("{error}; `try_new` returns this as an error"),
    }
}

/// Calls a validator, and boxes its error.
pub fn validate<T, V, E: Into<Reason>>(
    data: &T,
    value: &V,
    validator: impl Fn(&T, &V) -> Result<(), E>,
) -> Result<(), Reason> {
    validator(data, value).map_err(Into::into)
}

/// Finishes a path with what can be learnt about its leaf where the path is written.
#[doc(hidden)]
#[macro_export]
macro_rules! __path_end {
    ($path:expr) => {{
        use $crate::__private::Fallback as _;
        let __path = $path;
        __path.probed(__path.probe().setter(), __path.probe().is_collection())
    }};
}

/// Without the feature, handles have no serde traits.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_impls {
    ($($unused:tt)*) => {};
}
