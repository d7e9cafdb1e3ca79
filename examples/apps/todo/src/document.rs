//! The list and its file: loading, and autosave by deep observation.

use crate::model::{TodoList, TodoListRef};
use atomic_write_file::AtomicWriteFile;
use kvo_core::prelude::*;
use std::cell::Cell;
use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Document {
    pub list: TodoListRef,
    path: PathBuf,
    /// The file as it was last read or written. Nothing else is ever overwritten.
    known: Option<Vec<u8>>,
    changed: Rc<Cell<bool>>,
    _changes: Observation,
}

impl Document {
    /// A missing file is an empty list, and is made by the first change.
    pub fn open(path: &Path) -> Result<Self, String> {
        Self::load(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    }

    /// Saves, unless the file is up to date. A failed save is tried again by the next call.
    pub fn save(&mut self) -> Result<(), String> {
        if self.changed.get() {
            self.write().map_err(|error| format!("not saved: {error} ({})", self.path.display()))?;
            self.changed.set(false);
        }
        Ok(())
    }

    fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        let known = read(path)?;
        let list = known.as_deref().map_or_else(|| Ok(TodoListRef::new(TodoList::default())), parse)?;
        // One observer hears every task, present or future. A batch may call it many times, so it only takes note.
        let changed = Rc::new(Cell::new(false));
        let note = changed.clone();
        let _changes = list.observe_deep(move |_, _| note.set(true));
        // Saving replaces the file, which must not be the symbolic link that leads to it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(Self { list, path, known, changed, _changes })
    }

    fn write(&mut self) -> Result<(), Box<dyn Error>> {
        if read(&self.path)? != self.known {
            return Err("another program changed the file; restart to load it".into());
        } else if self.path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err("the file is read-only".into());
        }
        let text = serde_json::to_string_pretty(&self.list)? + "\n";
        let mut file = AtomicWriteFile::open(&self.path)?;
        file.write_all(text.as_bytes())?;
        file.commit()?;
        self.known = Some(text.into());
        Ok(())
    }
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some),
    }
}

fn parse(bytes: &[u8]) -> Result<TodoListRef, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        return Err("this is not UTF-8, so save the file with that encoding".into());
    } else if text.trim().is_empty() {
        return Err("the file is empty; delete it to start a new list".into());
    }
    // A handle deserializes as its struct does, and runs the validators.
    serde_json::from_str(&text).map_err(|error| {
        if error.is_data() { error.to_string() } else { format!("this is not JSON: {error}") }
    })
}
