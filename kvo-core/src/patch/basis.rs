//! What one object's part of a patch was worked out from, so that another thread's write to that is noticed.

use super::format::Operation;
use crate::serial::form::Source;
use crate::serial::revive::Reviver;
use crate::serial::sketch::Child;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// What was read of an object's collections. Each entry reads it again, and says whether it is the same.
#[derive(Clone, Default)]
pub(super) struct Readings(Rc<RefCell<Vec<Reading>>>);

type Reading = Box<dyn Fn() -> bool>;

impl Readings {
    pub(super) fn add(&self, is_same: impl Fn() -> bool + 'static) {
        self.0.borrow_mut().push(Box::new(is_same));
    }
}

/// A pointer of a patch that ends among one object's own values.
#[derive(Clone)]
pub(super) struct Pointer {
    operation: usize,
    /// How many of its segments lead to the object.
    depth: usize,
    /// The member that it goes into. `None` is the whole object.
    member: Option<String>,
}

impl Pointer {
    pub(super) fn new(operation: usize, path: &[String], depth: usize) -> Self {
        Self { operation, depth, member: path.get(depth).cloned() }
    }

    fn enters(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.member.as_deref().is_none_or(is_meant)
    }
}

pub(super) struct Basis {
    pub(super) child: Child,
    pub(super) reviver: Reviver,
    /// The object's sketch.
    pub(super) before: Value,
    /// Its collections were not read with the other members, but as `readings`.
    pub(super) lazy: bool,
    pub(super) readings: Readings,
    pub(super) pointers: Vec<Pointer>,
    /// The members that have gone to the bases of flattened objects.
    pub(super) ceded: BTreeSet<String>,
}

/// The members of a sketch that have one of these names.
pub(super) fn only(sketch: &Value, names: &BTreeSet<String>) -> Value {
    names.iter().filter_map(|name| Some((name.clone(), sketch.get(name)?.clone()))).collect()
}

impl Basis {
    /// Hands over the members that belong to a flattened object, and the pointers into them.
    pub(super) fn cede(&mut self, child: Child, reviver: Reviver, members: &BTreeSet<String>) -> Self {
        let is_ceded = |name: &str| members.contains(name);
        let pointers = self.pointers.iter().filter(|pointer| pointer.enters(is_ceded)).cloned().collect();
        self.pointers.retain(|pointer| pointer.enters(|name| !is_ceded(name)));
        self.ceded.extend(members.iter().cloned());
        let (before, readings) = (only(&self.before, members), Readings::default());
        Self { child, reviver, before, lazy: false, readings, pointers, ceded: BTreeSet::new() }
    }

    /// Whether the object still has what was read. Fields that the patch does not name may have changed.
    pub(super) fn holds(&self) -> bool {
        let is_entered = |name: &str| self.pointers.iter().any(|pointer| pointer.enters(|own| own == name));
        let now = self.child.sketch(&|name, source| match source {
            Source::Key(key) => !(self.lazy && key.json.is_some()) && is_entered(name),
            _ => !self.ceded.contains(name),
        });
        let is_same = now.is_ok_and(|(now, _)| match (&self.before, &now.value) {
            (Value::Object(old), Value::Object(new)) => {
                let is_there = |name: &String| {
                    new.contains_key(name) || self.ceded.contains(name) || now.leaves_out(name)
                };
                new.iter().all(|(name, value)| old.get(name) == Some(value)) && old.keys().all(is_there)
            }
            (old, new) => old == new,
        });
        is_same && self.readings.0.borrow().iter().all(|is_same| is_same())
    }

    /// The object's own operations as a patch of it alone, and their indexes in `patch`.
    ///
    /// `None` if one of them moves or copies a value between objects.
    pub(super) fn own_patch(&self, patch: &[Operation]) -> Option<(Vec<Operation>, Vec<usize>)> {
        let own = |pointers: &[Pointer]| {
            let (index, mut depths) = (pointers[0].operation, pointers.iter().map(|pointer| pointer.depth));
            let mut operation = patch[index].clone();
            for pointer in operation.pointers_mut() {
                let start = pointer.match_indices('/').nth(depths.next()?).map_or(0, |(start, _)| start);
                pointer.drain(..start);
            }
            Some((operation, index))
        };
        self.pointers.chunk_by(|a, b| a.operation == b.operation).map(own).collect()
    }
}
