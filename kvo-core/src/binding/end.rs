//! One end of a two-way binding: noticing that it has changed, and writing it.
//!
//! An end remembers which value the binding last read from it or gave to it, and has changed if it now holds another.
//! So the echo of the binding's own write is no change, while a refusal, a correction and another thread's write all
//! are. No values are taken from notices: they may be stale.

use super::dates::{Date, Dates};
use super::stamp::{Heard, Stamp};
use crate::Error;
use crate::key::same;
use crate::model::{IsA, Reference, object_of};
use crate::notice::{Topic, Wants};
use crate::observe::Address;
use crate::path::WritablePath;
use crate::tracking::{Dependencies, note_read};
use crate::weak::WeakRef;
use std::mem;
use std::sync::Arc;

pub(super) struct End<H, P: WritablePath> {
    pub(super) object: WeakRef<H>,
    path: P,
    reads: Dependencies,
    /// The address of the object that the path last led to, and the dates of its key.
    leaf: Option<(usize, Arc<Dates<P::Leaf>>)>,
    /// Of the value that was last found there.
    pub(super) date: Date,
    /// The version that the binding has dealt with. `None` once the path has moved.
    seen: Option<u64>,
    /// It may have changed since the last step, other than silently.
    pub(super) is_due: bool,
    heard: Option<Heard>,
    /// The notice that the binding's own write is about to cause.
    echo: Option<Heard>,
    /// It is a field of the object itself, and the listener hears of each new value at once.
    is_prompt: bool,
    /// It may hold a value that was written silently.
    is_silenced: bool,
}

/// What a step finds at an end.
pub(super) struct Reading<V> {
    pub(super) value: V,
    pub(super) stamp: Stamp,
    pub(super) has_changed: bool,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> End<H, P> {
    /// For a listener that hears it under `tag`, and that stays on this thread if it `is_local`.
    pub(super) fn new((object, path): (&H, P), listener: Address, tag: u32, is_local: bool) -> Self {
        let traits = path.traits();
        Self {
            object: WeakRef::to(object),
            path,
            reads: Dependencies::new(listener, Wants::SILENT, tag),
            leaf: None,
            date: Date::default(),
            seen: None,
            is_due: true,
            heard: None,
            echo: None,
            is_prompt: !traits.is_derived
                && traits.same.is_none()
                && object_of(object).is_local() == is_local,
            is_silenced: false,
        }
    }

    /// Returns false for the echo, which needs no step.
    pub(super) fn hear(&mut self, heard: Heard) -> bool {
        match self.echo.take() {
            Some(echo) if echo == heard => return false,
            // An echo that was held up has lost its stamp, so this one says nothing about the value's age.
            Some(_) if !heard.is_copy => {}
            _ => self.heard = Some(heard),
        }
        self.is_due = true;
        true
    }

    pub(super) fn hear_silent(&mut self) {
        (self.echo, self.is_silenced) = (None, true);
    }

    /// Whether its value alone tells if a notice was about it.
    pub(super) fn is_plain(&self) -> bool {
        self.is_prompt && self.date.is_comparable && !self.is_silenced && self.echo.is_none()
    }

    /// Lends `f` the value, its dates and whether the path has moved, and depends on the way there. `None` if that is cut.
    #[inline(always)]
    pub(super) fn look<R>(
        &mut self,
        object: &H,
        f: impl FnOnce(&P::Leaf, &Dates<P::Leaf>, bool) -> R,
    ) -> Option<R> {
        let root = IsA::as_base(object);
        if let Some((_, dates)) = self.leaf.as_ref().filter(|_| self.is_prompt) {
            return self.reads.reread(|| self.path.with(root, |value| f(value, dates, false)));
        }
        self.reads.track(|| {
            note_read(object_of(object), Topic::DEALLOC);
            let found = self.path.locate(root);
            if found.as_ref().map(|(owner, _)| owner.address()) != self.leaf.as_ref().map(|leaf| leaf.0) {
                self.leaf = found.map(|(owner, key)| (owner.address(), Dates::of(&owner, key)));
                self.seen = None;
            }
            let (_, dates) = self.leaf.as_ref()?;
            self.path.with(root, |value| f(value, dates, self.seen.is_none()))
        })
    }

    /// `None` while the path is cut.
    #[inline(always)]
    pub(super) fn read(&mut self, object: &H) -> Option<Reading<P::Leaf>> {
        let (is_due, heard) = (mem::take(&mut self.is_due), self.heard.take());
        self.echo = None;
        let ((date, _), value) = self.look(object, |value, dates, has_moved| {
            (dates.date(value, heard.filter(|_| !has_moved)), value.clone())
        })?;
        // To this binding, another object's value is as recent as the link that leads there.
        let stamp =
            heard.filter(|_| self.seen.is_none()).map_or(date.stamp, |link| link.stamp.max(date.stamp));
        let has_changed = is_due && self.seen != Some(date.version);
        self.date = date;
        if has_changed {
            self.seen = Some(date.version);
        }
        Some(Reading { value, stamp, has_changed })
    }

    /// Takes the value that was read as known, even if no notice has told of it.
    pub(super) fn accept(&mut self) {
        (self.seen, self.is_silenced) = (Some(self.date.version), false);
    }

    /// Has whatever the key holds next count as more recent than `stamp`.
    #[inline(always)]
    pub(super) fn catch_up(&self, stamp: Stamp) {
        if let Some((_, dates)) = self.leaf.as_ref().filter(|_| self.date.stamp < stamp) {
            dates.reach(stamp);
        }
    }
}

/// The end that is to follow the other, and its present value.
pub(super) struct Follower<'a, H, P: WritablePath> {
    pub(super) end: &'a mut End<H, P>,
    pub(super) object: &'a H,
    pub(super) present: P::Leaf,
    /// Of the value that it is to take.
    pub(super) stamp: Stamp,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> Follower<'_, H, P> {
    /// Writes `value` unless the end has it already. A refusal counts as a change, and so is copied back.
    pub(super) fn insist(&mut self, value: P::Leaf) {
        _ = self.write(value, true);
    }

    /// As `insist`, but a refusal leaves both ends as they are.
    pub(super) fn propose(&mut self, value: P::Leaf) -> Result<(), Error> {
        self.write(value, false)
    }

    #[inline(always)]
    fn write(&mut self, value: P::Leaf, insists: bool) -> Result<(), Error> {
        let Self { ref mut end, object, ref present, stamp } = *self;
        let Some((_, dates)) = end.leaf.as_ref().filter(|_| !same(present, &value)) else { return Ok(()) };
        let dates = dates.clone();
        let _writing = dates.writing(value.clone(), stamp, insists);
        let result = stamp.carry(object_of(object), || end.path.write(IsA::as_base(object), value));
        // A correction is dated at once, or another binding would take it for the copy.
        match end.look(object, |value, dates, _| dates.date(value, None)) {
            Some((date, _)) if date.stamp == stamp && end.seen.is_some() => {
                (end.date, end.seen, end.echo) =
                    (date, Some(date.version), Some(Heard { stamp, is_copy: true }));
            }
            _ => end.is_due = insists || result.is_ok(),
        }
        result
    }
}
