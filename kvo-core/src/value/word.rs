//! Shortcuts for the commonest scalars, chosen by type at compile time.

use std::any::{Any, TypeId};

use super::{Codec, Value};
use crate::Error;

/// A scalar that is returned in registers. Moving a [`Value`] that has only just been written stalls the processor.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Unsigned(u64),
    Signed(i64),
    /// The bits of an `f64`. Payloads of different types would not share a register.
    Float(u64),
    Bool(u64),
}

impl From<Word> for Value {
    #[inline(always)]
    fn from(word: Word) -> Self {
        match word {
            Word::Unsigned(int) => Self::Int(int.into()),
            Word::Signed(int) => Self::Int(int.into()),
            Word::Float(bits) => Self::F64(f64::from_bits(bits)),
            Word::Bool(bit) => Self::Bool(bit != 0),
        }
    }
}

macro_rules! words {
    ($($number:ty => $variant:ident($bits:expr),)*) => {
        impl Word {
            #[inline(always)]
            pub(crate) fn fits<V: 'static>() -> bool {
                $(TypeId::of::<V>() == TypeId::of::<$number>())||*
            }

            #[inline(always)]
            pub(crate) fn of<V: 'static>(value: &V) -> Option<Self> {
                $(if let Some(&number) = (value as &dyn Any).downcast_ref::<$number>() {
                    return Some(Self::$variant($bits(number)));
                })*
                None
            }
        }

        impl<V: 'static> Codec<V> {
            /// `from_value`, inlined if `V` fits a [`Word`].
            #[inline(always)]
            pub(crate) fn decode(&self, value: &Value) -> Result<V, Error> {
                let mut slot = None::<V>;
                $(if let Some(number) = (&mut slot as &mut dyn Any).downcast_mut::<Option<$number>>() {
                    *number = Some(value.to()?);
                })*
                slot.map_or_else(|| (self.from_value)(value), Ok)
            }
        }
    };
}

words! {
    u8 => Unsigned(u64::from),
    u16 => Unsigned(u64::from),
    u32 => Unsigned(u64::from),
    u64 => Unsigned(u64::from),
    usize => Unsigned(|int| int as u64),
    i32 => Signed(i64::from),
    i64 => Signed(i64::from),
    f64 => Float(f64::to_bits),
    bool => Bool(u64::from),
}
