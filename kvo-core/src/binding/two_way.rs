//! Deciding which way a two-way binding copies.
//!
//! Each end remembers the value that the binding last read from it or gave to it, and has changed if it now holds
//! another. So the echo of the binding's own write is no change, while a refusal, a correction and another thread's
//! write all are.

use super::node::{Ear, Step};
use crate::key::same;
use crate::model::{IsA, Reference};
use crate::path::WritablePath;
use crate::weak::WeakRef;
use std::mem;

pub(super) struct End<H, P: WritablePath> {
    object: WeakRef<H>,
    path: P,
    /// `None` until both ends have been reached.
    agreed: Option<P::Leaf>,
    /// The last step wrote this end.
    written: bool,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> End<H, P> {
    pub(super) fn new(object: &H, path: P) -> Self {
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

    /// Writes `value`, if there is one and it differs from the `present` one.
    fn offer(&mut self, object: &H, present: &P::Leaf, value: Option<P::Leaf>) -> Step {
        let Some(value) = value else { return Step::Done };
        self.agreed = Some(value.clone());
        if same(present, &value) {
            return Step::Done;
        }
        self.written = true;
        // The check finds a refusal as it finds a correction.
        _ = self.path.write(IsA::as_base(object), value);
        Step::Check
    }
}

/// The step of a two-way binding.
pub(super) fn reconcile<S, P, T, Q>(
    mut source: End<S, P>,
    mut target: End<T, Q>,
    mut forward: impl FnMut(P::Leaf) -> Option<Q::Leaf> + 'static,
    mut backward: impl FnMut(Q::Leaf) -> Option<P::Leaf> + 'static,
) -> impl FnMut(&mut [Ear; 2], bool) -> Option<Step> + 'static
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
{
    move |[source_ear, target_ear], target_is_later| {
        let ((source_object, ours), (target_object, theirs)) =
            (source.read(source_ear)?, target.read(target_ear)?);
        let Some((ours, theirs)) = ours.zip(theirs) else {
            (source.agreed, target.agreed) = (None, None);
            return Some(Step::Done);
        };
        let target_wins_a_tie = target_is_later && source.agreed.is_some();
        let source_changed = source.has_changed(&ours, source_ear.heard);
        let target_changed = target.has_changed(&theirs, target_ear.heard);
        Some(if target_changed && (!source_changed || target_wins_a_tie) {
            source.offer(&source_object, &ours, backward(theirs))
        } else if source_changed {
            target.offer(&target_object, &theirs, forward(ours))
        } else {
            Step::Done
        })
    }
}
