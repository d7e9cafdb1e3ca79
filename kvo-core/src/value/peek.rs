//! Looking into a borrowed field without copying it.

use std::any::Any;

use super::codec::cast;
use super::{Codec, Container, Shape, Type, Value};
use crate::AnyObject;

/// A borrowed value together with its type.
#[derive(Clone, Copy)]
pub(crate) struct Peek<'a> {
    value: &'a dyn Any,
    ty: &'static dyn Type,
}

/// Where an element is in its collection.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Index(usize),
    Key(Peek<'a>),
    /// A member of a set, or a key of a map: no path segment names it.
    Member,
}

impl<V: 'static> Codec<V> {
    pub(crate) fn peek<'a>(&'static self, value: &'a V) -> Peek<'a> {
        Peek { value, ty: self }
    }
}

impl<'a> Peek<'a> {
    /// `value` must be of the type that `ty` describes.
    pub(crate) fn new(value: &'a dyn Any, ty: &'static dyn Type) -> Self {
        Self { value, ty }
    }

    pub(crate) fn ty(self) -> &'static dyn Type {
        self.ty
    }

    pub(crate) fn as_any(self) -> &'a dyn Any {
        self.value
    }

    /// `V` must be its type.
    pub(crate) fn cloned<V: Clone + 'static>(self) -> V {
        cast::<V>(self.value).clone()
    }

    pub(crate) fn to_value(self) -> Value {
        self.ty.to_value(self.value)
    }

    /// The path segment that names a map entry with this key.
    pub(crate) fn to_key(self) -> String {
        self.to_value().into_key()
    }

    /// The value inside any number of `Option`s.
    pub(crate) fn present(self) -> Option<Self> {
        match self.ty.shape() {
            Shape::Optional { inner, get } => Self::new(get(self.value)?, inner()).present(),
            _ => Some(self),
        }
    }

    /// The number of elements, if this is a collection.
    pub(crate) fn len(self) -> Option<usize> {
        self.ty.container().map(|items| (items.len)(self.value))
    }

    /// The element of a list or a map that `segment` names.
    pub(crate) fn get(self, segment: &str) -> Option<Self> {
        let items = self.ty.container()?;
        Some(Self::new((items.get)(self.value, segment)?, items.item()))
    }

    /// Visits the elements, if this is a collection.
    pub(crate) fn for_each(self, mut visit: impl FnMut(Place<'a>, Self)) {
        if let Some(items) = self.ty.container() {
            (items.for_each)(self.value, &mut visit);
        }
    }

    /// Visits the objects that this value holds strongly, each with the way from this value to it.
    pub(crate) fn children(self, visit: &mut dyn FnMut(&[Place<'_>], AnyObject)) {
        self.children_at(&[], visit);
    }

    fn children_at(self, path: &[Place<'_>], visit: &mut dyn FnMut(&[Place<'_>], AnyObject)) {
        let Some(this) = self.present().filter(|this| this.ty.can_hold_objects()) else { return };
        let (Shape::Collection(Container { for_each, .. }) | Shape::Parts { for_each, .. }) = this.ty.shape()
        else {
            return objects_in(&this.to_value(), path, visit);
        };
        let mut below = [path, &[Place::Member]].concat();
        for_each(this.value, &mut |place, item| {
            if let Place::Key(key) = place {
                below[path.len()] = Place::Member;
                key.children_at(&below, visit);
            }
            below[path.len()] = place;
            item.children_at(&below, visit);
        });
    }
}

fn objects_in(value: &Value, path: &[Place<'_>], visit: &mut dyn FnMut(&[Place<'_>], AnyObject)) {
    // Each value waits with the length of its holder's path, and its place in that holder.
    let (mut waiting, mut path) = (vec![(path.len(), None, value)], path.to_vec());
    while let Some((depth, place, value)) = waiting.pop() {
        path.truncate(depth);
        path.extend(place);
        let below = |place, item| (path.len(), Some(place), item);
        match value {
            Value::Object(_) if value.is_foreign() => {}
            Value::Object(object) => visit(&path, object.clone()),
            Value::List(items) => {
                waiting.extend(
                    items.iter().enumerate().rev().map(|(index, item)| below(Place::Index(index), item)),
                );
            }
            Value::Map(entries) => {
                let text = <String as super::ValueType>::codec();
                waiting
                    .extend(entries.iter().rev().map(|(key, item)| below(Place::Key(text.peek(key)), item)));
            }
            _ => {}
        }
    }
}
