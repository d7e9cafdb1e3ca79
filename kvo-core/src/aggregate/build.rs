//! What `key_path!` calls to put an operator after a path.

use super::members::{Itself, Present, Through, ToMany};
use super::operator::{Count, Each, Fold};
use super::path::Aggregate;
use super::roster::Reader;
use super::tally::{Average, Greatest, Least, Number, Sum};
use crate::model::Reference;
use crate::path::{Here, KeyPath, Link, Step};
use std::marker::PhantomData;

/// An aggregate under construction: `R` reads a `V` from each member of the collection at `P`.
pub struct Members<P, R, V> {
    collection: P,
    rest: R,
    text: &'static str,
    operand: PhantomData<V>,
}

impl<P, M> Members<P, Itself<M>, M> {
    /// The members themselves. `text` is the whole path.
    pub fn of<C: ToMany<Member = M>>(collection: P, text: &'static str) -> Self
    where
        P: KeyPath<Leaf = C>,
    {
        Self { collection, rest: Itself(PhantomData), text, operand: PhantomData }
    }

    /// The start of a path from a member.
    pub fn step(&self) -> Step<Here<M::Target>, M::Target>
    where
        M: Link,
    {
        Step::start::<<M::Target as Reference>::Model>()
    }

    /// Reads `rest` from each member.
    pub fn through<Q: KeyPath>(self, rest: Q) -> Members<P, Through<M, Q>, Q::Leaf> {
        self.map(|_| Through(rest, PhantomData))
    }

    /// `@count`.
    pub fn count(self) -> Aggregate<P, Count> {
        self.end(|_| Count)
    }
}

impl<P, R, V> Members<P, R, Option<V>> {
    /// Skips the operands that are `None`. For any other type, Rust picks [`Required::present`].
    pub fn present(self) -> Members<P, Present<R>, V> {
        self.map(Present)
    }
}

/// The fallback for operands that are not `Option`s.
pub trait Required: Sized {
    /// There is nothing to skip.
    #[must_use]
    fn present(self) -> Self {
        self
    }
}

impl<P, R, V> Required for Members<P, R, V> {}

impl<P, R, V> Members<P, R, V> {
    fn map<S, W>(self, f: impl FnOnce(R) -> S) -> Members<P, S, W> {
        Members { collection: self.collection, rest: f(self.rest), text: self.text, operand: PhantomData }
    }

    fn end<O>(self, operator: impl FnOnce(R) -> O) -> Aggregate<P, O> {
        Aggregate { collection: self.collection, operator: operator(self.rest), text: self.text }
    }

    fn fold<T>(self) -> Aggregate<P, Fold<R, T>> {
        self.end(|rest| Fold(rest, PhantomData))
    }

    /// `@each`.
    pub fn each(self) -> Aggregate<P, Each<R>>
    where
        R: Reader,
    {
        self.end(Each)
    }

    /// `@sum`.
    pub fn sum(self) -> Aggregate<P, Fold<R, Sum<V>>>
    where
        V: Number,
    {
        self.fold()
    }

    /// `@avg`.
    pub fn avg(self) -> Aggregate<P, Fold<R, Average<V>>>
    where
        V: Number,
    {
        self.fold()
    }

    /// `@min`.
    pub fn min(self) -> Aggregate<P, Fold<R, Least<V>>>
    where
        V: PartialOrd,
    {
        self.fold()
    }

    /// `@max`.
    pub fn max(self) -> Aggregate<P, Fold<R, Greatest<V>>>
    where
        V: PartialOrd,
    {
        self.fold()
    }
}
