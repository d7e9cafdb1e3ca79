//! The listener of a one-way binding. It takes no values from notices: they may be stale.
//!
//! A copy keeps the [`Stamp`] of the source's value, and gives way to a later value that two-way bindings are passing on.

use super::dates::Dates;
use super::stamp::{Heard, Stamp};
use super::two_way;
use crate::dispatch::Stage;
use crate::model::{IsA, Reference, object_of};
use crate::notice::{Notice, Phase, Wants};
use crate::observe::{Cx, Id, Listener, Observation, Site, Subscription};
use crate::path::{KeyPath, Reach, WritablePath};
use crate::pause;
use crate::raw::{AnyObject, is_send};
use crate::tracking::{Dependencies, untracked};
use crate::weak::WeakRef;

struct OneWay<F> {
    reads: Dependencies,
    /// The latest change since the last step. After a silent write, the paths are only to be tracked again.
    heard: Option<Stamp>,
    /// What [`two_way::queued`] was when this took its place in the queue.
    behind: Option<u64>,
    /// Returns `None` once either object has gone.
    step: F,
}

#[track_caller]
pub(super) fn connect<S, P, T, Q>(
    (source, from): (&S, P),
    (target, to): (&T, Q),
    mut convert: impl FnMut(P::Value) -> Q::Leaf + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath,
{
    let (source, target, mut copied) = (WeakRef::to(source), WeakRef::to(target), Stamp::default());
    listen(move |reads, heard| {
        let mut is_field = false;
        let (value, target, end) = reads.track(|| {
            let (source, target) = (source.upgrade()?, target.upgrade()?);
            let leaf = from.read(IsA::as_base(&source), |field| {
                is_field = true;
                field.clone()
            });
            // Finding the end of `to` makes the binding depend on the links on the way there.
            let end = to.locate(IsA::as_base(&target));
            Some((P::Reach::wrap(leaf)?, target, end))
        })?;
        let (Some(heard), Some((owner, key))) = (heard, end) else { return Some(()) };
        // One write can change the source twice, and the second value has to replace the first.
        let is_revised = heard <= copied && (!is_field || heard.is_correction());
        let stamp = if is_revised { Stamp::fresh() } else { heard };
        // With nothing queued, no other value is on its way.
        let dates = pause::has_work().then(|| Dates::<Q::Leaf>::existing(&owner, key)).flatten();
        if dates.is_none_or(|dates| dates.reach(stamp)) {
            copied = stamp;
            _ = stamp.carry(object_of(&target), || to.write(IsA::as_base(&target), convert(value)));
        }
        Some(())
    })
}

/// Unless `step` is `Send`, it stays on this thread.
#[track_caller]
fn listen<F: FnMut(&mut Dependencies, Option<Stamp>) -> Option<()> + 'static>(mut step: F) -> Observation {
    let anchor = AnyObject::anchor(!is_send::<F>());
    Observation(Subscription::linked(&anchor, Site::new("<binding>"), |address| {
        let mut reads = Dependencies::new(address, Wants::SILENT, 0);
        untracked(|| step(&mut reads, Some(Stamp::fresh())));
        OneWay { reads, heard: None, behind: None, step }
    }))
}

impl<F: FnMut(&mut Dependencies, Option<Stamp>) -> Option<()>> Listener for OneWay<F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if notice.head.phase == Phase::Silent { cx.schedule(Stage::Settle) } else { self.missed(cx) }
    }

    fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        (self.heard, self.behind) = (Some(Stamp::fresh()), None);
        self.settle(&Cx::new(host, id, Cx::UNTAGGED));
        true
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        self.heard = self.heard.max(Some(Heard::now().stamp));
        self.behind.get_or_insert_with(two_way::queued);
        cx.schedule(Stage::Settle);
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        // A two-way binding that was queued later may have yet to date a write to the target.
        if self.behind.take().is_some_and(|queued| queued != two_way::queued()) {
            cx.schedule(Stage::Settle);
        } else if (self.step)(&mut self.reads, self.heard.take()).is_none() {
            cx.stop();
        }
    }
}
