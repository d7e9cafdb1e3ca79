//! A field as strings see it.

use super::{Checked, Editor, Field, Setter};
use crate::class::{Access, Replace};
use crate::collection::{ListEdit, MapEdit};
use crate::edit::Collection;
use crate::model::Observable;
use crate::raw::{AnyObject, View};
use crate::value::{Codec, Layout, Peek, Shape, Type, Value, Word};
use crate::{Error, ErrorKind, dispatch};
use std::any::Any;
use std::marker::PhantomData;

/// Writes the element of a list or a map that a path segment names, as one edit.
pub struct ElementSetter<T: 'static, V: 'static>(SetElement<T, V>);

type SetElement<T, V> = fn(&FieldAccess<T, V>, &AnyObject, &str, Replace<'_>) -> Result<(), Error>;

pub(super) struct FieldAccess<T: 'static, V: 'static> {
    pub(super) field: &'static Field<T, V>,
    pub(super) codec: &'static Codec<V>,
    pub(super) setter: &'static Setter<V>,
    pub(super) elements: Option<ElementSetter<T, V>>,
}

impl<T: Observable, V> Access for FieldAccess<T, V> {
    fn get(&self, object: &AnyObject) -> Result<Value, Error> {
        Ok(self.field.borrow_in(View::of_any(object), self.codec.to_value))
    }

    fn word(&self, object: &AnyObject) -> Option<Word> {
        Word::fits::<V>().then(|| self.field.borrow_in(View::of_any(object), Word::of))?
    }

    fn link(&self, object: &AnyObject) -> Option<AnyObject> {
        self.field.borrow_in(View::of_any(object), self.codec.link?)
    }

    fn peek(&self, object: &AnyObject, f: &mut dyn FnMut(Peek<'_>)) -> Result<(), Error> {
        self.field.borrow_in(View::of_any(object), |value| f(self.codec.peek(value)));
        Ok(())
    }

    fn set(&self, object: &AnyObject, value: &Value) -> Result<(), Error> {
        self.field.set_in(View::of_any(object), self.codec.decode(value)?)
    }

    fn check(&self, object: &AnyObject, value: &Value) -> Result<Value, Error> {
        let (field, mut value) = (self.field, (self.codec.from_value)(value)?);
        dispatch::flushing(|| {
            View::<T>::of_any(object).read(field.meta.name).lend(|data| {
                if let Some(set) = field.set {
                    value = set(data, value);
                }
                field.check(data, &value).map(|()| (self.codec.to_value)(&value))
            })
        })
    }

    fn same(&self, a: &Value, b: &Value) -> Option<bool> {
        self.codec.compare(self.field.meta.same?, a, b)
    }

    fn set_element(&self, object: &AnyObject, segment: &str, new: Replace<'_>) -> Option<Result<(), Error>> {
        Some(self.elements.as_ref()?.0(self, object, segment, new))
    }

    fn copy(&self, value: &dyn Any) -> Option<Box<dyn Any>> {
        Some(Box::new(self.setter.copy?(value.downcast_ref()?)))
    }
}

/// The edit of a collection whose elements have names.
pub trait ElementEdit: Sized {
    /// The edit that puts `new` in the place of `old`, if that is a change. Each has the type that its role implies.
    fn between(place: Box<dyn Any>, old: Option<&dyn Any>, new: Option<Box<dyn Any>>) -> Option<Self>;
}

impl<T: Clone + 'static> ElementEdit for ListEdit<T> {
    fn between(index: Box<dyn Any>, old: Option<&dyn Any>, new: Option<Box<dyn Any>>) -> Option<Self> {
        let (old, new) = ([old?.downcast_ref::<T>()?.clone()].into(), [*new?.downcast().ok()?].into());
        Some(Self::Replace { index: index.downcast::<Index>().ok()?.0, old, new })
    }
}

impl<K: 'static, V: Clone + 'static> ElementEdit for MapEdit<K, V> {
    fn between(key: Box<dyn Any>, old: Option<&dyn Any>, new: Option<Box<dyn Any>>) -> Option<Self> {
        let key = *key.downcast().ok()?;
        match (old.and_then(<dyn Any>::downcast_ref).cloned(), new.and_then(|new| new.downcast().ok())) {
            (Some(old), Some(new)) => Some(Self::Update { key, old, new: *new }),
            (None, Some(value)) => Some(Self::Insert { key, value: *value }),
            (Some(value), None) => Some(Self::Remove { key, value }),
            (None, None) => None,
        }
    }
}

fn set_element<T: Observable, C: Collection<Edit: ElementEdit>>(
    access: &FieldAccess<T, C>,
    object: &AnyObject,
    segment: &str,
    new: Replace<'_>,
) -> Result<(), Error> {
    Editor::<T, C, Checked>::new(access.field, View::of_any(object)).edit(|collection, recorder| {
        let all = access.codec.peek(collection);
        let old = all.get(segment);
        let (place, new) = convert(access.codec, segment, new(old)?)?;
        if let (true, None) = (place.is::<Index>(), old) {
            return Err(ErrorKind::OutOfRange { len: all.len().unwrap_or(0) }.into());
        }
        if let Some(edit) = C::Edit::between(place, old.map(Peek::as_any), new) {
            collection.apply(&edit);
            recorder.record(|| edit);
        }
        Ok(())
    })?
}

/// A position in a list, as opposed to a key that is a `usize`.
struct Index(usize);

type Converted = (Box<dyn Any>, Option<Box<dyn Any>>);

/// The index or key that `segment` names in a collection of type `ty`, and the new element, if any.
fn convert(ty: &dyn Type, segment: &str, new: Value) -> Result<Converted, Error> {
    let Shape::Collection(items) = ty.shape() else { return Err(ErrorKind::ReadOnly.into()) };
    let item = || (items.item)().convert(&new);
    Ok(match items.layout {
        Layout::Map { key } => {
            (key().convert(&key().parse(segment)?)?, (!new.is_null()).then(item).transpose()?)
        }
        _ => (Box::new(Index(segment.parse().unwrap_or(usize::MAX))), Some(item()?)),
    })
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
