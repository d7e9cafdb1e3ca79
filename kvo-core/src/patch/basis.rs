//! What one object's part of a patch was worked out from, so that another thread's write to that is noticed.

use super::format::Operation;
use crate::serial::form::Source;
use crate::serial::revive::Reviver;
use crate::serial::sketch::{Child, sketch};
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

/// The pointers of a patch that end among one object's own values.
#[derive(Clone, Default)]
pub(super) struct Pointers {
    /// The index of each one's operation, and how many of its segments lead to the object.
    list: Vec<(usize, usize)>,
    /// The members that they go into. `None` is the whole object.
    members: BTreeSet<Option<String>>,
}

impl Pointers {
    pub(super) fn add(&mut self, operation: usize, path: &[String], depth: usize) {
        self.list.push((operation, depth));
        self.members.insert(path.get(depth).cloned());
    }

    fn enter(&self, member: &str) -> bool {
        self.members.contains(&None) || self.members.contains(&Some(member.into()))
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
    pub(super) pointers: Pointers,
}

impl Basis {
    /// Whether the object still has what was read. Fields that the patch does not name may have changed.
    pub(super) fn holds(&self) -> bool {
        let filter = |name: &str, source| match source {
            Source::Key(key) => !(self.lazy && key.json.is_some()) && self.pointers.enter(name),
            _ => true,
        };
        let Child { object, former, .. } = &self.child;
        let now = object.lock::<false>("").lend(|data| sketch(|| former(data, &filter), |form| &form.value));
        let is_same = now.is_ok_and(|(now, _)| match (&self.before, &now.value) {
            (Value::Object(old), Value::Object(new)) => {
                new.iter().all(|(name, value)| old.get(name) == Some(value))
                    && old.keys().all(|name| new.contains_key(name) || now.leaves_out(name))
            }
            (old, new) => old == new,
        });
        is_same && self.readings.0.borrow().iter().all(|is_same| is_same())
    }

    /// The object's own operations as a patch of it alone, and their indexes in `patch`.
    ///
    /// `None` if one of them moves or copies a value between objects.
    pub(super) fn own_patch(&self, patch: &[Operation]) -> Option<(Vec<Operation>, Vec<usize>)> {
        let own = |pointers: &[(usize, usize)]| {
            let (index, mut depths) = (pointers[0].0, pointers.iter().map(|&(_, depth)| depth));
            let mut operation = patch[index].clone();
            for pointer in operation.pointers_mut() {
                let start = pointer.match_indices('/').nth(depths.next()?).map_or(0, |(start, _)| start);
                pointer.drain(..start);
            }
            Some((operation, index))
        };
        self.pointers.list.chunk_by(|a, b| a.0 == b.0).map(own).collect()
    }
}
