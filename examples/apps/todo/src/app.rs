//! What the keys do. They only write to the model: rows, undo and autosave follow by observing it.

use crate::document::Document;
use crate::inspector::Inspector;
use crate::model::{Filter, Task, TaskRef, View, ViewRef};
use crate::rows::Rows;
use kvo_core::prelude::*;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

pub struct App {
    pub view: ViewRef,
    pub rows: Rows,
    pub history: UndoManager,
    pub document: Document,
    pub inspector: Inspector,
    pub inspecting: bool,
    pub prompt: Option<Prompt>,
    pub quit: bool,
}

/// A line of text that is being typed.
pub struct Prompt {
    pub label: String,
    pub input: Input,
    accept: Box<Accept>,
}

type Accept = dyn Fn(&mut App, &str) -> Result<(), Error>;

impl App {
    pub fn new(document: Document) -> Self {
        let list = document.list.clone();
        let history = UndoManager::new(&list);
        let view = ViewRef::new(View { list, filter: Filter::All, cursor: 0, message: String::new() });
        view.observe(key_path!(View.list.remaining), |view, remaining| {
            if *remaining == 0 {
                view.set_message("Nothing left to do!".into());
            }
        })
        .detach();
        let (rows, inspector) = (Rows::new(&view), Inspector::new(view.clone()));
        Self { view, rows, history, document, inspector, inspecting: false, prompt: None, quit: false }
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.view.set_message(String::new());
        if let Err(error) = self.act(key) {
            self.view.set_message(error.to_string());
        } else if let Err(message) = self.document.save() {
            self.view.set_message(message);
        }
    }

    fn act(&mut self, key: KeyEvent) -> Result<(), Error> {
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            self.quit = true;
        } else if let Some(prompt) = self.prompt.take() {
            self.act_in_prompt(prompt, key)?;
        } else if !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            match key.code {
                KeyCode::Char('q') => self.quit = true,
                KeyCode::Char('u') => _ = self.history.undo(),
                KeyCode::Char('r') => _ = self.history.redo(),
                KeyCode::Tab => self.inspecting = !self.inspecting,
                code if self.inspecting => self.act_in_inspector(code)?,
                code => self.act_in_list(code),
            }
        }
        Ok(())
    }

    fn act_in_list(&mut self, code: KeyCode) {
        let (view, list) = (self.view.clone(), self.view.list());
        let selected = view.selected().map(|index| (index, list.with_tasks(|tasks| tasks[index].clone())));
        let step = if matches!(code, KeyCode::Up | KeyCode::Char('k' | 'K')) { -1 } else { 1 };
        match (code, selected, view.neighbour(step)) {
            (KeyCode::Up | KeyCode::Down | KeyCode::Char('k' | 'j'), _, Some(to)) => view.set_cursor(to),
            (KeyCode::Char('K' | 'J'), Some((from, _)), Some(to)) => list.tasks_mut().move_item(from, to),
            (KeyCode::Char(' '), Some((_, task)), _) => task.update_done(|done| *done = !*done),
            (KeyCode::Char('d'), Some((index, _)), _) => _ = list.tasks_mut().remove(index),
            (KeyCode::Char('e'), Some((_, task)), _) => {
                self.ask("title", task.title(), move |_, title| task.set_title(title.into()));
            }
            (KeyCode::Char('a'), ..) => self.ask("new task", String::new(), Self::add),
            (KeyCode::Char('t'), ..) => list.set_all_done(!list.all_done()),
            (KeyCode::Char('c'), ..) => list.tasks_mut().retain(|task| !task.done()),
            (KeyCode::Char('f'), ..) => view.set_filter(view.filter().next()),
            _ => {}
        }
    }

    fn act_in_inspector(&mut self, code: KeyCode) -> Result<(), Error> {
        let path = self.inspector.selected();
        match code {
            KeyCode::Up | KeyCode::Char('k') => self.inspector.step(-1),
            KeyCode::Down | KeyCode::Char('j') => self.inspector.step(1),
            KeyCode::Left | KeyCode::Char('h') => self.inspector.go_up(),
            KeyCode::Right | KeyCode::Char('l') => self.inspector.go_to(&path)?,
            KeyCode::Char('g') => {
                self.ask("key path", String::new(), |app, path| app.inspector.go_to(path.trim()))
            }
            KeyCode::Char('e') => {
                let text = self.inspector.read(&path)?.to_string();
                self.ask(&path.clone(), text, move |app, text| app.inspector.write(&path, text));
            }
            _ => {}
        }
        Ok(())
    }

    /// The prompt stays open until its text is accepted, or given up.
    fn act_in_prompt(&mut self, prompt: Prompt, key: KeyEvent) -> Result<(), Error> {
        match key.code {
            KeyCode::Esc => {}
            KeyCode::Enter => {
                (prompt.accept)(self, prompt.input.value()).inspect_err(|_| self.prompt = Some(prompt))?;
            }
            _ => _ = self.prompt.insert(prompt).input.handle_event(&Event::Key(key)),
        }
        Ok(())
    }

    fn ask(
        &mut self,
        label: &str,
        text: String,
        accept: impl Fn(&mut Self, &str) -> Result<(), Error> + 'static,
    ) {
        self.prompt = Some(Prompt { label: label.into(), input: Input::new(text), accept: Box::new(accept) });
    }

    fn add(&mut self, title: &str) -> Result<(), Error> {
        self.view.list().tasks_mut().push(TaskRef::try_new(Task { title: title.into(), done: false })?);
        if self.view.filter() == Filter::Done {
            self.view.set_filter(Filter::All);
        }
        Ok(())
    }
}
