//! Typed keys: what the derive's tables hold, and every way of reading and writing one.

mod access;
mod computed;
mod describe;
mod editor;
mod field;
pub(crate) mod hooks;
mod ops;
mod setter;
pub(crate) mod transaction;

pub(crate) use access::ElementSetter;
pub use computed::{Computed, IntoResult};
pub use editor::Editor;
pub use field::{Checked, Field, Outcome, Reason, Unchecked};
pub use ops::{Fallback, Ops, Probe, same};
pub use setter::Setter;

use crate::Error;
use crate::model::Observable;
use crate::notice::SameFn;
use crate::raw::{AnyObject, Writing};

/// One step of a key path.
pub trait Key: Sync + 'static {
    /// The struct that declares it.
    type Owner: Observable;
    /// The type of its value.
    type Value: 'static;
    /// Whether it is a field.
    const STORED: bool;

    /// Its name, position and `distinct` comparison.
    fn meta(&self) -> &Meta<Self::Value>;

    /// Reads it, as a dependency of whatever is being tracked.
    fn with<R>(&self, owner: &<Self::Owner as Observable>::Handle, f: impl FnOnce(&Self::Value) -> R) -> R;

    /// Reads it by value. Only a field needs `copy`.
    fn get(
        &self,
        owner: &<Self::Owner as Observable>::Handle,
        copy: impl FnOnce(&Self::Value) -> Self::Value,
    ) -> Self::Value;

    /// Locks its field, if it has one and that needs no wait.
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "only the crate can call it")]
    fn seize<'a>(&self, _owner: &'a AnyObject) -> Option<Writing<'a, Self::Value>> {
        None
    }
}

/// A key with a setter.
pub trait WritableKey: Key {
    /// Writes it as its setter does.
    fn write(&self, owner: &<Self::Owner as Observable>::Handle, value: Self::Value) -> Result<(), Error>;
}

/// What fields and computed keys have in common.
pub struct Meta<V> {
    pub(crate) name: &'static str,
    pub(crate) index: u32,
    pub(crate) same: Option<SameFn<V>>,
}

/// A key that can be read and observed, but not written.
pub struct ReadOnly<K>(pub K);

impl<K: Key> Key for ReadOnly<K> {
    type Owner = K::Owner;
    type Value = K::Value;
    const STORED: bool = K::STORED;

    #[inline]
    fn meta(&self) -> &Meta<K::Value> {
        self.0.meta()
    }

    #[inline]
    fn with<R>(&self, owner: &<K::Owner as Observable>::Handle, f: impl FnOnce(&K::Value) -> R) -> R {
        self.0.with(owner, f)
    }

    #[inline]
    fn get(
        &self,
        owner: &<K::Owner as Observable>::Handle,
        copy: impl FnOnce(&K::Value) -> K::Value,
    ) -> K::Value {
        self.0.get(owner, copy)
    }

    #[inline(always)]
    #[expect(private_interfaces, reason = "as in the trait")]
    fn seize<'a>(&self, owner: &'a AnyObject) -> Option<Writing<'a, K::Value>> {
        self.0.seize(owner)
    }
}
