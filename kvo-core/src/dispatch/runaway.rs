//! Tells a feedback loop from a long chain or a wide tree.
//!
//! In a chain, each step is caused by a new key. So a task whose causal depth passes the number of distinct keys
//! that have caused anything is going round a loop. Loops may settle, so only very many such tasks are an error.
//!
//! A loop that multiplies its writes each round would fill the memory before it got that deep. It is known by a
//! flooded queue, to which one key keeps adding while it is among its own causes.

use super::{About, Task};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter;

/// Nothing is recorded for a write that causes fewer tasks than this.
const UNWATCHED: usize = 1_000;
/// How many deliveries round a loop, made or waiting, are taken to mean that it will not settle.
const LIMIT: usize = 200_000;
/// The keys of this many deliveries before the limit are named.
const NAMED: usize = 1_000;
/// One large burst of writes does not flood the queue, even if each of them causes this many more.
const SPREAD: usize = 16;
/// A key's causes are traced each time that it has lengthened the queue this often.
const SURGES: u32 = 64;

#[derive(Default)]
pub(super) struct Runaway {
    tasks: usize,
    /// The greatest depth of the unwatched tasks.
    deepest: u32,
    watch: Option<Box<Watch>>,
}

/// An object's address, and the key whose change is delivered.
type Key = (usize, Option<u32>);

fn key_of(task: &Task) -> Key {
    (task.object.address(), task.key())
}

#[derive(Default)]
pub(super) struct Watch {
    /// Tasks up to this depth may have been caused before the watch began.
    first_depth: u32,
    causes: HashSet<(Key, u64)>,
    looping: usize,
    names: BTreeSet<String>,
    /// The most tasks that were queued at one go.
    burst: usize,
    /// Kept only while the queue is long.
    traces: HashMap<Key, Trace>,
    halted: bool,
}

#[derive(Default)]
struct Trace {
    /// The key that last caused this one.
    cause: Option<Key>,
    surges: u32,
    name: Option<[&'static str; 2]>,
}

impl Runaway {
    #[inline]
    pub(super) fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// Counts a task that is about to run ahead of `waiting` others. Returns the watch, if one is due.
    #[inline]
    pub(super) fn count(&mut self, depth: u32, waiting: usize) -> Option<&mut Watch> {
        if self.tasks + waiting < UNWATCHED {
            self.tasks += 1;
            self.deepest = self.deepest.max(depth);
            return None;
        }
        self.tasks = UNWATCHED;
        let first_depth = self.deepest + 1;
        Some(
            self.watch
                .get_or_insert_with(|| Box::new(Watch { first_depth, burst: waiting, ..Watch::default() })),
        )
    }
}

impl Watch {
    /// Records what a task has `caused`. Returns the panic message, once, when a limit is reached.
    pub(super) fn check<'a>(
        &mut self,
        task: &Task,
        depth: u32,
        waiting: usize,
        caused: impl Iterator<Item = &'a Task> + Clone,
    ) -> Option<String> {
        if self.halted {
            return None;
        }
        let count = caused.clone().count();
        if waiting >= UNWATCHED && count > 0 {
            self.traces.entry(key_of(task)).or_default().name = name_of(task);
            caused.for_each(|next| self.traces.entry(key_of(next)).or_default().cause = Some(key_of(task)));
        }
        self.halted =
            self.is_endless(task, depth, count > 0) || count > 1 && self.floods(task, waiting, count);
        self.halted.then(|| {
            let keys = Vec::from_iter(self.names.iter().map(String::as_str)).join(", ");
            format!(
                "a feedback loop did not settle: observers keep writing {keys}; \
                 mark a key `#[observable(distinct)]`, or write only when the value differs"
            )
        })
    }

    fn is_endless(&mut self, task: &Task, depth: u32, is_cause: bool) -> bool {
        if task.key().is_some() && depth.saturating_sub(self.first_depth) as usize > self.causes.len() {
            self.looping += 1;
        }
        if is_cause {
            let step = match task.about {
                About::Key(number) | About::Slot(number) => number.into(),
                About::Argument => task.argument,
            };
            self.causes.insert((key_of(task), step));
            if self.looping >= LIMIT - NAMED {
                self.names.extend(name_of(task).map(spell));
            }
        }
        self.looping == LIMIT
    }

    fn floods(&mut self, task: &Task, waiting: usize, count: usize) -> bool {
        self.burst = self.burst.max(count);
        let key = key_of(task);
        let trace = self.traces.entry(key).or_default();
        trace.surges += 1;
        if !trace.surges.is_multiple_of(SURGES) || waiting < LIMIT + SPREAD * self.burst {
            return false;
        }
        let causes = iter::successors(trace.cause, |key| self.traces.get(key)?.cause).take(NAMED);
        let Some(last) = causes.clone().position(|cause| cause == key) else { return false };
        self.names.extend(causes.take(last + 1).filter_map(|key| self.traces[&key].name).map(spell));
        true
    }
}

fn name_of(task: &Task) -> Option<[&'static str; 2]> {
    let class = task.object.isa().nominal();
    Some([class.name(), class.key_at(task.key()?).name()])
}

fn spell([class, key]: [&str; 2]) -> String {
    format!("`{class}.{key}`")
}
