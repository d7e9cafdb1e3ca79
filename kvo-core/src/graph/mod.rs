//! Following every object that is strongly reachable from a root.
//!
//! A [`Graph`] lives in a listener on the root. It has a node for each object, linked to all of that object's keys,
//! and an edge for each place that holds one. One edge into each node is its *primary* edge. Those form a tree,
//! which gives each object one path, and shows at once that it is still reachable.

mod deep;
mod holding;
mod repair;
pub(crate) mod sequence;
pub(crate) mod tags;
mod waiting;

pub use deep::{DeepChange, ObserveDeep};

use crate::class::KeyInfo;
use crate::notice::{Notice, Phase, Topic, Wants};
use crate::observe::{Address, Cx, Subscription};
use crate::raw::{AnyObject, WeakObject};
use holding::{Contents, Held, Holding};
use sequence::Slot;
use std::collections::{BTreeSet, VecDeque};
use std::iter;
use tags::{IdMap, Tags, missed_tags};
use waiting::Waiting;

/// Names a node, and tags what its object forwards.
pub(crate) type NodeId = u32;
/// Grows with each new edge.
type EdgeId = u64;

/// The first tag.
const ROOT: NodeId = 0;

/// Which fields a graph follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fields {
    /// Those that are as visible as their struct.
    Exposed,
    All,
}

pub(crate) struct Graph {
    listener: Address,
    wants: Wants,
    fields: Fields,
    /// A listener in a thread-safe root may run on any thread, so it leaves local objects alone.
    local: bool,
    nodes: IdMap<NodeId, Node>,
    edges: IdMap<EdgeId, Edge>,
    by_address: IdMap<usize, NodeId>,
    tags: Tags,
    last_edge: EdgeId,
    /// New nodes whose keys have yet to be read.
    unread: VecDeque<(NodeId, AnyObject)>,
    /// Nodes that lost their primary edge since the last repair.
    orphans: Vec<NodeId>,
    /// Made for the first object whose changes could pile up.
    waiting: Option<Waiting>,
}

struct Node {
    object: WeakObject,
    _link: Subscription,
    primary: Option<EdgeId>,
    incoming: BTreeSet<EdgeId>,
    /// One for each followed key that can hold objects.
    holdings: Vec<Holding>,
}

struct Edge {
    parent: NodeId,
    child: NodeId,
    key: &'static KeyInfo,
    /// The element that holds the child, if the key is a list.
    slot: Option<Slot>,
    /// The way on from the key or element.
    rest: Vec<String>,
}

impl Graph {
    /// `wants` is what the listener needs besides hearing of changes.
    pub(crate) fn new(listener: Address, root: &AnyObject, wants: Wants, fields: Fields) -> Self {
        let mut graph = Self {
            listener,
            wants: wants | Wants::CHANGES | Wants::SILENT,
            fields,
            local: root.is_local(),
            nodes: IdMap::default(),
            edges: IdMap::default(),
            by_address: IdMap::default(),
            tags: Tags::default(),
            last_edge: 0,
            unread: VecDeque::new(),
            orphans: Vec::new(),
            waiting: None,
        };
        graph.add_node(root.clone(), None);
        graph.read_new_nodes();
        graph
    }

    /// Keeps up with a notice. Returns the object and the key if it is a change that the listener should act on.
    ///
    /// An object that it cuts off is still heard until the next [`repair`](Self::repair).
    pub(crate) fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) -> Option<(AnyObject, &'static KeyInfo)> {
        self.waiting.iter().for_each(|waiting| waiting.heard(cx.tag, notice));
        let object = self.object(cx.tag)?;
        let key = notice.head.topic.key_index().map(|index| object.isa().key_at(index));
        let is_in_step =
            key.is_some_and(|key| !self.holds_objects(key) || self.follow_edit(cx.tag, key, notice));
        if !is_in_step {
            self.read(cx.tag, &object, key);
        }
        self.read_new_nodes();
        let key = key.filter(|key| notice.head.phase == Phase::Final && self.follows(key))?;
        Some((object, key))
    }

    /// Reads again the nodes whose notices were lost, and returns them.
    pub(crate) fn missed(&mut self, cx: &Cx<'_>) -> Vec<NodeId> {
        let ids = missed_tags(cx, &self.nodes);
        for &id in &ids {
            if let Some(object) = self.object(id) {
                self.read(id, &object, None);
            }
        }
        self.read_new_nodes();
        ids
    }

    /// The keys of `nodes`, which are sorted, that hold any other node.
    fn ways_out_of(&self, nodes: &[NodeId]) -> Vec<(NodeId, &'static KeyInfo)> {
        let is_inside = |id| nodes.binary_search(&id).is_ok();
        let edges = self.edges.values().filter(|edge| is_inside(edge.parent) && !is_inside(edge.child));
        let mut ways: Vec<_> = edges.map(|edge| (edge.parent, edge.key)).collect();
        ways.sort_unstable_by_key(|(node, key)| (*node, key.index()));
        ways
    }

    /// `None` once the node has been let go.
    fn object(&self, id: NodeId) -> Option<AnyObject> {
        self.nodes.get(&id)?.object.upgrade()
    }

    /// The path segments from the root to a node. The graph must have been repaired.
    fn path(&self, id: NodeId) -> Vec<String> {
        let mut path = Vec::new();
        for edge in iter::successors(self.primary(id), |edge| self.primary(edge.parent)) {
            path.extend(edge.rest.iter().rev().cloned());
            if let (Some(slot), Some(Contents::List(list))) = (edge.slot, self.contents(edge)) {
                path.push(list.index_of(slot).to_string());
            }
            path.push(edge.key.name().into());
        }
        path.reverse();
        path
    }

    fn contents(&self, edge: &Edge) -> Option<&Contents> {
        let holdings = &self.nodes[&edge.parent].holdings;
        holdings.iter().find(|holding| holding.key == edge.key.index()).map(|holding| &holding.contents)
    }

    fn primary(&self, id: NodeId) -> Option<&Edge> {
        self.nodes[&id].primary.map(|edge| &self.edges[&edge])
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(&id).expect("edges join followed nodes")
    }

    fn follows(&self, key: &KeyInfo) -> bool {
        key.storage().is_some() && (self.fields == Fields::All || key.exposed)
    }

    fn holds_objects(&self, key: &KeyInfo) -> bool {
        self.follows(key) && key.ty.is_some_and(|ty| ty.can_hold_objects())
    }

    fn add_node(&mut self, object: AnyObject, primary: Option<EdgeId>) -> NodeId {
        let id = self.tags.fresh(&self.nodes);
        let _link = if self.local && !object.is_local() && self.wants.has(Wants::EVERY) {
            let filter = self.waiting.get_or_insert_default().filter(id);
            self.listener.link_where(&object, Topic::ANY_KEY, self.wants, id, filter)
        } else {
            self.listener.link(&object, Topic::ANY_KEY, self.wants, id)
        };
        let node = Node {
            object: object.downgrade(),
            _link,
            primary,
            incoming: BTreeSet::new(),
            holdings: Vec::new(),
        };
        self.nodes.insert(id, node);
        self.by_address.insert(object.address(), id);
        self.unread.push_back((id, object));
        id
    }

    fn add_edge(&mut self, parent: NodeId, key: &'static KeyInfo, slot: Option<Slot>, held: Held) -> EdgeId {
        self.last_edge += 1;
        let (id, known) = (self.last_edge, self.by_address.get(&held.object.address()).copied());
        let child = known.unwrap_or_else(|| self.add_node(held.object, Some(id)));
        self.node(child).incoming.insert(id);
        self.edges.insert(id, Edge { parent, child, key, slot, rest: held.path });
        id
    }

    fn remove_edge(&mut self, id: EdgeId) {
        let child = self.edges.remove(&id).expect("an edge is removed once").child;
        let Some(node) = self.nodes.get_mut(&child) else { return };
        node.incoming.remove(&id);
        if node.primary.take_if(|primary| *primary == id).is_some() {
            self.orphans.push(child);
        }
    }

    /// Breadth first and without recursion, so that paths are short and chains may be long.
    fn read_new_nodes(&mut self) {
        while let Some((id, object)) = self.unread.pop_front() {
            self.read(id, &object, None);
        }
    }

    /// Takes a node's edges from what one key, or each, holds now.
    fn read(&mut self, id: NodeId, object: &AnyObject, only: Option<&'static KeyInfo>) {
        let keys = if only.is_some() { only.as_slice() } else { object.isa().key_table() };
        keys.iter().for_each(|key| self.read_key(id, object, key));
    }
}
