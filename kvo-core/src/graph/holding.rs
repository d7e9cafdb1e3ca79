//! The edges out of one key, kept in step with its edits.

use super::sequence::Sequence;
use super::{EdgeId, Graph, NodeId};
use crate::class::KeyInfo;
use crate::edit::Span;
use crate::notice::{AnyEdit, Notice};
use crate::observe;
use crate::raw::AnyObject;
use crate::value::{Container, EditedItem, Layout, Peek, Place, Type};
use smallvec::SmallVec;
use std::collections::HashMap;

type Edges = SmallVec<[EdgeId; 1]>;
type Bag = HashMap<(usize, Vec<String>), Edges>;

/// The edges out of one key of one object.
pub(super) struct Holding {
    pub(super) key: u32,
    /// The last write that it was read after. Edits up to that one are already in it.
    as_of: u64,
    pub(super) contents: Contents,
}

pub(super) enum Contents {
    /// The edges of each element of a list.
    List(Sequence<Edges>),
    /// The edges of any other value, by the child's address and path, which no edit shifts.
    Bag(Bag),
}

/// An object inside a value, and the way to it.
pub(super) struct Held {
    pub(super) object: AnyObject,
    pub(super) path: Vec<String>,
}

impl Holding {
    /// Oldest first.
    pub(super) fn edges(&self) -> Vec<EdgeId> {
        let mut edges: Vec<_> = match &self.contents {
            Contents::List(list) => list.values().flatten().copied().collect(),
            Contents::Bag(bag) => bag.values().flatten().copied().collect(),
        };
        edges.sort_unstable();
        edges
    }
}

fn segment(place: &Place<'_>) -> Option<String> {
    match place {
        Place::Index(index) => Some(index.to_string()),
        Place::Key(key) => Some(key.to_key()),
        Place::Member => None,
    }
}

impl Graph {
    /// The objects of each element of a list. Any other value counts as one element.
    fn survey(&self, value: Peek<'_>, is_list: bool) -> Vec<Vec<Held>> {
        let mut elements = Vec::new();
        let mut add = |element| elements.push(self.held_by(element, Place::Member));
        if is_list {
            value.for_each(|_, element| add(element))
        } else {
            add(value)
        }
        elements
    }

    /// The objects to follow in a value that lies at `place`.
    fn held_by(&self, value: Peek<'_>, place: Place<'_>) -> Vec<Held> {
        let mut held = Vec::new();
        value.children(&mut |path, object| {
            if !object.is_local() || self.local && object.is_reachable() {
                held.push(Held { object, path: [place].iter().chain(path).filter_map(segment).collect() });
            }
        });
        held
    }

    /// Takes the edges out of a key from what it holds now.
    pub(super) fn read_key(&mut self, id: NodeId, object: &AnyObject, key: &'static KeyInfo) {
        let Some(ty) = key.ty.filter(|_| self.holds_objects(key)) else { return };
        let is_list = matches!(ty.container(), Some(Container { layout: Layout::List, .. }));
        // Linking locks the children, so it waits until this object is unlocked.
        let (as_of, elements) = object.lock::<false>(key.name()).lend(|data| {
            (observe::catch_up(object), self.survey(Peek::new(key.field().slot(data), ty), is_list))
        });
        let old = self.take_holding(id, key);
        old.iter().flat_map(Holding::edges).for_each(|edge| self.remove_edge(edge));
        let mut contents =
            if is_list { Contents::List(Sequence::default()) } else { Contents::Bag(Bag::new()) };
        match &mut contents {
            Contents::List(list) => self.insert_elements(id, key, list, 0, elements),
            Contents::Bag(bag) => self.fill_bag(id, key, bag, elements),
        }
        let holdings = &mut self.node(id).holdings;
        holdings.reserve_exact(1);
        holdings.push(Holding { key: key.index(), as_of, contents });
    }

    /// Returns false if the notice is no edit or does not fit, so that the key has to be read.
    pub(super) fn follow_edit(&mut self, id: NodeId, key: &'static KeyInfo, notice: &Notice<'_>) -> bool {
        let Some(edit) = notice.payload.edit() else { return false };
        let Some(container) = key.ty.and_then(<dyn Type>::container) else { return false };
        let Some(mut holding) = self.take_holding(id, key) else { return false };
        let followed = notice.head.seq <= holding.as_of
            || self.edit_contents(id, key, container, &mut holding.contents, edit);
        self.node(id).holdings.push(holding);
        followed
    }

    fn take_holding(&mut self, id: NodeId, key: &KeyInfo) -> Option<Holding> {
        let holdings = &mut self.node(id).holdings;
        holdings
            .iter()
            .position(|holding| holding.key == key.index())
            .map(|index| holdings.swap_remove(index))
    }

    fn edit_contents(
        &mut self,
        id: NodeId,
        key: &'static KeyInfo,
        container: &Container,
        contents: &mut Contents,
        edit: &dyn AnyEdit,
    ) -> bool {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        container.for_each_edited(edit, |EditedItem { inserted, key, value }| {
            let mut held = self.held_by(value, key.map_or(Place::Member, Place::Key));
            held.extend(key.into_iter().flat_map(|key| self.held_by(key, Place::Member)));
            if inserted { new.push(held) } else { old.push(held) }
        });
        match (contents, edit.span()) {
            (Contents::List(list), Some(span)) if !span.fits(list.len()) => return false,
            (Contents::List(list), Some(Span::Move { from, to })) => list.shift(from, to),
            (Contents::List(list), Some(Span::Splice { index, removed })) => {
                (0..removed).flat_map(|_| list.remove(index)).for_each(|edge| self.remove_edge(edge));
                self.insert_elements(id, key, list, index, new);
            }
            (Contents::Bag(bag), None) => {
                self.fill_bag(id, key, bag, new);
                return old.into_iter().all(|held| self.empty_bag(bag, held));
            }
            _ => return false,
        }
        true
    }

    fn insert_elements(
        &mut self,
        id: NodeId,
        key: &'static KeyInfo,
        list: &mut Sequence<Edges>,
        index: usize,
        elements: Vec<Vec<Held>>,
    ) {
        for (index, held) in (index..).zip(elements) {
            let slot = list.insert(index, Edges::new());
            list.get_mut(slot).extend(held.into_iter().map(|held| self.add_edge(id, key, Some(slot), held)));
        }
    }

    fn fill_bag(&mut self, id: NodeId, key: &'static KeyInfo, bag: &mut Bag, elements: Vec<Vec<Held>>) {
        for held in elements.into_iter().flatten() {
            let edges = bag.entry((held.object.address(), held.path.clone())).or_default();
            edges.push(self.add_edge(id, key, None, held));
        }
    }

    /// Returns whether all of them were there.
    fn empty_bag(&mut self, bag: &mut Bag, held: Vec<Held>) -> bool {
        held.into_iter().all(|Held { object, path }| {
            let place = (object.address(), path);
            let edge = bag.get_mut(&place).and_then(Edges::pop);
            if bag.get(&place).is_some_and(Edges::is_empty) {
                bag.remove(&place);
            }
            edge.map(|edge| self.remove_edge(edge)).is_some()
        })
    }
}
