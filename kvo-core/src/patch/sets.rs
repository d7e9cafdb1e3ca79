//! Sets in the mirrored document, where they are arrays.
//!
//! A sorted set has the same positions everywhere, and they are found in a copy of its members. A hashed set has other
//! positions in each replica, so no operation may point into an array that may be one: it is replaced whole.

use super::format::Operation;
use super::mirror::{Id, Item, Mirror};
use crate::class::KeyInfo;
use crate::graph::sequence::Sequence;
use crate::value::Peek;
use crate::value::json::Order;
use std::any::Any;
use std::mem;

/// The members of a sorted set, as of its array in the mirror.
pub(super) struct Sorted {
    members: Sequence<Box<dyn Any>>,
    order: Order,
}

impl Sorted {
    /// `None` unless the key is a sorted set that has edits.
    pub(super) fn of(key: &KeyInfo, set: &dyn Any) -> Option<Self> {
        let (order, copy, mut members) = (key.json?.order?, key.editing?.copy, Sequence::default());
        Peek::new(set, key.ty?)
            .for_each(|_, member| _ = members.insert(members.len(), copy(member.as_any())));
        Some(Self { members, order })
    }

    /// Returns the member's position, or `None` if it was there already.
    pub(super) fn insert(&mut self, member: Box<dyn Any>) -> Option<usize> {
        let index = self.search(&*member).err()?;
        self.members.insert(index, member);
        Some(index)
    }

    /// Returns the position that the member had, if it was there.
    pub(super) fn remove(&mut self, member: &dyn Any) -> Option<usize> {
        self.search(member).ok().inspect(|&index| drop(self.members.remove(index)))
    }

    fn search(&self, member: &dyn Any) -> Result<usize, usize> {
        self.members.search(|other| (self.order)(&**other, member))
    }
}

impl Mirror {
    /// Writes down an operation on something that lies in `holder`.
    pub(super) fn record(&mut self, holder: Option<Id>, operation: Operation) {
        match holder.and_then(|holder| self.unordered_around(holder)) {
            Some(set) => _ = self.reshuffled.insert(set),
            None => self.operations.push(operation),
        }
    }

    /// Replaces the unordered lists in which something has changed.
    pub(super) fn replace_reshuffled(&mut self) {
        for set in mem::take(&mut self.reshuffled) {
            if self.nodes.contains_key(&set) {
                let (path, value) = (self.pointer(set), self.render(&Item::Node(set)));
                self.operations.push(Operation::Replace { path, value });
            }
        }
    }

    /// The outermost unordered list that is `id` or holds it.
    fn unordered_around(&self, id: Id) -> Option<Id> {
        self.unordered.first()?;
        self.lineage(id).map(|(id, _)| id).find(|id| self.unordered.contains(id))
    }
}
