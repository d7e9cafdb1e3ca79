//! Browsing and editing a live model by string. Nothing here knows the model's types.

use kvo_core::prelude::*;

pub struct Inspector {
    root: AnyObject,
    /// The key path being shown. It is empty at the root.
    pub path: String,
    cursor: usize,
}

impl Inspector {
    pub fn new(root: impl Into<AnyObject>) -> Self {
        Self { root: root.into(), path: String::new(), cursor: 0 }
    }

    /// The keys or indexes below the path, each with its value as text.
    pub fn entries(&self) -> Vec<(String, String)> {
        match self.read(&self.path) {
            Ok(Value::Object(object)) => {
                let text =
                    |key| object.value_for_key_path(key).map_or_else(|error| error.to_string(), summary);
                object.key_descriptions().iter().map(|key| (key.name.into(), text(key.name))).collect()
            }
            Ok(Value::List(items)) => {
                (0..).map(|index: usize| index.to_string()).zip(items.into_iter().map(summary)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The real class and the observers of the object at the path. Anything else is just its value.
    pub fn details(&self) -> Vec<String> {
        match self.read(&self.path) {
            Ok(Value::Object(object)) => {
                let mut lines = vec![format!("class {}, really {}", object.class(), object.isa())];
                lines.extend(object.observers().iter().map(|observer| format!("• {observer}")));
                lines
            }
            Ok(value) => vec![summary(value)],
            Err(error) => vec![error.to_string()],
        }
    }

    /// The selected entry's position, which stays in range when the model shrinks.
    pub fn cursor(&self) -> usize {
        self.cursor.min(self.entries().len().saturating_sub(1))
    }

    pub fn step(&mut self, step: isize) {
        self.cursor = self.cursor().saturating_add_signed(step);
    }

    /// The path of the selected entry, or the path itself if nothing lies below it.
    pub fn selected(&self) -> String {
        match self.entries().get(self.cursor()) {
            Some((name, _)) if self.path.is_empty() => name.clone(),
            Some((name, _)) => format!("{}.{name}", self.path),
            None => self.path.clone(),
        }
    }

    pub fn go_to(&mut self, path: &str) -> Result<(), Error> {
        self.read(path)?;
        (self.path, self.cursor) = (path.into(), 0);
        Ok(())
    }

    pub fn go_up(&mut self) {
        let from = std::mem::take(&mut self.path);
        let (parent, name) = from.rsplit_once('.').unwrap_or(("", &from));
        self.path = parent.into();
        self.cursor = self.entries().iter().position(|(other, _)| other == name).unwrap_or(0);
    }

    pub fn read(&self, path: &str) -> Result<Value, Error> {
        if path.is_empty() {
            Ok(Value::Object(self.root.clone()))
        } else {
            self.root.value_for_key_path(path)
        }
    }

    /// This goes through the key's setter, so it is validated, shown, saved and undone like any other write.
    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        self.root.set_text_for_key_path(path, text)
    }
}

fn summary(value: Value) -> String {
    match value {
        Value::Object(object) => object.isa().to_string(),
        Value::List(items) => format!("a list of {}", items.len()),
        value => value.to_string(),
    }
}
