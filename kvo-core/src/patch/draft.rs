//! The document that a patch is tried on. It reads from the objects only what the patch's pointers lead to.

use crate::class::KeyInfo;
use crate::raw::AnyObject;
use crate::serial::form::{Form, Source};
use crate::serial::sketch::{Child, Found, sketch};
use crate::value::json::{Elements, array_index};
use serde_json::{Result, Value};
use std::any::Any;
use std::collections::BTreeMap;

pub(super) enum Doc {
    Leaf(Value),
    List(Vec<Doc>),
    Map(BTreeMap<String, Doc>),
    Object(Box<Object>),
    /// A list or map field that the patch only passes through.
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
}

pub(super) struct Opened {
    pub(super) body: Doc,
    /// What was read, without the unread members.
    pub(super) before: Form,
    /// The objects in `before`.
    pub(super) children: Vec<Child>,
}

pub(super) struct Unread {
    owner: AnyObject,
    key: &'static KeyInfo,
    elements: &'static Elements,
    /// The elements that it has passed through.
    visited: BTreeMap<String, Doc>,
}

impl Unread {
    fn sketch(&self, serialize: impl Fn(&dyn Any) -> Result<Value>) -> Result<(Value, Found)> {
        let data = self.owner.lock::<false>(self.key.name());
        data.lend(|data| sketch(|| serialize(self.key.field().slot(data)), |value| value))
    }

    /// `None` if the element cannot be found without reading the others.
    fn visit(&mut self, segment: &str) -> Result<Option<&mut Doc>> {
        if !self.visited.contains_key(segment) {
            let Elements { get, item, .. } = self.elements;
            let (Value::Array(mut element), found) =
                self.sketch(|all| get(all, segment).map(item).into_iter().collect())?
            else {
                unreachable!("it was collected into an array")
            };
            if let Some(element) = element.pop() {
                self.visited.insert(segment.into(), Doc::new(element, &found, true));
            }
        }
        Ok(self.visited.get_mut(segment))
    }
}

impl Object {
    pub(super) fn new(child: Child, lazy: bool) -> Self {
        Self { child, opened: None, lazy, changed: false, touched: false }
    }

    pub(super) fn open(&mut self) -> Result<&mut Opened> {
        if self.opened.is_none() {
            let Child { object, former, .. } = &self.child;
            let filter =
                |_: &str, source| !matches!(source, Source::Key(key) if self.lazy && key.json.is_some());
            let (before, found) =
                object.lock::<false>("").lend(|data| sketch(|| former(data, &filter), |form| &form.value))?;
            let mut body = Doc::new(before.value.clone(), &found, self.lazy);
            if let Doc::Map(members) = &mut body {
                members.extend(before.keys.iter().filter_map(|&(ref name, key)| {
                    let elements = key.json.filter(|_| self.lazy)?;
                    let unread = Unread { owner: object.clone(), key, elements, visited: BTreeMap::new() };
                    Some((name.clone(), Doc::Unread(Box::new(unread))))
                }));
            }
            self.opened = Some(Opened { body, before, children: found.children.into_values().collect() });
        }
        Ok(self.opened.as_mut().expect("just opened"))
    }

    /// Its body, in which the named member, or each, has been read.
    pub(super) fn read(&mut self, only: Option<&str>) -> Result<&mut Doc> {
        let Opened { body, before, children } = self.open()?;
        for name in before.left_out.extract_if(.., |name| only.is_none_or(|only| only == name)) {
            let Some(member) = body.get(&name) else { continue };
            let Doc::Unread(unread) = member else { continue };
            let (value, found) = unread.sketch(unread.elements.whole)?;
            let mut whole = Doc::new(value.clone(), &found, true);
            for (segment, visited) in std::mem::take(&mut unread.visited) {
                if let Some(element) = whole.get(&segment) {
                    *element = visited;
                }
            }
            *member = whole;
            before.value[name] = value;
            children.extend(found.children.into_values());
        }
        Ok(body)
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
            Self::Unread(unread) => unread.visited.get_mut(segment),
            Self::Leaf(_) | Self::Object(_) => None,
        }
    }

    /// The list or map in which a path's last segment is to be looked up, if the rest of the path exists.
    ///
    /// It has been read, and so has the member of the innermost object that it lies in.
    pub(super) fn parent(&mut self, path: &[String], writing: bool) -> Result<Option<&mut Self>> {
        let mut owner = 0;
        let way = &path[..path.len() - 1];
        self.follow(way, |depth, object| {
            object.touched |= writing;
            owner = depth;
            Ok(())
        })?;
        self.follow(way, |depth, object| {
            object.changed |= writing && depth == owner;
            if depth == owner { object.read(Some(&path[owner])).map(drop) } else { Ok(()) }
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
            Self::Unread(unread) if unread.elements.name.is_none() => {
                unread.visited.values().map(|item| item.to_sketch(objects)).collect()
            }
            Self::Map(members) => Self::members_to_sketch(members, objects),
            Self::Unread(unread) => Self::members_to_sketch(&unread.visited, objects),
            Self::Object(object) => {
                objects.push(object);
                object.child.token().into()
            }
        }
    }

    fn members_to_sketch<'a>(members: &'a BTreeMap<String, Self>, objects: &mut Vec<&'a Object>) -> Value {
        members.iter().map(|(name, member)| (name.clone(), member.to_sketch(objects))).collect()
    }
}
