//! A typed key path that ends in an operator.

use super::operator::{Operator, Plan};
use crate::key::Setter;
use crate::model::object_of;
use crate::observe::Subscription;
use crate::path::sealed::Sealed;
use crate::path::{End, KeyPath, PlainPath, Reach, Request, Traits, follow};
use crate::raw::Lent;
use std::fmt;

/// A key path with an `@` operator: the path `P` to a collection, and then `O`. Made by
/// [`key_path!`](crate::key_path).
///
/// It can be read and observed, but not written.
///
/// | operator | value | with no members |
/// | --- | --- | --- |
/// | `@count` | `usize`, the number of elements | 0 |
/// | `@sum` | the operands' own number type | 0 |
/// | `@avg` | `Option<f64>` | `None` |
/// | `@min`, `@max` | `Option<V>`, for any `V: PartialOrd` | `None` |
/// | `@each` | `Vec<V>`, one entry for each member, in the collection's order | empty |
///
/// The members are the elements of a list or set, or the values of a map. The rest of the path, which may have
/// operators of its own, is read from each; with no rest, the members themselves are the operands. One that appears
/// twice counts twice. `@sum`, `@avg`, `@min` and `@max` skip an operand that is `None` or out of reach, and `@each`
/// keeps it as `None`.
///
/// An observer hears once for each write or batch that edits the collection or sets a key that is read from a
/// member, even if the result stays the same. That takes O(log n) time for each member concerned; `@each` builds its
/// whole value again. Reading takes O(n) time, in an effect, a computed key or a binding too. Where that matters, have an
/// observer store the result in a field, and read that.
///
/// Sums are exact and are rounded once, so a float result does not depend on order or on members that have left.
/// `@min` and `@max` ignore NaN unless there is nothing else, treat equal operands as interchangeable, and need any
/// two others to be comparable.
///
/// ```
/// use kvo_core::prelude::*;
///
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// #[derive(Observable)]
/// struct Team { members: Vec<PersonRef> }
///
/// let ada = PersonRef::new(Person { age: 36 });
/// let team = TeamRef::new(Team { members: vec![ada.clone()] });
/// let (send, sums) = std::sync::mpsc::channel();
/// let _watch = team.observe(key_path!(Team.members.@sum.age), move |_, sum| send.send(*sum).unwrap());
///
/// team.members_mut().push(PersonRef::new(Person { age: 4 }));
/// ada.set_age(37);
/// assert_eq!(Vec::from_iter(sums.try_iter()), [40, 41]);
/// assert_eq!(team.get(key_path!(Team.members.@max.age)), Some(37));
/// ```
///
/// # Panics
///
/// Reading an integer `@sum` that does not fit its type panics. While it is observed, the panic reaches the writer,
/// as an observer's would, and notifications resume when the sum fits again.
#[derive(Clone, Copy)]
pub struct Aggregate<P, O> {
    pub(super) collection: P,
    pub(super) operator: O,
    pub(super) text: &'static str,
}

impl<P, O> Sealed for Aggregate<P, O> {}

#[diagnostic::do_not_recommend]
impl<P: PlainPath<Reach: Reach<O::Output>>, O: Operator<P::Leaf>> KeyPath for Aggregate<P, O> {
    type Root = P::Root;
    type Leaf = O::Output;
    type Value = <P::Reach as Reach<O::Output>>::Value;
    type Reach = P::Reach;

    fn as_str(&self) -> &'static str {
        self.text
    }

    fn traits(&self) -> Traits<O::Output> {
        Traits { setter: Setter::COPYING, same: None, is_collection: false, is_derived: true }
    }

    fn read(&self, root: &P::Root, _: impl FnOnce(&O::Output) -> O::Output) -> Option<O::Output> {
        self.operator.evaluate(&self.collection, root)
    }

    #[expect(private_interfaces, reason = "as in the trait")]
    fn attach(&self, root: &P::Root, request: Request<O::Output>) -> Subscription {
        request.assert_can_keep_values(object_of(root));
        match self.operator.plan(request) {
            Plan::Feed(request) => self.collection.follow(root, request),
            Plan::Evaluate(request) => {
                let (path, lent) = (*self, Lent::new(root));
                follow(object_of(root), request, false, false, move |root| {
                    path.operator.evaluate(&path.collection, lent.get(root)).map_or(End::Cut, End::Value)
                })
            }
        }
    }
}

impl<P, O> fmt::Debug for Aggregate<P, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyPath({})", self.text)
    }
}
