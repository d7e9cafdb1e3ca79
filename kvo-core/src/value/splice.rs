//! Changing one element of a collection whose type has been erased.

use crate::notice::Payload;
use std::any::Any;

/// How to change the elements of one collection type.
#[derive(Clone, Copy)]
pub struct Editing {
    pub(crate) copy: fn(&dyn Any) -> Box<dyn Any>,
    /// Elements that cannot be compared always differ.
    pub(crate) differ: fn(&dyn Any, &dyn Any) -> bool,
    /// `None` for a set, whose elements have no place.
    pub(crate) get: Option<Get>,
    /// The edit that makes a splice in the collection as it is now. The splice becomes its own inverse.
    pub(crate) edit: fn(&dyn Any, &mut Splice) -> Option<Box<dyn Payload>>,
}

pub(crate) type Get = for<'a> fn(&'a dyn Any, &At) -> Option<&'a dyn Any>;

/// Where an element is.
pub enum At {
    Index(usize),
    /// A key of a map, or a member of a set.
    Key(Box<dyn Any>),
}

impl At {
    pub(crate) fn index(&self) -> Option<usize> {
        if let Self::Index(index) = *self { Some(index) } else { None }
    }

    pub(crate) fn key<K: 'static>(&self) -> Option<&K> {
        if let Self::Key(key) = self { key.downcast_ref() } else { None }
    }
}

/// Takes an element out, puts one in, or both.
pub struct Splice {
    pub(crate) at: At,
    pub(crate) removes: bool,
    /// For a set it is `()`.
    pub(crate) item: Option<Box<dyn Any>>,
}
