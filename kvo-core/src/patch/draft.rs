//! The document that a patch is tried on. It reads from the objects only what the patch's pointers lead to.

use super::basis::{Basis, Pointer, Readings};
use super::unread::Unread;
use crate::serial::form::{Form, Source};
use crate::serial::revive::Reviver;
use crate::serial::sketch::{Child, Found};
use crate::value::json::array_index;
use serde_json::{Result, Value};
use std::collections::{BTreeMap, BTreeSet};

pub(super) enum Doc {
    Leaf(Value),
    List(Vec<Doc>),
    Map(BTreeMap<String, Doc>),
    Object(Box<Object>),
    /// A collection of which the patch needs only single elements.
    Unread(Box<Unread>),
}

/// One appearance of an existing object.
pub(super) struct Object {
    pub(super) child: Child,
    pub(super) opened: Option<Opened>,
    /// Whether it may leave collections unread.
    lazy: bool,
    /// The patch changes one of its own members.
    pub(super) changed: bool,
    /// The patch changes it, or an object inside it.
    pub(super) touched: bool,
    pub(super) pointers: Vec<Pointer>,
    readings: Readings,
}

pub(super) struct Opened {
    pub(super) body: Doc,
    /// What was read, without the unread members.
    pub(super) before: Form,
    /// The objects in `before`.
    pub(super) children: Vec<Child>,
    /// The objects whose members are among its own.
    pub(super) flattened: Vec<Child>,
}

impl Object {
    pub(super) fn new(child: Child, lazy: bool) -> Self {
        Self {
            child,
            opened: None,
            lazy,
            changed: false,
            touched: false,
            pointers: Vec::new(),
            readings: Readings::default(),
        }
    }

    /// What has been read of it, given its sketch.
    pub(super) fn basis(&self, before: Value, reviver: Reviver) -> Basis {
        let (child, readings, pointers) = (self.child.clone(), self.readings.clone(), self.pointers.clone());
        Basis { child, reviver, before, lazy: self.lazy, readings, pointers, ceded: BTreeSet::new() }
    }

    pub(super) fn open(&mut self) -> Result<&mut Opened> {
        if self.opened.is_none() {
            let is_unread = |source| matches!(source, Source::Key(key) if self.lazy && key.json.is_some());
            let (before, found) = self.child.sketch(&|_, source| !is_unread(source))?;
            let mut body = Doc::new(before.value.clone(), &found, self.lazy);
            if let Doc::Map(members) = &mut body {
                members.extend(before.keys.iter().filter_map(|&(ref name, key)| {
                    let elements = key.json.filter(|_| self.lazy)?;
                    let unread = Unread::new(self.child.object.clone(), key, elements, self.readings.clone());
                    Some((name.to_string(), Doc::Unread(Box::new(unread))))
                }));
            }
            let children = found.children.into_values().collect();
            self.opened = Some(Opened { body, before, children, flattened: found.flattened });
        }
        Ok(self.opened.as_mut().expect("just opened"))
    }

    /// Its body, in which the named member, or each, has been read.
    pub(super) fn read(&mut self, only: Option<&str>) -> Result<&mut Doc> {
        let Opened { body, before, children, .. } = self.open()?;
        for name in before.left_out.extract_if(.., |name| only.is_none_or(|only| only == name)) {
            let Some(member) = body.get(&name) else { continue };
            let Doc::Unread(unread) = member else { continue };
            let (value, found, whole) = unread.read()?;
            *member = whole;
            before.value[&*name] = value;
            children.extend(found.children.into_values());
        }
        Ok(body)
    }

    /// Reads what an operation needs of the member that its path starts with. With `edits`, that may be one element.
    fn prepare(&mut self, path: &[String], writing: bool, edits: bool) -> Result<()> {
        match (self.open()?.body.get(&path[0]), &path[1..]) {
            (Some(Doc::Unread(unread)), [segment, inside @ ..]) if edits && unread.can_edit(segment) => {
                unread.visit(segment)?;
                if writing && !inside.is_empty() {
                    unread.replace(segment);
                }
                Ok(())
            }
            _ => self.read(Some(&path[0])).map(drop),
        }
    }

    /// The element or member that a segment names.
    fn step(&mut self, name: &str, next: Option<&String>) -> Result<Option<&mut Doc>> {
        if let (Some(Doc::Unread(unread)), Some(next)) = (self.open()?.body.get(name), next)
            && unread.visit(next)?.is_none()
        {
            self.read(Some(name))?;
        }
        Ok(self.open()?.body.get(name))
    }
}

impl Doc {
    /// From a sketch, or with nothing found, from plain JSON.
    pub(super) fn new(value: Value, found: &Found, lazy: bool) -> Self {
        if let Some(child) = found.child(&value) {
            return Self::Object(Box::new(Object::new(child.clone(), lazy)));
        }
        match value {
            Value::Array(items) => {
                Self::List(items.into_iter().map(|item| Self::new(item, found, lazy)).collect())
            }
            Value::Object(members) => Self::Map(
                members.into_iter().map(|(name, member)| (name, Self::new(member, found, lazy))).collect(),
            ),
            leaf => Self::Leaf(leaf),
        }
    }

    /// What a segment names, among what has been read. It does not look into an object.
    pub(super) fn get(&mut self, segment: &str) -> Option<&mut Self> {
        match self {
            Self::List(items) => items.get_mut(array_index(segment)?),
            Self::Map(members) => members.get_mut(segment),
            Self::Unread(unread) => unread.get(segment),
            Self::Leaf(_) | Self::Object(_) => None,
        }
    }

    /// Adds to a list or a map. Fails if there is no such place.
    pub(super) fn insert(&mut self, segment: &str, value: Self) -> Option<()> {
        match self {
            Self::List(items) if segment == "-" => items.push(value),
            Self::List(items) => {
                items.insert(array_index(segment).filter(|&index| index <= items.len())?, value)
            }
            Self::Map(members) => drop(members.insert(segment.into(), value)),
            Self::Unread(unread) => unread.insert(segment, value)?,
            Self::Leaf(_) | Self::Object(_) => return None,
        }
        Some(())
    }

    /// Takes out what [`get`](Self::get) finds.
    pub(super) fn remove(&mut self, segment: &str) -> Option<Self> {
        match self {
            Self::List(items) => {
                array_index(segment).filter(|&index| index < items.len()).map(|index| items.remove(index))
            }
            Self::Map(members) => members.remove(segment),
            Self::Unread(unread) => unread.remove(segment),
            Self::Leaf(_) | Self::Object(_) => None,
        }
    }

    /// The list or map in which a path's last segment is to be looked up, if the rest of the path exists.
    ///
    /// What the path names in it has been read. Unless `edits` is set, so has the whole member of the innermost
    /// object that it lies in.
    pub(super) fn parent(
        &mut self,
        operation: usize,
        path: &[String],
        writing: bool,
        edits: bool,
    ) -> Result<Option<&mut Self>> {
        let mut owner = 0;
        let way = &path[..path.len() - 1];
        self.follow(way, |depth, object| {
            object.touched |= writing;
            owner = depth;
            Ok(())
        })?;
        self.follow(way, |depth, object| {
            if depth != owner {
                return Ok(());
            }
            object.changed |= writing;
            object.pointers.push(Pointer::new(operation, path, owner));
            object.prepare(&path[owner..], writing, edits)
        })
    }

    /// Goes down a path, meeting each object on it or at its end. Returns the body of one at the end.
    fn follow(
        &mut self,
        path: &[String],
        mut meet: impl FnMut(usize, &mut Object) -> Result<()>,
    ) -> Result<Option<&mut Self>> {
        let mut doc = self;
        for (depth, segment) in path.iter().enumerate() {
            let next = match doc {
                Self::Object(object) => {
                    meet(depth, object)?;
                    object.step(segment, path.get(depth + 1))?
                }
                other => other.get(segment),
            };
            let Some(next) = next else { return Ok(None) };
            doc = next;
        }
        let Self::Object(object) = doc else { return Ok(Some(doc)) };
        meet(path.len(), object)?;
        Ok(Some(&mut object.open()?.body))
    }

    /// A sketch of it, and the objects in that. Of an unread collection it has only the visited elements.
    pub(super) fn to_sketch<'a>(&'a self, objects: &mut Vec<&'a Object>) -> Value {
        match self {
            Self::Leaf(value) => value.clone(),
            Self::List(items) => items.iter().map(|item| item.to_sketch(objects)).collect(),
            Self::Map(members) => {
                members.iter().map(|(name, member)| (name.clone(), member.to_sketch(objects))).collect()
            }
            Self::Unread(unread) => unread.to_sketch(false, objects),
            Self::Object(object) => {
                objects.push(object);
                object.child.token().into()
            }
        }
    }
}
