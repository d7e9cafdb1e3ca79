//! What strings know about a Rust type: its conversions and its shape.

use std::any::{Any, type_name};

use super::{Peek, Place, Value, Word};
use crate::notice::AnyEdit;
use crate::{AnyObject, Class, Error};

/// A type that converts to and from a [`Value`].
///
/// A field of any other `Clone` type is still readable and writable by string, as an [opaque](Value::opaque)
/// value. Implement this trait to make it printable, comparable and settable from text. If the type converts
/// to a list or a map, string paths lead into it. The objects in its `Value` count as strongly held.
///
/// An enum whose variants have no fields can [derive](derive@crate::ValueType) it.
///
/// ```
/// use kvo_core::{Error, Value, ValueType};
///
/// #[derive(Debug, PartialEq, ValueType)]
/// enum Theme { Light, HighContrast }
///
/// #[derive(Debug, PartialEq)]
/// struct Metres(f64);
///
/// impl ValueType for Metres {
///     fn to_value(&self) -> Value { self.0.into() }
///     fn from_value(value: &Value) -> Result<Self, Error> { value.to().map(Self) }
///     fn from_text(text: &str) -> Result<Self, Error> { f64::from_text(text.trim_end_matches('m')).map(Self) }
/// }
///
/// assert_eq!(Theme::from_text("HighContrast")?, Theme::HighContrast);
/// assert_eq!(Metres::from_text("1.5 m")?, Metres(1.5));
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not convert to or from a `Value`",
    note = "implement `ValueType` for it, or use `Value::opaque` and `Value::as_opaque`"
)]
pub trait ValueType: Sized + 'static {
    /// Copies `self` into a `Value`.
    fn to_value(&self) -> Value;

    /// Converts a `Value` back.
    ///
    /// # Errors
    ///
    /// If the value is of another sort, or something would be lost.
    fn from_value(value: &Value) -> Result<Self, Error>;

    /// Parses text as typed into a form. By default the text is converted as a [`Value::String`].
    ///
    /// # Errors
    ///
    /// If the text does not spell a value of this type.
    fn from_text(text: &str) -> Result<Self, Error> {
        Self::from_value(&text.into())
    }

    #[doc(hidden)]
    fn codec() -> &'static Codec<Self> {
        const { &Codec::native(Shape::Dynamic) }
    }
}

/// The conversions and shape of one field type.
pub struct Codec<V> {
    pub(super) shape: Shape,
    pub(crate) to_value: fn(&V) -> Value,
    pub(crate) from_value: fn(&Value) -> Result<V, Error>,
    pub(crate) from_text: fn(&str) -> Result<V, Error>,
    /// For a type that may be a link, a shortcut to the object in its `Value`.
    pub(crate) link: Option<fn(&V) -> Option<AnyObject>>,
}

impl<V: ValueType> Codec<V> {
    pub(super) const fn native(shape: Shape) -> Self {
        Self { shape, to_value: V::to_value, from_value: V::from_value, from_text: V::from_text, link: None }
    }
}

impl<V> Codec<V> {
    /// Compares two values as `V`s, if they convert.
    pub(crate) fn compare(&self, same: fn(&V, &V) -> bool, a: &Value, b: &Value) -> Option<bool> {
        Some(same(&(self.from_value)(a).ok()?, &(self.from_value)(b).ok()?))
    }
}

impl<V> std::fmt::Debug for Codec<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Codec<{}>", type_name::<V>())
    }
}

/// A [`Codec`] without its type parameter.
pub(crate) trait Type: Any + Sync {
    fn name(&self) -> &'static str;
    fn shape(&self) -> &Shape;
    fn to_value(&self, value: &dyn Any) -> Value;
    /// A shortcut for `to_value`, for the types that fit.
    fn word(&self, value: &dyn Any) -> Option<Word>;
    /// Parses form text as this type would.
    fn parse(&self, text: &str) -> Result<Value, Error>;
    /// Makes a value of this type.
    fn convert(&self, value: &Value) -> Result<Box<dyn Any>, Error>;
}

impl<V: 'static> Type for Codec<V> {
    fn name(&self) -> &'static str {
        type_name::<V>()
    }

    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn to_value(&self, value: &dyn Any) -> Value {
        (self.to_value)(cast(value))
    }

    fn word(&self, value: &dyn Any) -> Option<Word> {
        Word::fits::<V>().then(|| Word::of(cast::<V>(value)))?
    }

    fn parse(&self, text: &str) -> Result<Value, Error> {
        (self.from_text)(text).map(|value| (self.to_value)(&value))
    }

    fn convert(&self, value: &Value) -> Result<Box<dyn Any>, Error> {
        (self.from_value)(value).map(|value| Box::new(value) as _)
    }
}

/// What is known about every value of a type. Inner types are functions because types can be recursive.
pub(crate) enum Shape {
    Scalar(Scalar),
    Opaque,
    /// Only the `Value` tells.
    Dynamic,
    /// A link to an object of this class or a subclass; of any class if there is none.
    Object {
        class: Option<fn() -> &'static Class>,
        weak: bool,
    },
    Optional {
        inner: fn() -> &'static dyn Type,
        get: fn(&dyn Any) -> Option<&dyn Any>,
    },
    Collection(Container),
    /// Opaque, but with objects inside to follow.
    Parts {
        can_hold_objects: fn() -> bool,
        for_each: ForEach,
    },
}

/// Values of one sort can be put in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Scalar {
    Bool,
    Number,
    Text,
}

/// Access to the elements of a collection without converting all of it.
pub(crate) struct Container {
    pub(crate) layout: Layout,
    pub(super) item: fn() -> &'static dyn Type,
    pub(super) len: fn(&dyn Any) -> usize,
    /// The element that a path segment names.
    pub(super) get: for<'a> fn(&'a dyn Any, &str) -> Option<&'a dyn Any>,
    pub(super) for_each: ForEach,
}

type ForEach = for<'a> fn(&'a dyn Any, &mut dyn FnMut(Place<'a>, Peek<'a>));

impl Container {
    /// The type of the elements, which for a map are its values.
    pub(crate) fn item(&self) -> &'static dyn Type {
        (self.item)()
    }

    /// Visits the elements that an edit of this collection removes, and then those that it inserts.
    pub(crate) fn for_each_edited(&self, edit: &dyn AnyEdit, mut visit: impl FnMut(EditedItem<'_>)) {
        let item = self.item();
        let key_type = if let Layout::Map { key } = self.layout { Some(key()) } else { None };
        edit.for_each_item(&mut |inserted, key, value| {
            let key = key.zip(key_type).map(|(key, ty)| Peek::new(key, ty));
            visit(EditedItem { inserted, key, value: Peek::new(value, item) });
        });
    }
}

/// An element that an edit inserts or removes.
pub(crate) struct EditedItem<'a> {
    pub(crate) inserted: bool,
    /// Only an entry of a map has one.
    pub(crate) key: Option<Peek<'a>>,
    pub(crate) value: Peek<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Layout {
    List,
    Set,
    Map { key: fn() -> &'static dyn Type },
}

impl dyn Type {
    /// Makes a value of this type, which must be `V`.
    pub(crate) fn make<V: 'static>(&self, value: &Value) -> Result<V, Error> {
        (cast::<Codec<V>>(self).from_value)(value)
    }

    /// Its elements, if it is a collection.
    pub(crate) fn container(&self) -> Option<&Container> {
        if let Shape::Collection(container) = self.shape() { Some(container) } else { None }
    }

    /// The type inside any number of `Option`s.
    pub(crate) fn required(&'static self) -> &'static dyn Type {
        match self.shape() {
            Shape::Optional { inner, .. } => inner().required(),
            _ => self,
        }
    }

    /// Whether the objects in a value of this type are weak links.
    pub(crate) fn is_weak(&self) -> bool {
        match self.shape() {
            Shape::Object { weak, .. } => *weak,
            Shape::Optional { inner: item, .. } | Shape::Collection(Container { item, .. }) => {
                item().is_weak()
            }
            _ => false,
        }
    }

    /// Whether a value of this type can hold an object strongly.
    pub(crate) fn can_hold_objects(&self) -> bool {
        match self.shape() {
            Shape::Scalar(_) | Shape::Opaque => false,
            Shape::Dynamic => true,
            Shape::Parts { can_hold_objects, .. } => can_hold_objects(),
            Shape::Object { weak, .. } => !weak,
            Shape::Optional { inner, .. } => inner().can_hold_objects(),
            Shape::Collection(Container { layout: Layout::Map { key }, .. }) if key().can_hold_objects() => {
                true
            }
            Shape::Collection(items) => items.item().can_hold_objects(),
        }
    }
}

/// Chooses the codec of a container's elements.
pub(super) trait Form<V>: 'static {
    fn codec() -> &'static Codec<V>;

    fn erased() -> &'static dyn Type
    where
        V: 'static,
    {
        Self::codec()
    }
}

/// The form of a [`ValueType`].
pub(super) struct Native;

impl<V: ValueType> Form<V> for Native {
    fn codec() -> &'static Codec<V> {
        V::codec()
    }
}

pub(crate) fn cast<V: 'static>(value: &dyn Any) -> &V {
    value.downcast_ref().expect("a value is paired only with its own codec")
}
