//! Cocoa's key-value observing for Rust: a plain struct, one derive, and callbacks that may do anything.
//!
//! ```
//! use kvo_core::prelude::*;
//!
//! #[derive(Observable)]
//! struct Person {
//!     name: String,
//! }
//!
//! let ada = PersonRef::new(Person { name: "Ada".into() });
//! let _watch = ada.observe(key_path!(Person.name), |_, name| assert_eq!(name, "Ada Lovelace"));
//! ada.set_name("Ada Lovelace".into());
//! ```
//!
//! Start with the [`Observable`](derive@Observable) derive, then [`Handle`], which has the methods of every object.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod aggregate;
mod any_object;
mod binding;
mod change;
mod class;
mod collection;
mod deadlock;
mod dispatch;
mod edit;
mod effect;
mod error;
mod graph;
mod handle;
mod hint;
mod key;
mod kvc;
mod mailbox;
mod model;
mod notice;
mod observe;
#[cfg(feature = "json")]
mod patch;
mod path;
mod pause;
mod raw;
mod register;
mod rewrite;
mod runtime;
#[cfg(feature = "serde")]
mod serial;
#[cfg(feature = "stream")]
mod stream;
mod sync;
mod tracking;
mod ui;
mod undo;
mod value;
mod weak;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use aggregate::{Aggregate, Number, ToMany};
pub use binding::{bind, bind_map, bind_text, bind_two_way, bind_two_way_map};
pub use change::{Change, Options};
pub use class::{Class, FieldLayout, KeyInfo, Method};
pub use collection::{Items, ListEdit, MapEdit, SetEdit};
pub use dispatch::batch;
pub use edit::{ChangeKind, Collection, Edit};
pub use effect::{effect, track};
pub use error::{Error, ErrorKind};
pub use graph::{DeepChange, ObserveDeep};
pub use handle::Handle;
pub use key::hooks::Hook;
pub use key::{Checked, Editor, Outcome, Unchecked};
pub use kvc::{KeyDescription, KeyValueCoding, Observer, ObserverRef};
pub use kvo_derive::{Observable, ValueType};
pub use model::{IsA, Observable, Reference};
pub use observe::{Observation, ObserverInfo};
#[cfg(feature = "json")]
pub use patch::{Operation, Patch, Patches};
pub use path::{FieldPath, KeyPath, KeyedPath, Link, Path, WritablePath};
pub use raw::{AnyObject, Kind, Local, SendIf, Shared, SyncIf};
pub use runtime::{AssociationKey, Category, ClassBuilder, Extensible, IntoClassMethod, IntoMethod};
#[cfg(feature = "stream")]
pub use stream::{Changes, Edits, Lagged, Streams, Transition, Values, WaitFor};
pub use tracking::untracked;
pub use ui::{on_pending, run_pending};
pub use undo::{UndoManager, UndoState, UndoStateRef};
pub use value::{Nested, Opaque, Value, ValueType};
pub use weak::WeakRef;

/// Everything that a program usually names.
pub mod prelude {
    pub use crate::{AnyObject, Change, ChangeKind, Class, Error, ErrorKind, Handle, Hook, KeyPath};
    pub use crate::{AssociationKey, Category, ClassBuilder, Extensible, category};
    pub use crate::{DeepChange, ObserveDeep, UndoManager, UndoState};
    pub use crate::{Items, ListEdit, MapEdit, SetEdit};
    pub use crate::{KeyValueCoding, Observer};
    #[cfg(feature = "stream")]
    pub use crate::{Lagged, Streams, Transition};
    pub use crate::{Observable, Observation, Options, Value, ValueType, WeakRef};
    #[cfg(feature = "json")]
    pub use crate::{Patch, Patches};
    pub use crate::{batch, effect, key_path, on_pending, run_pending, track, untracked};
    pub use crate::{bind, bind_map, bind_text, bind_two_way, bind_two_way_map};
}

/// A key path, checked by the compiler: `key_path!(Person.address.city)`.
///
/// It starts with an observable struct, and goes through handles, `Option`s and [`WeakRef`]s to any depth. Past an
/// `Option` or a `WeakRef`, its value is an `Option`. Each key must be visible where the path is written.
///
/// After a collection comes an operator, as in `key_path!(Team.members.@sum.age)`; see [`Aggregate`].
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { age: u32, partner: WeakRef<PersonRef> }
///
/// let ada = PersonRef::new(Person { age: 36, partner: WeakRef::default() });
/// assert_eq!(ada.get(key_path!(Person.age)), 36);
/// assert_eq!(ada.get(key_path!(Person.partner.age)), None);
/// ```
#[macro_export]
macro_rules! key_path {
    ($($path:tt)*) => {
        $crate::__private::key_path!($crate; $($path)*)
    };
}
