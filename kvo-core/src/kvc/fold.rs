//! Observing `collection.@sum.rest` and its kin incrementally, with the aggregates' node.

use super::operator::{Average, Greatest, Least, Sum};
use super::path::{Operator, Path, Segment};
use super::present::{EndKey, Leaf};
use super::read::{Typed, Walk, elements};
use crate::aggregate::node::{self, Delta};
use crate::aggregate::roster::Reader;
use crate::aggregate::tally::Tally;
use crate::class::{Class, KeyInfo};
use crate::key::Setter;
use crate::notice::{Payload, Replaced};
use crate::path::Request;
use crate::value::{Layout, Peek, Shape, Type, Value};
use std::any::Any;

/// A path, taken apart at its first operator.
pub(super) struct Fold<'a> {
    /// The path to the collection.
    pub(super) collection: Path<'a>,
    operand: Path<'a>,
    feed: fn(Request<Leaf>, EndKey, Operand) -> Request<Leaf>,
}

impl<'a> Fold<'a> {
    /// `None` unless the first operator keeps a tally.
    pub(super) fn of(path: Path<'a>) -> Option<Self> {
        let at = path.as_str().find(".@")?;
        let (operator, rest) = Path::trusted(&path.as_str()[at + 1..]).split();
        let feed = match Segment::of(operator, Layout::List).ok()? {
            Segment::Operator(Operator::Sum) => feed::<Sum>,
            Segment::Operator(Operator::Avg) => feed::<Average>,
            Segment::Operator(Operator::Min) => feed::<Least>,
            Segment::Operator(Operator::Max) => feed::<Greatest>,
            _ => return None,
        };
        Some(Self { collection: Path::trusted(&path.as_str()[..at]), operand: rest.operand().ok()?, feed })
    }

    /// The type of the elements, if the collection is the field `key` and each element is an object or never changes.
    pub(super) fn item(&self, key: &KeyInfo) -> Option<&'static dyn Type> {
        let item = key.storage().and(key.ty)?.container()?.item();
        let is_handle = matches!(item.required().shape(), Shape::Object { class: Some(_), .. });
        let is_last = self.collection.ends_at(key.name);
        (is_last && !item.is_weak() && (is_handle || !item.can_hold_objects())).then_some(item)
    }

    /// Turns a request for the result into one for the collection, which is the value of `end`.
    pub(super) fn feed(&self, request: Request<Leaf>, end: EndKey, item: &'static dyn Type) -> Request<Leaf> {
        (self.feed)(request, end, Operand { path: self.operand.as_str().into(), item })
    }
}

fn feed<T>(request: Request<Leaf>, end: EndKey, operand: Operand) -> Request<Leaf>
where
    T: Tally<Item = Value, Output = Value>,
{
    let decode = move |payload: &dyn Payload, visit: &mut dyn FnMut(Delta<'_, Value>)| {
        let ty = end.lock().and_then(|key| key.ty);
        decode(payload, ty, visit);
    };
    node::tally::<AsLeaf<T>, _, _>(request, Setter::COPYING, decode, operand)
}

/// `ty` is that of the collection, unless the path has come to end in a computed value.
fn decode(payload: &dyn Payload, ty: Option<&'static dyn Type>, visit: &mut dyn FnMut(Delta<'_, Value>)) {
    let [_, new] = payload.values();
    if let Some(Replaced::<Leaf> { new: Some(leaf), .. }) = (payload as &dyn Any).downcast_ref() {
        visit(Delta::Clear);
        elements(leaf.value().into_owned()).iter().for_each(|member| visit(Delta::Join(member)));
    } else if let Some((all, ty)) = new.zip(ty) {
        visit(Delta::Clear);
        Peek::new(all, ty).for_each(|_, member| visit(Delta::Join(&member.to_value())));
    } else if let Some((edit, container)) = payload.edit().zip(ty.and_then(<dyn Type>::container)) {
        container.for_each_edited(edit, |item| visit(Delta::of(item.inserted, &item.value.to_value())));
    }
}

/// The path that is read from each element.
struct Operand {
    path: Box<str>,
    item: &'static dyn Type,
}

impl Reader for Operand {
    type Member = Value;
    type Operand = Value;

    fn identity(&self, member: &Value) -> Option<usize> {
        if let Value::Object(object) = member { Some(object.address()) } else { None }
    }

    fn read(&self, member: &Value) -> Option<Value> {
        let (mut walk, start) = (Walk::default(), Typed { value: member.clone(), ty: self.item });
        let found =
            walk.descend(Class::root(), start, Path::trusted(&self.path)).and_then(|at| walk.finish(at));
        // No tally accepts a list, so the result is null for as long as this member cannot be read.
        let unreadable = |error| Value::of_overflow(&error).unwrap_or_else(|| Value::List(Vec::new().into()));
        Some(found.map_or_else(unreadable, |found| found.value)).filter(|value| !value.is_null())
    }
}

#[derive(Default)]
struct AsLeaf<T> {
    tally: T,
    /// How many of the operands are sums that overflow.
    overflows: isize,
}

impl<T: Tally<Item = Value, Output = Value>> Tally for AsLeaf<T> {
    type Item = Value;
    type Output = Leaf;

    fn enter(&mut self, item: Value, times: isize) {
        if item.is_overflow() { self.overflows += times } else { self.tally.enter(item, times) }
    }

    fn result(&self) -> Leaf {
        Leaf::plain(if self.overflows == 0 { self.tally.result() } else { Value::overflow() })
    }
}
