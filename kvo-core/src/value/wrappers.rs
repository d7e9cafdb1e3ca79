//! Finding the objects inside tuples, arrays and smart pointers, which are opaque as values.
//!
//! Whether a type is a [`ValueType`] or wraps some is told by the marker `M`, which the compiler infers. No type is both.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::codec::{Form, cast};
use super::containers::{self, Keyed, Unkeyed};
use super::{Codec, CodecProbe, Place, Shape, Type, ValueType};

/// A tuple, an array or a pointer, or an `Option` or a collection with one inside.
pub trait Wrapper<M>: Sized + 'static {
    fn codec() -> &'static Codec<Self>;
}

/// What may lie in a [`Wrapper`]: another, or a [`ValueType`].
pub trait Part<M>: Sized + 'static {
    fn codec() -> &'static Codec<Self>;
}

impl<V: ValueType> Part<()> for V {
    fn codec() -> &'static Codec<V> {
        V::codec()
    }
}

impl<V: Wrapper<M>, M> Part<[M; 1]> for V {
    fn codec() -> &'static Codec<V> {
        V::codec()
    }
}

struct AsPart<M>(PhantomData<M>);

impl<V: Part<M>, M: 'static> Form<V> for AsPart<M> {
    fn codec() -> &'static Codec<V> {
        V::codec()
    }
}

fn holds<V: Part<M>, M>() -> bool {
    (V::codec() as &dyn Type).can_hold_objects()
}

macro_rules! wrappers {
    ($([$($generics:tt)*] $wrapper:ty: $marker:ty $(where [$($bound:tt)*])? => $codec:expr;)*) => {$(
        impl<$($generics)*> Wrapper<$marker> for $wrapper $(where Self: $($bound)*)? {
            fn codec() -> &'static Codec<Self> {
                $codec
            }
        }
    )*};
}

/// A codec that is opaque to strings. `$parts` visits what lies in `$this`.
macro_rules! parts {
    ($can_hold_objects:expr, |$this:ident, $visit:ident| $parts:expr) => {
        const {
            &Codec::opaque(Shape::Parts {
                can_hold_objects: $can_hold_objects,
                for_each: |this, $visit| {
                    let $this = cast::<Self>(this);
                    $parts
                },
            })
        }
    };
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(wrappers! {
        [T: Part<M>, M] $pointer<T>: M where [Clone] =>
            parts!(holds::<T, M>, |this, visit| visit(Place::Member, T::codec().peek(this)));
    })*};
}

macro_rules! slices {
    ($($slice:ty $([$($generics:tt)*])?),*) => {$(wrappers! {
        [T: Part<M>, M, $($($generics)*)?] $slice: M where [Clone] => parts!(holds::<T, M>, |this, visit| {
            this.iter().enumerate().for_each(|(index, item)| visit(Place::Index(index), T::codec().peek(item)))
        });
    })*};
}

macro_rules! tuples {
    ($(($($index:tt $part:ident $marker:ident),+))*) => {$(wrappers! {
        [$($part: Part<$marker>, $marker),+] ($($part,)+): ($($marker,)+) where [Clone] => parts!(
            || $(holds::<$part, $marker>())||+,
            |this, visit| { $(visit(Place::Index($index), $part::codec().peek(&this.$index));)+ }
        );
    })*};
}

macro_rules! collections {
    ($($unkeyed:ident<T $(, $hasher:ident)?>)*; $($keyed:ident<K, T $(, $map_hasher:ident)?>)*) => {wrappers! {
        $([T: Wrapper<M>, M: 'static, $($hasher)?] $unkeyed<T, $($hasher)?>: M where [Unkeyed<Item = T>] =>
            containers::unkeyed::<Self, AsPart<[M; 1]>>();)*
        $(
            [K: ValueType, T: Wrapper<M>, M: 'static, $($map_hasher)?] $keyed<K, T, $($map_hasher)?>: [M; 1]
                where [Keyed<Key = K, Item = T>] => containers::map::<Self, AsPart<[M; 1]>>();
            [K: Wrapper<L>, T: Part<M>, L: 'static, M: 'static, $($map_hasher)?]
                $keyed<K, T, $($map_hasher)?>: (L, M) where [Keyed<Key = K, Item = T> + Clone] =>
                containers::opaque_keyed_map::<Self, AsPart<[L; 1]>, AsPart<M>>();
        )*
    }};
}

wrappers! { [T: Wrapper<M>, M: 'static] Option<T>: M => containers::option::<T, AsPart<[M; 1]>>(); }
pointers!(Box Rc Arc);
slices!([T; N] [const N: usize], Box<[T]>, Rc<[T]>, Arc<[T]>);
collections!(Vec<T> VecDeque<T> BTreeSet<T> HashSet<T, S>; BTreeMap<K, T> HashMap<K, T, S>);
tuples! {
    (0 A Ma)
    (0 A Ma, 1 B Mb)
    (0 A Ma, 1 B Mb, 2 C Mc)
    (0 A Ma, 1 B Mb, 2 C Mc, 3 D Md)
    (0 A Ma, 1 B Mb, 2 C Mc, 3 D Md, 4 E Me)
    (0 A Ma, 1 B Mb, 2 C Mc, 3 D Md, 4 E Me, 5 F Mf)
}

/// `(&CodecProbe::<V>::NEW).wrapping()` is the codec of a `Wrapper` that can hold objects.
pub trait Wrapping<V, M> {
    /// `None` for any other type, which keeps the codec that [`CodecProbe`] picks.
    fn wrapping(&self) -> Option<&'static Codec<V>> {
        None
    }
}

impl<V: Wrapper<M>, M> Wrapping<V, [M; 1]> for CodecProbe<V> {
    fn wrapping(&self) -> Option<&'static Codec<V>> {
        holds::<V, [M; 1]>().then(V::codec)
    }
}

impl<V> Wrapping<V, ()> for &CodecProbe<V> {}
