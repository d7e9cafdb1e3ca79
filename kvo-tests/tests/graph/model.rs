//! The tree that most of these tests edit.

use kvo_core::prelude::*;
use kvo_tests::Log;
use serde::{Deserialize, Serialize};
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

pub fn json(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap()
}

pub fn is_observed(object: &impl Handle) -> bool {
    object.isa().is_notifying()
}

/// Two ends of one log.
pub fn logs<T>() -> (Log<T>, Log<T>) {
    let log = Log::new();
    (log.clone(), log)
}
