//! The tests that hold for thread-safe and local objects alike.

mod any_key;
mod assign;
mod batches;
mod computed;
mod effects;
mod links;
mod random_graphs;
mod weak_links;

use kvo_core::prelude::*;
use kvo_tests::*;

observable! {
    #[derive(Default)]
    struct Node {
        name: String,
        age: i32,
        x: i32,
        next: Option<NodeRef>,
        other: Option<NodeRef>,
        peer: WeakRef<NodeRef>,
    }
}

fn node(name: &str) -> NodeRef {
    NodeRef::new(Node { name: name.into(), ..Node::default() })
}

/// Three unlinked nodes, named `p`, `q` and `r`.
fn nodes() -> [NodeRef; 3] {
    ["p", "q", "r"].map(node)
}

impl NodeRef {
    fn link(&self, next: &NodeRef) {
        self.set_next(Some(next.clone()));
    }

    fn rename(&self, name: &str) {
        self.set_name(name.into());
    }

    fn is_observed(&self) -> bool {
        self.isa().is_notifying()
    }
}
