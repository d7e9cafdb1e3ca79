//! Storing new values in several objects, all or nothing.

use crate::Error;
use crate::class::KeyInfo;
use crate::dispatch::batch;
use crate::key::transaction::{self, Draft, exchange_if};
use crate::model::Data;
use crate::raw::{AnyObject, Writing};
use crate::rewrite::{self, Part, Spent};
use crate::value::json::{Editing, Splice};
use std::any::Any;

/// New values for some keys of one object.
pub(super) struct Revision {
    pub(super) object: AnyObject,
    /// A struct in which only those keys matter.
    pub(super) values: Box<dyn Data>,
    /// In the order of their indexes.
    pub(super) keys: Vec<&'static KeyInfo>,
    /// For other keys, of which only single elements change.
    pub(super) splices: Vec<Splices>,
}

/// Changes to the elements of one list or map.
pub(super) struct Splices {
    pub(super) key: &'static KeyInfo,
    pub(super) editing: Editing,
    pub(super) list: Vec<Splice>,
}

impl Splices {
    /// Makes them without telling anyone, and turns into the splices that take them back.
    fn exchange(&mut self, data: &mut dyn Data) {
        let collection = self.key.field().slot_mut(data);
        for splice in &mut self.list {
            if let Some(edit) = (self.editing.edit)(collection, splice).as_ref().and_then(|made| made.edit())
            {
                edit.apply_to(collection);
            }
        }
        self.list.reverse();
    }

    /// As `exchange`, but notifies.
    fn make(&mut self, data: &mut Writing<'_, dyn Data>, spent: &mut Spent) {
        for splice in &mut self.list {
            if let Some(edit) = data.lend(|data| (self.editing.edit)(self.key.field().slot(data), splice)) {
                rewrite::edit(data, self.key, edit, spent);
            }
        }
        self.list.reverse();
    }
}

impl Draft for Revision {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        self.keys.binary_search_by_key(&key.index(), |own| own.index()).ok()?;
        Some(key.field().slot_mut(&mut *self.values))
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        for field in self.keys.iter().map(|key| key.field()) {
            field.swap(field.slot_mut(data), field.slot_mut(&mut *self.values));
        }
        self.splices.iter_mut().for_each(|splices| splices.exchange(data));
    }
}

impl Revision {
    /// Passes the values through hooks, custom setters and validators, and leaves the object as it was.
    fn rehearse(&mut self) -> Result<(), Error> {
        let object = self.object.clone();
        self.keys.retain(|key| key.field().run_hooks(&object, key.field().slot_mut(&mut *self.values)));
        let keys = self.keys.clone();
        transaction::lock(&object).lend_mut(|data| {
            exchange_if(self, data, |data| {
                keys.iter().try_for_each(|key| key.field().run_setter(data))?;
                transaction::validate(object.class(), data)
            })?;
            self.exchange(data);
            Ok(())
        })
    }

    /// Swaps with the object's values and notifies, unless `accept` refuses the result.
    fn store(&mut self, accept: impl FnOnce(&mut dyn Data) -> Result<(), Error>) -> Result<(), Error> {
        rewrite::overwrite(&self.object.clone(), |data, spent| {
            data.lend_mut(|data| {
                // Edits are announced as they are made, so they are taken back once they have been accepted.
                exchange_if(self, data, accept)
                    .map(|()| self.splices.iter_mut().for_each(|own| own.exchange(data)))
            })?;
            for field in self.keys.iter().map(|key| key.field()) {
                spent.extend(field.announce(data, field.slot(&*self.values)));
            }
            self.splices.iter_mut().for_each(|splices| splices.make(data, spent));
            Ok(())
        })
    }
}

impl Part for Revision {
    /// Validates again: what a validator depends on may have been written since the rehearsal.
    fn apply(&mut self) -> Result<(), Error> {
        let class = self.object.class();
        self.store(|data| transaction::validate(class, data))
    }

    fn revert(&mut self) {
        self.store(|_| Ok(())).expect("nothing refuses it");
    }
}

/// Nothing is stored until every object has accepted its part.
pub(super) fn commit(mut revisions: Vec<Revision>) -> Result<(), Error> {
    batch(|| {
        revisions.iter_mut().try_for_each(Revision::rehearse)?;
        rewrite::all_or_nothing(&mut revisions)
    })
}
