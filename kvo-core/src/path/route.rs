//! The types that `key_path!` builds: a route to an object, and a key of that object.

use super::follower::follow_typed;
use super::sealed::Sealed;
use super::{
    End, FieldPath, KeyPath, KeyedPath, Link, PlainPath, Reach, Request, Sure, Traits, WritablePath,
};
use crate::key::{Field, Key, Probe, Setter, WritableKey};
use crate::model::{IsA, Observable, Reference, object_of};
use crate::observe::Subscription;
use crate::raw::{AnyObject, Lent};
use crate::{Error, ErrorKind};
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

type HandleOf<K> = <<K as Key>::Owner as Observable>::Handle;

/// The way from a path's root to the object that has its last key.
pub trait Route: Sealed + Copy + Send + Sync + 'static {
    /// The handle that it starts from.
    type Root: Reference;
    /// The handle that it arrives at.
    type End: Reference;
    /// [`Sure`] or `Maybe`.
    type Reach;
    /// Whether it stays at the root.
    const IS_EMPTY: bool;

    /// Follows it, as a dependency of whatever is being tracked. The error is the key that was empty.
    fn walk(self, root: &Self::Root) -> Result<Cow<'_, Self::End>, &'static str>;

    /// Whether a `distinct` computed key is on it, which must stay quiet while it leads to the same place.
    fn is_quiet(self) -> bool;
}

/// The empty route.
pub struct Here<H>(PhantomData<fn(H) -> H>);

/// The route `R`, and then through the key `K`.
pub struct Via<R, K: 'static>(R, &'static K);

/// A key path: the route `R`, and then the key `K`. Made by [`key_path!`](crate::key_path).
pub struct Path<R, K: Key> {
    route: R,
    key: &'static K,
    text: &'static str,
    setter: &'static Setter<K::Value>,
    is_collection: bool,
}

/// A derive would demand `Copy` of the parameters that are only markers.
macro_rules! copy {
    ($(impl[$($parameters:tt)*] $type:ty;)*) => {$(
        impl<$($parameters)*> Copy for $type {}
        impl<$($parameters)*> Clone for $type {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}
pub(crate) use copy;

impl<H> Sealed for Here<H> {}
impl<R, K> Sealed for Via<R, K> {}
impl<R, K: Key> Sealed for Path<R, K> {}

copy! {
    impl[H] Here<H>;
    impl[R: Copy, K] Via<R, K>;
    impl[R: Copy, K: Key] Path<R, K>;
}

impl<H: Reference> Route for Here<H> {
    type Root = H;
    type End = H;
    type Reach = Sure;
    const IS_EMPTY: bool = true;

    #[inline]
    fn walk(self, root: &H) -> Result<Cow<'_, H>, &'static str> {
        Ok(Cow::Borrowed(root))
    }

    fn is_quiet(self) -> bool {
        false
    }
}

impl<R: Route<End: IsA<HandleOf<K>>>, K: Key<Value: Link>> Route for Via<R, K> {
    type Root = R::Root;
    type End = <K::Value as Link>::Target;
    type Reach = <K::Value as Link>::After<R::Reach>;
    const IS_EMPTY: bool = false;

    #[inline]
    fn walk(self, root: &R::Root) -> Result<Cow<'_, Self::End>, &'static str> {
        let owner = self.0.walk(root)?;
        self.1.with(IsA::as_base(&*owner), Link::target).map(Cow::Owned).ok_or(self.1.meta().name)
    }

    fn is_quiet(self) -> bool {
        !K::STORED && self.1.meta().same.is_some() || self.0.is_quiet()
    }
}

/// An observable struct. A bound on `Observable` itself would have the compiler list unrelated ones.
#[diagnostic::on_unimplemented(
    message = "a key path cannot start at `{Self}`",
    label = "this is not an observable struct",
    note = "write the name of a struct that has `#[derive(Observable)]`, not that of its handle"
)]
pub trait Origin {
    /// Its handle.
    type Handle;
}

#[diagnostic::do_not_recommend]
impl<T: Observable> Origin for T {
    type Handle = T::Handle;
}

/// A path under construction, which has arrived at the handle `H`. Naming `H` keeps long paths cheap to check.
pub struct Step<R, H>(R, PhantomData<H>);

impl<H: Reference> Step<Here<H>, H> {
    /// At the root.
    pub fn start<T: Origin<Handle = H>>() -> Self {
        Self(Here(PhantomData), PhantomData)
    }
}

impl<R: Copy, H: Reference> Step<R, H> {
    /// The keys that can come next.
    pub fn keys(&self) -> &'static <H::Model as Observable>::Keys {
        H::Model::KEYS
    }

    /// Goes through a link.
    pub fn through<K: Key<Value: Link>>(
        &self,
        key: &'static K,
    ) -> Step<Via<R, K>, <K::Value as Link>::Target> {
        Step(Via(self.0, key), PhantomData)
    }

    /// Ends at a key.
    pub fn end<K: Key>(&self, key: &'static K, text: &'static str) -> Path<R, K> {
        Path { route: self.0, key, text, setter: Setter::BARE, is_collection: false }
    }
}

#[doc(hidden)]
impl<R, K: Key> Path<R, K> {
    pub fn probe(&self) -> Probe<K::Value> {
        Probe::NEW
    }

    /// Takes what the probe found where the path was written.
    pub fn probed(self, setter: &'static Setter<K::Value>, is_collection: bool) -> Self {
        Self { setter, is_collection, ..self }
    }
}

#[diagnostic::do_not_recommend]
impl<R, K> KeyPath for Path<R, K>
where
    R: Route<End: IsA<HandleOf<K>>, Reach: Reach<K::Value>>,
    K: Key,
{
    type Root = R::Root;
    type Leaf = K::Value;
    type Value = <R::Reach as Reach<K::Value>>::Value;
    type Reach = R::Reach;

    fn as_str(&self) -> &'static str {
        self.text
    }

    #[inline]
    fn traits(&self) -> Traits<K::Value> {
        let Self { setter, is_collection, .. } = *self;
        Traits { setter, same: self.key.meta().same, is_collection, is_derived: !(R::IS_EMPTY && K::STORED) }
    }

    #[inline]
    fn read(&self, root: &R::Root, copy: impl FnOnce(&K::Value) -> K::Value) -> Option<K::Value> {
        self.route.walk(root).ok().map(|owner| self.key.get(IsA::as_base(&*owner), copy))
    }

    #[inline(always)]
    #[expect(private_interfaces, reason = "as in the trait")]
    fn attach(&self, root: &R::Root, request: Request<K::Value>) -> Subscription {
        let (object, index) = (object_of(root), self.key.meta().index);
        if !(R::IS_EMPTY && K::STORED) || request.local && !object.is_local() {
            return self.follow(root, request);
        }
        let thunk = request.setter;
        request.subscribe(object, index, Some(thunk))
    }
}

impl<R, K> PlainPath for Path<R, K>
where
    R: Route<End: IsA<HandleOf<K>>, Reach: Reach<K::Value>>,
    K: Key,
{
    fn with<T>(&self, root: &R::Root, f: impl FnOnce(&K::Value) -> T) -> Option<T> {
        self.route.walk(root).ok().map(|owner| self.key.with(IsA::as_base(&*owner), f))
    }

    #[expect(private_interfaces, reason = "as in the trait")]
    fn follow(&self, root: &R::Root, request: Request<K::Value>) -> Subscription {
        request.assert_can_keep_values(object_of(root));
        let (path, setter, lent) = (*self, request.setter, Lent::new(root));
        let (index, is_distinct) = (path.key.meta().index, path.key.meta().same.is_some());
        let resolve = move |root: &AnyObject| match path.route.walk(lent.get(root)) {
            Err(_) => End::Cut,
            Ok(owner) if K::STORED => {
                install(object_of(&*owner), index, setter);
                End::Key(object_of(&*owner).clone(), index)
            }
            Ok(owner) => {
                End::Value(path.key.get(IsA::as_base(&*owner), |_| unreachable!("computed keys give values")))
            }
        };
        follow_typed(object_of(root), request, path.route.is_quiet(), is_distinct, resolve, move |owner| {
            path.key.seize(owner).zip(setter.copy)
        })
    }
}

#[inline]
fn install<V>(owner: &AnyObject, index: u32, setter: &'static Setter<V>) {
    owner.isa().notifying().install(index, Some(setter));
}

impl<R, K> KeyedPath for Path<R, K>
where
    R: Route<End: IsA<HandleOf<K>>, Reach: Reach<K::Value>>,
    K: Key,
{
    fn locate(&self, root: &R::Root) -> Option<(AnyObject, u32)> {
        self.route.walk(root).ok().map(|owner| (object_of(&*owner).clone(), self.key.meta().index))
    }
}

#[diagnostic::do_not_recommend]
impl<R, K> WritablePath for Path<R, K>
where
    R: Route<End: IsA<HandleOf<K>>, Reach: Reach<K::Value>>,
    K: WritableKey,
{
    #[inline]
    fn write(&self, root: &R::Root, value: K::Value) -> Result<(), Error> {
        let cut = |key| Error::from(ErrorKind::NilLink).at(object_of(root).class().name(), key);
        self.key.write(IsA::as_base(&*self.route.walk(root).map_err(cut)?), value)
    }
}

impl<H: Reference + IsA<T::Handle>, T: Observable, V: 'static> FieldPath for Path<Here<H>, Field<T, V>> {
    fn index(&self) -> u32 {
        self.key.meta().index
    }
}

impl<R, K: Key> fmt::Debug for Path<R, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyPath({})", self.text)
    }
}
