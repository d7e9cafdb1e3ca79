//! Running results that items can join and leave.

use super::exact::{ExactSum, Term};
use std::any::type_name;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::marker::PhantomData;

/// A result over a multiset, which takes logarithmic time or less to change and to read.
pub trait Tally: Default + 'static {
    /// What is counted in.
    type Item: Clone;
    /// The result.
    type Output: Clone;

    /// Counts `item` in `times` times, or out again if that is negative.
    fn enter(&mut self, item: Self::Item, times: isize);

    /// The result over what is in now.
    fn result(&self) -> Self::Output;

    /// The result over `items`, when none will leave.
    fn of(items: impl Iterator<Item = Self::Item>) -> Self::Output {
        let mut tally = Self::default();
        items.for_each(|item| tally.enter(item, 1));
        tally.result()
    }
}

/// A primitive integer or float, which `@sum` and `@avg` can add up.
#[diagnostic::on_unimplemented(
    message = "`@sum` and `@avg` need numbers, not `{Self}`",
    note = "name a numeric key of the members after the operator, as in `members.@sum.age`"
)]
pub trait Number: Copy + 'static {
    #[doc(hidden)]
    fn term(self) -> Term;

    /// `None` if it does not fit.
    #[doc(hidden)]
    fn from_sum(sum: &ExactSum) -> Option<Self>;
}

macro_rules! numbers {
    ($($($number:ty),+: $variant:ident, $from_sum:expr;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Number for $number {
            #[inline]
            fn term(self) -> Term {
                Term::$variant(self as _)
            }

            #[inline]
            fn from_sum(sum: &ExactSum) -> Option<Self> {
                $from_sum(sum)
            }
        }
    )+)*};
}

fn narrow<N>(wide: impl TryInto<N>) -> Option<N> {
    wide.try_into().ok()
}

numbers! {
    i8, i16, i32, i64, i128, isize: Signed, |sum: &ExactSum| narrow(sum.to_i128()?);
    u8, u16, u32, u64, u128, usize: Unsigned, |sum: &ExactSum| narrow(sum.to_u128()?);
    f32: Float, |sum: &ExactSum| Some(sum.to_f32());
    f64: Float, |sum: &ExactSum| Some(sum.to_f64());
}

/// `@sum` and `@avg`, which differ only in how they read the total.
pub struct Total<N, const AVERAGE: bool>(ExactSum, PhantomData<fn(N)>);

/// `@sum`. Its result panics if it does not fit in `N`.
pub type Sum<N> = Total<N, false>;
/// `@avg`.
pub type Average<N> = Total<N, true>;

impl<N, const AVERAGE: bool> Default for Total<N, AVERAGE> {
    fn default() -> Self {
        Self(ExactSum::default(), PhantomData)
    }
}

impl<N: Number> Tally for Sum<N> {
    type Item = N;
    type Output = N;

    fn enter(&mut self, item: N, times: isize) {
        self.0.enter(item.term(), times);
    }

    fn result(&self) -> N {
        N::from_sum(&self.0).unwrap_or_else(|| panic!("`@sum` overflows `{}`", type_name::<N>()))
    }
}

impl<N: Number> Tally for Average<N> {
    type Item = N;
    type Output = Option<f64>;

    fn enter(&mut self, item: N, times: isize) {
        self.0.enter(item.term(), times);
    }

    fn result(&self) -> Option<f64> {
        self.0.average()
    }
}

/// `@min` and `@max`.
///
/// Items that compare equal stand in for one another. One that does not compare with itself, a NaN, is the result
/// only when there is nothing else, as with [`f64::max`].
pub struct Extreme<V, const GREATEST: bool>(BTreeMap<Ranked<V, GREATEST>, isize>);

/// `@min`.
pub type Least<V> = Extreme<V, false>;
/// `@max`.
pub type Greatest<V> = Extreme<V, true>;

impl<V, const GREATEST: bool> Default for Extreme<V, GREATEST> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<V: PartialOrd + Clone + 'static, const GREATEST: bool> Tally for Extreme<V, GREATEST> {
    type Item = V;
    type Output = Option<V>;

    fn enter(&mut self, item: V, times: isize) {
        match self.0.entry(Ranked(item)) {
            Entry::Occupied(entry) if entry.get() + times <= 0 => drop(entry.remove()),
            Entry::Occupied(mut entry) => *entry.get_mut() += times,
            Entry::Vacant(entry) if times > 0 => drop(entry.insert(times)),
            // Only an order with incomparable pairs can lose an item.
            Entry::Vacant(_) => {}
        }
    }

    fn result(&self) -> Option<V> {
        self.0.first_key_value().map(|(winner, _)| winner.0.clone())
    }

    fn of(items: impl Iterator<Item = V>) -> Option<V> {
        items.map(Ranked::<V, GREATEST>).min().map(|winner| winner.0)
    }
}

/// Orders the winner first and NaNs last.
struct Ranked<V, const GREATEST: bool>(V);

impl<V: PartialOrd, const GREATEST: bool> Ord for Ranked<V, GREATEST> {
    fn cmp(&self, other: &Self) -> Ordering {
        let is_nan = |value: &V| value.partial_cmp(value).is_none();
        match self.0.partial_cmp(&other.0) {
            Some(order) if GREATEST => order.reverse(),
            Some(order) => order,
            None => is_nan(&self.0).cmp(&is_nan(&other.0)),
        }
    }
}

impl<V: PartialOrd, const GREATEST: bool> PartialOrd for Ranked<V, GREATEST> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: PartialOrd, const GREATEST: bool> PartialEq for Ranked<V, GREATEST> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<V: PartialOrd, const GREATEST: bool> Eq for Ranked<V, GREATEST> {}
