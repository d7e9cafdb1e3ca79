//! Reading the file, with messages that say where it is wrong.

use crate::config::Config;
use std::fmt::Display;
use std::fs;
use std::path::Path;
use toml::de::DeTable;

pub struct Source<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path) -> Result<Self, String> {
        let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self { path, text: text.into_owned() };
        if malformed {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER);
            Err(source.message(offset, "this is not UTF-8, so save the file with that encoding"))
        } else if source.text.trim().is_empty() {
            Err(source.message(None, "the file is empty"))
        } else {
            Ok(source)
        }
    }

    /// Parses the file, and hands it to `store`, which runs the validators.
    pub fn apply<R>(&self, store: impl FnOnce(Config) -> Result<R, kvo_core::Error>) -> Result<R, String> {
        let config = toml::from_str(&self.text)
            .map_err(|error| self.message(error.span().map(|span| span.start), error.message()))?;
        store(config)
            .map_err(|error| self.message(error.segment().and_then(|key| self.offset_of(key)), error))
    }

    fn offset_of(&self, key: &str) -> Option<usize> {
        Some(DeTable::parse(&self.text).ok()?.get_ref().get(key)?.span().start)
    }

    fn message(&self, offset: Option<usize>, problem: impl Display) -> String {
        let line =
            offset.map(|offset| self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1);
        format!(
            "{}{}: {problem}",
            self.path.display(),
            line.map(|line| format!(":{line}")).unwrap_or_default()
        )
    }
}
