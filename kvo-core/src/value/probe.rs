//! Picks the richest codec that a field's type allows.
//!
//! Each rung has a `codec` method under its own bounds and derefs to the next, so method resolution stops at
//! the first rung whose bounds hold.

use std::marker::PhantomData;
use std::ops::Deref;

use super::codec::{Form, Native};
use super::containers::{self, Keyed, Unkeyed};
use super::opaque::AsOpaque;
use super::{Codec, ValueType};

/// `CodecProbe::<V>::NEW.codec()` is the codec of `V`, or `None` if strings cannot copy a `V`.
#[derive(Debug)]
pub struct CodecProbe<V, const RUNG: u8 = 0>(PhantomData<fn() -> V>);

impl<V, const RUNG: u8> CodecProbe<V, RUNG> {
    /// The probe.
    pub const NEW: Self = Self(PhantomData);
}

macro_rules! ladder {
    ($($rung:literal [$($generics:tt)*] $field:ty => $codec:expr;)*) => {$(
        impl<$($generics)*> CodecProbe<$field, $rung> {
            /// The codec that this rung offers.
            pub fn codec(&self) -> Option<&'static Codec<$field>> {
                Some($codec)
            }
        }

        impl<V: 'static> Deref for CodecProbe<V, $rung> {
            type Target = CodecProbe<V, { $rung + 1 }>;

            fn deref(&self) -> &Self::Target {
                &CodecProbe::NEW
            }
        }
    )*};
}

ladder! {
    0 [V: ValueType] V => V::codec();
    1 [T: Clone + 'static] Option<T> => containers::option::<T, AsOpaque>();
    2 [C: Unkeyed<Item: Clone>] C => containers::unkeyed::<C, AsOpaque>();
    3 [M: Keyed<Key: ValueType, Item: Clone>] M => containers::map::<M, AsOpaque>();
    4 [M: Keyed<Key: Clone, Item: ValueType> + Clone] M => containers::opaque_keyed_map::<M, AsOpaque, Native>();
    5 [V: Clone + 'static] V => AsOpaque::codec();
}

impl<V: 'static> CodecProbe<V, 6> {
    /// The end of the ladder.
    pub fn codec(&self) -> Option<&'static Codec<V>> {
        None
    }
}
