//! Finding the keys that a path writes, and writing one.

use super::lookup::{self, find, open};
use super::path::{Operator, Path, Segment};
use super::read::{Typed, Walk, collection_of, collection_type, dead_end};
use crate::class::{Class, KeyInfo};
use crate::tracking::untracked;
use crate::value::{Peek, Type, Value, ValueType, descend};
use crate::{AnyObject, Error, ErrorKind};
use smallvec::SmallVec;
use std::borrow::Cow;

/// What is being written.
#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Value(&'a Value),
    /// As typed into a form.
    Text(&'a str),
}

impl<'a> Input<'a> {
    /// The value to put in a place of type `ty`.
    pub(super) fn value(self, ty: &dyn Type) -> Result<Cow<'a, Value>, Error> {
        match self {
            Self::Value(value) => Ok(Cow::Borrowed(value)),
            Self::Text(text) => ty.parse(text).map(Cow::Owned),
        }
    }
}

/// A write to one key of one object.
pub(super) struct Write<'a> {
    pub(super) object: AnyObject,
    pub(super) name: &'a str,
    /// `None` leaves it to the undefined-key handler.
    pub(super) key: Option<&'static KeyInfo>,
    /// The place inside the key's value, if only a part is written.
    pub(super) part: Path<'a>,
    pub(super) input: Input<'a>,
}

pub(super) type Writes<'a> = SmallVec<[Write<'a>; 1]>;

/// Adds the writes that set `path` to `input`: several or none, if it maps over a collection.
pub(super) fn locate<'a>(
    object: &AnyObject,
    path: &'a str,
    input: Input<'a>,
    writes: &mut Writes<'a>,
) -> Result<(), Error> {
    let path = Path::parse(path)?;
    // An effect that writes a key does not depend on it.
    untracked(|| locate_from(&mut Walk::default(), object.to_value(), path, input, writes))
}

fn locate_from<'a>(
    walk: &mut Walk<'_>,
    object: Value,
    path: Path<'a>,
    input: Input<'a>,
    writes: &mut Writes<'a>,
) -> Result<(), Error> {
    let Value::Object(object) = object else { return Err(dead_end(&object)) };
    let (class, (name, part)) = (object.class(), path.split());
    let key = find(&object, name)?;
    if !part.is_empty() {
        let (Typed { mut value, ty }, rest) = walk.fetch(&object, path)?;
        let mut trial = Put::new(class, input);
        trial.put(&mut value, ty, rest).map_err(|error| error.at(class.name(), name))?;
        walk.is_mapping |= trial.links.len() > 1;
        for (object, rest) in trial.links {
            locate_from(walk, object, rest, input, writes)?;
        }
        if !trial.stored {
            return Ok(());
        }
    }
    let key = match key {
        Some(key) if key.writable => Some(key),
        _ if key.and_then(KeyInfo::storage).is_none() && lookup::sets_undefined(class) => None,
        _ => return Err(lookup::missing(class, name)),
    };
    writes.push(Write { object, name, key, part, input });
    Ok(())
}

impl Write<'_> {
    pub(super) fn blame(&self, error: Error) -> Error {
        error.at(self.object.class().name(), self.name)
    }

    /// Its key, if that is stored.
    pub(super) fn field(&self) -> Option<&'static KeyInfo> {
        self.key.filter(|key| key.storage().is_some())
    }

    fn ty(&self) -> Result<&'static dyn Type, Error> {
        self.key.map_or(Ok(Value::codec()), |key| open(key).map(|(ty, _)| ty))
    }

    /// The key's whole new value. Only the write of a part needs the `current` one.
    pub(super) fn whole(
        &self,
        current: impl FnOnce() -> Result<Value, Error>,
    ) -> Result<Cow<'_, Value>, Error> {
        if self.part.is_empty() {
            return self.input.value(self.ty()?);
        }
        let mut value = current()?;
        Put::new(self.object.class(), self.input).put(&mut value, self.ty()?, self.part)?;
        Ok(Cow::Owned(value))
    }

    /// Reads the key.
    pub(super) fn get(&self) -> Result<Value, Error> {
        untracked(|| Walk::default().read(&self.object, Path::trusted(self.name)))
    }

    /// Sets the whole key, through its setter.
    pub(super) fn set(&self, value: &Value) -> Result<(), Error> {
        match self.key {
            Some(key) => open(key)?.1.set(&self.object, value),
            None => lookup::set_undefined(&self.object, self.name, value),
        }
    }

    /// Makes the write through the key's setter.
    pub(super) fn store(&self) -> Result<(), Error> {
        self.set(&*self.whole(|| self.get())?)
    }

    /// What the whole key would hold afterwards, as far as can be told without writing it.
    pub(super) fn check(&self) -> Result<Value, Error> {
        let checked = self.whole(|| self.get()).and_then(|value| match self.key {
            Some(key) => open(key)?.1.check(&self.object, &value),
            None => Ok(value.into_owned()),
        });
        checked.map_err(|error| self.blame(error))
    }

    /// Writes one element of a stored list or map as an edit, if that is what this is.
    pub(super) fn edit(&self) -> Option<Result<(), Error>> {
        let (ty, access) = open(self.key?).ok()?;
        let (layout, item) = collection_type(ty)?;
        let segment = self.part.split().0;
        Segment::element(segment, layout)?;
        access.set_element(&self.object, segment, &mut |old| self.element(old, item))
    }

    /// The new value of the element that the part starts with. `item` is its type.
    pub(super) fn element(&self, old: Option<Peek<'_>>, item: &'static dyn Type) -> Result<Value, Error> {
        let rest = self.part.split().1;
        let mut value = old.filter(|_| !rest.is_empty()).map_or(Value::Null, Peek::to_value);
        Put::new(self.object.class(), self.input).put(&mut value, item, rest).map(|()| value)
    }
}

/// Writes into a copy of a key's value, stopping at the objects in it.
struct Put<'a> {
    class: &'static Class,
    input: Input<'a>,
    /// The objects at which it stopped, each with the rest of the path.
    links: SmallVec<[(Value, Path<'a>); 1]>,
    /// Whether the value itself was written.
    stored: bool,
}

impl<'a> Put<'a> {
    fn new(class: &'static Class, input: Input<'a>) -> Self {
        Self { class, input, links: SmallVec::new(), stored: false }
    }

    fn put(&mut self, value: &mut Value, ty: &'static dyn Type, path: Path<'a>) -> Result<(), Error> {
        let (class, (segment, _)) = (self.class.name(), path.split());
        match (collection_of(value, ty), &*value) {
            _ if path.is_empty() => {
                *value = self.input.value(ty)?.into_owned();
                self.stored = true;
            }
            (_, Value::Object(_)) => self.links.push((value.clone(), path)),
            (_, Value::Null) => {
                Walk::default().check(self.class, ty, path)?;
                return Err(ErrorKind::NilLink.into());
            }
            (Some((layout, item)), _) => {
                let meaning = Segment::of(segment, layout).map_err(|error| error.at(class, segment))?;
                self.enter(value, meaning, item, path).map_err(|error| error.at(class, segment))?;
            }
            (None, _) => return Err(dead_end(value).at(class, segment)),
        }
        Ok(())
    }

    fn enter(
        &mut self,
        all: &mut Value,
        meaning: Segment,
        item: &'static dyn Type,
        path: Path<'a>,
    ) -> Result<(), Error> {
        let rest = path.split().1;
        let each = match (meaning, &mut *all) {
            (Segment::Index(index), Value::List(items)) => {
                let len = items.len();
                return self.put(items.get_mut(index).ok_or(ErrorKind::OutOfRange { len })?, item, rest);
            }
            (Segment::Entry(key), Value::Map(entries)) => {
                let mut entry = entries.remove(&key).unwrap_or_default();
                self.put(&mut entry, item, rest)?;
                if !entry.is_null() {
                    entries.insert(key, entry);
                }
                return Ok(());
            }
            (Segment::Operator(Operator::Each), _) => rest.operand()?,
            (Segment::Mapped, _) if path.split_keys().1.is_empty() => path,
            // The keys themselves may be writable. What follows them applies to a list that exists nowhere.
            (Segment::Mapped, _) => {
                let culprit = path.split_keys().1.split().0;
                return Err(Error::from(ErrorKind::ReadOnly).at(self.class.name(), culprit));
            }
            _ => return Err(ErrorKind::ReadOnly.into()),
        };
        match all {
            Value::List(items) if !items.is_empty() => {
                descend(|| items.iter_mut().try_for_each(|value| self.put(value, item, each)))
            }
            Value::Map(entries) if !entries.is_empty() => {
                entries.values_mut().try_for_each(|value| self.put(value, item, each))
            }
            _ => {
                let ty = Walk::default().check(self.class, item, each)?;
                ty.convert(&*self.input.value(ty)?).map(drop)
            }
        }
    }
}
