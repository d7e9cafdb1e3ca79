//! What each operator makes of a collection, when read and when observed.

use super::members::{Rest, ToMany, decode};
use super::node;
use super::roster::Reader;
use super::tally::Tally;
use crate::key::Setter;
use crate::path::{PlainPath, Reach, Request};
use std::marker::PhantomData;

/// An operator over a `C`, together with what follows it in the path.
pub trait Operator<C>: Copy + Send + Sync + 'static {
    /// The result.
    type Output: Clone + 'static;

    /// Works out the result for the collection at `path`, as a dependency of whatever is being tracked.
    fn evaluate<P: PlainPath<Leaf = C>>(&self, path: &P, root: &P::Root) -> Option<Self::Output>;

    /// How a request for the result is served.
    #[expect(private_interfaces, reason = "only the crate can name this trait")]
    fn plan(&self, request: Request<Self::Output>) -> Plan<C, Self::Output> {
        Plan::Evaluate(request)
    }
}

pub(super) enum Plan<C: 'static, V: 'static> {
    /// Read the result again whenever anything that it read changes.
    Evaluate(Request<V>),
    /// Bring the collection's changes to this request's listener.
    Feed(Request<C>),
}

/// `@count`.
#[derive(Clone, Copy)]
pub struct Count;

impl<C: ToMany> Operator<C> for Count {
    type Output = usize;

    fn evaluate<P: PlainPath<Leaf = C>>(&self, path: &P, root: &P::Root) -> Option<Self::Output> {
        path.with(root, |collection| collection.members().len())
    }
}

/// Copies, because the members' own keys must not be read under their owner's lock.
fn members<P: PlainPath<Leaf: ToMany>>(path: &P, root: &P::Root) -> Option<Vec<<P::Leaf as ToMany>::Member>> {
    path.with(root, |collection| collection.members().cloned().collect())
}

/// `@each`.
#[derive(Clone, Copy)]
pub struct Each<R>(pub(super) R);

type ValueOf<R> = <<R as Rest>::Reach as Reach<<R as Reader>::Operand>>::Value;

impl<C: ToMany, R: Rest<Member = C::Member>> Operator<C> for Each<R>
where
    ValueOf<R>: Clone,
{
    type Output = Vec<ValueOf<R>>;

    fn evaluate<P: PlainPath<Leaf = C>>(&self, path: &P, root: &P::Root) -> Option<Self::Output> {
        Some(members(path, root)?.iter().filter_map(|member| R::Reach::wrap(self.0.read(member))).collect())
    }
}

/// `@sum`, `@avg`, `@min` or `@max`, as the tally `T` has it.
pub struct Fold<R, T>(pub(super) R, pub(super) PhantomData<fn() -> T>);

impl<C, R, T> Operator<C> for Fold<R, T>
where
    C: ToMany,
    R: Reader<Member = C::Member, Operand = T::Item> + Copy + Send + Sync,
    T: Tally,
{
    type Output = T::Output;

    fn evaluate<P: PlainPath<Leaf = C>>(&self, path: &P, root: &P::Root) -> Option<Self::Output> {
        Some(T::of(members(path, root)?.iter().filter_map(|member| self.0.read(member))))
    }

    #[expect(private_interfaces, reason = "as in the trait")]
    fn plan(&self, request: Request<T::Output>) -> Plan<C, T::Output> {
        Plan::Feed(node::tally::<T, R, C>(request, Setter::COPYING, decode::<C>, self.0))
    }
}
