//! RFC 6902 patches, and the RFC 6901 pointers in them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Deref;

/// An RFC 6902 JSON Patch: a list of [`Operation`]s, which it derefs to and serializes as.
///
/// ```
/// use kvo_core::{Operation, Patch};
///
/// let patch: Patch = serde_json::from_str(r#"[{"op": "remove", "path": "/tags/0"}]"#)?;
/// assert_eq!(*patch, [Operation::Remove { path: "/tags/0".into() }]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Patch {
    operations: Vec<Operation>,
    #[serde(skip)]
    error: Option<String>,
}

/// One step of a [`Patch`]. Each `path` and `from` is a JSON Pointer, such as `/tasks/0/title`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Operation {
    /// Inserts into an array, or sets a member of an object.
    Add {
        /// Where. A last segment of `-` means the end of an array.
        path: String,
        /// What.
        value: Value,
    },
    /// Removes a value.
    Remove {
        /// Which.
        path: String,
    },
    /// Replaces a value that exists.
    Replace {
        /// Which.
        path: String,
        /// With what.
        value: Value,
    },
    /// Removes a value, and adds it elsewhere.
    Move {
        /// Which.
        from: String,
        /// Where to, once it has been removed.
        path: String,
    },
    /// Adds a copy of a value.
    Copy {
        /// Of which.
        from: String,
        /// Where.
        path: String,
    },
    /// Refuses the whole patch unless a value is as expected.
    Test {
        /// Which.
        path: String,
        /// What it must equal.
        value: Value,
    },
}

impl Operation {
    /// Its `from`, if it has one, and its `path`.
    pub(super) fn pointers_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let (from, path) = match self {
            Self::Move { from, path } | Self::Copy { from, path } => (Some(from), path),
            Self::Add { path, .. }
            | Self::Remove { path }
            | Self::Replace { path, .. }
            | Self::Test { path, .. } => (None, path),
        };
        from.into_iter().chain([path])
    }
}

impl Patch {
    pub(super) fn failed(error: &serde_json::Error) -> Self {
        Self { operations: Vec::new(), error: Some(error.to_string()) }
    }

    /// Why this patch is empty, if the observed root cannot be serialized at present, as with a strong cycle.
    ///
    /// The write that mends the root brings a patch that replaces the whole document.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }
}

impl Deref for Patch {
    type Target = [Operation];

    fn deref(&self) -> &[Operation] {
        &self.operations
    }
}

impl From<Vec<Operation>> for Patch {
    fn from(operations: Vec<Operation>) -> Self {
        Self { operations, error: None }
    }
}

/// The pointer to a member of what `pointer` names.
pub(super) fn join(pointer: &str, name: &str) -> String {
    let mut joined = String::with_capacity(pointer.len() + 1 + name.len());
    joined.push_str(pointer);
    push(&mut joined, name);
    joined
}

/// As [`join`], in place.
pub(super) fn push(pointer: &mut String, name: &str) {
    pointer.push('/');
    for character in name.chars() {
        match character {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(character),
        }
    }
}

/// The segments of a pointer, unless it is malformed.
pub(super) fn segments(pointer: &str) -> Option<impl Iterator<Item = String>> {
    let mut parts = pointer.split('/');
    let escapes_are_valid = pointer.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    (parts.next() == Some("") && escapes_are_valid)
        .then(|| parts.map(|part| part.replace("~1", "/").replace("~0", "~")))
}
