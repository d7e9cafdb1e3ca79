//! Deciding which way a two-way binding copies.
//!
//! Each end remembers the value that the binding last read from it or gave to it, and has changed if it now holds
//! another. So the echo of the binding's own write is no change, while a refusal, a correction and another thread's
//! write all are.

use super::node::{self, Ear, Step};
use crate::Error;
use crate::key::same;
use crate::model::{IsA, Reference};
use crate::observe::{Observation, Site};
use crate::path::WritablePath;
use crate::weak::WeakRef;
use std::mem;

struct End<H, P: WritablePath> {
    object: WeakRef<H>,
    path: P,
    /// `None` until both ends have been reached.
    agreed: Option<P::Leaf>,
    /// The last step wrote this end.
    written: bool,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> End<H, P> {
    fn new(object: &H, path: P) -> Self {
        Self { object: WeakRef::to(object), path, agreed: None, written: false }
    }

    /// The object unless it has gone, and the value unless the path is cut.
    fn read(&self, ear: &mut Ear) -> Option<(H, Option<P::Leaf>)> {
        ear.reads.track(|| {
            let object = self.object.upgrade()?;
            let value = self.path.read(IsA::as_base(&object), Clone::clone);
            Some((object, value))
        })
    }

    /// Whether `value` is news. If so, it is remembered.
    fn has_changed(&mut self, value: &P::Leaf, heard: bool) -> bool {
        let written = mem::take(&mut self.written);
        let changed = self.agreed.as_ref().is_none_or(|agreed| {
            // Values with a NaN inside cannot be compared, so there the notice after a write is taken for its echo.
            let comparable = same(value, value) || same(agreed, agreed);
            if comparable { (heard || written) && !same(value, agreed) } else { heard && !written }
        });
        if changed {
            self.agreed = Some(value.clone());
        }
        changed
    }
}

/// The end that is to follow the other, and its present value.
pub(super) struct Follower<'a, H, P: WritablePath> {
    end: &'a mut End<H, P>,
    pub(super) object: &'a H,
    present: P::Leaf,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> Follower<'_, H, P> {
    /// Writes `value` unless the end has it already. A refusal counts as a change, and so is copied back.
    pub(super) fn insist(&mut self, value: P::Leaf) -> Result<(), Error> {
        self.end.agreed = Some(value.clone());
        self.end.written = !same(&self.present, &value);
        if self.end.written { self.end.path.write(IsA::as_base(self.object), value) } else { Ok(()) }
    }

    /// As `insist`, but a refusal leaves both ends as they are.
    pub(super) fn propose(&mut self, value: P::Leaf) -> Result<(), Error> {
        let agreed = self.end.agreed.take();
        self.insist(value).inspect_err(|_| self.end.agreed = agreed)
    }
}

/// Calls `forward` with each new value of the source, and `backward` with the target and each new value of its own.
#[track_caller]
pub(super) fn connect<S, P, T, Q>(
    (source, from): (&S, P),
    (target, to): (&T, Q),
    mut forward: impl FnMut(P::Leaf, &mut Follower<'_, T, Q>) + 'static,
    mut backward: impl FnMut(&T, Q::Leaf, &mut Follower<'_, S, P>) + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
{
    let (mut source, mut target) = (End::new(source, from), End::new(target, to));
    node::connect(Site::new("<two-way binding>"), move |[source_ear, target_ear], target_is_later| {
        let (source_object, ours) = source.read(source_ear)?;
        let (target_object, theirs) = target.read(target_ear)?;
        let Some((ours, theirs)) = ours.zip(theirs) else {
            (source.agreed, target.agreed) = (None, None);
            return Some(Step::Done);
        };
        let target_wins_a_tie = target_is_later && source.agreed.is_some();
        let source_changed = source.has_changed(&ours, source_ear.heard);
        let target_changed = target.has_changed(&theirs, target_ear.heard);
        if target_changed && (!source_changed || target_wins_a_tie) {
            let mut follower = Follower { end: &mut source, object: &source_object, present: ours };
            backward(&target_object, theirs, &mut follower);
        } else if source_changed {
            forward(ours, &mut Follower { end: &mut target, object: &target_object, present: theirs });
        }
        Some(if source.written || target.written { Step::Check } else { Step::Done })
    })
}
