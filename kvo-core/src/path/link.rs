//! The values that a key path can pass through.

use crate::model::{Observable, Reference, object_of};
use crate::weak::WeakRef;

/// A value that leads to an object: a handle, or an `Option` or [`WeakRef`] of one.
#[diagnostic::on_unimplemented(
    message = "a key path cannot continue through `{Self}`",
    label = "this key is not a link to an object",
    note = "a path goes through handles, `Option`s of them and `WeakRef`s; through a collection, use `@each`"
)]
pub trait Link: 'static {
    /// The handle that it leads to.
    type Target: Reference;
    /// The reach of a path after this link, if it was `R` before.
    #[doc(hidden)]
    type After<R>;

    /// The object, if there is one now.
    fn target(&self) -> Option<Self::Target>;

    /// The object's address, which stays unique while the link exists, even if the object has gone.
    #[doc(hidden)]
    fn identity(&self) -> Option<usize>;
}

#[diagnostic::do_not_recommend]
impl<H: Reference> Link for H {
    // This is `H`. Spelled so, a type that is no handle leads nowhere, and the keys after it raise no more errors.
    type Target = <H::Model as Observable>::Handle;
    type After<R> = R;

    #[inline]
    fn target(&self) -> Option<H> {
        Some(self.clone())
    }

    fn identity(&self) -> Option<usize> {
        Some(object_of(self).address())
    }
}

#[diagnostic::do_not_recommend]
impl<L: Link> Link for Option<L> {
    type Target = L::Target;
    type After<R> = Maybe;

    #[inline]
    fn target(&self) -> Option<L::Target> {
        self.as_ref()?.target()
    }

    fn identity(&self) -> Option<usize> {
        self.as_ref()?.identity()
    }
}

#[diagnostic::do_not_recommend]
impl<H: Reference> Link for WeakRef<H> {
    type Target = H;
    type After<R> = Maybe;

    #[inline]
    fn target(&self) -> Option<H> {
        self.upgrade()
    }

    fn identity(&self) -> Option<usize> {
        self.address()
    }
}

/// Whether a path always reaches its leaf `V`, and so what its value is.
pub trait Reach<V>: 'static {
    /// `V` or `Option<V>`.
    type Value: 'static;
    /// Whether the value is an `Option`.
    const CAN_BE_CUT: bool;

    /// The value of a path that has this leaf, or none. `None` if it has to have one.
    fn wrap(leaf: Option<V>) -> Option<Self::Value>;
    /// The leaf as a value, if that needs no copy.
    fn lend(leaf: &V) -> Option<&Self::Value>;
    /// The leaf in a value.
    fn leaf(value: &Self::Value) -> Option<&V>;
    /// The leaf in a value.
    fn leaf_mut(value: &mut Self::Value) -> Option<&mut V>;
}

/// The path always reaches its leaf.
pub enum Sure {}

/// The path can be cut.
pub enum Maybe {}

impl<V: 'static> Reach<V> for Sure {
    type Value = V;
    const CAN_BE_CUT: bool = false;

    #[inline]
    fn wrap(leaf: Option<V>) -> Option<V> {
        leaf
    }

    #[inline]
    fn lend(leaf: &V) -> Option<&V> {
        Some(leaf)
    }

    #[inline]
    fn leaf(value: &V) -> Option<&V> {
        Some(value)
    }

    #[inline]
    fn leaf_mut(value: &mut V) -> Option<&mut V> {
        Some(value)
    }
}

impl<V: 'static> Reach<V> for Maybe {
    type Value = Option<V>;
    const CAN_BE_CUT: bool = true;

    #[inline]
    fn wrap(leaf: Option<V>) -> Option<Option<V>> {
        Some(leaf)
    }

    #[inline]
    fn lend(_: &V) -> Option<&Option<V>> {
        None
    }

    #[inline]
    fn leaf(value: &Option<V>) -> Option<&V> {
        value.as_ref()
    }

    #[inline]
    fn leaf_mut(value: &mut Option<V>) -> Option<&mut V> {
        value.as_mut()
    }
}
