//! A field as strings see it.

use super::{Field, Setter};
use crate::class::{Access, Replace};
use crate::model::Observable;
use crate::raw::{AnyObject, View};
use crate::value::{Codec, Peek, Value, Word};
use crate::{Error, dispatch, tracking};
use std::any::Any;

/// Writes the element of a list or a map that a path segment names, as one edit.
pub struct ElementSetter<T: 'static, V: 'static>(pub(crate) SetElement<T, V>);

type SetElement<T, V> =
    fn(&'static Field<T, V>, &'static Codec<V>, &AnyObject, &str, Replace<'_>) -> Result<(), Error>;

pub(super) struct FieldAccess<T: 'static, V: 'static> {
    pub(super) field: &'static Field<T, V>,
    pub(super) codec: &'static Codec<V>,
    pub(super) setter: &'static Setter<V>,
    pub(super) elements: Option<ElementSetter<T, V>>,
}

impl<T: Observable, V> FieldAccess<T, V> {
    /// Reads the field with an `f` that runs no code of the user's, which mostly spares the bookkeeping of a borrow.
    #[inline(always)]
    fn glance<R>(&self, object: &AnyObject, f: impl FnOnce(&V) -> R) -> R {
        let view = View::<T>::of_any(object);
        match (!tracking::is_tracking()).then(|| view.read_if_exact()).flatten() {
            Some(data) => f((self.field.get)(&data)),
            None => self.borrow(view, f),
        }
    }

    #[inline(never)]
    fn borrow<R>(&self, view: View<'_, T>, f: impl FnOnce(&V) -> R) -> R {
        self.field.borrow_in(view, f)
    }
}

impl<T: Observable, V> Access for FieldAccess<T, V> {
    fn get(&self, object: &AnyObject) -> Result<Value, Error> {
        Ok(self.field.borrow_in(View::of_any(object), self.codec.to_value))
    }

    fn word(&self, object: &AnyObject) -> Option<Word> {
        (Word::fits::<V>() && object.is_reachable()).then(|| self.glance(object, Word::of))?
    }

    fn link(&self, object: &AnyObject) -> Option<AnyObject> {
        self.glance(object, self.codec.link?)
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
        let ElementSetter(set) = self.elements.as_ref()?;
        Some(set(self.field, self.codec, object, segment, new))
    }

    fn copy(&self, value: &dyn Any) -> Option<Box<dyn Any>> {
        Some(Box::new(self.setter.copy?(value.downcast_ref()?)))
    }
}
