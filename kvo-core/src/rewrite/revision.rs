//! Changes to several fields of one object, which can be tried out, stored and taken back.

use super::Spent;
use crate::Error;
use crate::class::KeyInfo;
use crate::key::transaction::{self, Draft, exchange_if};
use crate::model::Data;
use crate::raw::{AnyObject, Writing};
use crate::value::{Editing, Splice};
use std::any::Any;

/// Where a revision keeps its values.
pub(crate) trait Values {
    fn slot(&mut self, key: &KeyInfo) -> &mut dyn Any;
}

/// A struct in which only the revision's keys matter.
impl Values for Box<dyn Data> {
    fn slot(&mut self, key: &KeyInfo) -> &mut dyn Any {
        key.field().slot_mut(&mut **self)
    }
}

/// Sorted by key index.
impl Values for Vec<(u32, Box<dyn Any>)> {
    fn slot(&mut self, key: &KeyInfo) -> &mut dyn Any {
        let position = self.partition_point(|&(index, _)| index < key.index());
        &mut *self[position].1
    }
}

/// New values for some keys of one object.
pub(crate) struct Revision {
    pub(crate) object: AnyObject,
    pub(crate) values: Box<dyn Values>,
    /// In the order of their indexes.
    pub(crate) keys: Vec<&'static KeyInfo>,
    /// Keys whose new values compare equal to the old. They are stored without a notification.
    pub(crate) equal: Vec<&'static KeyInfo>,
    /// For other keys, of which only single elements change.
    pub(crate) splices: Vec<Splices>,
}

/// Changes to the elements of one collection.
pub(crate) struct Splices {
    pub(crate) key: &'static KeyInfo,
    pub(crate) editing: &'static Editing,
    pub(crate) list: Vec<Splice>,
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
        let mut rest = self.list.iter_mut();
        super::edit(data, self.key, |all| rest.find_map(|splice| (self.editing.edit)(all, splice)), spent);
        self.list.reverse();
    }
}

impl Draft for Revision {
    fn slot(&mut self, key: &KeyInfo) -> Option<&mut dyn Any> {
        self.keys.binary_search_by_key(&key.index(), |own| own.index()).ok()?;
        Some(self.values.slot(key))
    }

    fn exchange(&mut self, data: &mut dyn Data) {
        self.exchange_values(data);
        self.splices.iter_mut().for_each(|splices| splices.exchange(data));
    }
}

impl Revision {
    pub(crate) fn new(
        object: &AnyObject,
        values: impl Values + 'static,
        keys: Vec<&'static KeyInfo>,
        splices: Vec<Splices>,
    ) -> Self {
        Self { object: object.clone(), values: Box::new(values), keys, equal: Vec::new(), splices }
    }

    fn exchange_values(&mut self, data: &mut dyn Data) {
        for key in self.keys.iter().chain(&self.equal) {
            key.field().swap(key.field().slot_mut(data), self.values.slot(key));
        }
    }

    /// Sets apart the keys that would not change.
    pub(crate) fn sift(&mut self, data: &dyn Data) {
        let values = &mut self.values;
        let is_equal = |key: &mut &KeyInfo| !key.field().differ(key.field().slot(data), values.slot(key));
        self.equal.extend(self.keys.extract_if(.., is_equal));
    }

    /// Locks the object to [`accept`](Self::accept) the values. The caller holds a `Flush`.
    pub(crate) fn rehearse(&mut self) -> Result<(), Error> {
        transaction::lock(&self.object.clone()).lend_mut(|data| self.accept(data))
    }

    /// Passes the values through their custom setters, and validates the result. Leaves the object as it was.
    pub(crate) fn accept(&mut self, data: &mut dyn Data) -> Result<(), Error> {
        let keys = self.keys.clone();
        self.validate(data, |data| keys.iter().try_for_each(|key| key.field().run_setter(data)))
    }

    /// As `accept`, with `adjust` in place of the custom setters.
    pub(crate) fn validate(
        &mut self,
        data: &mut dyn Data,
        adjust: impl FnOnce(&mut dyn Data) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let class = self.object.class();
        exchange_if(self, data, |data| adjust(data).and_then(|()| transaction::validate(class, data)))?;
        self.exchange(data);
        Ok(())
    }

    /// Swaps with the object's values during [`overwrite`](super::overwrite), and notifies.
    pub(super) fn store(&mut self, data: &mut Writing<'_, dyn Data>, spent: &mut Spent) {
        data.lend_mut(|data| self.exchange_values(data));
        for key in &self.keys {
            spent.extend(key.field().announce(data, self.values.slot(key)));
        }
        self.splices.iter_mut().for_each(|splices| splices.make(data, spent));
    }
}
