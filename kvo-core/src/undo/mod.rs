//! Undo and redo over a graph of objects.

mod history;
mod step;

use crate::Observable;
use crate::graph::{Fields, Graph};
use crate::model::{Reference, object_of};
use crate::notice::Wants;
use crate::observe::{Site, Subscription};
use history::{Direction, History, Recording};
use std::fmt;
use std::ops::Deref;

/// What an [`UndoManager`] can do, as an object to observe or bind to.
#[derive(Debug, Observable)]
#[observable(crate = crate)]
pub struct UndoState {
    /// Whether there is a step to undo.
    #[observable(read_only, distinct)]
    can_undo: bool,
    /// Whether there is a step to redo.
    #[observable(read_only, distinct)]
    can_redo: bool,
}

/// Records the changes to everything that is strongly reachable from a root, and takes them back.
///
/// One step is a write or a batch, together with what its observers wrote in response. Private fields are covered;
/// fields that are not `Clone`, and silent writes, are not. Objects that were removed come back as the same objects,
/// in the state in which they left. Writes that several threads make at once may share a step.
///
/// It finds the objects that [`observe_deep`](crate::ObserveDeep::observe_deep) does. **Changes to an object whose
/// handle lies in a struct or enum of your own are not recorded**, unless that implements [`ValueType`](crate::ValueType).
///
/// It holds the root weakly, and forgets its history when the root is dropped. It derefs to its
/// [`UndoStateRef`], which has the observable keys `can_undo` and `can_redo`.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Note { text: String, tags: Vec<String> }
///
/// let note = NoteRef::new(Note { text: "milk".into(), tags: vec![] });
/// let history = UndoManager::new(&note);
/// let (send, can_undo) = std::sync::mpsc::channel();
/// let _menu = history.observe(key_path!(UndoState.can_undo), move |_, can| send.send(*can).unwrap());
///
/// batch(|| {
///     note.set_text("tea".into());
///     note.tags_mut().push("shopping".into());
/// });
/// assert!(history.undo());
/// assert_eq!((note.text().as_str(), note.tags().len()), ("milk", 0));
/// assert_eq!(can_undo.try_iter().collect::<Vec<_>>(), [true, false]);
/// assert!(history.can_redo());
/// ```
#[must_use = "dropping an `UndoManager` ends the recording"]
pub struct UndoManager {
    _recording: Subscription,
    history: History,
}

impl UndoManager {
    /// How many steps [`new`](Self::new) keeps.
    pub const DEFAULT_LIMIT: usize = 1000;

    /// Starts recording, and keeps the last [`DEFAULT_LIMIT`](Self::DEFAULT_LIMIT) steps.
    #[track_caller]
    pub fn new<H: Reference>(root: &H) -> Self {
        Self::with_limit(root, Self::DEFAULT_LIMIT)
    }

    /// Starts recording, and keeps the last `limit` steps.
    #[track_caller]
    pub fn with_limit<H: Reference>(root: &H, limit: usize) -> Self {
        let root = object_of(root);
        let history = History::new(root.is_local(), limit);
        let _recording = Subscription::linked(root, Site::new("<undo>"), |address| Recording {
            graph: Graph::new(address, root, Wants::OLD | Wants::EVERY, Fields::All),
            history: history.clone(),
        });
        Self { _recording, history }
    }

    /// Takes back the last step, as one batch. Returns false if there is none.
    ///
    /// The earlier values are put back exactly, so no hook, custom setter or validator runs. Observers are notified,
    /// and what they write in response is not recorded. Inside an observer or a batch it acts at once, on the changes
    /// that have been delivered so far.
    ///
    /// # Panics
    ///
    /// If the root is a local object of another thread, or the caller is borrowing an object that the step changes.
    #[track_caller]
    pub fn undo(&self) -> bool {
        self.history.travel(Direction::Undo)
    }

    /// Makes the last undone step again; see [`undo`](Self::undo). Any new step forgets what could be redone.
    #[track_caller]
    pub fn redo(&self) -> bool {
        self.history.travel(Direction::Redo)
    }

    /// Forgets every step, as after loading a file.
    pub fn clear(&self) {
        self.history.clear();
    }

    /// The object that has `can_undo` and `can_redo`, for a binding or an effect to hold.
    pub fn state(&self) -> &UndoStateRef {
        &self.history.state
    }
}

impl Deref for UndoManager {
    type Target = UndoStateRef;

    fn deref(&self) -> &UndoStateRef {
        self.state()
    }
}

impl fmt::Debug for UndoManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("UndoManager");
        fields.field("can_undo", &self.can_undo()).field("can_redo", &self.can_redo()).finish()
    }
}
