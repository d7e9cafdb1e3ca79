//! The methods that every generated handle has.

use crate::change::{Change, Options};
use crate::class::Class;
use crate::dispatch::flushing;
use crate::edit::Collection;
use crate::key::hooks::Hook;
use crate::key::transaction::{self, Whole};
use crate::model::{IsA, Reference, object_of, part};
use crate::notice::Topic;
use crate::observe::{self, Observation, ObserverInfo, Site, Subscription};
use crate::path::{FieldPath, KeyPath, KeyedPath, Reach, WritablePath};
use crate::raw::{AnyObject, SendIf, SyncIf, View};
use crate::tracking::{note_read, untracked};
use crate::weak::WeakRef;
use crate::{AssociationKey, Error, Extensible, KeyValueCoding, Value, register};

/// The library's methods on a generated handle such as `PersonRef`.
///
/// A field's accessors are inherent, so they win over these. `Handle::read(&x, ..)` still reaches the library's.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// let ada = PersonRef::new(Person { age: 35 });
/// let (send, heard) = std::sync::mpsc::channel();
/// let watch = ada.add_observer(key_path!(Person.age), Options::OLD | Options::NEW, move |_, change| {
///     send.send((change.old_value().copied(), change.new_value().copied())).unwrap();
/// });
/// ada.set_age(36);
/// drop(watch);
/// ada.set_age(37);
/// assert_eq!(heard.iter().collect::<Vec<_>>(), [(Some(35), Some(36))]);
/// ```
pub trait Handle: Reference {
    /// Borrows the whole struct, consistently. Under tracking, this depends on every key.
    ///
    /// # Panics
    ///
    /// If `f` writes this object, or waits for a thread that is waiting for it. So do all closures that borrow one.
    #[inline]
    #[track_caller]
    fn read<R>(&self, f: impl FnOnce(&Self::Model) -> R) -> R {
        let data = View::<Self::Model>::of(self).read("");
        flushing(move || {
            data.lend(|model| {
                note_read(data.object(), Topic::ANY_KEY);
                f(model)
            })
        })
    }

    /// Replaces all fields at once, and notifies the keys that differ, as one batch.
    ///
    /// Those keys pass through their hooks and custom setters, and every validator sees the final state. A field
    /// that is not `PartialEq` always differs. As after any batch, prior notices find the new values in place.
    ///
    /// # Errors
    ///
    /// If a validator refuses. Nothing changes then.
    #[track_caller]
    fn assign(&self, value: Self::Model) -> Result<(), Error> {
        transaction::commit(object_of(self), |_| Whole(value))
    }

    /// [`assign`](Self::assign)s an edited copy, with no other write in between.
    ///
    /// # Errors
    ///
    /// If a validator refuses. Nothing changes then, nor if `f` panics.
    #[track_caller]
    fn update(&self, f: impl FnOnce(&mut Self::Model)) -> Result<(), Error>
    where
        Self::Model: Clone,
    {
        transaction::commit(object_of(self), |data| {
            let mut draft = part::<Self::Model>(data).clone();
            f(&mut draft);
            Whole(draft)
        })
    }

    /// Mutates the struct like an instance variable: no hook, setter or validator runs, and nobody is told.
    ///
    /// Observed paths still follow a link that it replaces. An observer of a collection's edits gets a reset before
    /// the next edit.
    #[track_caller]
    fn write_silently<R>(&self, f: impl FnOnce(&mut Self::Model) -> R) -> R {
        transaction::write_silently(View::of(self), f)
    }

    /// Reads a key path.
    #[inline]
    fn get<P: KeyPath<Leaf: Clone>>(&self, path: P) -> P::Value
    where
        Self: IsA<P::Root>,
    {
        P::Reach::wrap(path.read(IsA::as_base(self), Clone::clone)).expect("only an optional path can be cut")
    }

    /// Writes the end of a key path, as its setter does.
    ///
    /// # Errors
    ///
    /// If a link on the way is empty, or a validator refuses.
    #[inline]
    fn set<P: WritablePath>(&self, path: P, value: P::Leaf) -> Result<(), Error>
    where
        Self: IsA<P::Root>,
    {
        path.write(IsA::as_base(self), value)
    }

    /// Calls `f` with the object and the new value after each later change of the path.
    #[inline]
    #[track_caller]
    fn observe<P: KeyPath<Leaf: Clone>, F>(&self, path: P, f: F) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&Self, &P::Value) + SendIf<Self::Kind> + 'static,
    {
        Observation(register::values(self, path, false, f))
    }

    /// Calls `f` with the object and a [`Change`] for each later change of the path, and as `options` asks.
    ///
    /// A computed key, or a path whose links change, may report several writes as one change if they land before it
    /// is evaluated again: those of observers, of a borrowing closure, or of other threads.
    ///
    /// # Panics
    ///
    /// If `options` asks for values of a type that is not `Clone`.
    #[inline]
    #[track_caller]
    fn add_observer<P: KeyPath, F>(&self, path: P, options: Options, f: F) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&Self, &Change<'_, P::Value>) + SendIf<Self::Kind> + 'static,
    {
        Observation(register::changes(self, path, path.traits(), options, false, f))
    }

    /// As [`observe`](Self::observe), for a callback that is not `Send`. It runs and is dropped only on this thread.
    ///
    /// Writes on this thread call it as usual. Those on others wait for [`run_pending`](crate::run_pending).
    #[track_caller]
    fn observe_local<P: KeyPath<Leaf: Clone>>(
        &self,
        path: P,
        f: impl FnMut(&Self, &P::Value) + 'static,
    ) -> Observation
    where
        Self: IsA<P::Root>,
    {
        Observation(register::values(self, path, true, f))
    }

    /// As [`add_observer`](Self::add_observer), on this thread only; see [`observe_local`](Self::observe_local).
    #[track_caller]
    fn add_local_observer<P: KeyPath, F>(&self, path: P, options: Options, f: F) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&Self, &Change<'_, P::Value>) + 'static,
    {
        Observation(register::changes(self, path, path.traits(), options, true, f))
    }

    /// As [`observe`](Self::observe), on behalf of `target`, which is held weakly and passed first to `f`.
    ///
    /// The observer ends when `target` is dropped. If `target` is local, it runs only on this thread.
    #[track_caller]
    fn observe_with<T: Reference, P: KeyPath<Leaf: Clone>, F>(
        &self,
        target: &T,
        path: P,
        mut f: F,
    ) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&T, &Self, &P::Value) + SendIf<<Self::Kind as register::Join<T::Kind>>::Kind> + 'static,
        Self::Kind: register::Join<T::Kind>,
    {
        let (site, weak) = (Site::new(path.as_str()), WeakRef::to(target));
        let (token, place) = Subscription::token(object_of(target), site);
        let subscription =
            register::values(self, path, object_of(target).is_local(), move |object, value| {
                let _owned = &token;
                weak.upgrade().inspect(|target| f(target, object, value));
            });
        subscription.end_with(object_of(target), place);
        Observation(subscription)
    }

    /// Calls `f` with the name of each field that changes, after that field's own observers.
    ///
    /// It hears the fields that access by string can reach, so a public struct's private ones stay private.
    #[track_caller]
    fn observe_any_key(
        &self,
        f: impl FnMut(&Self, &'static str) + SendIf<Self::Kind> + 'static,
    ) -> Observation {
        Observation(register::any_key(self, f))
    }

    /// Calls `f` with each edit of a collection, starting with a reset to its present contents.
    ///
    /// Assigning the whole collection, or replacing an object on the path, is a reset too.
    #[track_caller]
    fn observe_edits<P: KeyPath<Leaf: Collection>, F>(&self, path: P, f: F) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&Self, &<P::Leaf as Collection>::Edit) + SendIf<Self::Kind> + 'static,
    {
        Observation(register::edits(self, path, false, f))
    }

    /// As [`observe_edits`](Self::observe_edits), on this thread only; see [`observe_local`](Self::observe_local).
    #[track_caller]
    fn observe_edits_local<P: KeyPath<Leaf: Collection>, F>(&self, path: P, f: F) -> Observation
    where
        Self: IsA<P::Root>,
        F: FnMut(&Self, &<P::Leaf as Collection>::Edit) + 'static,
    {
        Observation(register::edits(self, path, true, f))
    }

    /// Says that a key is about to change: reads its old value, and sends the prior notices.
    ///
    /// Each call pairs with a later [`did_change`](Self::did_change) of the same key on the same thread.
    #[track_caller]
    fn will_change<P: KeyedPath>(&self, path: P)
    where
        Self: IsA<P::Root>,
    {
        if let Some((object, key)) = untracked(|| path.locate(IsA::as_base(self))) {
            observe::will_change(&object, key);
        }
    }

    /// Reads a key's new value, and notifies those who observed it at [`will_change`](Self::will_change).
    ///
    /// It does nothing without that call, or if the key's setter has notified in between.
    #[track_caller]
    fn did_change<P: KeyedPath>(&self, path: P)
    where
        Self: IsA<P::Root>,
    {
        if let Some((object, key)) = untracked(|| path.locate(IsA::as_base(self))) {
            observe::did_change(&object, key);
        }
    }

    /// Runs `f` between [`will_change`](Self::will_change) and [`did_change`](Self::did_change), even if it panics.
    #[track_caller]
    fn changing<P: KeyedPath, R>(&self, path: P, f: impl FnOnce() -> R) -> R
    where
        Self: IsA<P::Root>,
    {
        match untracked(|| path.locate(IsA::as_base(self))) {
            Some((object, key)) => observe::changing(&object, key, f),
            None => f(),
        }
    }

    /// Wraps this object's setter of a field. `f` gets the object, the value, and `next`, which stores a value.
    ///
    /// Every write of the field but [`write_silently`](Self::write_silently) passes through. The latest hook is the
    /// outermost, and an object's hooks come before its class's. Under [`assign`](Self::assign), `next` only collects
    /// the value, which is stored with the others afterwards.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Person { age: u32 }
    ///
    /// let ada = PersonRef::new(Person { age: 35 });
    /// let _cap = ada.hook(key_path!(Person.age), |_, age, next| next(age.min(150)));
    /// ada.update_age(|age| *age *= 10);
    /// assert_eq!(ada.age(), 150);
    /// ```
    fn hook<P: FieldPath<Leaf: Clone>, F>(&self, path: P, f: F) -> Hook
    where
        Self: IsA<P::Root>,
        F: Fn(&Self, P::Leaf, &dyn Fn(P::Leaf)) + SyncIf<Self::Kind> + 'static,
    {
        Hook::on_object(self, path.index(), f)
    }

    /// A link to this object that does not keep it alive.
    fn downgrade(&self) -> WeakRef<Self> {
        WeakRef::to(self)
    }

    /// The same object, with its type erased.
    #[inline]
    fn as_object(&self) -> &AnyObject {
        object_of(self)
    }

    /// The same object, as a handle of one of its superclasses.
    fn upcast<B: Reference>(&self) -> B
    where
        Self: IsA<B>,
    {
        IsA::<B>::as_base(self).clone()
    }

    /// The same object as an `H`, if it is of that class or a subclass.
    fn downcast<H: Reference>(&self) -> Option<H> {
        object_of(self).downcast()
    }

    /// The object's class. Observing it does not change this.
    fn class(&self) -> &'static Class {
        object_of(self).class()
    }

    /// The object's real class: its notifying subclass while it is observed.
    fn isa(&self) -> &'static Class {
        object_of(self).isa()
    }

    /// Whether the object's class is `class` or descends from it.
    fn is_kind_of(&self, class: &Class) -> bool {
        object_of(self).is_kind_of(class)
    }

    /// The object's observers, each with its key path and the line that added it. For debugging.
    ///
    /// A path, computed key or effect also appears once for each key of this object that it depends on.
    fn observers(&self) -> Vec<ObserverInfo> {
        object_of(self).observers()
    }

    // These take no `self`, so that a method call finds only the trait that they forward to.

    /// [`KeyValueCoding::value_for_key_path`], for when a field hides it.
    ///
    /// # Errors
    ///
    /// As that method.
    fn value_for_key_path(this: &Self, path: &str) -> Result<Value, Error> {
        KeyValueCoding::value_for_key_path(this, path)
    }

    /// [`KeyValueCoding::set_value_for_key_path`], for when a field hides it.
    ///
    /// # Errors
    ///
    /// As that method.
    fn set_value_for_key_path(this: &Self, path: &str, value: impl Into<Value>) -> Result<(), Error> {
        KeyValueCoding::set_value_for_key_path(this, path, value)
    }

    /// [`KeyValueCoding::add_observer_for_key_path`], for when a field hides it.
    ///
    /// # Errors
    ///
    /// As that method.
    #[track_caller]
    fn add_observer_for_key_path<F>(
        this: &Self,
        path: &str,
        options: Options,
        f: F,
    ) -> Result<Observation, Error>
    where
        F: FnMut(&Self, &Change<'_, Value>) + SendIf<Self::Kind> + 'static,
    {
        KeyValueCoding::add_observer_for_key_path(this, path, options, f)
    }

    /// [`Extensible::associated`], for when a field hides it.
    fn associated<V: Clone + SyncIf<Self::Kind>>(this: &Self, key: &'static AssociationKey<V>) -> Option<V> {
        Extensible::associated(this, key)
    }

    /// [`Extensible::set_associated`], for when a field hides it.
    fn set_associated<V: SyncIf<Self::Kind>>(this: &Self, key: &'static AssociationKey<V>, value: V) {
        Extensible::set_associated(this, key, value);
    }

    /// [`Streams::values`](crate::Streams::values), for when a field hides it.
    #[cfg(feature = "stream")]
    #[track_caller]
    fn values<P>(this: &Self, path: P) -> crate::Values<P::Value>
    where
        Self: IsA<P::Root>,
        P: KeyPath<Leaf: Clone, Value: SendIf<Self::Kind>>,
    {
        crate::Streams::values(this, path)
    }

    /// [`Patches::observe_patches`](crate::Patches::observe_patches), for when a field hides it.
    #[cfg(feature = "json")]
    #[track_caller]
    fn observe_patches<F>(this: &Self, f: F) -> Observation
    where
        Self::Model: serde::Serialize,
        F: FnMut(&Self, &crate::Patch) + SendIf<Self::Kind> + 'static,
    {
        crate::Patches::observe_patches(this, f)
    }
}

impl<H: Reference> Handle for H {}
