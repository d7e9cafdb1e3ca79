//! Storing new values in several objects, all or nothing.

use crate::Error;
use crate::dispatch::batch;
use crate::key::transaction;
use crate::model::Data;
use crate::rewrite::{self, Part, Values};

pub(super) type Revision = rewrite::Revision<Box<dyn Data>>;

impl Part for Revision {
    /// Validates again: what a validator depends on may have been written since the rehearsal.
    fn apply(&mut self) -> Result<(), Error> {
        rewrite::overwrite(&self.object.clone(), |data, spent| {
            data.lend_mut(|data| self.validate(data, |_| Ok(())))?;
            self.store(data, spent);
            Ok(())
        })
    }

    fn revert(&mut self) {
        self.restore();
    }
}

/// Nothing is stored until every object's hooks, custom setters and validators have accepted its part.
pub(super) fn commit(mut revisions: Vec<Revision>) -> Result<(), Error> {
    batch(|| {
        for revision in &mut revisions {
            let object = revision.object.clone();
            revision.keys.retain(|key| key.field().run_hooks(&object, revision.values.slot(key)));
            transaction::lock(&object).lend_mut(|data| revision.rehearse(data))?;
        }
        rewrite::all_or_nothing(&mut revisions)
    })
}
