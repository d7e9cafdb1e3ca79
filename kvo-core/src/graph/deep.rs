//! One observer for a whole graph.

use super::tags::IdMap;
use super::{Fields, Graph, NodeId};
use crate::class::KeyInfo;
use crate::dispatch::{Stage, guarded};
use crate::edit::ChangeKind;
use crate::model::{Reference, object_of};
use crate::notice::{Notice, Wants};
use crate::observe::{Cx, Listener, Observation, Site, Subscription};
use crate::raw::{AnyObject, Lent, SendIf};
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::{fmt, mem};

/// Deep observation, for every handle.
pub trait ObserveDeep: Reference {
    /// Calls `f` for each field that changes, in this object or in any that is strongly reachable from it.
    ///
    /// It follows handles as they come and go, but not [`WeakRef`](crate::WeakRef)s. Like access by string, it neither
    /// reports nor follows the private fields of a public struct. A thread-safe root does not follow local objects.
    ///
    /// Handles are found in any nesting of `Option`, `Vec`, `VecDeque`, the standard maps and sets, arrays, tuples of
    /// up to six, `Box`, `Rc` and `Arc`. **Those inside any other type are missed unless it implements
    /// [`ValueType`](crate::ValueType)**, and so are those that share a tuple with such a type.
    ///
    /// `f` is called when the write or batch has been delivered, once for each field that changed, and not for
    /// objects that have left the graph by then. Within a batch, different objects need not come in write order. An
    /// object that is reachable in several ways is reported under one [path](DeepChange::path).
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Task { done: bool }
    /// #[derive(Observable)]
    /// struct Board { tasks: Vec<TaskRef> }
    ///
    /// let board = BoardRef::new(Board { tasks: vec![] });
    /// let (send, paths) = std::sync::mpsc::channel();
    /// let _watch = board.observe_deep(move |_, change| send.send(change.path()).unwrap());
    /// let task = TaskRef::new(Task { done: false });
    /// board.tasks_mut().push(task.clone());
    /// task.set_done(true);
    /// assert_eq!(paths.try_iter().collect::<Vec<_>>(), ["tasks", "tasks.0.done"]);
    /// ```
    #[track_caller]
    fn observe_deep(
        &self,
        f: impl FnMut(&Self, &DeepChange<'_>) + SendIf<Self::Kind> + 'static,
    ) -> Observation {
        let root = object_of(self);
        Observation(Subscription::linked(root, Site::new("<deep>"), |address| Deep {
            graph: Graph::new(address, root, Wants::NOTHING, Fields::Exposed),
            changes: Vec::new(),
            positions: IdMap::default(),
            root: Lent::new(self),
            f,
        }))
    }
}

impl<H: Reference> ObserveDeep for H {}

/// A change somewhere in a graph; see [`observe_deep`](ObserveDeep::observe_deep).
pub struct DeepChange<'a> {
    graph: &'a Graph,
    object: AnyObject,
    heard: Heard,
}

impl DeepChange<'_> {
    /// The key path from the root to the field, such as `tasks.3.done` or `prices.tea.amount`.
    ///
    /// Indexes are those at the end of the write or batch. The member of a set has no segment of its own. A shared
    /// object keeps the path by which it was first found, breadth first, until a link on that path is removed or
    /// assigned; then it takes its oldest remaining link from a reachable object.
    ///
    /// The path is worked out by this call, in time that grows with its length.
    pub fn path(&self) -> String {
        self.segments().join(".")
    }

    /// The segments of the [`path`](Self::path), which stay apart even if a map key contains a dot.
    pub fn segments(&self) -> Vec<String> {
        let mut segments = self.graph.path(self.heard.node);
        segments.push(self.key().into());
        segments
    }

    /// The object whose field changed.
    pub fn object(&self) -> &AnyObject {
        &self.object
    }

    /// The name of that field.
    pub fn key(&self) -> &'static str {
        self.heard.key.name()
    }

    /// What happened to it. Several edits of one collection count as a [`Setting`](ChangeKind::Setting).
    pub fn kind(&self) -> ChangeKind {
        self.heard.kind
    }

    /// The positions that an edit of a list affected.
    pub fn indexes(&self) -> Option<Range<usize>> {
        self.heard.indexes.clone()
    }
}

impl fmt::Debug for DeepChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeepChange")
            .field("path", &self.path())
            .field("kind", &self.kind())
            .field("indexes", &self.indexes())
            .finish()
    }
}

struct Heard {
    node: NodeId,
    key: &'static KeyInfo,
    kind: ChangeKind,
    indexes: Option<Range<usize>>,
}

struct Deep<H, F> {
    graph: Graph,
    /// What is still to be reported, in the order of each field's first change.
    changes: Vec<Heard>,
    /// Positions in `changes`, by node and key.
    positions: IdMap<(NodeId, u32), usize>,
    root: Lent<H>,
    f: F,
}

impl<H, F> Deep<H, F> {
    fn note(&mut self, heard: Heard) {
        match self.positions.entry((heard.node, heard.key.index())) {
            Entry::Occupied(entry) => {
                self.changes[*entry.get()] = Heard { kind: ChangeKind::Setting, indexes: None, ..heard };
            }
            Entry::Vacant(entry) => {
                entry.insert(self.changes.len());
                self.changes.push(heard);
            }
        }
    }
}

impl<H: Reference, F: FnMut(&H, &DeepChange<'_>)> Listener for Deep<H, F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        cx.schedule(Stage::Settle);
        let Some((_, key)) = self.graph.hear(cx, notice) else { return };
        let edit = notice.payload.edit();
        let (kind, indexes) = edit.map_or((ChangeKind::Setting, None), |edit| (edit.kind(), edit.indexes()));
        self.note(Heard { node: cx.tag, key, kind, indexes });
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        cx.schedule(Stage::Settle);
        let reread = self.graph.missed(cx);
        let changed = match self.graph.object(cx.tag) {
            // Any field may have changed, so all are reported.
            Some(object) => object.isa().key_table().iter().map(|&key| (cx.tag, key)).collect(),
            // Writes that raced with the registration count as earlier ones. But an object that arrived by one of
            // them was not followed until now, so later writes to it may have gone unheard.
            None => self.graph.ways_out_of(&reread),
        };
        for (node, key) in changed {
            if self.graph.follows(key) {
                self.note(Heard { node, key, kind: ChangeKind::Setting, indexes: None });
            }
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        self.graph.repair();
        self.positions = IdMap::default();
        for heard in mem::take(&mut self.changes) {
            let Some(object) = self.graph.object(heard.node).filter(|_| cx.is_live()) else { continue };
            let change = DeepChange { graph: &self.graph, object, heard };
            guarded(|| (self.f)(self.root.get(cx.host), &change));
        }
    }
}
