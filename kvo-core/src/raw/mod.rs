//! All of the crate's `unsafe` code, behind safe types.
//!
//! These modules rely on one rule that the rest of the crate keeps: **what is stored in the [`Info`] of a
//! thread-safe object is safe to use from any thread.** Listeners, hooks and changes are stored there with their
//! types erased. Every public way of supplying a closure or a value for it therefore demands [`SendIf`] or
//! [`SyncIf`], or asks [`is_send`].
//!
//! None of the public traits is `unsafe` to implement, apart from those two. So nothing here trusts an impl of
//! `Observable`, `Reference`, `IsA` or `Link` to be the derive's, or a hidden item to be called only by generated code.
//! That includes the methods of sealed supertraits, which generic code can call without naming them.
//!
//! [`Info`]: crate::observe::Info
#![allow(unsafe_code)]

mod books;
mod confined;
mod desk;
mod guard;
mod kind;
mod lent;
mod local;
mod lock;
mod object;
mod stored;
mod tagged;
mod teardown;
mod turn;
mod typed;
mod visit;

pub(crate) use books::{Books, HasBooks};
pub(crate) use confined::{Confined, Crossing, is_send};
pub(crate) use desk::{Desk, Flag};
pub(crate) use guard::{Gate, Held, Packed, PackedAs, Writing};
pub use kind::{Kind, Local, SendIf, Shared, SyncIf};
pub(crate) use lent::Lent;
pub(crate) use local::{Scoped, with_local};
pub use object::AnyObject;
pub(crate) use object::{Shape, WeakObject};
pub(crate) use stored::{AnyListener, Kin};
pub(crate) use tagged::{AnyLabelled, Labelled, LabelledCell, SharedLabelled, Tagged};
pub(crate) use teardown::discard;
pub(crate) use turn::{Focus, Turn};
pub use typed::Ref;
pub(crate) use typed::View;
