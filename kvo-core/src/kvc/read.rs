//! Walking a path to its value.
//!
//! Inside a field, the walk goes by reference for as long as segments name single elements, so that it never copies a
//! collection to get at one. The rest is done on a [`Value`], outside the lock. Where there is no value to go on, the
//! walk continues on types alone, so that a mistyped key is an error whatever the data.

use super::lookup::{self, find, open};
use super::operator;
use super::path::{Operator, Path, Segment};
use crate::class::{Class, KeyInfo};
use crate::dispatch::flushing;
use crate::value::{Layout, Peek, Shape, Type, Value, ValueType, descend, short_type_name};
use crate::{AnyObject, Error, ErrorKind};

/// How many values a walk may copy out of the elements that it maps over. Through links that lead back, a short
/// path could otherwise ask for more than any memory holds.
const MAX_GATHERED: usize = 5_000_000;

/// A value, or [`Value::Null`] for none, and what is known about its type.
pub(super) struct Typed {
    pub(super) value: Value,
    pub(super) ty: &'static dyn Type,
}

impl Typed {
    pub(super) fn dynamic(value: Value) -> Self {
        Self { value, ty: Value::codec() }
    }

    pub(super) fn null(ty: &'static dyn Type) -> Self {
        Self { value: Value::Null, ty }
    }
}

/// How a type is laid out and what it holds, if it is a collection or an `Option` of one.
pub(super) fn collection_type(ty: &'static dyn Type) -> Option<(Layout, &'static dyn Type)> {
    ty.required().container().map(|container| (container.layout, container.item()))
}

/// As [`collection_type`], but a list or a map is a collection whatever its type says.
pub(super) fn collection_of(value: &Value, ty: &'static dyn Type) -> Option<(Layout, &'static dyn Type)> {
    let layout = match value {
        Value::List(_) => Layout::List,
        Value::Map(_) => Layout::Map { key: || String::codec() },
        _ => return None,
    };
    collection_type(ty).or(Some((layout, Value::codec())))
}

/// Where a walk has got to.
pub(super) enum Step<'p> {
    /// An object, with segments left.
    At(AnyObject, Path<'p>),
    Done(Typed),
}

/// Takes over the dependency on a stored collection of which only this element is read.
pub(super) type WatchElement<'a> = &'a mut dyn FnMut(&AnyObject, &'static KeyInfo, Segment);

#[derive(Default)]
pub(super) struct Walk<'w> {
    /// The last key on the path.
    pub(super) key: Option<&'static KeyInfo>,
    /// The path names an element, or passes a `distinct` computed key: it can stay put while its way changes.
    pub(super) is_quiet: bool,
    pub(super) watch: Option<WatchElement<'w>>,
    /// The walk is inside a collection that it maps over.
    pub(super) is_mapping: bool,
    /// It has mapped over one, so its value is gathered from many values of `key`.
    pub(super) has_mapped: bool,
    gathered: usize,
}

impl Walk<'_> {
    pub(super) fn read(&mut self, object: &AnyObject, path: Path<'_>) -> Result<Value, Error> {
        let step = self.step(object, path)?;
        self.finish(step).map(|found| found.value)
    }

    /// Goes on to the end.
    pub(super) fn finish(&mut self, mut step: Step<'_>) -> Result<Typed, Error> {
        loop {
            match step {
                Step::At(object, path) => step = self.step(&object, path)?,
                Step::Done(found) => return Ok(found),
            }
        }
    }

    /// Goes through one key of `object`, and on to the next object or the end.
    pub(super) fn step<'p>(&mut self, object: &AnyObject, path: Path<'p>) -> Result<Step<'p>, Error> {
        let (found, rest) = self.fetch(object, path)?;
        self.descend(object.class(), found, rest)
    }

    /// Copies out the first key's value, or as small a part of it as the path allows.
    pub(super) fn fetch<'p>(
        &mut self,
        object: &AnyObject,
        path: Path<'p>,
    ) -> Result<(Typed, Path<'p>), Error> {
        let (class, (name, mut rest)) = (object.class(), path.split());
        let found = match self.pass(find(object, name)?) {
            Some(key) => self.fetch_key(object, key, &mut rest),
            None => lookup::get_undefined(object, name).map(Typed::dynamic),
        };
        let blame = |error: Error| error.at(class.name(), name);
        let found = found.map_err(blame)?;
        self.gather(&found.value).map_err(blame)?;
        Ok((found, rest))
    }

    /// Notes that the path goes through `key`, and returns it.
    pub(super) fn pass(&mut self, key: Option<&'static KeyInfo>) -> Option<&'static KeyInfo> {
        self.is_quiet |= key.is_some_and(|key| key.distinct && key.storage().is_none());
        self.key = key;
        key
    }

    fn fetch_key(
        &mut self,
        object: &AnyObject,
        key: &'static KeyInfo,
        rest: &mut Path<'_>,
    ) -> Result<Typed, Error> {
        let (ty, access) = open(key)?;
        let Some((layout, _)) = collection_type(ty).filter(|_| !rest.is_empty()) else {
            return Ok(Typed { value: access.get(object)?, ty });
        };
        let is_watched = self.watch.is_some() && key.storage().is_some();
        let Some(element) = is_watched.then(|| Segment::element(rest.split().0, layout)).flatten() else {
            let mut found = Ok(Typed::null(ty));
            access.peek(object, &mut |all| found = self.narrow(object.class(), all, rest))?;
            return found;
        };
        // Tracking would make it depend on the whole collection. No write may fall between the link and the read.
        flushing(|| {
            object.lock::<false>(key.name).lend(|data| {
                if let Some(watch) = &mut self.watch {
                    watch(object, key, element);
                }
                self.narrow(object.class(), Peek::new(key.field().slot(data), ty), rest)
            })
        })
    }

    /// Uses up the segments that need no copy of `all`.
    fn narrow(&mut self, class: &Class, all: Peek<'_>, path: &mut Path<'_>) -> Result<Typed, Error> {
        let (ty, (segment, rest)) = (all.ty(), path.split());
        let inside = all.present().zip(collection_type(ty)).filter(|_| !path.is_empty());
        let Some((all, (layout, item))) = inside else { return Ok(Typed { value: all.to_value(), ty }) };
        match Segment::of(segment, layout).map_err(|error| error.at(class.name(), segment))? {
            Segment::Index(_) | Segment::Entry(_) => {
                self.is_quiet = true;
                *path = rest;
                all.get(segment).map_or(Ok(Typed::null(item)), |element| self.narrow(class, element, path))
            }
            Segment::Operator(Operator::Count) => {
                *path = Path::default();
                Ok(Typed { value: all.len().into(), ty: usize::codec() })
            }
            Segment::Operator(_) | Segment::Mapped => {
                let mut items = Vec::with_capacity(all.len().unwrap_or(0));
                all.for_each(|_, item| items.push(item.to_value()));
                Ok(Typed { value: Value::List(items.into()), ty })
            }
        }
    }

    /// Goes on from a value of a key of `class`, to the next object or the end.
    pub(super) fn descend<'p>(
        &mut self,
        class: &Class,
        at: Typed,
        path: Path<'p>,
    ) -> Result<Step<'p>, Error> {
        if path.is_empty() {
            return Ok(Step::Done(at));
        }
        match (collection_of(&at.value, at.ty), at.value) {
            (_, Value::Object(object)) => Ok(Step::At(object, path)),
            (_, Value::Null) => self.check(class, at.ty, path).map(|ty| Step::Done(Typed::null(ty))),
            (Some((layout, item)), all) => self.enter(class, all, layout, item, path),
            (None, value) => Err(dead_end(&value)),
        }
        .map_err(|error| error.at(class.name(), path.split().0))
    }

    /// The type at the end of `path`, from a value of type `ty`.
    pub(super) fn check(
        &mut self,
        class: &Class,
        ty: &'static dyn Type,
        path: Path<'_>,
    ) -> Result<&'static dyn Type, Error> {
        let (name, rest) = path.split();
        match ty.required().shape() {
            _ if path.is_empty() => Ok(ty),
            Shape::Dynamic | Shape::Object { class: None, .. } => Ok(Value::codec() as _),
            Shape::Object { class: Some(class), .. } => match self.pass(class().key_named(name)) {
                Some(key) => open(key).and_then(|(ty, _)| self.check(class(), ty, rest)),
                None if lookup::gets_undefined(class()) => Ok(Value::codec() as _),
                None => Err(lookup::missing(class(), name)),
            }
            .map_err(|error| error.at(class().name(), name)),
            Shape::Collection(items) => {
                let step = self.enter(class, Value::Null, items.layout, items.item(), path);
                step.and_then(|step| self.finish(step)).map(|found| found.ty)
            }
            _ => Err(cannot_enter(short_type_name(ty.name()))),
        }
        .map_err(|error| error.at(class.name(), name))
    }

    /// Applies the first segment to a list or a map, or to an empty collection if `all` is neither.
    fn enter<'p>(
        &mut self,
        class: &Class,
        mut all: Value,
        layout: Layout,
        item: &'static dyn Type,
        path: Path<'p>,
    ) -> Result<Step<'p>, Error> {
        let (segment, rest) = path.split();
        let element = match (Segment::of(segment, layout)?, &mut all) {
            (Segment::Index(index), Value::List(items)) => items.get_mut(index).map(std::mem::take),
            (Segment::Entry(key), Value::Map(entries)) => entries.remove(&key),
            (Segment::Index(_) | Segment::Entry(_), _) => None,
            (Segment::Operator(Operator::Count), _) => {
                return Ok(Step::Done(Typed { value: elements(all).len().into(), ty: usize::codec() }));
            }
            (Segment::Operator(operator), _) => {
                let (values, ty) = self.map(class, elements(all), item, rest.operand()?)?;
                return operator::apply(operator, values, ty).map(|value| Step::Done(Typed::dynamic(value)));
            }
            (Segment::Mapped, _) => {
                let (keys, rest) = path.split_keys();
                let (mut values, ty) = self.map(class, elements(all), item, keys)?;
                let layout = if matches!(layout, Layout::Set) { Layout::Set } else { Layout::List };
                if matches!(layout, Layout::Set) {
                    values = operator::distinct(values);
                }
                if rest.is_empty() {
                    return Ok(Step::Done(Typed::dynamic(Value::List(values.into()))));
                }
                let step = self.enter(class, Value::List(values.into()), layout, ty, rest);
                return step.map_err(|error| error.at(class.name(), rest.split().0));
            }
        };
        self.is_quiet = true;
        self.descend(class, Typed { value: element.unwrap_or_default(), ty: item }, rest)
    }

    /// The value at `path` from each element, and its type.
    fn map(
        &mut self,
        class: &Class,
        elements: Vec<Value>,
        item: &'static dyn Type,
        path: Path<'_>,
    ) -> Result<(Vec<Value>, &'static dyn Type), Error> {
        self.has_mapped = true;
        // Elements of a subclass may have keys that their declared class lacks.
        let ty = match self.check(class, item, path) {
            Err(_) if !elements.is_empty() => Value::codec(),
            checked => checked?,
        };
        let was_mapping = std::mem::replace(&mut self.is_mapping, true);
        let values = elements.into_iter().map(|value| {
            let step = self.descend(class, Typed { value, ty: item }, path)?;
            self.finish(step).map(|found| found.value)
        });
        let values = descend(|| values.collect());
        self.is_mapping = was_mapping;
        Ok((values?, ty))
    }

    fn gather(&mut self, value: &Value) -> Result<(), Error> {
        self.gathered += if self.is_mapping { weight(value) } else { 0 };
        if self.gathered > MAX_GATHERED {
            return Err(
                ErrorKind::TooLarge { what: "values gathered by a key path", limit: MAX_GATHERED }.into()
            );
        }
        Ok(())
    }
}

/// The memory that a value owns, in units of one `Value`.
fn weight(value: &Value) -> usize {
    let own = |value: &Value| match value {
        Value::String(text) => text.len() / size_of::<Value>(),
        Value::List(items) => items.len(),
        Value::Map(entries) => 2 * entries.len(),
        _ => 0,
    };
    value.traverse().map(own).sum()
}

/// The elements of a list, or the values of a map.
pub(super) fn elements(all: Value) -> Vec<Value> {
    match all {
        Value::List(items) => items.into_inner(),
        Value::Map(entries) => entries.into_inner().into_values().collect(),
        _ => Vec::new(),
    }
}

/// The error for a path that continues past `value`.
pub(super) fn dead_end(value: &Value) -> Error {
    if value.is_foreign() { ErrorKind::WrongThread.into() } else { cannot_enter(value.brief()) }
}

fn cannot_enter(found: String) -> Error {
    ErrorKind::TypeMismatch { expected: "an object or a collection before this segment".into(), found }.into()
}
