//! Key-value coding: reading, writing and observing by string.

mod commit;
mod direct;
mod fields;
mod fold;
mod lookup;
mod observe;
mod observer;
mod operator;
mod path;
mod present;
mod read;
mod scalar;
mod write;

pub use lookup::KeyDescription;
pub use observer::{Observer, ObserverRef};

use crate::change::{Change, Options};
use crate::model::{Reference, object_of};
use crate::observe::Observation;
use crate::raw::{AnyObject, Lent, SendIf, Shared};
use crate::{Error, Value};
use std::collections::BTreeMap;
use write::{Input, Writes};

mod sealed {
    use super::{AnyObject, Change, Value};

    /// Opaque, because generic code can call [`Object::adapt`], and must not show the result a change of its choice.
    pub struct Adapted(pub(super) super::present::Callback);

    pub trait Object: Sized + 'static {
        /// The kind whose bounds its observers must meet.
        type ObserverKind;

        fn erased(this: &Self) -> &AnyObject;
        /// Has `f` see each change's subject as the type that it was added on.
        fn adapt(this: &Self, f: impl FnMut(&Self, &Change<'_, Value>) + 'static) -> Adapted;
    }
}

impl<H: Reference> sealed::Object for H {
    type ObserverKind = H::Kind;

    #[inline]
    fn erased(this: &H) -> &AnyObject {
        object_of(this)
    }

    fn adapt(this: &H, mut f: impl FnMut(&H, &Change<'_, Value>) + 'static) -> sealed::Adapted {
        let lent = Lent::new(this);
        sealed::Adapted(Box::new(move |change| f(lent.get(change.cx.subject), change)))
    }
}

impl sealed::Object for AnyObject {
    type ObserverKind = Shared;

    #[inline]
    fn erased(this: &Self) -> &AnyObject {
        this
    }

    fn adapt(_: &Self, mut f: impl FnMut(&Self, &Change<'_, Value>) + 'static) -> sealed::Adapted {
        sealed::Adapted(Box::new(move |change| f(change.cx.subject, change)))
    }
}

/// Reading, writing and observing by string, on every handle and on [`AnyObject`].
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Line { qty: u32 }
///
/// #[derive(Observable)]
/// struct Order { lines: Vec<LineRef> }
///
/// let order = OrderRef::new(Order { lines: [1, 2].map(|qty| LineRef::new(Line { qty })).into() });
/// order.set_value_for_key_path("lines.0.qty", 5)?;
/// assert_eq!(order.value_for_key_path("lines.qty")?.to::<Vec<u32>>()?, [5, 2]);
/// assert_eq!(order.value_for_key_path("lines.@sum.qty")?, 7.into());
/// let typo = order.value_for_key_path("lines.0.qyt").unwrap_err();
/// assert_eq!(typo.to_string(), "Line.qyt: no such key; did you mean `qty`?");
/// # Ok::<(), Error>(())
/// ```
///
/// # Paths
///
/// A path is segments joined by dots, applied from left to right.
///
/// | segment | after | gives |
/// | --- | --- | --- |
/// | `name` | an object | its key, if that is as visible as its struct or `read_only` |
/// | `0` | a list | that element, or null |
/// | `tea` | a map | that entry, or null; a key that has a dot or starts with `@` cannot be named |
/// | `name` | a list | the key of each element; after a set, the different ones that are not null |
/// | `@count` | a collection | the number of elements; the rest of the path is ignored |
/// | `@each` | a collection | the rest of the path from each element |
/// | `@sum`, `@avg` | a collection | of those values; integer sums are exact, and no values average to null |
/// | `@min`, `@max` | a collection | of those numbers or strings, or null |
/// | `@unionOfObjects`, `@unionOfArrays` | a collection | those values, or those lists joined |
/// | `@distinctUnionOfObjects`, `@distinctUnionOfArrays` | a collection | the same, without repeats |
///
/// The operators from `@sum` on skip nulls. The rest of the path may have operators of its own, or be `self` for the
/// element itself. The elements of a map are its values. Past an empty link the value is null.
///
/// # Errors
///
/// No string or value causes a panic, and a refused call changes nothing. An unknown key is an
/// [`UnknownKey`](crate::ErrorKind::UnknownKey) error even behind an empty link or list, where the declared class
/// decides. A path is [`TooLarge`](crate::ErrorKind::TooLarge) past 4,096 bytes or 64 segments, or once it has
/// gathered 5 million values from inside the elements that it maps over. A local object gives
/// [`WrongThread`](crate::ErrorKind::WrongThread) on another thread.
pub trait KeyValueCoding: sealed::Object {
    /// Reads a path.
    ///
    /// # Errors
    ///
    /// If the path is bad, a key's type cannot be copied, or an operator meets values that it cannot combine.
    #[inline(always)]
    fn value_for_key_path(&self, path: &str) -> Result<Value, Error> {
        direct::get(Self::erased(self), path)
    }

    /// Writes a path, through the hooks, custom setter and validator of its last key, and notifies as they do.
    ///
    /// Writing one element of a list or a map is an edit, and null removes an entry of a map. A path that maps over
    /// a collection writes every element, as [`set_values_for_keys`](Self::set_values_for_keys) would.
    ///
    /// # Errors
    ///
    /// If the path is bad, read-only or leads through an empty link, if the value does not convert
    /// [without loss](Value::to), or if a validator refuses it.
    #[inline]
    fn set_value_for_key_path(&self, path: &str, value: impl Into<Value>) -> Result<(), Error> {
        direct::set(Self::erased(self), path, value.into())
    }

    /// Writes a path from text as typed into a form.
    ///
    /// Numbers may have spaces around them. A `bool` is `true`, `yes`, `on`, `1` or their opposites, in any case.
    /// Empty text is `None`. Other types decide by [`ValueType::from_text`](crate::ValueType::from_text).
    ///
    /// # Errors
    ///
    /// If the text does not spell a value of the key's type, and as for
    /// [`set_value_for_key_path`](Self::set_value_for_key_path).
    fn set_text_for_key_path(&self, path: &str, text: &str) -> Result<(), Error> {
        direct::write(Self::erased(self), path, Input::Text(text))
    }

    /// Checks a write without making it, and returns the value as the key's type and custom setter would store it.
    ///
    /// Hooks and the setters of computed keys are not run. For an element, or a path that maps over a collection,
    /// the value comes back as it was given.
    ///
    /// # Errors
    ///
    /// As for [`set_value_for_key_path`](Self::set_value_for_key_path).
    fn validate_value_for_key_path(&self, path: &str, value: impl Into<Value>) -> Result<Value, Error> {
        direct::validate(Self::erased(self), path, &value.into())
    }

    /// Reads several keys or paths, one after the other.
    ///
    /// # Errors
    ///
    /// The first error of [`value_for_key_path`](Self::value_for_key_path).
    fn values_for_keys(
        &self,
        paths: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<BTreeMap<String, Value>, Error> {
        let entry = |path: &str| direct::get(Self::erased(self), path).map(|value| (path.into(), value));
        paths.into_iter().map(|path| entry(path.as_ref())).collect()
    }

    /// Writes several keys or paths as one batch, all or nothing.
    ///
    /// The paths are followed before anything is written. Each object's fields are then stored together, as by
    /// [`assign`](crate::Handle::assign): every validator sees the final state, and only the keys that differ notify.
    ///
    /// Each changed element of a list or a map is one edit.
    ///
    /// Nothing is stored until every object's hooks and validators have accepted its part. Keys without a field are then
    /// set first, because their setters cannot be tried out. If a refusal comes after that, each is set to its old value.
    /// Observers hear only of what that leaves changed, such as a count of edits that the setter keeps. They hear a write
    /// and its reversal if it was announced by `will_change`, if a setter wrote a value that can neither be compared nor
    /// converted to a [`Value`], or if an observer or another writer has met the value in between. On a
    /// thread-safe object, an observer of the key that takes no values is taken to have met it, through a getter.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Span {
    ///     #[observable(validate = |span: &Span, lo: &u32| if *lo <= span.hi { Ok(()) } else { Err("lo > hi") })]
    ///     lo: u32,
    ///     hi: u32,
    /// }
    ///
    /// let span = SpanRef::new(Span { lo: 0, hi: 5 });
    /// assert!(span.set_value_for_key_path("lo", 10).is_err());
    /// span.set_values_for_keys([("lo", 10), ("hi", 20)])?;
    /// assert_eq!((span.lo(), span.hi()), (10, 20));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`set_value_for_key_path`](Self::set_value_for_key_path).
    fn set_values_for_keys(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
    ) -> Result<(), Error> {
        let values: Vec<(_, Value)> = values.into_iter().map(|(path, value)| (path, value.into())).collect();
        let mut writes = Writes::new();
        for (path, value) in &values {
            write::locate(Self::erased(self), path.as_ref(), Input::Value(value), &mut writes)?;
        }
        commit::commit_all(&writes)
    }

    /// The keys that strings reach, with their types and whether they can be written.
    fn key_descriptions(&self) -> Vec<KeyDescription> {
        Self::erased(self).class().key_descriptions()
    }

    /// Observes a path, as [`add_observer`](crate::Handle::add_observer) does a typed one.
    ///
    /// - An edit of a collection at the end of the path comes in Cocoa's form: its kind and indexes, with only the
    ///   removed items as the old value and the inserted ones as the new. A batch's edits come one by one.
    /// - A path that names an element is silent while changes to the collection leave its value as it was.
    /// - While the path cannot be read, as when a link leads to an object without the next key, its value is null.
    /// - While a `@sum` overflows, the value is an opaque one that [converts](Value::to) to the
    ///   [`Overflow`](crate::ErrorKind::Overflow) error.
    ///
    /// On an [`AnyObject`] the observer must be `Send`; see
    /// [`add_local_observer_for_key_path`](Self::add_local_observer_for_key_path).
    ///
    /// # Errors
    ///
    /// If the path cannot be read now. A field that cannot be copied can still be observed without its values.
    #[track_caller]
    fn add_observer_for_key_path<F>(&self, path: &str, options: Options, f: F) -> Result<Observation, Error>
    where
        F: FnMut(&Self, &Change<'_, Value>) + SendIf<Self::ObserverKind> + 'static,
    {
        add_observer(self, path, options, false, f)
    }

    /// Observes a path with a callback that stays on this thread, as
    /// [`add_local_observer`](crate::Handle::add_local_observer) does a typed one.
    ///
    /// # Errors
    ///
    /// As for [`add_observer_for_key_path`](Self::add_observer_for_key_path).
    #[track_caller]
    fn add_local_observer_for_key_path<F>(
        &self,
        path: &str,
        options: Options,
        f: F,
    ) -> Result<Observation, Error>
    where
        F: FnMut(&Self, &Change<'_, Value>) + 'static,
    {
        add_observer(self, path, options, true, f)
    }

    /// Registers an [`Observer`] for a path, without keeping it alive. It is handed `context` with each change.
    ///
    /// Each call is one registration, which lasts until [`remove_observer`](Self::remove_observer) or until either
    /// side is dropped. The drop of an `Arc` or an `Rc` is noticed at the next change.
    ///
    /// # Errors
    ///
    /// As for [`add_observer_for_key_path`](Self::add_observer_for_key_path).
    #[track_caller]
    fn add_observer_object(
        &self,
        observer: &(impl ObserverRef + 'static),
        path: &str,
        options: Options,
        context: usize,
    ) -> Result<(), Error> {
        observer::add(Self::erased(self), observer, path, options, context)
    }

    /// Removes the observer's latest registration for the path, among those with `context` if one is given.
    ///
    /// # Errors
    ///
    /// [`NotObserving`](crate::ErrorKind::NotObserving) if there is none.
    fn remove_observer(
        &self,
        observer: &impl ObserverRef,
        path: &str,
        context: Option<usize>,
    ) -> Result<(), Error> {
        observer::remove(Self::erased(self), observer, path, context)
    }
}

impl<O: sealed::Object> KeyValueCoding for O {}

#[track_caller]
fn add_observer<O: sealed::Object>(
    object: &O,
    path: &str,
    options: Options,
    local: bool,
    f: impl FnMut(&O, &Change<'_, Value>) + 'static,
) -> Result<Observation, Error> {
    let sealed::Adapted(callback) = O::adapt(object, f);
    observe::observe(O::erased(object), path, options, local, callback).map(Observation)
}
