//! Typed key paths, and observing them.

mod edits;
mod follower;
mod link;
mod presenter;
mod route;
mod values;

pub(crate) use edits::EditListener;
pub(crate) use follower::{End, SINK_TAGS, follow};
pub use link::{Link, Reach, Sure};
pub(crate) use presenter::present;
pub(crate) use route::copy;
pub use route::{Here, Path, Step};
pub(crate) use values::present_values;

use crate::Error;
use crate::class::Thunk;
use crate::key::Setter;
use crate::model::Reference;
use crate::notice::{SameFn, Wants};
use crate::observe::{AnyListener, Site, Subscription};
use crate::raw::{AnyObject, is_send};
use std::any::type_name;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A checked path from an object to a value, made by [`key_path!`](crate::key_path).
///
/// Name it in your own functions as `impl KeyPath<Root = PersonRef, Value = String>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key path",
    note = "write `key_path!(Person.name)`"
)]
pub trait KeyPath: sealed::Sealed + Copy + Send + Sync + 'static {
    /// The handle that it starts from.
    type Root: Reference;
    /// The type of its last key.
    type Leaf: 'static;
    /// What reading it gives: the leaf, in an `Option` if the path can be cut.
    type Value: 'static;
    #[doc(hidden)]
    type Reach: Reach<Self::Leaf, Value = Self::Value>;

    /// The path as written, without the struct's name: `address.city`.
    fn as_str(&self) -> &'static str;

    #[doc(hidden)]
    fn traits(&self) -> Traits<Self::Leaf>;

    /// Reads the leaf, as a dependency of whatever is being tracked.
    #[doc(hidden)]
    fn read(&self, root: &Self::Root, copy: impl FnOnce(&Self::Leaf) -> Self::Leaf) -> Option<Self::Leaf>;

    /// Has the listener hear the leaf's changes, as `Replaced<Leaf>`, `Edited<Leaf>` or `Cut`.
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "only the crate can call it")]
    fn attach(&self, root: &Self::Root, request: Request<Self::Leaf>) -> Subscription;
}

/// A path that ends at one key of one object: any but an aggregate.
pub trait KeyedPath: PlainPath {
    /// The object at the end, and the index of the key.
    #[doc(hidden)]
    fn locate(&self, root: &Self::Root) -> Option<(AnyObject, u32)>;
}

/// A path with no operator, which one can follow.
pub trait PlainPath: KeyPath {
    /// Borrows the leaf, as a dependency of whatever is being tracked.
    fn with<T>(&self, root: &Self::Root, f: impl FnOnce(&Self::Leaf) -> T) -> Option<T>;

    /// Like `attach`, but always through a follower, even to a key of the root.
    #[expect(private_interfaces, reason = "only the crate can name this trait")]
    fn follow(&self, root: &Self::Root, request: Request<Self::Leaf>) -> Subscription;
}

/// A path that can be written.
#[diagnostic::on_unimplemented(
    message = "this key path cannot be written",
    label = "its last key is `read_only`, an aggregate, or computed without `mut`"
)]
pub trait WritablePath: KeyedPath {
    #[doc(hidden)]
    fn write(&self, root: &Self::Root, value: Self::Leaf) -> Result<(), Error>;
}

/// A path that is one writable field of its root.
#[diagnostic::on_unimplemented(
    message = "a hook needs one writable field of the object itself, as in `key_path!(Person.age)`"
)]
pub trait FieldPath: WritablePath {
    #[doc(hidden)]
    fn index(&self) -> u32;
}

/// What an observer has to know about a path's leaf.
pub struct Traits<V: 'static> {
    pub(crate) setter: &'static Setter<V>,
    pub(crate) same: Option<SameFn<V>>,
    pub(crate) is_collection: bool,
    /// Its notices may lack an old value, so whoever wants one must remember it.
    pub(crate) is_derived: bool,
}

/// A listener, and what it needs.
pub(crate) struct Request<V: 'static> {
    pub(crate) listener: AnyListener,
    pub(crate) wants: Wants,
    /// It is to `start` with the current value, and then settle.
    pub(crate) starts: bool,
    /// It must run on this thread, whatever kind the root is.
    pub(crate) local: bool,
    pub(crate) setter: &'static Setter<V>,
    pub(crate) site: Site,
}

impl<V> Request<V> {
    /// Has the listener hear a field of `object` itself, which needs no follower.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn subscribe(self, object: &AnyObject, key: u32, thunk: Option<&dyn Thunk>) -> Subscription {
        let Self { listener, wants, site, .. } = self;
        match self.starts {
            true => Subscription::starting(object, key, thunk, wants, &site, listener),
            false => Subscription::new(object, key, thunk, wants, &site, listener),
        }
    }

    /// Makes sure that the listener may keep values that were read from the end of a typed path.
    ///
    /// A hand-written `Link` or `IsA` can lead from a thread-safe object to a local one, so the types do not say.
    #[inline]
    pub(crate) fn assert_can_keep_values(&self, root: &AnyObject) {
        assert!(
            is_send::<V>() || self.local || root.is_local(),
            "`{}` is not `Send`, so a thread-safe object's observer cannot have it; use `observe_local`",
            type_name::<V>(),
        );
    }
}
