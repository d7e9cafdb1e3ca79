//! The document as the receiver of the patches has it.
//!
//! Every operation is made here as it is written down. So the patches replay correctly in whatever order the changes
//! of several threads are heard, and the document catches up with the objects when the last one has been.

use super::format::{self, Operation};
use super::mount::Mount;
use crate::graph::sequence::{Sequence, Slot};
use crate::graph::tags::{IdMap, Tags};
use crate::observe::Address;
use crate::serial::form::Name;
use crate::serial::order::{unmark, unmarked};
use crate::serial::sketch::Found;
use serde_json::{Map, Result, Value};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::{iter, mem};

/// Names a node or a mount. A mount's is also the tag of its links.
pub(super) type Id = u32;

/// A JSON value.
pub(super) enum Item {
    Leaf(Value),
    Node(Id),
    Object(Id),
}

impl Default for Item {
    fn default() -> Self {
        Self::Leaf(Value::Null)
    }
}

pub(super) enum Node {
    List(Sequence<Item>),
    Map(BTreeMap<String, Item>),
}

/// Where a node or a mount lies.
#[derive(Clone)]
pub(super) enum Place {
    Root,
    Body(Id),
    Element(Id, Slot),
    Member(Id, String),
}

impl Place {
    fn holder(&self) -> Option<Id> {
        match *self {
            Self::Root => None,
            Self::Body(id) | Self::Element(id, _) | Self::Member(id, _) => Some(id),
        }
    }
}

/// After an error or a panic it is only good for its links.
pub(super) struct Mirror {
    pub(super) listener: Address,
    pub(super) nodes: IdMap<Id, Node>,
    pub(super) mounts: IdMap<Id, Mount>,
    places: IdMap<Id, Place>,
    ids: Tags,
    pub(super) operations: Vec<Operation>,
    /// The lists whose order a replica may not share.
    pub(super) unordered: BTreeSet<Id>,
    /// Those of them that have changed, which `operations` say nothing of yet.
    pub(super) reshuffled: BTreeSet<Id>,
}

impl Mirror {
    pub(super) fn new(listener: Address) -> Self {
        Self {
            listener,
            nodes: IdMap::default(),
            mounts: IdMap::default(),
            places: IdMap::default(),
            ids: Tags::default(),
            operations: Vec::new(),
            unordered: BTreeSet::new(),
            reshuffled: BTreeSet::new(),
        }
    }

    /// Forgets the document. Ids go on counting, so that late notices find no mount.
    pub(super) fn clear(&mut self) {
        *self = Self { ids: self.ids, ..Self::new(self.listener.clone()) };
    }

    pub(super) fn allocate(&mut self, place: Place) -> Id {
        let id = self.ids.fresh(&self.places);
        self.places.insert(id, place);
        id
    }

    /// The nodes and mounts from the root down to `id`, with their places.
    pub(super) fn lineage(&self, id: Id) -> impl Iterator<Item = (Id, &Place)> {
        let placed = |id| Some((id, self.places.get(&id)?));
        iter::successors(placed(id), |(_, place)| placed(place.holder()?))
            .collect::<SmallVec<[_; 16]>>()
            .into_iter()
            .rev()
    }

    pub(super) fn pointer(&self, id: Id) -> String {
        let mut pointer = String::new();
        for (_, place) in self.lineage(id) {
            match place {
                Place::Member(_, name) => format::push(&mut pointer, name),
                Place::Element(list, slot) => match &self.nodes[list] {
                    Node::List(list) => _ = write!(pointer, "/{}", list.index_of(*slot)),
                    Node::Map(_) => unreachable!("an element lies in a list"),
                },
                Place::Root | Place::Body(_) => {}
            }
        }
        pointer
    }

    /// Takes in a sketch, and mounts the objects in it.
    pub(super) fn build(&mut self, place: Place, value: Value, found: &Found) -> Result<Item> {
        if let Some(child) = found.child(&value) {
            return self.mount(place, child).map(Item::Object);
        }
        let (id, node) = match value {
            Value::Array(mut values) => {
                let (id, mut list) = (self.allocate(place), Sequence::default());
                self.unordered.extend(unmark(&mut values).then_some(id));
                for value in values {
                    let slot = list.insert(list.len(), Item::default());
                    *list.get_mut(slot) = self.build(Place::Element(id, slot), value, found)?;
                }
                (id, Node::List(list))
            }
            Value::Object(values) => {
                let (id, mut map) = (self.allocate(place), BTreeMap::new());
                for (name, value) in values {
                    map.insert(name.clone(), self.build(Place::Member(id, name), value, found)?);
                }
                (id, Node::Map(map))
            }
            leaf => return Ok(Item::Leaf(leaf)),
        };
        self.nodes.insert(id, node);
        Ok(Item::Node(id))
    }

    fn free(&mut self, item: &Item) {
        let (Item::Node(id) | Item::Object(id)) = item else { return };
        self.places.remove(id);
        self.unordered.remove(id);
        match self.nodes.remove(id) {
            Some(Node::List(list)) => list.values().for_each(|item| self.free(item)),
            Some(Node::Map(map)) => map.values().for_each(|item| self.free(item)),
            None => self.mounts.remove(id).iter().for_each(|mount| self.free(&mount.body)),
        }
    }

    pub(super) fn render(&self, item: &Item) -> Value {
        match item {
            Item::Leaf(value) => value.clone(),
            Item::Object(id) => self.render(&self.mounts[id].body),
            Item::Node(id) => match &self.nodes[id] {
                Node::List(list) => {
                    list.slots().into_iter().map(|slot| self.render(list.get(slot))).collect()
                }
                Node::Map(map) => map.iter().map(|(name, item)| (name.clone(), self.render(item))).collect(),
            },
        }
    }

    /// Whether a sketch says what an item does. Objects compare by identity.
    fn matches(&self, item: &Item, value: &Value) -> bool {
        match item {
            Item::Leaf(leaf) => leaf == value,
            Item::Object(id) => *value == self.mounts[id].token,
            Item::Node(id) => match (&self.nodes[id], value) {
                (Node::List(list), Value::Array(values)) if list.len() == unmarked(values).len() => {
                    iter::zip(list.slots(), values).all(|(slot, value)| self.matches(list.get(slot), value))
                }
                (Node::Map(map), Value::Object(values)) if map.len() == values.len() => map
                    .iter()
                    .all(|(name, item)| values.get(name).is_some_and(|value| self.matches(item, value))),
                _ => false,
            },
        }
    }

    /// Lends out a node, which nothing below it needs to see.
    pub(super) fn with_node<R>(&mut self, id: Id, f: impl FnOnce(&mut Self, &mut Node) -> R) -> R {
        let mut node = self.nodes.remove(&id).expect("an item's node exists");
        let result = f(self, &mut node);
        self.nodes.insert(id, node);
        result
    }

    /// Makes the item at `place` and `path` say what a sketch does. The members in `keep` stay as they are.
    pub(super) fn update(
        &mut self,
        item: &mut Item,
        (place, path): (Place, String),
        value: Value,
        keep: &[Name],
        found: &Found,
    ) -> Result<()> {
        let node = if let Item::Node(id) = item { Some((*id, &self.nodes[id])) } else { None };
        match (node, value) {
            (Some((id, Node::List(_))), Value::Array(values)) => self.update_list(id, &path, values, found),
            (Some((id, Node::Map(_))), Value::Object(values)) => {
                self.update_map(id, &path, values, keep, found)
            }
            (_, value) if self.matches(item, &value) => Ok(()),
            (_, value) => {
                let holder = place.holder();
                let old = mem::replace(item, self.build(place, value, found)?);
                self.free(&old);
                self.record(holder, Operation::Replace { path, value: self.render(item) });
                Ok(())
            }
        }
    }

    fn update_list(&mut self, id: Id, path: &str, mut values: Vec<Value>, found: &Found) -> Result<()> {
        self.unordered.extend(unmark(&mut values).then_some(id));
        self.with_node(id, |mirror, node| {
            let Node::List(list) = node else { unreachable!("the caller saw a list") };
            let slots = list.slots();
            let same = |&(&slot, value): &(&Slot, &Value)| mirror.matches(list.get(slot), value);
            let start = iter::zip(&slots, &values).take_while(same).count();
            let end =
                iter::zip(slots[start..].iter().rev(), values[start..].iter().rev()).take_while(same).count();
            values.truncate(values.len() - end);
            mirror.splice((id, path), list, start..slots.len() - end, values.split_off(start), found)
        })
    }

    fn update_map(
        &mut self,
        id: Id,
        path: &str,
        values: Map<String, Value>,
        keep: &[Name],
        found: &Found,
    ) -> Result<()> {
        let Node::Map(map) = &self.nodes[&id] else { unreachable!("the caller saw a map") };
        let keep: BTreeSet<&str> = keep.iter().map(|name| &**name).collect();
        let gone = map.keys().filter(|name| !values.contains_key(*name) && !keep.contains(name.as_str()));
        self.set_members((id, path), gone.cloned().collect(), values, found)
    }

    /// Removes some members of a map, and adds or changes others.
    pub(super) fn set_members(
        &mut self,
        (id, path): (Id, &str),
        gone: Vec<String>,
        values: Map<String, Value>,
        found: &Found,
    ) -> Result<()> {
        self.with_node(id, |mirror, node| {
            let Node::Map(map) = node else { unreachable!("the caller saw a map") };
            let gone = gone.into_iter().map(|name| (name, None));
            let mut members = gone.chain(values.into_iter().map(|(name, value)| (name, Some(value))));
            members.try_for_each(|(name, value)| mirror.set_member((id, path), map, name, value, found))
        })
    }

    /// Replaces a range of a list.
    pub(super) fn splice(
        &mut self,
        (id, path): (Id, &str),
        list: &mut Sequence<Item>,
        range: std::ops::Range<usize>,
        values: Vec<Value>,
        found: &Found,
    ) -> Result<()> {
        let surplus = range.start + values.len()..range.end;
        if values.is_empty() && range.len() > 1 && range.len() == list.len() {
            mem::take(list).values().for_each(|item| self.free(item));
            self.record(Some(id), Operation::Replace { path: path.into(), value: values.into() });
            return Ok(());
        }
        for (index, value) in (range.start..).zip(values) {
            let path = format!("{path}/{index}");
            if index < range.end {
                let slot = list.slot_at(index);
                self.update(list.get_mut(slot), (Place::Element(id, slot), path), value, &[], found)?;
            } else {
                let slot = list.insert(index, Item::default());
                *list.get_mut(slot) = self.build(Place::Element(id, slot), value, found)?;
                self.record(Some(id), Operation::Add { path, value: self.render(list.get(slot)) });
            }
        }
        for index in surplus.rev() {
            self.free(&list.remove(index));
            self.record(Some(id), Operation::Remove { path: format!("{path}/{index}") });
        }
        Ok(())
    }

    /// Adds, changes or removes one member of a map.
    pub(super) fn set_member(
        &mut self,
        (id, path): (Id, &str),
        map: &mut BTreeMap<String, Item>,
        name: String,
        value: Option<Value>,
        found: &Found,
    ) -> Result<()> {
        let (place, path) = (Place::Member(id, name.clone()), format::join(path, &name));
        match (map.get_mut(&name), value) {
            (Some(item), Some(value)) => self.update(item, (place, path), value, &[], found)?,
            (None, Some(value)) => {
                let item = self.build(place, value, found)?;
                self.record(Some(id), Operation::Add { path, value: self.render(&item) });
                map.insert(name, item);
            }
            (Some(_), None) => {
                if let Some(item) = map.remove(&name) {
                    self.free(&item);
                }
                self.record(Some(id), Operation::Remove { path });
            }
            (None, None) => {}
        }
        Ok(())
    }
}
