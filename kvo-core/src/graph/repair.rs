//! Finding a new path for each object that lost its own, or else letting it go.
//!
//! This looks only at the subtrees that were cut off and at the ways up from their other parents. Counting
//! references would not do, because a detached cycle keeps its counts.

use super::holding::Holding;
use super::{EdgeId, Graph, NodeId, ROOT};
use crate::raw::WeakObject;
use std::collections::{HashMap, VecDeque};
use std::mem;

impl Graph {
    /// Gives every reachable node a path again. Returns the objects that it no longer follows.
    pub(crate) fn repair(&mut self) -> Vec<WeakObject> {
        if self.orphans.is_empty() {
            return Vec::new();
        }
        let loose = self.loosen();
        // Every primary edge now leads to the root, but some were found after a child had given up on them.
        let mut waiting = VecDeque::from(loose.clone());
        while let Some(id) = waiting.pop_front() {
            let has_path = |graph: &Self, id| id == ROOT || graph.nodes[&id].primary.is_some();
            if !has_path(self, id) && self.adopt(id, has_path) {
                waiting.extend(self.outgoing(id).into_iter().map(|edge| self.edges[&edge].child));
            }
        }
        loose.into_iter().filter_map(|id| self.release(id)).collect()
    }

    /// Takes each orphan's subtree apart, down to the nodes that have another way to the root.
    fn loosen(&mut self) -> Vec<NodeId> {
        let mut orphans = VecDeque::from(mem::take(&mut self.orphans));
        let (mut loose, mut verdicts) = (Vec::new(), HashMap::from([(ROOT, true)]));
        while let Some(id) = orphans.pop_front() {
            if self.adopt(id, |graph, parent| graph.leads_to_root(parent, &mut verdicts)) {
                continue;
            }
            loose.push(id);
            for edge in self.outgoing(id) {
                let child = self.edges[&edge].child;
                if self.node(child).primary.take_if(|primary| *primary == edge).is_some() {
                    orphans.push_back(child);
                }
            }
        }
        loose
    }

    /// Makes the oldest edge from an acceptable parent the node's primary one.
    fn adopt(&mut self, id: NodeId, mut accept: impl FnMut(&Self, NodeId) -> bool) -> bool {
        let found =
            self.nodes[&id].incoming.iter().copied().find(|edge| accept(self, self.edges[edge].parent));
        self.node(id).primary = found;
        found.is_some()
    }

    /// Remembers the answer for each node on the way, so that one repair climbs no edge twice.
    fn leads_to_root(&self, mut id: NodeId, verdicts: &mut HashMap<NodeId, bool>) -> bool {
        let mut climbed = Vec::new();
        let verdict = loop {
            match (verdicts.get(&id), self.primary(id)) {
                (Some(&verdict), _) => break verdict,
                (None, None) => break false,
                (None, Some(edge)) => climbed.push(mem::replace(&mut id, edge.parent)),
            }
        };
        verdicts.extend(climbed.into_iter().map(|id| (id, verdict)));
        verdict
    }

    fn outgoing(&self, id: NodeId) -> Vec<EdgeId> {
        self.nodes[&id].holdings.iter().flat_map(Holding::edges).collect()
    }

    /// Lets go of a node, unless it has found a path.
    fn release(&mut self, id: NodeId) -> Option<WeakObject> {
        if self.nodes[&id].primary.is_some() {
            return None;
        }
        let node = self.nodes.remove(&id)?;
        self.by_address.remove(&node.object.address());
        node.holdings.iter().flat_map(Holding::edges).for_each(|edge| self.remove_edge(edge));
        Some(node.object)
    }
}
