//! Making a write of several parts happen entirely or not at all.

use super::Revision;
use super::receipt::Receipt;
use crate::dispatch::{self, batch};
use crate::graph::tags::IdMap;
use crate::model::Data;
use crate::observe::savepoint;
use crate::{AnyObject, Error};
use std::panic::{self, AssertUnwindSafe};

/// How to take back the parts that have been written.
#[derive(Default)]
pub(crate) struct Journal<'a> {
    reversals: Vec<Box<dyn FnOnce() + 'a>>,
    /// Another part comes after the present one, and may yet be refused.
    has_more: bool,
}

/// Runs `write` as one batch. If it fails or panics, what it entered in the journal is taken back, unheard.
pub(crate) fn all_or_nothing<'a>(
    write: impl FnOnce(&mut Journal<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    dispatch::refuse_if_halted();
    batch(|| {
        let (mut journal, mut verdict) = (Journal::default(), Ok(Ok(())));
        savepoint::tentatively(|| {
            verdict = panic::catch_unwind(AssertUnwindSafe(|| write(&mut journal)));
            let stands = matches!(verdict, Ok(Ok(())));
            if !stands {
                journal.reversals.drain(..).rev().for_each(|reverse| reverse());
            }
            stands
        });
        verdict.unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Groups the items by their objects, in the order in which those first appear.
pub(crate) fn by_object<T>(items: impl IntoIterator<Item = T>, object: fn(&T) -> &AnyObject) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::new(), IdMap::default());
    for item in items {
        let position = *positions.entry(object(&item).address()).or_insert(groups.len());
        groups.resize_with(positions.len(), Vec::new);
        groups[position].push(item);
    }
    groups
}

impl<'a> Journal<'a> {
    /// Writes the parts in order. Nothing may be refused after them, which spares the last one its receipt.
    pub(crate) fn finish_with<P>(
        &mut self,
        parts: Vec<P>,
        mut write: impl FnMut(P, &mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let had_more = self.has_more;
        (0..parts.len()).rev().zip(parts).try_for_each(|(remaining, part)| {
            self.has_more = had_more || remaining > 0;
            write(part, self)
        })
    }

    /// Enters the way back from what code of the user's is about to write.
    pub(crate) fn before_setter(&mut self, reverse: impl FnOnce() + 'a) {
        savepoint::expect_reversal(false);
        self.reversals.push(Box::new(reverse));
    }

    /// Stores a revision, if `prepare` accepts it under the same lock.
    pub(crate) fn store(
        &mut self,
        mut revision: Revision,
        prepare: impl FnOnce(&mut Revision, &mut dyn Data) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let object = revision.object.clone();
        let receipt = super::overwrite(&object, |data, spent| {
            data.lend_mut(|data| prepare(&mut revision, data))?;
            let receipt = self.has_more.then(|| data.lend(|_| Receipt::of(&mut revision)));
            receipt.iter().for_each(|_| savepoint::expect_reversal(true));
            savepoint::paired(&object, false, || revision.store(data, spent));
            Ok::<_, Error>(receipt)
        })?;
        if let Some(receipt) = receipt {
            let reverse = move || savepoint::paired(&object, true, || receipt.take_back(revision));
            self.reversals.push(Box::new(reverse));
        }
        Ok(())
    }
}
