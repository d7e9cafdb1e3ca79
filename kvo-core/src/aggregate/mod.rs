//! The `@` operators: values derived from all the members of a collection.
//!
//! `@count` and `@each` are evaluated afresh, like computed keys. The others keep a running [`tally`] in one
//! listener, the [`node`], so that a change costs the same however many members there are.

mod build;
pub(crate) mod exact;
mod members;
pub(crate) mod node;
mod operator;
mod path;
pub(crate) mod roster;
pub(crate) mod tally;

pub use build::{Members, Required};
pub use members::ToMany;
pub use path::Aggregate;
pub use tally::Number;

crate::path::copy! {
    impl[M] members::Itself<M>;
    impl[M, P: Copy] members::Through<M, P>;
    impl[R: Copy, T] operator::Fold<R, T>;
}
