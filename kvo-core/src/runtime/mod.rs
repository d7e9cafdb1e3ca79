//! Extending classes and objects while the program runs: subclasses, class hooks, categories and associated values.

mod association;
mod builder;
mod category;
mod class_hook;
mod dynamic;
mod extensible;
mod signature;

pub use association::AssociationKey;
pub use builder::ClassBuilder;
pub use category::Category;
pub use extensible::Extensible;
pub use signature::{IntoClassMethod, IntoMethod};
