//! One widget for each task, kept in step by the list's edits. No change rebuilds the other rows.

use crate::model::{TaskRef, View, ViewRef};
use crate::text::printable;
use kvo_core::prelude::*;
use ratatui::prelude::{Line, Stylize};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Rows {
    rows: Rc<RefCell<Vec<Row>>>,
    _edits: Observation,
}

impl Rows {
    pub fn new(view: &ViewRef) -> Self {
        let rows = Rc::new(RefCell::new(Vec::new()));
        let mirror = rows.clone();
        // The first edit is a reset with the present tasks. Undo and redo arrive as edits too.
        let _edits = view.observe_edits(key_path!(View.list.tasks), move |view, edit| {
            edit.apply_mapped(&mut mirror.borrow_mut(), Row::new);
            if let ListEdit::Insert { index, .. } | ListEdit::Move { to: index, .. } = edit {
                view.set_cursor(*index);
            }
        });
        Self { rows, _edits }
    }

    pub fn line(&self, index: usize) -> Line<'static> {
        self.rows.borrow()[index].line.borrow().clone()
    }
}

/// Dropping a row drops its effect, so it stops observing its task.
struct Row {
    line: Rc<RefCell<Line<'static>>>,
    _effect: Observation,
}

impl Row {
    fn new(task: &TaskRef) -> Self {
        let line = Rc::new(RefCell::new(Line::default()));
        let (task, shown) = (task.clone(), line.clone());
        let _effect = effect(move || {
            let text = Line::from(label(&task));
            shown.replace(if task.done() { text.dim() } else { text });
        });
        Self { line, _effect }
    }
}

pub fn label(task: &TaskRef) -> String {
    format!("[{}] {}", if task.done() { 'x' } else { ' ' }, printable(&task.title()))
}
