//! The `@` operators, over values whose types are known only at run time.

use super::path::Operator;
use crate::aggregate::exact::{ExactSum, Term};
use crate::aggregate::tally::{Extreme, Tally};
use crate::value::{Alike, Scalar, Shape, Type, Value, short_type_name};
use crate::{Error, ErrorKind};
use std::cmp::Ordering;
use std::collections::HashSet;

/// Combines the elements' operands, which have the type `ty`.
pub(super) fn apply(
    operator: Operator,
    mut values: Vec<Value>,
    ty: &'static dyn Type,
) -> Result<Value, Error> {
    if operator != Operator::Each {
        values.retain(|value| !value.is_null());
    }
    let numbers = |values| check(values, ty, "numbers", |sort| sort == Scalar::Number);
    let ordered = |values| check(values, ty, "all numbers, all strings or all bools", |_| true);
    Ok(match operator {
        Operator::Count => values.len().into(),
        Operator::Each | Operator::Union { of_lists: false, distinct: false } => Value::List(values.into()),
        Operator::Sum => match Sum::of(numbers(values)?) {
            sum if sum.is_overflow() => return Err(ErrorKind::Overflow.into()),
            sum => sum,
        },
        Operator::Avg => Average::of(numbers(values)?),
        Operator::Min => Least::of(ordered(values)?),
        Operator::Max => Greatest::of(ordered(values)?),
        Operator::Union { of_lists: true, distinct } => {
            let mut joined = Vec::new();
            for value in values {
                let Value::List(items) = value else { return Err(mismatch("lists", value.brief())) };
                joined.extend(items);
            }
            return apply(Operator::Union { of_lists: false, distinct }, joined, ty);
        }
        Operator::Union { of_lists: false, distinct: true } => {
            match values.iter().find(|value| matches!(value, Value::Opaque(_))) {
                Some(opaque) => return Err(mismatch("values that can be compared", opaque.brief())),
                None => Value::List(distinct(values).into()),
            }
        }
    })
}

/// The first of each value that is not null.
pub(super) fn distinct(values: Vec<Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    let firsts: Vec<_> = values.iter().map(|value| !value.is_null() && seen.insert(Alike(value))).collect();
    values.into_iter().zip(firsts).filter_map(|(value, first)| first.then_some(value)).collect()
}

fn mismatch(expected: &str, found: String) -> Error {
    ErrorKind::TypeMismatch { expected: expected.into(), found }.into()
}

/// `None` for a value that has no order.
fn sort(value: &Value) -> Option<Scalar> {
    match value {
        Value::Int(_) | Value::F32(_) | Value::F64(_) => Some(Scalar::Number),
        Value::String(_) => Some(Scalar::Text),
        Value::Bool(_) => Some(Scalar::Bool),
        Value::Opaque(_) if value.as_opaque::<u128>().is_ok() => Some(Scalar::Number),
        _ => None,
    }
}

/// Passes `values` on if they are all of one sort, which `fits`. If there are none, their type must fit.
fn check(
    values: Vec<Value>,
    ty: &'static dyn Type,
    expected: &str,
    fits: fn(Scalar) -> bool,
) -> Result<impl Iterator<Item = Value> + use<>, Error> {
    let first = values.first().and_then(sort).filter(|&first| fits(first));
    match (values.iter().find(|value| first.is_none() || sort(value) != first), ty.required().shape()) {
        (Some(odd), _) => Err(mismatch(expected, odd.brief())),
        (None, &Shape::Scalar(declared)) if fits(declared) => Ok(values.into_iter()),
        (None, shape) if first.is_some() || matches!(shape, Shape::Dynamic) => Ok(values.into_iter()),
        (None, _) => Err(mismatch(expected, short_type_name(ty.name()))),
    }
}

/// `@sum` or `@avg`. The result is null while anything but a number is in.
#[derive(Default)]
pub(super) struct Total<const AVERAGE: bool> {
    sum: ExactSum,
    integers: isize,
    singles: isize,
    doubles: isize,
    others: isize,
}

pub(super) type Sum = Total<false>;
pub(super) type Average = Total<true>;

impl<const AVERAGE: bool> Tally for Total<AVERAGE> {
    type Item = Value;
    type Output = Value;

    fn enter(&mut self, item: Value, times: isize) {
        let (count, term) = match item {
            Value::Int(int) => (&mut self.integers, Term::Signed(int)),
            Value::F32(float) => (&mut self.singles, Term::Float(float.into())),
            Value::F64(float) => (&mut self.doubles, Term::Float(float)),
            _ => match item.as_opaque() {
                Ok(&huge) => (&mut self.integers, Term::Unsigned(huge)),
                Err(_) => {
                    self.others += times;
                    return;
                }
            },
        };
        *count += times;
        self.sum.enter(term, times);
    }

    fn result(&self) -> Value {
        match (self.integers, self.singles, self.doubles) {
            _ if self.others != 0 => Value::Null,
            _ if AVERAGE => self.sum.average().into(),
            (_, 0, 0) => {
                let huge = || self.sum.to_u128().map_or_else(Value::overflow, Value::from);
                self.sum.to_i128().map_or_else(huge, Value::Int)
            }
            (0, _, 0) => self.sum.to_f32().into(),
            _ => self.sum.to_f64().into(),
        }
    }
}

/// `@min` or `@max`. The result is null while values that cannot be compared are in.
#[derive(Default)]
pub(super) struct Winner<const GREATEST: bool> {
    extreme: Extreme<Ordered, GREATEST>,
    /// How many are in, of each [`sort`], and last of none.
    counts: [isize; 4],
}

pub(super) type Least = Winner<false>;
pub(super) type Greatest = Winner<true>;

impl<const GREATEST: bool> Tally for Winner<GREATEST> {
    type Item = Value;
    type Output = Value;

    fn enter(&mut self, item: Value, times: isize) {
        let sort = sort(&item);
        self.counts[sort.map_or(3, |sort| sort as usize)] += times;
        if sort.is_some() {
            self.extreme.enter(Ordered(item), times);
        }
    }

    fn result(&self) -> Value {
        let is_uniform = self.counts.iter().filter(|&&count| count != 0).count() == 1;
        self.extreme.result().filter(|_| is_uniform).map_or(Value::Null, |winner| winner.0)
    }

    fn of(items: impl Iterator<Item = Value>) -> Value {
        Extreme::<_, GREATEST>::of(items.map(Ordered)).map_or(Value::Null, |winner| winner.0)
    }
}

/// Orders numbers exactly, and values of different sorts by their sort.
#[derive(Clone, PartialEq)]
struct Ordered(Value);

impl Ordered {
    /// The nearest `f64`, and how far the number lies above that.
    fn number(&self) -> Option<(f64, i128)> {
        // The distance is small, so it survives wrapping at 2^128.
        let integer = |bits: u128, near: f64| {
            let base = if near < 0.0 { (near as i128).cast_unsigned() } else { near as u128 };
            (near, bits.wrapping_sub(base).cast_signed())
        };
        match self.0 {
            Value::F32(float) => Some((float.into(), 0)),
            Value::F64(float) => Some((float, 0)),
            Value::Int(int) => Some(integer(int.cast_unsigned(), int as f64)),
            Value::Opaque(_) => self.0.as_opaque().ok().map(|&huge| integer(huge, huge as f64)),
            _ => None,
        }
    }
}

impl PartialOrd for Ordered {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (&self.0, &other.0) {
            (Value::Int(a), Value::Int(b)) => a.partial_cmp(b),
            (Value::String(a), Value::String(b)) => a.partial_cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
            (a, b) => (sort(a), self.number()).partial_cmp(&(sort(b), other.number())),
        }
    }
}
