//! The model: the document, and a view of it. Both are `local`, since the app has one thread.

use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};

// A field that the app does not know would be lost at the next save, so a file that has one is refused.
#[derive(Observable, Serialize, Deserialize)]
#[observable(local)]
#[serde(deny_unknown_fields)]
pub struct Task {
    #[observable(distinct, validate = check_title)]
    pub title: String,
    #[observable(distinct)]
    #[serde(default)]
    pub done: bool,
}

fn check_title(_: &Task, title: &str) -> Result<(), &'static str> {
    if title.trim().is_empty() { Err("a task needs a title") } else { Ok(()) }
}

/// The document: what is saved, and what undo covers.
#[derive(Default, Observable, Serialize, Deserialize)]
#[observable(local, computed(remaining: usize, distinct), computed(completed: usize), computed(mut all_done: bool))]
#[serde(deny_unknown_fields)]
pub struct TodoList {
    pub tasks: Vec<TaskRef>,
}

// Computed keys are ordinary methods. Each depends on whatever it reads.
impl TodoListRef {
    pub fn remaining(&self) -> usize {
        self.with_tasks(|tasks| tasks.iter().filter(|task| !task.done()).count())
    }

    pub fn completed(&self) -> usize {
        self.with_tasks(Vec::len) - self.remaining()
    }

    pub fn all_done(&self) -> bool {
        self.remaining() == 0
    }

    /// The batch makes this one step to undo.
    pub fn set_all_done(&self, done: bool) {
        batch(|| self.tasks().iter().for_each(|task| task.set_done(done)));
    }
}

/// How the document is being looked at. This is neither saved nor undone.
#[derive(Observable)]
#[observable(local, computed(visible: Vec<usize>), computed(selected: Option<usize>))]
pub struct View {
    pub list: TodoListRef,
    pub filter: Filter,
    /// A position in the whole list, which the filter may be hiding.
    pub cursor: usize,
    pub message: String,
}

impl ViewRef {
    /// The positions of the tasks that pass the filter.
    pub fn visible(&self) -> Vec<usize> {
        let (tasks, filter) = (self.list().tasks(), self.filter());
        (0..tasks.len()).filter(|&index| filter.admits(&tasks[index])).collect()
    }

    /// The visible position at or after the cursor, or else the last one.
    pub fn selected(&self) -> Option<usize> {
        let visible = self.visible();
        visible.iter().find(|&&index| index >= self.cursor()).or(visible.last()).copied()
    }

    /// The visible position that lies `step` rows from the selected one.
    pub fn neighbour(&self, step: isize) -> Option<usize> {
        let visible = self.visible();
        let row = visible.binary_search(&self.selected()?).ok()?;
        visible.get(row.checked_add_signed(step)?).copied()
    }
}

// Any type can be a field. `ValueType` lets the inspector show this one, and set it from text.
#[derive(Clone, Copy, PartialEq, ValueType)]
pub enum Filter {
    All,
    Open,
    Done,
}

impl Filter {
    pub fn next(self) -> Self {
        match self {
            Self::All => Self::Open,
            Self::Open => Self::Done,
            Self::Done => Self::All,
        }
    }

    fn admits(self, task: &TaskRef) -> bool {
        self == Self::All || task.done() == (self == Self::Done)
    }
}
