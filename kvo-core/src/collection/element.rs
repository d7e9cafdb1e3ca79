//! Writing by string to one element of a list or a map, as one edit.

use super::{Items, ListEdit, MapEdit};
use crate::class::Replace;
use crate::edit::Collection;
use crate::key::{Checked, Editor, ElementSetter, Field};
use crate::model::Observable;
use crate::raw::{AnyObject, View};
use crate::value::{Codec, Container, Layout, Peek, Type, Value};
use crate::{Error, ErrorKind};
use std::marker::PhantomData;

/// A write to the element that a path segment names.
pub struct ElementWrite<'a> {
    collection: Peek<'a>,
    segment: &'a str,
    old: Option<Peek<'a>>,
    new: Value,
    container: &'a Container,
}

/// The edit of a collection whose elements have names.
pub trait ElementEdit: Sized {
    /// The edit that makes the write, unless it changes nothing.
    fn making(write: &ElementWrite<'_>) -> Result<Option<Self>, Error>;
}

impl<T: Clone + 'static> ElementEdit for ListEdit<T> {
    fn making(write: &ElementWrite<'_>) -> Result<Option<Self>, Error> {
        let new = Items::one(write.container.item().make(&write.new)?);
        let (Some(old), Ok(index)) = (write.old, write.segment.parse()) else {
            return Err(ErrorKind::OutOfRange { len: write.collection.len().unwrap_or(0) }.into());
        };
        Ok(Some(Self::Replace { index, old: Items::one(old.cloned()), new }))
    }
}

impl<K: 'static, V: Clone + 'static> ElementEdit for MapEdit<K, V> {
    fn making(write: &ElementWrite<'_>) -> Result<Option<Self>, Error> {
        let Layout::Map { key } = write.container.layout else { return Err(ErrorKind::ReadOnly.into()) };
        let key = key().make(&key().parse(write.segment)?)?;
        let new = if write.new.is_null() { None } else { Some(write.container.item().make(&write.new)?) };
        Ok(Self::between(key, write.old.map(Peek::cloned), new))
    }
}

fn set_element<T: Observable, C: Collection<Edit: ElementEdit>>(
    field: &'static Field<T, C>,
    codec: &'static Codec<C>,
    object: &AnyObject,
    segment: &str,
    replace: Replace<'_>,
) -> Result<(), Error> {
    let container = (codec as &dyn Type).container().ok_or(ErrorKind::ReadOnly)?;
    Editor::<T, C, Checked>::new(field, View::of_any(object)).edit(|stored, recorder| {
        let collection = codec.peek(stored);
        let old = collection.get(segment);
        let write = ElementWrite { collection, segment, old, new: replace(old)?, container };
        if let Some(edit) = C::Edit::making(&write)? {
            stored.apply(&edit);
            recorder.record(|| edit);
        }
        Ok(())
    })?
}

/// `ElementProbe::<T, V>::PROBE.setter()` can write one element if `V` is a list or a map.
pub struct ElementProbe<T, V>(PhantomData<fn() -> (T, V)>);

impl<T: Observable, C: Collection<Edit: ElementEdit>> ElementProbe<T, C> {
    /// How to write one element.
    pub fn setter(&self) -> Option<ElementSetter<T, C>> {
        Some(ElementSetter(set_element))
    }
}

/// The answer for any other type.
pub trait NoElements<T, V> {
    /// The only probe. It is here to keep the trait's import in use.
    const PROBE: ElementProbe<T, V> = ElementProbe(PhantomData);

    /// It has no elements to write.
    fn setter(&self) -> Option<ElementSetter<T, V>> {
        None
    }
}

impl<T, V> NoElements<T, V> for ElementProbe<T, V> {}

/// Probes a field of `Self` for an [`ElementSetter`].
#[doc(hidden)]
#[macro_export]
macro_rules! __elements {
    ($value:ty) => {{
        use $crate::__private::NoElements as _;
        $crate::__private::ElementProbe::<Self, $value>::PROBE.setter()
    }};
}
