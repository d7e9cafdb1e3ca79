//! The traits that the derive implements.

use crate::class::{Class, ClassCell, Description};
use crate::raw::{AnyObject, Kind, Ref, SyncIf};
use std::any::{Any, TypeId, type_name};

/// A struct whose fields can be observed. Implement it with `#[derive(Observable)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observable struct",
    note = "add `#[derive(Observable)]` to it, or write the struct's name if this is its handle"
)]
pub trait Observable: Sized + 'static {
    /// The generated handle, such as `PersonRef`.
    type Handle: Reference<Model = Self, Kind = Self::Kind>;
    /// [`Shared`](crate::Shared) or [`Local`](crate::Local).
    type Kind: Kind;
    /// The top-most superclass, or the struct itself.
    #[doc(hidden)]
    type Root: 'static;
    /// A struct with one field per key, each as visible as the key.
    #[doc(hidden)]
    type Keys: 'static;

    #[doc(hidden)]
    const KEYS: &'static Self::Keys;
    /// Inherited keys included. They come first, so a key has the same index in every subclass.
    #[doc(hidden)]
    const KEY_COUNT: u32;
    /// The key of the last field, if that alone is `#[serde(flatten)]`.
    #[doc(hidden)]
    const FLATTENED_LAST: Option<u32> = None;

    #[doc(hidden)]
    fn class_cell() -> &'static ClassCell;

    /// The one place that demands `Send + Sync` of a thread-safe struct, so that its absence is reported once.
    #[doc(hidden)]
    fn create(this: Self) -> Self::Handle;

    #[doc(hidden)]
    fn describe() -> Description;

    #[doc(hidden)]
    fn base(_this: &Self) -> Option<&dyn Data> {
        None
    }

    #[doc(hidden)]
    fn base_mut(_this: &mut Self) -> Option<&mut dyn Data> {
        None
    }
}

/// A generated handle. Its methods are in [`Handle`](crate::Handle).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a handle to an observable object",
    note = "`#[derive(Observable)]` on `Person` generates the handle `PersonRef`"
)]
pub trait Reference: Clone + SyncIf<Self::Kind> + IsA<Self> + 'static {
    /// The struct, such as `Person`.
    type Model: Observable<Handle = Self, Kind = Self::Kind>;
    /// [`Shared`](crate::Shared) or [`Local`](crate::Local).
    type Kind: Kind;

    #[doc(hidden)]
    fn raw(this: &Self) -> &Ref<<Self::Model as Observable>::Root, Self::Kind>;

    #[doc(hidden)]
    fn wrap(raw: Ref<<Self::Model as Observable>::Root, Self::Kind>) -> Self;
}

/// A handle that serves as the handle `B`: its own type, or that of a superclass.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `{B}`, nor a subclass of it",
    label = "this belongs to another class",
    note = "a key path must start at the object's own struct or at one of its superclasses"
)]
pub trait IsA<B> {
    #[doc(hidden)]
    fn as_base(this: &Self) -> &B;
}

#[inline(always)]
pub(crate) fn object_of<H: Reference>(handle: &H) -> &AnyObject {
    H::raw(handle).object()
}

/// Checks the class as well as the pointer's own invariants.
#[inline]
pub(crate) fn handle_of<H: Reference>(object: AnyObject) -> Option<H> {
    let fits = object.isa().is_subclass_of(Class::of::<H::Model>());
    Ref::from_object(object).filter(|_| fits).map(H::wrap)
}

/// An object's struct, with its type erased.
#[doc(hidden)]
pub trait Data: Any {
    /// This struct or the superclass inside it that has the given type.
    fn find(&self, type_id: TypeId) -> Option<&dyn Any>;
    fn find_mut(&mut self, type_id: TypeId) -> Option<&mut dyn Any>;
}

impl<T: Observable> Data for T {
    #[inline]
    fn find(&self, type_id: TypeId) -> Option<&dyn Any> {
        if type_id == TypeId::of::<T>() { Some(self) } else { T::base(self)?.find(type_id) }
    }

    #[inline]
    fn find_mut(&mut self, type_id: TypeId) -> Option<&mut dyn Any> {
        if type_id == TypeId::of::<T>() { Some(self) } else { T::base_mut(self)?.find_mut(type_id) }
    }
}

/// The root class has no fields.
impl Data for () {
    fn find(&self, _: TypeId) -> Option<&dyn Any> {
        None
    }

    fn find_mut(&mut self, _: TypeId) -> Option<&mut dyn Any> {
        None
    }
}

#[inline]
pub(crate) fn part<T: 'static>(data: &dyn Data) -> &T {
    let inner = || data.find(TypeId::of::<T>())?.downcast_ref();
    (data as &dyn Any).downcast_ref().or_else(inner).unwrap_or_else(|| missing(type_name::<T>()))
}

pub(crate) fn part_mut<T: 'static>(data: &mut dyn Data) -> &mut T {
    let found = data.find_mut(TypeId::of::<T>());
    found.and_then(<dyn Any>::downcast_mut).unwrap_or_else(|| missing(type_name::<T>()))
}

#[cold]
pub(crate) fn missing(name: &str) -> ! {
    panic!("this object is not a `{name}`")
}
