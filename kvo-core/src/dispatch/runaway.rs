//! Tells a feedback loop from a long chain.
//!
//! In a chain, each step is caused by a new key. So a task whose causal depth passes the number of distinct keys
//! that have caused anything is going round a loop. Loops may settle, so only very many such tasks are an error.

use super::Task;
use std::collections::{BTreeSet, HashSet};

/// Nothing is recorded for a write that causes fewer tasks than this.
const UNWATCHED: u32 = 1_000;
/// How many deliveries round a loop are taken to mean that it will not settle.
const LIMIT: u32 = 200_000;
/// The keys of this many deliveries before the limit are named.
const NAMED: u32 = 1_000;

#[derive(Default)]
pub(super) struct Runaway {
    tasks: u32,
    /// The greatest depth of the unwatched tasks.
    deepest: u32,
    watch: Option<Box<Watch>>,
}

#[derive(Default)]
struct Watch {
    /// Tasks up to this depth may have been caused before the watch began.
    first_depth: u32,
    causes: HashSet<(usize, Option<u32>, u64)>,
    looping: u32,
    names: BTreeSet<String>,
}

impl Runaway {
    #[inline]
    pub(super) fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// Counts a task that is about to run. Returns the panic message, once, when the limit is reached.
    #[inline]
    pub(super) fn check(&mut self, task: &Task, depth: u32) -> Option<String> {
        if self.tasks < UNWATCHED {
            self.tasks += 1;
            self.deepest = self.deepest.max(depth);
            return None;
        }
        self.watch
            .get_or_insert_with(|| Box::new(Watch { first_depth: self.deepest + 1, ..Watch::default() }))
            .check(task, depth)
    }

    /// Records that `task` caused others.
    pub(super) fn note_cause(&mut self, task: &Task) {
        let Some(watch) = &mut self.watch else { return };
        // A task with no key settles the listener that its argument names.
        let listener = if task.key.is_none() { task.argument } else { 0 };
        watch.causes.insert((task.object.address(), task.key, listener));
        if let Some(key) = task.key.filter(|_| (LIMIT - NAMED..LIMIT).contains(&watch.looping)) {
            let class = task.object.isa().nominal();
            watch.names.insert(format!("`{}.{}`", class.name(), class.key_at(key).name()));
        }
    }
}

impl Watch {
    fn check(&mut self, task: &Task, depth: u32) -> Option<String> {
        if task.key.is_none() || depth.saturating_sub(self.first_depth) as usize <= self.causes.len() {
            return None;
        }
        self.looping += 1;
        (self.looping == LIMIT).then(|| {
            let keys = Vec::from_iter(self.names.iter().map(String::as_str)).join(", ");
            format!(
                "a feedback loop did not settle: observers keep writing {keys}; \
                 mark a key `#[observable(distinct)]`, or write only when the value differs"
            )
        })
    }
}
