//! Storing new values in several objects, all or nothing.
//!
//! A patch is worked out with no lock held, and then stored one object at a time. To hold several objects at once
//! would deadlock with a closure that borrows one of them and writes another. So where another thread has got in
//! between, that one object's part is worked out again, with other writers kept out of it.

use super::apply::plan;
use super::basis::Basis;
use super::format::Operation;
use super::revise::Plan;
use crate::key::{hooks, transaction};
use crate::raw::AnyObject;
use crate::rewrite::{self, Journal, Revision};
use crate::{Error, ErrorKind};

/// One object's part of a patch.
struct Share<'a> {
    patch: &'a [Operation],
    object: AnyObject,
    /// One of each for every place in which the patch changes it.
    revisions: Vec<Revision>,
    bases: Vec<Basis>,
}

impl Share<'_> {
    fn rehearse(&mut self) -> Result<(), Error> {
        self.revisions.iter_mut().try_for_each(|revision| {
            revision.keys.retain(|key| key.field().run_hooks(&self.object, revision.values.slot(key)));
            revision.rehearse()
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
        self.revisions = plan.into_iter().flat_map(|(revisions, _)| revisions).collect();
        if self.revisions.iter().any(|revision| revision.object != self.object) {
            return Err(entangled());
        }
        self.rehearse()
    }

    fn store(mut self, journal: &mut Journal<'_>) -> Result<(), Error> {
        let (object, is_shared) = (self.object.clone(), !self.object.is_local());
        hooks::exclusive(&object, is_shared, || {
            // Waits for a write that is under way, and lands one that is staged.
            drop(transaction::lock(&object));
            if is_shared && !self.bases.iter().all(Basis::holds) {
                self.redo()?;
            }
            // What a validator depends on may have been written since the rehearsal.
            journal.finish_with(self.revisions, |revision, journal| {
                journal.store(revision, |revision, data| revision.validate(data, |_| Ok(())))
            })
        })
    }
}

/// Nothing is stored until every object's hooks, custom setters and validators have accepted its part.
pub(super) fn commit(plan: Plan, patch: &[Operation]) -> Result<(), Error> {
    let share = |(revisions, bases): (Vec<Revision>, _)| Share {
        patch,
        object: revisions[0].object.clone(),
        revisions,
        bases,
    };
    let mut shares = Vec::from_iter(plan.into_iter().map(share));
    rewrite::all_or_nothing(|journal| {
        shares.iter_mut().try_for_each(Share::rehearse)?;
        journal.finish_with(shares, Share::store)
    })
}
