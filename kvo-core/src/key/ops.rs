//! Finding out what a value's type can do, without demanding that it can.
//!
//! Each [`Probe`] method exists twice: inherent, with a bound, and in [`Fallback`], without. Rust picks the
//! inherent one wherever the bound is known to hold.

use super::Setter;
use crate::edit::Collection;
use crate::notice::SameFn;
use crate::value::{Codec, Editing, JsonOps};
use std::any::Any;
use std::marker::PhantomData;

/// What a key's value type can do.
pub struct Ops<V: 'static> {
    /// The notifying thunk, and with it `Clone`.
    pub setter: &'static Setter<V>,
    /// `PartialEq`.
    pub equal: Option<SameFn<V>>,
    /// Its form as a [`Value`](crate::Value), unless it cannot be copied.
    pub codec: Option<&'static Codec<V>>,
    /// How to serialize one of its elements.
    pub json: JsonOps,
    /// How to change one of its elements.
    pub editing: Option<&'static Editing>,
}

impl<V> Copy for Ops<V> {}

impl<V> Clone for Ops<V> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Probes the type of a key's value.
#[doc(hidden)]
#[macro_export]
macro_rules! __ops {
    ($value:ty) => {{
        use $crate::__private::{Fallback as _, Wrapping as _};
        let __probe = $crate::__private::Probe::<$value>::PROBE;
        let __codec = $crate::__private::CodecProbe::<$value>::NEW.codec();
        $crate::__private::Ops {
            setter: __probe.setter(),
            equal: __probe.equal(),
            codec: (&$crate::__private::CodecProbe::<$value>::NEW).wrapping().or(__codec),
            json: __probe.json(),
            editing: __probe.comparing_editing().or(__probe.editing()),
        }
    }};
}

impl<V: 'static> Ops<V> {
    /// Those of a number, `bool` or `char`.
    pub fn primitive() -> Self
    where
        V: Copy + PartialEq + crate::ValueType,
    {
        __ops!(V)
    }

    /// The derive cannot probe a type parameter, but the commonest arguments can be recognised.
    pub fn or_recognised(mut self) -> Self {
        recognise(&mut self);
        self
    }
}

fn recognise(ops: &mut dyn Any) {
    macro_rules! recognise {
        ($($plain:ty),*) => { $( recognise!(@ $plain); recognise!(@ Option<$plain>); recognise!(@ Vec<$plain>); )* };
        (@ $value:ty) => {
            if let Some(ops) = ops.downcast_mut::<Ops<$value>>() {
                *ops = __ops!($value);
            }
        };
    }
    recognise!(bool, char, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, String);
}

/// `==`, except that a bare NaN equals NaN.
#[inline]
pub fn same<V: PartialEq + 'static>(a: &V, b: &V) -> bool {
    let is_nan = |value: &dyn Any| {
        value.downcast_ref().is_some_and(|x: &f64| x.is_nan())
            || value.downcast_ref().is_some_and(|x: &f32| x.is_nan())
    };
    a == b || is_nan(a) && is_nan(b)
}

/// Stands for the type `V`.
pub struct Probe<V>(PhantomData<fn(V) -> V>);

impl<V> Probe<V> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

impl<V: Clone + 'static> Probe<V> {
    /// The thunk that copies values for observers.
    pub fn setter(&self) -> &'static Setter<V> {
        Setter::COPYING
    }
}

impl<V: PartialEq + 'static> Probe<V> {
    /// How to compare values.
    pub fn equal(&self) -> Option<SameFn<V>> {
        Some(same)
    }
}

impl<V: Collection> Probe<V> {
    /// Whether changes may come as edits.
    pub fn is_collection(&self) -> bool {
        true
    }
}

/// The answers for a type without the probed trait.
#[expect(missing_docs, reason = "see the methods of `Probe`")]
pub trait Fallback<V: 'static> {
    /// Keeps the trait's import in use. An `allow` in its place would clash with a user's `forbid`.
    const PROBE: Probe<V> = Probe::NEW;

    fn setter(&self) -> &'static Setter<V> {
        Setter::BARE
    }

    fn equal(&self) -> Option<SameFn<V>> {
        None
    }

    fn json(&self) -> JsonOps {
        None
    }

    fn editing(&self) -> Option<&'static Editing> {
        None
    }

    fn comparing_editing(&self) -> Option<&'static Editing> {
        None
    }

    fn is_collection(&self) -> bool {
        false
    }
}

impl<V: 'static> Fallback<V> for Probe<V> {}
