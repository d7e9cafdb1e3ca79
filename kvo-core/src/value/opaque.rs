//! Values that strings carry without looking inside.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::{Arc, LazyLock};

use super::codec::Form;
use super::describe::unparsable;
use super::{Codec, Shape, Value, short_type_name};
use crate::raw::{Confined, discard};
use crate::{Error, ErrorKind};

/// The payload of [`Value::Opaque`]. Clones share one value, and compare equal only to each other.
#[derive(Clone)]
pub struct Opaque(Arc<dyn Payload>);

trait Payload: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
}

/// Full until it is dropped, which takes bounded stack even if opaque values lie in one another.
struct Wrapped<T: 'static>(Option<Confined<T>>);

impl<T> Drop for Wrapped<T> {
    fn drop(&mut self) {
        discard(&mut self.0);
    }
}

impl<T: 'static> Payload for Wrapped<T> {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }
}

impl Opaque {
    pub(super) fn new<T: 'static>(value: T) -> Self {
        Self(Arc::new(Wrapped(Some(Confined::new(value)))))
    }

    /// The name of the type inside, as [`std::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        self.0.type_name()
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// `None` if the type inside is not `T`.
    pub(super) fn get<T: 'static>(&self) -> Option<Result<&T, Error>> {
        let confined = (&*self.0 as &dyn Any).downcast_ref::<Wrapped<T>>()?.0.as_ref()?;
        Some(confined.get().ok_or_else(|| ErrorKind::WrongThread.into()))
    }
}

struct Overflow;

impl Value {
    /// What an observer is shown of a sum that overflows. Converting it gives the error that reading the sum does.
    pub(crate) fn overflow() -> Self {
        static ONLY: LazyLock<Value> = LazyLock::new(|| Value::opaque(Overflow));
        ONLY.clone()
    }

    pub(crate) fn is_overflow(&self) -> bool {
        matches!(self, Self::Opaque(opaque) if opaque.get::<Overflow>().is_some())
    }

    /// What an observer is shown for `error`, if it is an overflow.
    pub(crate) fn of_overflow(error: &Error) -> Option<Self> {
        matches!(error.kind(), ErrorKind::Overflow).then(Self::overflow)
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl fmt::Debug for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", short_type_name(self.type_name()))
    }
}

impl<V: Clone + 'static> Codec<V> {
    pub(super) const fn opaque(shape: Shape) -> Self {
        Self {
            shape,
            to_value: |value| Value::opaque(value.clone()),
            from_value: |value| value.as_opaque().cloned(),
            link: None,
            from_text: |text| Err(unparsable::<V>(text)),
        }
    }
}

/// The form of a type that is only known to be `Clone`.
pub(super) struct AsOpaque;

impl<V: Clone + 'static> Form<V> for AsOpaque {
    fn codec() -> &'static Codec<V> {
        const { &Codec::opaque(Shape::Opaque) }
    }
}
