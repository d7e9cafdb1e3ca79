//! The members of a collection, and the rest of a key path that is read from each.

use super::node::Delta;
use super::roster::Reader;
use crate::edit::{ChangeKind, Collection, Edit};
use crate::model::IsA;
use crate::notice::{Edited, Payload, Replaced};
use crate::path::{KeyPath, Link, Reach, Sure};
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;

/// A collection that an `@` operator can follow in a key path.
#[diagnostic::on_unimplemented(
    message = "an `@` operator needs a collection before it, not `{Self}`",
    note = "operators work on a `Vec`, `VecDeque`, `HashMap`, `BTreeMap`, `HashSet` or `BTreeSet` of `Clone` items"
)]
pub trait ToMany: Collection {
    /// An element of a list or a set, or a value of a map.
    type Member: Clone + 'static;

    #[doc(hidden)]
    fn members(&self) -> impl ExactSizeIterator<Item = &Self::Member>;
}

macro_rules! to_many {
    ($([$($parameters:tt)*] $collection:ty: $members:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<V: Clone + 'static, $($parameters)*> ToMany for $collection
        where
            Self: Collection,
        {
            type Member = V;

            fn members(&self) -> impl ExactSizeIterator<Item = &V> {
                self.$members()
            }
        }
    )*};
}

to_many! {
    [] Vec<V>: iter;
    [] VecDeque<V>: iter;
    [K, S] HashMap<K, V, S>: values;
    [K] BTreeMap<K, V>: values;
    [S] HashSet<V, S>: iter;
    [] BTreeSet<V>: iter;
}

/// Visits what a notice about a `C` means for its membership.
pub(super) fn decode<C: ToMany>(payload: &dyn Payload, visit: &mut dyn FnMut(Delta<'_, C::Member>)) {
    let payload: &dyn Any = payload;
    if let Some(Edited::<C>(edit)) = payload.downcast_ref() {
        if edit.kind() == ChangeKind::Setting {
            visit(Delta::Clear);
        }
        edit.for_each_item(&mut |inserted, _, member| {
            visit(Delta::of(inserted, member.downcast_ref().expect("an edit's items are members")));
        });
    } else if let Some(Replaced::<C> { new: Some(new), .. }) = payload.downcast_ref() {
        visit(Delta::Clear);
        new.members().map(Delta::Join).for_each(visit);
    }
}

/// What follows an operator in a typed path.
pub trait Rest: Reader<Operand: 'static> + Copy + Send + Sync {
    /// Whether every member has an operand.
    type Reach: Reach<Self::Operand>;
}

/// Nothing follows: each member `M` is its own operand.
pub struct Itself<M>(pub(super) PhantomData<fn(M) -> M>);

/// The path `P` follows, from the object that each member `M` links to.
pub struct Through<M, P>(pub(super) P, pub(super) PhantomData<fn(M) -> M>);

/// `R` without the operands that are `None`.
#[derive(Clone, Copy)]
pub struct Present<R>(pub(super) R);

impl<M: Clone + 'static> Reader for Itself<M> {
    type Member = M;
    type Operand = M;

    fn identity(&self, _: &M) -> Option<usize> {
        None
    }

    fn read(&self, member: &M) -> Option<M> {
        Some(member.clone())
    }
}

impl<M: Clone + 'static> Rest for Itself<M> {
    type Reach = Sure;
}

impl<M: Link<Target: IsA<P::Root>> + Clone, P: KeyPath<Leaf: Clone>> Reader for Through<M, P> {
    type Member = M;
    type Operand = P::Leaf;

    fn identity(&self, member: &M) -> Option<usize> {
        member.identity()
    }

    fn read(&self, member: &M) -> Option<P::Leaf> {
        self.0.read(IsA::as_base(&member.target()?), Clone::clone)
    }
}

impl<M: Link<Target: IsA<P::Root>> + Clone, P: KeyPath<Leaf: Clone>> Rest for Through<M, P>
where
    M::After<P::Reach>: Reach<P::Leaf>,
{
    type Reach = M::After<P::Reach>;
}

impl<V, R: Reader<Operand = Option<V>>> Reader for Present<R> {
    type Member = R::Member;
    type Operand = V;

    fn identity(&self, member: &R::Member) -> Option<usize> {
        self.0.identity(member)
    }

    fn read(&self, member: &R::Member) -> Option<V> {
        self.0.read(member)?
    }
}
