//! Deciding which way a two-way binding copies.
//!
//! Each end remembers the value that the binding last read from it or gave to it, and has changed if it now holds
//! another. So the echo of the binding's own write is no change, while a refusal, a correction and another thread's
//! write all are.
//!
//! After a change, the end with the later [`Stamp`] is copied to the other. All bindings rank two values alike, so the
//! latest reaches every end, and two values cannot chase each other round a ring.

use super::dates::{Dates, is_comparable};
use super::node::{self, Ear, Step};
use super::stamp::{Heard, Stamp};
use crate::Error;
use crate::key::same;
use crate::model::{IsA, Reference, object_of};
use crate::observe::{Observation, Site};
use crate::path::WritablePath;
use crate::weak::WeakRef;
use std::cmp::Ordering;
use std::mem;
use std::sync::Arc;

struct End<H, P: WritablePath> {
    object: WeakRef<H>,
    path: P,
    /// Of the key that the path last led to.
    dates: Option<Arc<Dates<P::Leaf>>>,
    /// `None` until both ends have been reached.
    agreed: Option<P::Leaf>,
    /// The last step wrote this end.
    written: bool,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> End<H, P> {
    fn new(object: &H, path: P) -> Self {
        Self { object: WeakRef::to(object), path, dates: None, agreed: None, written: false }
    }

    /// The object unless it has gone, and the value unless the path is cut.
    #[expect(clippy::type_complexity)]
    fn read(&mut self, ear: &mut Ear) -> Option<(H, Option<(P::Leaf, Stamp)>)> {
        ear.reads.track(|| {
            let object = self.object.upgrade()?;
            let dates = self.path.locate(IsA::as_base(&object)).map(|(owner, key)| Dates::of(&owner, key));
            let before = mem::replace(&mut self.dates, dates);
            let has_moved = before.as_ref().map(Arc::as_ptr) != self.dates.as_ref().map(Arc::as_ptr);
            // To this binding, another object's value is as recent as the link that leads there.
            let arrival = ear.heard.filter(|_| has_moved).map_or(Stamp::default(), |heard| heard.stamp);
            let dated = self.date(&object, ear.heard.filter(|_| !has_moved));
            Some((object, dated.map(|(value, stamp)| (value, stamp.max(arrival)))))
        })
    }

    fn date(&self, object: &H, heard: Option<Heard>) -> Option<(P::Leaf, Stamp)> {
        let (dates, mut dated) = (self.dates.as_ref()?, None);
        let value = self.path.read(IsA::as_base(object), |field| {
            dated = Some(dates.date(field, heard));
            field.clone()
        })?;
        let (stamp, _) = dated.unwrap_or_else(|| dates.date(&value, heard));
        Some((value, stamp))
    }

    /// Whether `value` is news. If so, it is remembered.
    fn has_changed(&mut self, value: &P::Leaf, heard: bool) -> bool {
        let written = mem::take(&mut self.written);
        let changed = self.agreed.as_ref().is_none_or(|agreed| {
            // Values with a NaN inside cannot be compared, so there the notice after a write is taken for its echo.
            let comparable = is_comparable(value) || is_comparable(agreed);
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
    /// Of the value that it is to take.
    stamp: Stamp,
}

impl<H: Reference + IsA<P::Root>, P: WritablePath<Leaf: Clone + PartialEq>> Follower<'_, H, P> {
    /// Writes `value` unless the end has it already. A refusal counts as a change, and so is copied back.
    pub(super) fn insist(&mut self, value: P::Leaf) -> Result<(), Error> {
        let Self { ref mut end, object, stamp, .. } = *self;
        end.agreed = Some(value.clone());
        end.written = !same(&self.present, &value);
        let Some(dates) = end.dates.as_ref().filter(|_| end.written) else { return Ok(()) };
        let result = dates.writing(value.clone(), stamp, || {
            stamp.carry(object_of(object), || end.path.write(IsA::as_base(object), value))
        });
        // A correction is dated at once, or another binding would take it for the copy.
        end.date(object, None);
        result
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
    node::connect(Site::new("<two-way binding>"), move |[source_ear, target_ear]| {
        let (source_object, ours) = source.read(source_ear)?;
        let (target_object, theirs) = target.read(target_ear)?;
        let Some(((ours, our_stamp), (theirs, their_stamp))) = ours.zip(theirs) else {
            (source.agreed, target.agreed) = (None, None);
            return Some(Step::Done);
        };
        let is_first = source.agreed.is_none();
        let source_changed = source.has_changed(&ours, source_ear.heard.is_some());
        let target_changed = target.has_changed(&theirs, target_ear.heard.is_some());
        let (target_leads, stamp) = match our_stamp.cmp(&their_stamp) {
            _ if is_first => (false, Stamp::fresh()),
            _ if !source_changed && !target_changed => return Some(Step::Done),
            Ordering::Greater => (false, our_stamp),
            Ordering::Less => (true, their_stamp),
            // One value has come two ways. If they made different things of it, the ends still have to agree.
            Ordering::Equal if is_comparable(&ours) && is_comparable(&theirs) => {
                (!source_changed, Stamp::fresh())
            }
            Ordering::Equal => return Some(Step::Done),
        };
        if target_leads {
            target.agreed = Some(theirs.clone());
            let mut follower = Follower { end: &mut source, object: &source_object, present: ours, stamp };
            backward(&target_object, theirs, &mut follower);
        } else {
            source.agreed = Some(ours.clone());
            forward(ours, &mut Follower { end: &mut target, object: &target_object, present: theirs, stamp });
        }
        Some(if source.written || target.written { Step::Check } else { Step::Done })
    })
}
