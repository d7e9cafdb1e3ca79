//! The observable collections: their edits, and the editor methods that make them.
//!
//! Each family (list, map, set) has one file for its edit type and the few primitives that its
//! two std collections share, and one for the editor methods, written once over those primitives.
//!
//! Every editor method keeps to three rules:
//!
//! - Whatever can panic (a bounds check, a predicate, a `Clone`) runs before the collection
//!   changes, so the recorded edits always replay to the real contents.
//! - What leaves the collection is handed out of the write, to be dropped after the lock is released.
//! - An iterator argument is run before the write, so it may read the object.

mod element;
mod items;
mod list;
mod list_editor;
mod list_order;
mod map;
mod map_editor;
mod set;
mod set_editor;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub use element::{ElementProbe, NoElements};
pub use items::Items;
pub use list::ListEdit;
pub use map::MapEdit;
pub use set::SetEdit;

use crate::edit::{Collection, Recorder};
use crate::key::{Editor, Outcome};
use crate::model::Observable;

impl<T: Observable, C: Collection, M: Outcome> Editor<'_, T, C, M> {
    /// Makes one write, and drops what `op` took out of the collection after it is over.
    #[track_caller]
    fn discard<R>(&self, op: impl FnOnce(&mut C, &mut Recorder<C::Edit>) -> R) -> M::Out<()> {
        let mut removed = None;
        self.edit(|collection, recorder| removed = Some(op(collection, recorder)))
    }
}

/// Runs `change` and then `finish`, the latter also when the former panics.
fn finally<S, R>(mut state: S, change: impl FnOnce(&mut S) -> R, finish: impl FnOnce(S)) -> R {
    let result = catch_unwind(AssertUnwindSafe(|| change(&mut state)));
    finish(state);
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Lets `change` edit one element in place, and records `edit(old, new)` even if it panics.
fn update_element<V: Clone, E, R>(
    element: &mut V,
    recorder: &mut Recorder<E>,
    change: impl FnOnce(&mut V) -> R,
    edit: impl FnOnce(V, V) -> E,
) -> R {
    if !recorder.is_on() {
        return change(element);
    }
    let old = element.clone();
    finally(element, |element| change(element), |new| recorder.record(|| edit(old, new.clone())))
}
