//! JSON patches, out of a graph of objects and into one.
//!
//! Both directions work on [sketches](crate::serial::sketch): what serde makes of one object, with its children left as tokens.
//! So they follow exactly the objects that serde shows, wherever in a value those lie.

mod apply;
mod basis;
mod commit;
mod draft;
mod format;
mod mirror;
mod mount;
mod observe;
mod revise;
mod sets;
mod unread;

pub use format::{Operation, Patch};

use crate::key::Probe;
use crate::model::{Reference, object_of};
use crate::observe::{Observation, Site, Subscription};
use crate::raw::SendIf;
use crate::serial::elements::HasElements;
use crate::serial::revive::Reviver;
use crate::serial::sketch::Child;
use crate::value::json::Elements;
use crate::{Error, untracked};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// JSON patches, for every handle whose struct can be serialized. Needs the feature `json`.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable, serde::Serialize, serde::Deserialize)]
/// struct Note { tags: Vec<String> }
///
/// let [note, replica] = [(); 2].map(|()| NoteRef::new(Note { tags: vec![] }));
/// let (send, receive) = std::sync::mpsc::channel();
/// let _sync = note.observe_patches(move |_, patch| send.send(serde_json::to_string(patch).unwrap()).unwrap());
/// note.tags_mut().push("tea".into());
///
/// let text = receive.recv()?;
/// assert_eq!(text, r#"[{"op":"add","path":"/tags/0","value":"tea"}]"#);
/// replica.apply_patch(&serde_json::from_str(&text)?)?;
/// assert_eq!(replica.tags(), ["tea"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Patches: Reference<Model: Serialize> {
    /// Calls `f` with a patch from this object's previous JSON to its new JSON, after each write or batch that changes
    /// it. The patch includes what observers wrote in response. Writes that several threads make at once may share one.
    ///
    /// Patches have the form that serde gives, so they show private fields that it shows and none that it skips.
    /// A shared object is patched in each place where it appears. A silent write arrives with the next patch. While the
    /// object cannot be serialized, patches are empty and have an [`error`](Patch::error).
    ///
    /// The observer keeps a copy of the JSON. A write costs what it changes: the new value of a field, or the edited
    /// elements of a collection. An array whose order a replica might not share, such as a `HashSet`'s, is replaced whole.
    #[track_caller]
    fn observe_patches(&self, f: impl FnMut(&Self, &Patch) + SendIf<Self::Kind> + 'static) -> Observation {
        let patcher = |address| untracked(|| observe::Patcher::new(address, self, f));
        Observation(Subscription::linked(object_of(self), Site::new("<patches>"), patcher))
    }

    /// Applies a patch to this object's JSON, and stores the result as one batch.
    ///
    /// The fields that it changes are set through their hooks, custom setters and validators. The others keep their
    /// values, and objects that it changes or moves keep their identity. Adding, removing or replacing an
    /// element of a collection is that one edit, unless a hook, a custom setter or a custom `Deserialize` has to see
    /// the whole collection.
    ///
    /// The operations on each object take effect atomically. If what they read of it is written meanwhile, they are
    /// applied to the new state, and its hooks and custom setters run again.
    ///
    /// # Errors
    ///
    /// Nothing changes on an error, and no patch causes a panic.
    ///
    /// - [`BadPatch`](crate::ErrorKind::BadPatch) if a pointer leads nowhere, a `test` fails, or the result does not
    ///   deserialize. Also if such a write gets in the way of a move or copy between objects, or of changes to one
    ///   object through several paths.
    /// - [`Invalid`](crate::ErrorKind::Invalid) if a validator of an existing object refuses.
    /// - [`TooLarge`](crate::ErrorKind::TooLarge) if it reaches more than 128 levels deep, or copies or moves to other
    ///   parents more than a million values, counting 64 bytes of text as one.
    fn apply_patch(&self, patch: &Patch) -> Result<(), Error>
    where
        Self::Model: DeserializeOwned,
    {
        untracked(|| {
            commit::commit(apply::plan(&Child::of(self), Reviver::of::<Self::Model>(), patch)?, patch)
        })
    }
}

impl<H: Reference<Model: Serialize>> Patches for H {}

impl<V: HasElements> Probe<V> {
    /// How to serialize single elements.
    pub fn json(&self) -> Option<&'static Elements> {
        Some(V::ELEMENTS)
    }
}
