//! Storing new values in several objects, all or nothing.
//!
//! A patch is worked out with no lock held, and then stored one object at a time. To hold several objects at once
//! would deadlock with a closure that borrows one of them and writes another. So where another thread has got in
//! between, that one object's part is worked out again, with other writers kept out of it.

use super::apply::plan;
use super::basis::Basis;
use super::format::Operation;
use super::revise::{Plan, Revision};
use crate::dispatch::batch;
use crate::key::{hooks, transaction};
use crate::raw::AnyObject;
use crate::rewrite::{self, Part, Receipt, Values};
use crate::{Error, ErrorKind};
use std::collections::HashMap;
use std::iter;

/// One object's part of a patch.
struct Share<'a> {
    patch: &'a [Operation],
    object: AnyObject,
    /// One of each for every place in which the patch changes it.
    revisions: Vec<Revision>,
    bases: Vec<Basis>,
    /// One for each revision once it is stored. `None` in the last part, which nothing takes back.
    receipts: Option<Vec<Receipt>>,
}

impl Share<'_> {
    fn rehearse(&mut self) -> Result<(), Error> {
        self.revisions.iter_mut().try_for_each(|revision| {
            revision.keys.retain(|key| key.field().run_hooks(&self.object, revision.values.slot(key)));
            transaction::lock(&self.object).lend_mut(|data| revision.rehearse(data))
        })
    }

    /// Works the revisions out from what the object has now.
    fn redo(&mut self) -> Result<(), Error> {
        let class = self.object.class();
        let refusal = |operation, reason: &str| {
            let reason = format!("a `{class}` was written while the patch was being applied, and {reason}");
            Error::from(ErrorKind::BadPatch { operation, reason })
        };
        let entangled = || refusal(None, "its part depends on another object or path; try again");
        let [basis] = &self.bases[..] else { return Err(entangled()) };
        let (patch, indexes) = basis.own_patch(self.patch).ok_or_else(entangled)?;
        let plan = plan(&basis.child, basis.reviver, &patch).map_err(|error| match error.kind() {
            ErrorKind::BadPatch { operation, reason } => refusal(operation.map(|own| indexes[own]), reason),
            _ => error,
        })?;
        self.revisions = plan.into_iter().map(|(revision, _)| revision).collect();
        if self.revisions.iter().any(|revision| revision.object != self.object) {
            return Err(entangled());
        }
        self.rehearse()
    }
}

impl Part for Share<'_> {
    fn apply(&mut self) -> Result<(), Error> {
        let (object, is_shared) = (self.object.clone(), !self.object.is_local());
        hooks::exclusive(&object, is_shared, || {
            // Waits for a write that is under way, and lands one that is staged.
            drop(transaction::lock(&object));
            if is_shared && !self.bases.iter().all(Basis::holds) {
                self.redo()?;
            }
            self.receipts
                .iter_mut()
                .for_each(|receipts| receipts.extend(self.revisions.iter_mut().map(Receipt::of)));
            rewrite::all_or_nothing(&mut self.revisions)
        })
    }

    fn revert(&mut self) {
        let stored = iter::zip(&mut self.revisions, self.receipts.as_deref().unwrap_or_default());
        stored.rev().for_each(|(revision, receipt)| receipt.take_back(revision));
    }
}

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
        // Other writers are kept out, so there is nothing to spare.
        rewrite::overwrite(&self.object.clone(), |data, spent| self.store(data, spent));
    }
}

/// Nothing is stored until every object's hooks, custom setters and validators have accepted its part.
pub(super) fn commit(plan: Plan, patch: &[Operation]) -> Result<(), Error> {
    let (mut shares, mut positions) = (Vec::new(), HashMap::new());
    for (revision, basis) in plan {
        let object = revision.object.clone();
        let position = *positions.entry(object.address()).or_insert_with(|| {
            shares.push(Share { patch, object, revisions: Vec::new(), bases: Vec::new(), receipts: None });
            shares.len() - 1
        });
        shares[position].revisions.push(revision);
        shares[position].bases.push(basis);
    }
    shares.iter_mut().rev().skip(1).for_each(|share| share.receipts = Some(Vec::new()));
    batch(|| {
        shares.iter_mut().try_for_each(Share::rehearse)?;
        rewrite::all_or_nothing(&mut shares)
    })
}
