//! Storing new values in several objects, all or nothing.

use crate::Error;
use crate::class::KeyInfo;
use crate::dispatch::batch;
use crate::key::transaction::{self, Draft, exchange_if};
use crate::model::Data;
use crate::raw::AnyObject;
use crate::rewrite::{self, Part};
use std::any::Any;

/// New values for some keys of one object.
pub(super) struct Revision {
    pub(super) object: AnyObject,
    /// A struct in which only those keys matter.
    pub(super) values: Box<dyn Data>,
    /// In the order of their indexes.
    pub(super) keys: Vec<&'static KeyInfo>,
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
}

impl Part for Revision {
    /// Validates again: what a validator depends on may have been written since the rehearsal.
    fn apply(&mut self) -> Result<(), Error> {
        let (object, keys) = (self.object.clone(), self.keys.clone());
        rewrite::swap(&object, self, &keys, |data| transaction::validate(object.class(), data))
    }

    fn revert(&mut self) {
        let (object, keys) = (self.object.clone(), self.keys.clone());
        rewrite::swap_back(&object, self, &keys);
    }
}

/// Nothing is stored until every object has accepted its part.
pub(super) fn commit(mut revisions: Vec<Revision>) -> Result<(), Error> {
    batch(|| {
        revisions.iter_mut().try_for_each(Revision::rehearse)?;
        rewrite::all_or_nothing(&mut revisions)
    })
}
