//! A key that is a method of the handle.

use super::{Key, Meta, WritableKey};
use crate::Error;
use crate::dispatch::batch;
use crate::model::{Observable, object_of};
use crate::notice::{SameFn, Topic};
use crate::raw::SyncIf;
use crate::tracking::note_read;

type Set<T, V> = fn(&<T as Observable>::Handle, V) -> Result<(), Error>;

/// A computed key of `T`.
pub struct Computed<T: Observable, V> {
    meta: Meta<V>,
    get: fn(&T::Handle) -> V,
    pub(crate) set: Option<Set<T, V>>,
}

impl<T: Observable, V> Computed<T, V> {
    /// A key without a setter.
    pub const fn new(name: &'static str, index: u32, get: fn(&T::Handle) -> V) -> Self
    where
        V: SyncIf<T::Kind>,
    {
        Self { meta: Meta { name, index, same: None }, get, set: None }
    }

    /// Makes it writable.
    pub const fn setter(mut self, set: Set<T, V>) -> Self {
        self.set = Some(set);
        self
    }

    /// Keeps it quiet when its value is the same as before.
    pub const fn distinct(mut self, same: SameFn<V>) -> Self {
        self.meta.same = Some(same);
        self
    }
}

impl<T: Observable, V: 'static> Key for Computed<T, V> {
    type Owner = T;
    type Value = V;
    const STORED: bool = false;

    #[inline]
    fn meta(&self) -> &Meta<V> {
        &self.meta
    }

    #[inline]
    fn with<R>(&self, owner: &T::Handle, f: impl FnOnce(&V) -> R) -> R {
        f(&self.evaluate(owner))
    }

    #[inline]
    fn get(&self, owner: &T::Handle, _: impl FnOnce(&V) -> V) -> V {
        self.evaluate(owner)
    }
}

impl<T: Observable, V> Computed<T, V> {
    #[inline]
    pub(crate) fn evaluate(&self, owner: &T::Handle) -> V {
        // It depends on itself, so that `did_change` can speak for state that is not a key.
        note_read(object_of(owner), Topic::key(self.meta.index));
        (self.get)(owner)
    }
}

impl<T: Observable, V: 'static> WritableKey for Computed<T, V> {
    fn write(&self, owner: &T::Handle, value: V) -> Result<(), Error> {
        let set = self.set.expect("the derive wraps a computed key with no setter in `ReadOnly`");
        batch(|| set(owner, value))
    }
}

/// What the setter of a writable computed key may return.
#[diagnostic::on_unimplemented(
    message = "a computed key's setter must return `()` or `Result<(), kvo_core::Error>`"
)]
pub trait IntoResult {
    /// `()` is success.
    fn into_result(self) -> Result<(), Error>;
}

#[diagnostic::do_not_recommend]
impl IntoResult for () {
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl IntoResult for Result<(), Error> {
    fn into_result(self) -> Self {
        self
    }
}
