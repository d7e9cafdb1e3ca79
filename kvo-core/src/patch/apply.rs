//! Carrying out a patch's operations on a draft, within limits.

use super::basis::Pointer;
use super::draft::{Doc, Object};
use super::format::{self, Operation};
use super::revise::{self, Plan};
use crate::serial::revive::Reviver;
use crate::serial::sketch::{self, Child, Found};
use crate::value::json::array_index;
use crate::{Error, ErrorKind};
use serde_json::{Number, Value};
use std::iter;

/// How deep a patch may reach or build, in levels of JSON.
const MAX_DEPTH: usize = 128;
/// How many values a patch may copy, or move to another parent. A short patch could otherwise double a document
/// with each operation.
const MAX_COPIED: usize = 1_000_000;
/// This much text counts as one more value.
const BYTES_PER_VALUE: usize = 64;

enum Refusal {
    Reason(String),
    Limit(&'static str, usize),
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::Reason(sketch::describe(&error))
    }
}

const TOO_DEEP: Refusal = Refusal::Limit("levels of JSON in a patch", MAX_DEPTH);

/// Works out what the operations change, and changes nothing.
pub(super) fn plan(root: &Child, reviver: Reviver, operations: &[Operation]) -> Result<Plan, Error> {
    let attempt = |mode| {
        let mut trial = Trial::new(root, mode);
        for (index, operation) in operations.iter().enumerate() {
            trial.operation = index;
            trial.run(operation).map_err(|refusal| match refusal {
                Refusal::Reason(reason) => ErrorKind::BadPatch { operation: Some(index), reason },
                Refusal::Limit(what, limit) => ErrorKind::TooLarge { what, limit },
            })?;
        }
        let Doc::Object(root) = &trial.root else { unreachable!("only its body is replaced") };
        Ok::<_, Error>(revise::revisions(root, reviver, trial.reparented))
    };
    // A struct may refuse a collection that is only partly there, or a moved object where it would take its JSON.
    let mut revisions = attempt(Mode::Edits)?;
    for mode in [Mode::Members, Mode::Whole] {
        if revisions.is_err() {
            revisions = attempt(mode)?;
        }
    }
    revisions
        .map_err(|error| ErrorKind::BadPatch { operation: None, reason: sketch::describe(&error) }.into())
}

/// How much of the document a trial reads, from the least to the most.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Only the elements that the patch names.
    Edits,
    /// Also the collections whose elements it changes.
    Members,
    /// All of each object on its paths. An object that moves to another parent is copied.
    Whole,
}

struct Trial {
    root: Doc,
    mode: Mode,
    /// The index of the one that is being run.
    operation: usize,
    reparented: bool,
    copied: usize,
}

fn parse(pointer: &str) -> Result<Vec<String>, Refusal> {
    let malformed = || Refusal::Reason(format!("`{pointer:.80}` is not a JSON pointer"));
    let path: Vec<_> = format::segments(pointer).ok_or_else(malformed)?.take(MAX_DEPTH + 1).collect();
    if path.len() > MAX_DEPTH { Err(TOO_DEEP) } else { Ok(path) }
}

fn missing(path: &[String]) -> Refusal {
    let pointer = path.iter().fold(String::new(), |pointer, segment| format::join(&pointer, segment));
    Refusal::Reason(format!("the document has no place `{pointer:.200}`"))
}

/// A value of the patch's that is to lie `depth` levels down.
fn given(value: &Value, depth: usize) -> Result<Doc, Refusal> {
    fn fits(value: &Value, depth: usize) -> bool {
        depth <= MAX_DEPTH
            && value.as_array().into_iter().flatten().all(|item| fits(item, depth + 1))
            && value.as_object().into_iter().flatten().all(|(_, member)| fits(member, depth + 1))
    }
    fits(value, depth).then(|| Doc::new(value.clone(), &Found::default(), false)).ok_or(TOO_DEEP)
}

impl Trial {
    fn new(root: &Child, mode: Mode) -> Self {
        let root = Doc::Object(Box::new(Object::new(root.clone(), mode != Mode::Whole)));
        Self { root, mode, operation: 0, reparented: false, copied: 0 }
    }

    fn run(&mut self, operation: &Operation) -> Result<(), Refusal> {
        match operation {
            Operation::Add { path, value } => {
                let path = parse(path)?;
                self.add(&path, given(value, path.len())?)
            }
            Operation::Remove { path } => self.remove(&parse(path)?).map(drop),
            Operation::Replace { path, value } => {
                let path = parse(path)?;
                let value = given(value, path.len())?;
                *self.find(&path, true)? = value;
                Ok(())
            }
            Operation::Copy { from, path } => {
                let (from, path, mut copied) = (parse(from)?, parse(path)?, self.copied);
                let value = copy(self.find(&from, false)?, path.len(), &mut copied)?;
                self.copied = copied;
                self.add(&path, value)
            }
            Operation::Move { from, path } => self.shift(&parse(from)?, &parse(path)?),
            Operation::Test { path: pointer, value } => {
                let path = parse(pointer)?;
                let mut expected = given(value, path.len())?;
                let failed = || Refusal::Reason(format!("the test of `{pointer:.200}` failed"));
                if equal(self.find(&path, false)?, &mut expected)? { Ok(()) } else { Err(failed()) }
            }
        }
    }

    /// The value at a path. The root object itself is never replaced, so the empty path gives its body.
    fn find(&mut self, path: &[String], writing: bool) -> Result<&mut Doc, Refusal> {
        let Some(last) = path.last() else {
            let Doc::Object(root) = &mut self.root else { unreachable!("only its body is replaced") };
            root.changed |= writing;
            root.touched |= writing;
            root.pointers.push(Pointer::new(self.operation, path, 0));
            return Ok(root.read(None)?);
        };
        let parent = self.parent(path, writing)?;
        if let (true, Doc::Unread(unread)) = (writing, &mut *parent) {
            unread.replace(last);
        }
        parent.get(last).ok_or_else(|| missing(path))
    }

    fn add(&mut self, path: &[String], value: Doc) -> Result<(), Refusal> {
        let Some(last) = path.last() else { return self.find(path, true).map(|body| *body = value) };
        self.parent(path, true)?.insert(last, value).ok_or_else(|| missing(path))
    }

    fn remove(&mut self, path: &[String]) -> Result<Doc, Refusal> {
        let last = path.last().ok_or_else(|| Refusal::Reason("the root cannot be removed".into()))?;
        self.parent(path, true)?.remove(last).ok_or_else(|| missing(path))
    }

    fn parent(&mut self, path: &[String], writing: bool) -> Result<&mut Doc, Refusal> {
        self.root
            .parent(self.operation, path, writing, self.mode == Mode::Edits)?
            .ok_or_else(|| missing(path))
    }

    fn shift(&mut self, from: &[String], path: &[String]) -> Result<(), Refusal> {
        if from == path {
            return [from, path].iter().try_for_each(|path| self.find(path, false).map(drop));
        } else if path.starts_with(from) {
            return Err(Refusal::Reason("a value cannot be moved into itself".into()));
        }
        let mut value = self.remove(from)?;
        let (parent, last) = (&from[..from.len() - 1], &from[from.len() - 1]);
        let reorders = from.len() == path.len() && path.starts_with(parent) && array_index(last).is_some();
        if !reorders {
            // Copying also measures it against the limits, and opens every object in it.
            let copied = copy(&mut value, path.len(), &mut self.copied)?;
            if self.mode != Mode::Whole && !path.is_empty() {
                self.reparented = true;
            } else {
                value = copied;
            }
        }
        self.add(path, value)
    }
}

/// Plain JSON, in which objects are written out, that is to lie `depth` levels down.
fn copy(doc: &mut Doc, depth: usize, copied: &mut usize) -> Result<Doc, Refusal> {
    *copied += 1 + match doc {
        Doc::Leaf(Value::String(text)) => text.len() / BYTES_PER_VALUE,
        Doc::Map(members) => members.keys().map(String::len).sum::<usize>() / BYTES_PER_VALUE,
        _ => 0,
    };
    if depth > MAX_DEPTH {
        return Err(TOO_DEEP);
    } else if *copied > MAX_COPIED {
        return Err(Refusal::Limit("values copied or moved by a patch", MAX_COPIED));
    }
    let mut below = |doc| copy(doc, depth + 1, copied);
    match doc {
        Doc::Leaf(value) => Ok(Doc::Leaf(value.clone())),
        Doc::List(items) => items.iter_mut().map(below).collect::<Result<_, _>>().map(Doc::List),
        Doc::Map(members) => {
            let members = members.iter_mut().map(|(name, member)| Ok((name.clone(), below(member)?)));
            members.collect::<Result<_, _>>().map(Doc::Map)
        }
        Doc::Object(object) => copy(object.read(None)?, depth, copied),
        Doc::Unread(_) => unreachable!("its object has been read"),
    }
}

/// Equality as `test` defines it. `expected` is plain JSON.
fn equal(doc: &mut Doc, expected: &mut Doc) -> Result<bool, Refusal> {
    let pairs: Vec<_> = match (doc, expected) {
        (Doc::Object(object), expected) => return equal(object.read(None)?, expected),
        (Doc::Leaf(Value::Number(a)), Doc::Leaf(Value::Number(b))) => return Ok(same_number(a, b)),
        (Doc::Leaf(a), Doc::Leaf(b)) => return Ok(a == b),
        (Doc::List(a), Doc::List(b)) if a.len() == b.len() => iter::zip(a, b).collect(),
        (Doc::Map(a), Doc::Map(b)) if a.keys().eq(b.keys()) => {
            iter::zip(a.values_mut(), b.values_mut()).collect()
        }
        _ => return Ok(false),
    };
    pairs.into_iter().try_fold(true, |same, (a, b)| Ok(same && equal(a, b)?))
}

/// By value. An `f32` also equals the short decimal that it is written as.
fn same_number(a: &Number, b: &Number) -> bool {
    let as_written = |wide: f64| {
        let narrow = Some(wide as f32).filter(|&narrow| f64::from(narrow) == wide)?;
        narrow.to_string().parse().ok()
    };
    a == b
        || (a.is_f64() || b.is_f64()) && [a.as_f64(), a.as_f64().and_then(as_written)].contains(&b.as_f64())
}
