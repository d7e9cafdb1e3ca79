//! A collection of which a patch reads, adds and removes only single elements.

use super::basis::Readings;
use super::draft::{Doc, Object};
use crate::class::KeyInfo;
use crate::raw::AnyObject;
use crate::rewrite::Splices;
use crate::serial::sketch::{Found, Marks, sketch};
use crate::value::json::{Elements, array_index};
use crate::value::{At, Layout, Splice};
use serde_json::{Result, Value};
use std::any::Any;
use std::collections::BTreeMap;

/// Each operation looks at the edits before it, so past this many the collection is read and set whole.
const MAX_EDITS: usize = 1_000;
/// A set's element is found by stepping over those before it, so past this many the set is read.
const MAX_SEARCHES: usize = 64;

pub(super) struct Unread {
    owner: AnyObject,
    pub(super) key: &'static KeyInfo,
    elements: &'static Elements,
    readings: Readings,
    len: Option<usize>,
    /// The elements that the patch has passed through, by their original places.
    visited: BTreeMap<Place, Doc>,
    /// The sketches of the elements that it took out, by their original places.
    removed: BTreeMap<Place, Value>,
    /// The elements that it put in, in the order of their present places.
    added: Vec<Added>,
}

/// Where an element is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Index(usize),
    Name(String),
}

impl Place {
    fn segment(&self) -> String {
        match self {
            Self::Index(index) => index.to_string(),
            Self::Name(name) => name.clone(),
        }
    }
}

struct Added {
    place: Place,
    element: Doc,
    /// The original place of the element that it replaces.
    replaces: Option<Place>,
}

fn borrow<R>(owner: &AnyObject, key: &KeyInfo, f: impl FnOnce(&dyn Any) -> R) -> R {
    owner.lock::<false>(key.name()).lend(|data| f(key.field().slot(data)))
}

impl Unread {
    pub(super) fn new(
        owner: AnyObject,
        key: &'static KeyInfo,
        elements: &'static Elements,
        readings: Readings,
    ) -> Self {
        Self {
            owner,
            key,
            elements,
            readings,
            len: None,
            visited: BTreeMap::new(),
            removed: BTreeMap::new(),
            added: Vec::new(),
        }
    }

    /// Reads something of the collection, and notes it among the readings.
    fn sketch(&self, serialize: impl Fn(&dyn Any) -> Result<Value> + 'static) -> Result<(Value, Found)> {
        let (owner, key) = (self.owner.clone(), self.key);
        let read = move || borrow(&owner, key, |all| sketch(Marks::None, || serialize(all), |value| value));
        let (value, found) = read()?;
        if !self.owner.is_local() {
            let before = value.clone();
            self.readings.add(move || read().is_ok_and(|(now, _)| now == before));
        }
        Ok((value, found))
    }

    /// Its length before the patch.
    fn len(&mut self) -> usize {
        let (owner, key, measure) = (self.owner.clone(), self.key, self.elements.len);
        *self.len.get_or_insert_with(|| {
            let len = borrow(&owner, key, measure);
            self.readings.add(move || borrow(&owner, key, measure) == len);
            len
        })
    }

    fn is_list(&self) -> bool {
        self.elements.name.is_none()
    }

    pub(super) fn is_edited(&self) -> bool {
        !self.added.is_empty() || !self.removed.is_empty()
    }

    /// A sketch of a collection that has only the visited elements, or else only the `added` ones.
    pub(super) fn to_sketch<'a>(&'a self, added: bool, objects: &mut Vec<&'a Object>) -> Value {
        let part = match added {
            true => Vec::from_iter(self.added.iter().map(|added| (&added.place, &added.element))),
            false => Vec::from_iter(&self.visited),
        };
        let sketches = part.into_iter().map(|(place, element)| (place.segment(), element.to_sketch(objects)));
        if self.is_list() { sketches.map(|(_, sketch)| sketch).collect() } else { sketches.collect() }
    }

    /// Whether the element that a segment names can be changed by an edit of its own.
    pub(super) fn can_edit(&self, segment: &str) -> bool {
        self.key.editing.is_some()
            && (self.is_list() || self.key_named(segment).is_some())
            && self.added.len() + self.removed.len() < MAX_EDITS
            && self.can_search()
            && !self.key.field().is_intercepted(&self.owner)
    }

    fn can_search(&self) -> bool {
        self.elements.has_places || self.visited.len() + self.removed.len() + self.added.len() < MAX_SEARCHES
    }

    /// The key that serde spells as `name`, if it can be made from that.
    fn key_named(&self, name: &str) -> Option<Box<dyn Any>> {
        (self.elements.key)(name).or_else(|| {
            let Layout::Map { key } = self.key.ty?.container()?.layout else { return None };
            let key = key().convert(&key().parse(name).ok()?).ok()?;
            (self.elements.name?(&*key).ok()? == name).then_some(key)
        })
    }

    /// A place as the collection itself names it.
    fn at(&self, place: &Place) -> Option<At> {
        match place {
            Place::Index(index) => Some(At::Index(*index)),
            Place::Name(name) => self.key_named(name).map(At::Key),
        }
    }

    /// Copies of the elements that were taken out, and not put back as they were.
    fn leavers(&self) -> Option<Vec<Box<dyn Any>>> {
        let added = Vec::from_iter(self.added.iter().map(|added| added.element.to_sketch(&mut Vec::new())));
        let gone = self.removed.iter().filter(|(_, sketch)| !added.contains(sketch));
        let copy = self.key.editing?.copy;
        borrow(&self.owner, self.key, |all| {
            gone.map(|(origin, _)| (self.elements.get)(all, &self.at(origin)?).map(copy)).collect()
        })
    }

    fn place(&self, segment: &str) -> Option<Place> {
        if self.is_list() {
            array_index(segment).map(Place::Index)
        } else {
            Some(Place::Name(segment.into()))
        }
    }

    /// The position of an added element, or else how many come before the place.
    fn search(&self, place: &Place) -> std::result::Result<usize, usize> {
        self.added.binary_search_by(|added| added.place.cmp(place))
    }

    /// Where the element that is now at `place` originally was, unless it was added.
    fn origin(&self, place: &Place) -> Option<Place> {
        let added_before = self.search(place).err()?;
        let Place::Index(index) = place else {
            return (!self.removed.contains_key(place)).then(|| place.clone());
        };
        let skip =
            |index: usize, removed: &Place| index.checked_add((*removed <= Place::Index(index)).into());
        self.removed.keys().try_fold(index - added_before, skip).map(Place::Index)
    }

    /// An element that has been added or visited.
    pub(super) fn get(&mut self, segment: &str) -> Option<&mut Doc> {
        let place = self.place(segment)?;
        match self.search(&place) {
            Ok(position) => Some(&mut self.added[position].element),
            Err(_) => self.visited.get_mut(&self.origin(&place)?),
        }
    }

    /// `None` if the element cannot be found without reading the others.
    pub(super) fn visit(&mut self, segment: &str) -> Result<Option<&mut Doc>> {
        if let Some(origin) = self.place(segment).and_then(|place| self.origin(&place))
            && !self.visited.contains_key(&origin)
            && let Some(at) = self.at(&origin).filter(|_| self.can_search())
        {
            let Elements { get, item, .. } = *self.elements;
            let (mut elements, found) =
                self.sketch(move |all| get(all, &at).map(item).into_iter().collect())?;
            if let Some(element) = elements.get_mut(0) {
                self.visited.insert(origin, Doc::new(element.take(), &found, true));
            }
        }
        Ok(self.get(segment))
    }

    /// Takes out an element that has been added or visited.
    pub(super) fn remove(&mut self, segment: &str) -> Option<Doc> {
        let place = self.place(segment)?;
        let (position, element) = match self.search(&place) {
            Ok(position) => (position, self.added.remove(position).element),
            Err(position) => {
                let (origin, element) = self.visited.remove_entry(&self.origin(&place)?)?;
                self.removed.insert(origin, element.to_sketch(&mut Vec::new()));
                (position, element)
            }
        };
        self.shift(position, |index| index - 1);
        Some(element)
    }

    /// Puts an element in, as the operation `add` does. Fails if there is no such place.
    pub(super) fn insert(&mut self, segment: &str, element: Doc) -> Option<()> {
        let place = if self.is_list() {
            let len = (self.len() + self.added.len()).checked_sub(self.removed.len())?;
            Place::Index(if segment == "-" {
                len
            } else {
                array_index(segment).filter(|&index| index <= len)?
            })
        } else {
            self.remove(segment);
            Place::Name(segment.into())
        };
        let position = self.added.partition_point(|added| added.place < place);
        self.shift(position, |index| index + 1);
        let replaces = (!self.is_list()).then(|| place.clone());
        self.added.insert(position, Added { place, element, replaces });
        Some(())
    }

    /// Makes a visited element count as replaced, because it is about to be written.
    pub(super) fn replace(&mut self, segment: &str) {
        if let Some(place) = self.place(segment)
            && let (Err(position), replaces @ Some(_)) = (self.search(&place), self.origin(&place))
            && let Some(element) = self.remove(segment)
        {
            self.shift(position, |index| index + 1);
            self.added.insert(position, Added { place, element, replaces });
        }
    }

    /// Moves the elements that were added to a list, from a position on.
    fn shift(&mut self, from: usize, by: fn(usize) -> usize) {
        for Added { place, .. } in &mut self.added[from..] {
            if let Place::Index(index) = place {
                *index = by(*index);
            }
        }
    }

    /// The edits, given a collection of just the `added` elements.
    pub(super) fn splices(&self, added: &dyn Any) -> Option<Splices> {
        let editing = self.key.editing?;
        let copy = |at: &At| (self.elements.get)(added, at).map(editing.copy);
        let list = if self.elements.has_places {
            self.steps(copy)?
        } else {
            let leave = |member| Splice { at: At::Key(member), removes: true, item: None };
            let join = |member| Splice { at: At::Key(member), removes: false, item: Some(Box::new(())) };
            let joiners = (0..).map_while(|position| copy(&At::Index(position)));
            self.leavers()?.into_iter().map(leave).chain(joiners.map(join)).collect()
        };
        Some(Splices { key: self.key, editing, list })
    }

    /// The edits of a list or a map, front to back. An element that is replaced by its equal has none.
    fn steps(&self, copy_added: impl Fn(&At) -> Option<Box<dyn Any>>) -> Option<Vec<Splice>> {
        let (mut steps, mut removed, mut added) = (Vec::new(), self.removed.iter().enumerate().peekable(), 0);
        loop {
            let leaving = removed.peek().map(|&(earlier, (origin, _))| match origin {
                Place::Index(index) => Place::Index(index - earlier + added),
                Place::Name(_) => origin.clone(),
            });
            let next = self.added.get(added);
            let Some(place) = leaving.iter().chain(next.map(|next| &next.place)).min().cloned() else {
                return Some(steps);
            };
            // At one place, what is merely inserted comes first, and a replacement waits for what it replaces.
            let next = next.filter(|next| next.place == place);
            let is_insertion = next.is_some_and(|next| next.replaces.is_none());
            let old =
                removed.next_if(|_| !is_insertion && leaving.as_ref() == Some(&place)).map(|(_, old)| old);
            let new =
                next.filter(|next| old.is_none_or(|(origin, _)| next.replaces.as_ref() == Some(origin)));
            let new = new.map(|new| new.element.to_sketch(&mut Vec::new()));
            if old.map(|(_, sketch)| sketch) != new.as_ref() {
                let (at, position) = (self.at(&place)?, At::Index(added));
                let source = if self.is_list() { &position } else { &at };
                let item = if new.is_some() { Some(copy_added(source)?) } else { None };
                steps.push(Splice { at, removes: old.is_some(), item });
            }
            added += usize::from(new.is_some());
        }
    }

    /// Reads all of it. Returns the original sketch, what that holds, and the collection as patched so far.
    pub(super) fn read(&mut self) -> Result<(Value, Found, Doc)> {
        let (value, found) = self.sketch(self.elements.whole)?;
        let mut whole = Doc::new(value.clone(), &found, true);
        for (origin, visited) in std::mem::take(&mut self.visited) {
            if let Some(element) = whole.get(&origin.segment()) {
                *element = visited;
            }
        }
        for origin in self.removed.keys().rev() {
            whole.remove(&origin.segment());
        }
        for Added { place, element, .. } in self.added.drain(..) {
            whole.insert(&place.segment(), element);
        }
        Ok((value, found, whole))
    }
}
