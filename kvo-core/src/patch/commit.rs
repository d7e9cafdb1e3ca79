//! Storing new values in several objects, all or nothing.

use crate::Error;
use crate::class::{KeyInfo, Storage};
use crate::dispatch::batch;
use crate::key::hooks;
use crate::key::transaction::{self, Draft, exchange_if};
use crate::model::Data;
use crate::raw::AnyObject;
use std::any::Any;

/// New values for some keys of one object.
pub(super) struct Revision {
    pub(super) object: AnyObject,
    /// A struct in which only those keys matter.
    pub(super) values: Box<dyn Data>,
    pub(super) keys: Vec<&'static KeyInfo>,
}

fn storage(key: &'static KeyInfo) -> &'static dyn Storage {
    key.storage().expect("only fields are revised")
}

impl Draft for Revision {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        let key = self.keys.iter().find(|own| own.index() == key.index())?;
        Some(storage(key).slot_mut(&mut *self.values))
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        for storage in self.keys.iter().copied().map(storage) {
            storage.swap(storage.slot_mut(data), storage.slot_mut(&mut *self.values));
        }
    }
}

impl Revision {
    /// Passes the values through hooks, custom setters and validators, and leaves the object as it was.
    fn rehearse(&mut self) -> Result<(), Error> {
        let object = self.object.clone();
        self.keys.retain(|key| storage(key).run_hooks(&object, storage(key).slot_mut(&mut *self.values)));
        let keys = self.keys.clone();
        transaction::lock(&object).lend_mut(|data| {
            exchange_if(self, data, |data| {
                keys.iter().try_for_each(|key| storage(key).run_setter(data))?;
                transaction::validate(object.class(), data)
            })
            .map(|()| self.exchange(data))
        })
    }

    /// Swaps the values with the object's, and notifies.
    fn store(&mut self, validate: bool) -> Result<(), Error> {
        let object = self.object.clone();
        hooks::exclusive(&object, object.is_hooked(), || {
            // Declared before the lock, so dropped after it.
            let _merged: Vec<_>;
            let mut data = transaction::lock(&object);
            let accept = |data: &mut dyn Data| {
                if validate { transaction::validate(object.class(), data) } else { Ok(()) }
            };
            data.lend_mut(|data| exchange_if(self, data, accept))?;
            let storages = self.keys.iter().copied().map(storage);
            _merged =
                storages.filter_map(|storage| storage.announce(&data, storage.slot(&*self.values))).collect();
            Ok(())
        })
    }
}

/// Nothing is stored until every object has accepted its part.
pub(super) fn commit(mut revisions: Vec<Revision>) -> Result<(), Error> {
    batch(|| {
        revisions.iter_mut().try_for_each(Revision::rehearse)?;
        for index in 0..revisions.len() {
            // What a validator depends on may have been written since the rehearsal.
            if let Err(error) = revisions[index].store(true) {
                return revisions[..index]
                    .iter_mut()
                    .rev()
                    .try_for_each(|done| done.store(false))
                    .and(Err(error));
            }
        }
        Ok(())
    })
}
