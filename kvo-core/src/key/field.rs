//! A stored key, and the accessors that the derive forwards to it.

use super::setter::{self, Setter, store_plainly};
use super::{Editor, Key, Meta, WritableKey, hooks};
use crate::class::{Cached, Class};
use crate::dispatch::{Flush, flushing};
use crate::hint::rarely;
use crate::model::{Observable, object_of, part_mut};
use crate::notice::{CopyFn, SameFn, Topic};
use crate::observe::{Spot, has_staged, land_staged, note_manual_write};
use crate::raw::{AnyObject, Kind, SyncIf, View, Writing};
use crate::tracking::{note_expected_read, note_read};
use crate::{Error, ErrorKind};
use std::mem;

/// Why a validator refused.
pub type Reason = Box<dyn std::error::Error + Send + Sync>;
type Validate<T, V> = fn(&T, &V) -> Result<(), Reason>;

/// A field of `T`. The derive makes it a constant, so calls through it compile to direct code.
pub struct Field<T, V> {
    pub(crate) meta: Meta<V>,
    pub(crate) get: fn(&T) -> &V,
    pub(crate) get_mut: fn(&mut T) -> &mut V,
    pub(super) set: Option<fn(&T, V) -> V>,
    pub(super) validate: Option<Validate<T, V>>,
    pub(super) manual: bool,
}

/// Whether writing a field can be refused: [`Checked`] or [`Unchecked`].
pub trait Outcome {
    /// What a write that produces an `R` returns.
    type Out<R>;

    #[doc(hidden)]
    fn from_result<R>(result: Result<R, Error>) -> Self::Out<R>;
}

/// The field has a validator, so its writes return a `Result`.
#[derive(Debug)]
pub enum Checked {}

/// The field has no validator.
#[derive(Debug)]
pub enum Unchecked {}

impl Outcome for Checked {
    type Out<R> = Result<R, Error>;

    #[inline(always)]
    fn from_result<R>(result: Result<R, Error>) -> Result<R, Error> {
        result
    }
}

impl Outcome for Unchecked {
    type Out<R> = R;

    #[inline(always)]
    fn from_result<R>(result: Result<R, Error>) -> R {
        result.unwrap_or_else(|_| unreachable!("only a validator refuses a write"))
    }
}

impl<T: Observable, V: 'static> Field<T, V> {
    /// A field with no options.
    pub const fn new(name: &'static str, index: u32, get: fn(&T) -> &V, get_mut: fn(&mut T) -> &mut V) -> Self
    where
        V: SyncIf<T::Kind>,
    {
        Self {
            meta: Meta { name, index, same: None },
            get,
            get_mut,
            set: None,
            validate: None,
            manual: false,
        }
    }

    /// The `distinct` option.
    pub const fn distinct(mut self, same: SameFn<V>) -> Self {
        self.meta.same = Some(same);
        self
    }

    /// The `set` option.
    pub const fn setter(mut self, set: fn(&T, V) -> V) -> Self {
        self.set = Some(set);
        self
    }

    /// The `validate` option.
    pub const fn validator(mut self, validate: Validate<T, V>) -> Self {
        self.validate = Some(validate);
        self
    }

    /// The `manual` option.
    pub const fn manual(mut self) -> Self {
        self.manual = true;
        self
    }

    /// The getter.
    #[inline(always)]
    #[track_caller]
    pub fn cloned(&self, owner: &T::Handle) -> V
    where
        V: Clone,
    {
        Key::get(self, owner, V::clone)
    }

    #[cold]
    #[track_caller]
    fn get_slowly(&self, view: View<'_, T>, copy: impl FnOnce(&V) -> V) -> V {
        copy((self.get)(&view.read(self.meta.name)))
    }

    /// `with_*`.
    #[inline(always)]
    #[track_caller]
    pub fn borrow<R>(&self, owner: &T::Handle, f: impl FnOnce(&V) -> R) -> R {
        self.borrow_in(View::of(owner), f)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn borrow_in<R>(&self, view: View<'_, T>, f: impl FnOnce(&V) -> R) -> R {
        let flush = Flush;
        let result = view.read(self.meta.name).lend(|data| {
            note_read(view.object(), Topic::key(self.meta.index));
            f((self.get)(data))
        });
        drop(flush);
        result
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn borrow_out_of_line(&self, owner: &T::Handle, copy: impl FnOnce(&V) -> V) -> V {
        self.borrow(owner, copy)
    }

    /// `set_*`.
    #[inline(always)]
    #[track_caller]
    pub fn set<M: Outcome>(&self, owner: &T::Handle, value: V) -> M::Out<()> {
        M::from_result(self.set_in(View::of(owner), value))
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn set_in(&self, view: View<'_, T>, value: V) -> Result<(), Error> {
        if let Some((slot, setter)) = self.lock_if_plain(view) {
            match setter {
                None => store_plainly(slot, value),
                Some(setter) => setter.call(slot, &self.meta, value),
            }
            return Ok(());
        }
        let result = self.set_uncached(view, value);
        if self.validate.is_some() {
            return result;
        }
        // Nothing else refuses a write, and saying so spares callers the test.
        mem::forget(result);
        Ok(())
    }

    /// Locks the field and finds its thunk, if no option, hook, superclass or other thread stands in the way.
    #[inline(always)]
    pub(super) fn lock_if_plain<'a>(
        &self,
        view: View<'a, T>,
    ) -> Option<(Writing<'a, V>, Option<&'static Setter<V>>)> {
        if self.is_guarded() || self.manual {
            return None;
        }
        // Nobody can swap a local object's isa meanwhile, and locking last lets a plain store's borrow compile to nothing.
        let locked = if T::Kind::LOCAL { None } else { Some(view.write_if_ordinary()?) };
        let slot = || Some(locked.or_else(|| view.write_if_ordinary())?.map(self.get_mut));
        match view.object().isa().cached_setter(self.meta.index) {
            Cached::Plain => Some((slot()?, None)),
            Cached::Thunk(setter) => Some((slot()?, Some(setter))),
            Cached::Unknown => {
                rarely();
                None
            }
        }
    }

    #[inline(never)]
    #[track_caller]
    fn set_uncached(&self, view: View<'_, T>, value: V) -> Result<(), Error> {
        // Asked under the lock: see `hooks::exclusive`.
        let data = view.write(self.meta.name);
        if view.object().is_hooked() {
            drop(data);
            return self.set_hooked(view, value);
        }
        self.store(data, value)
    }

    #[inline(never)]
    #[track_caller]
    fn set_hooked(&self, view: View<'_, T>, value: V) -> Result<(), Error> {
        hooks::around(view.object(), self.meta.index, value, |value| {
            self.store(hooks::write(view, self.meta.name), value)
        })
    }

    /// Dispatches through the isa, which is loaded under the lock.
    #[inline(always)]
    fn store(&self, data: Writing<'_, T>, value: V) -> Result<(), Error> {
        if self.is_guarded() {
            return flushing(|| self.store_guarded(data, value));
        }
        let _flush = self.manual.then(|| Flush);
        self.dispatch(data, value);
        Ok(())
    }

    #[inline(always)]
    fn dispatch(&self, data: Writing<'_, T>, value: V) {
        let slot = data.map(self.get_mut);
        if let Some(setter) = slot.object().isa().setter::<Setter<V>>(self.meta.index) {
            return setter.call(slot, &self.meta, value);
        }
        self.note_if_manual(&slot);
        store_plainly(slot, value);
    }

    /// An unannounced write is a silent one, which paths still follow. The caller must hold a `Flush`.
    #[inline(always)]
    pub(super) fn note_if_manual<D: ?Sized>(&self, data: &Writing<'_, D>) {
        if self.manual {
            note_manual_write(data, self.meta.index);
        }
    }

    #[inline(always)]
    fn is_guarded(&self) -> bool {
        self.set.is_some() || self.validate.is_some()
    }

    fn store_guarded(&self, data: Writing<'_, T>, mut value: V) -> Result<(), Error> {
        let data = landed(data);
        if let Some(set) = self.set {
            value = data.lend(|data| set(data, value));
        }
        if let Err(error) = data.lend(|data| self.check(data, &value)) {
            drop(data);
            return Err(error);
        }
        self.dispatch(data, value);
        Ok(())
    }

    pub(crate) fn check(&self, data: &T, value: &V) -> Result<(), Error> {
        let refusal =
            |reason| Error::from(ErrorKind::Invalid(reason)).at(Class::of::<T>().name(), self.meta.name);
        self.validate.map_or(Ok(()), |validate| validate(data, value).map_err(refusal))
    }

    /// `update_*` of a field with no custom setter or validator.
    #[inline(always)]
    #[track_caller]
    pub fn update<R>(&self, owner: &T::Handle, f: impl FnOnce(&mut V) -> R) -> R {
        let (view, flush) = (View::of(owner), Flush);
        if let Some((mut slot, setter)) = self.lock_if_plain(view) {
            let Some(setter) = setter else {
                let result = slot.lend_mut(f);
                drop((slot, flush));
                return result;
            };
            if self.meta.same.is_none()
                && let Some(spot) = Spot::claim(&slot, self.meta.index)
            {
                return setter::update_on_spot(spot, slot, setter.copy, f);
            }
        }
        self.update_uncached(view, f)
    }

    #[inline(never)]
    #[track_caller]
    fn update_uncached<R>(&self, view: View<'_, T>, f: impl FnOnce(&mut V) -> R) -> R {
        if let Some(copy) = hooks::copy_if_hooked(view.object(), self.meta.index) {
            return Unchecked::from_result(self.update_copy(view, copy, |value| (f(value), true)));
        }
        let flush = Flush;
        let slot = hooks::write(view, self.meta.name).map(self.get_mut);
        self.note_if_manual(&slot);
        let result = setter::update(slot, &self.meta, f);
        drop(flush);
        result
    }

    /// `update_*` of a field with a custom setter or a validator.
    #[track_caller]
    pub fn update_guarded<M: Outcome, R>(&self, owner: &T::Handle, f: impl FnOnce(&mut V) -> R) -> M::Out<R>
    where
        V: Clone,
    {
        M::from_result(self.update_copy(View::of(owner), V::clone, |value| (f(value), true)))
    }

    /// Edits a copy and, if `f` says so, sets the key to it, with no other write in between.
    #[track_caller]
    pub(super) fn update_copy<R>(
        &self,
        view: View<'_, T>,
        copy: CopyFn<V>,
        f: impl FnOnce(&mut V) -> (R, bool),
    ) -> Result<R, Error> {
        let hooked = view.object().is_hooked();
        flushing(|| {
            hooks::exclusive(view.object(), hooked, || {
                let data = landed(hooks::write(view, self.meta.name));
                let (value, (result, changed)) = data.lend(|data| {
                    let mut value = copy((self.get)(data));
                    let outcome = f(&mut value);
                    (value, outcome)
                });
                if changed && !hooked {
                    return self.store(data, value).map(|()| result);
                }
                drop(data);
                if changed { self.set_hooked(view, value) } else { Ok(()) }.map(|()| result)
            })
        })
    }

    /// `*_mut`.
    #[inline(always)]
    pub fn editor<'a, M>(&'static self, owner: &'a T::Handle) -> Editor<'a, T, V, M>
    where
        V: crate::Collection,
    {
        Editor::new(self, View::of(owner))
    }
}

/// Lands a staged write to any key, for code that is about to see the whole struct.
#[inline]
pub(crate) fn landed<T: Observable>(data: Writing<'_, T>) -> Writing<'_, T> {
    if !has_staged(&data) {
        return data;
    }
    let mut whole = data.whole();
    land_staged(&mut whole);
    whole.map(part_mut)
}

impl<T: Observable, V: 'static> Key for Field<T, V> {
    type Owner = T;
    type Value = V;
    const STORED: bool = true;

    #[inline(always)]
    fn meta(&self) -> &Meta<V> {
        &self.meta
    }

    #[inline(always)]
    fn with<R>(&self, owner: &T::Handle, f: impl FnOnce(&V) -> R) -> R {
        self.borrow(owner, f)
    }

    #[inline(always)]
    #[track_caller]
    fn get(&self, owner: &T::Handle, copy: impl FnOnce(&V) -> V) -> V {
        // As in `copy_if`, a value with no destructor is copied without the bookkeeping.
        if mem::needs_drop::<V>() {
            return self.borrow(owner, copy);
        }
        if !note_expected_read(object_of(owner), Topic::key(self.meta.index)) {
            return self.borrow_out_of_line(owner, copy);
        }
        let view = View::<T>::of(owner);
        match view.read_if_exact() {
            Some(data) => copy((self.get)(&data)),
            None => self.get_slowly(view, copy),
        }
    }

    #[inline(always)]
    #[expect(private_interfaces, reason = "as in the trait")]
    fn seize<'a>(&self, owner: &'a AnyObject) -> Option<Writing<'a, V>> {
        Some(View::<T>::of_any(owner).write_if_ordinary()?.map(self.get_mut))
    }
}

impl<T: Observable, V: 'static> WritableKey for Field<T, V> {
    #[inline]
    fn write(&self, owner: &T::Handle, value: V) -> Result<(), Error> {
        self.set::<Checked>(owner, value)
    }
}
