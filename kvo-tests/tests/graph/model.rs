//! The tree that most of these tests edit.

use kvo_core::prelude::*;
use kvo_tests::Log;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Clone, Default, Observable, Serialize, Deserialize)]
pub struct Node {
    pub n: i32,
    pub tags: Vec<String>,
    pub next: Option<NodeRef>,
    pub list: Vec<NodeRef>,
    pub map: BTreeMap<String, NodeRef>,
    pub parent: WeakRef<NodeRef>,
}

pub fn node(n: i32) -> NodeRef {
    NodeRef::new(Node { n, ..Node::default() })
}

pub fn parent_of(list: impl IntoIterator<Item = NodeRef>) -> NodeRef {
    NodeRef::new(Node { list: list.into_iter().collect(), ..Node::default() })
}

/// The head and the tail of a chain of `length` nodes.
pub fn chain(length: usize) -> (NodeRef, NodeRef) {
    let tail = node(0);
    let head =
        (1..length).fold(tail.clone(), |next, _| NodeRef::new(Node { next: Some(next), ..Node::default() }));
    (head, tail)
}

pub fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

pub fn apply(root: &impl Patches<Model: DeserializeOwned>, patch: Value) -> Result<(), Error> {
    root.apply_patch(&Patch::deserialize(patch).unwrap())
}

pub fn replace(path: &str, value: impl Serialize) -> Value {
    json!({"op": "replace", "path": path, "value": value})
}

pub fn is_observed(object: &impl Handle) -> bool {
    object.isa().is_notifying()
}

/// Two ends of one log.
pub fn logs<T>() -> (Log<T>, Log<T>) {
    let log = Log::new();
    (log.clone(), log)
}

/// The receiver of an object's patches.
pub struct Receiver<H> {
    root: H,
    document: Value,
    patches: Log<Patch>,
    _watch: Observation,
}

/// A boxed observer, so that one function can serve both kinds of object.
pub type Boxed<H> = Box<dyn FnMut(&H, &Patch) + Send>;

impl<H: Patches + Serialize> Receiver<H>
where
    Boxed<H>: kvo_core::SendIf<H::Kind>,
{
    pub fn new(root: &H) -> Self {
        let (patches, writer) = logs();
        let f: Boxed<H> = Box::new(move |_, patch| writer.push(patch.clone()));
        Self { root: root.clone(), document: json(root), patches, _watch: root.observe_patches(f) }
    }

    /// The patches since the last call, having checked that the json-patch crate makes the root's JSON of them.
    #[track_caller]
    pub fn take(&mut self) -> Vec<Patch> {
        let patches = self.patches.take();
        for patch in &patches {
            let patch: json_patch::Patch = serde_json::from_value(json(patch)).unwrap();
            json_patch::patch(&mut self.document, &patch).unwrap();
        }
        assert_eq!(self.document, json(&self.root));
        patches
    }
}
