//! The listener of a two-way binding, which decides which way to copy.
//!
//! After a change, the end with the later [`Stamp`] is copied to the other. All bindings rank two values alike, so the
//! latest reaches every end, and two values cannot chase each other round a ring.

use super::end::{End, Follower};
use super::stamp::{Heard, Stamp};
use crate::dispatch::Stage;
use crate::model::{IsA, Reference};
use crate::notice::{Notice, Phase};
use crate::observe::{Cx, Id, Listener, Observation, Site, Subscription};
use crate::path::WritablePath;
use crate::raw::{AnyObject, is_send};
use crate::sync::thread_local;
use crate::tracking::untracked;
use std::cell::Cell;
use std::cmp::Ordering;
use std::mem;

const SOURCE: u32 = 0;
const TARGET: u32 = 1;

thread_local! {
    static QUEUED: Cell<u64> = const { Cell::new(0) };
}

/// How often this thread has queued a two-way binding.
pub(super) fn queued() -> u64 {
    QUEUED.with(Cell::get)
}

struct TwoWay<S, P: WritablePath, T, Q: WritablePath, F, B> {
    source: End<S, P>,
    target: End<T, Q>,
    forward: F,
    backward: B,
    /// Both paths have reached their keys since the ends were last made to agree.
    is_whole: bool,
    /// A notice has come since the last step.
    has_heard: bool,
}

/// Calls `forward` with each new value of the source, and `backward` with the target and each new value of its own.
#[track_caller]
pub(super) fn connect<S, P, T, Q, F, B>(
    source: (&S, P),
    target: (&T, Q),
    forward: F,
    backward: B,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
    F: FnMut(P::Leaf, &mut Follower<'_, T, Q>) + 'static,
    B: FnMut(&T, Q::Leaf, &mut Follower<'_, S, P>) + 'static,
{
    let is_local = !is_send::<TwoWay<S, P, T, Q, F, B>>();
    Observation(Subscription::linked(
        &AnyObject::anchor(is_local),
        Site::new("<two-way binding>"),
        |address| {
            let source = End::new(source, address.clone(), SOURCE, is_local);
            let target = End::new(target, address, TARGET, is_local);
            let mut binding = TwoWay { source, target, forward, backward, is_whole: false, has_heard: false };
            // A refusal is left to the settle that follows every registration.
            untracked(|| binding.step());
            binding
        },
    ))
}

impl<S, P, T, Q, F, B> TwoWay<S, P, T, Q, F, B>
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
    F: FnMut(P::Leaf, &mut Follower<'_, T, Q>),
    B: FnMut(&T, Q::Leaf, &mut Follower<'_, S, P>),
{
    fn is_due(&self) -> bool {
        self.source.is_due || self.target.is_due
    }

    /// Tells the end with this tag, or else both. Returns whether that calls for a step.
    fn tell(&mut self, tag: u32) -> bool {
        let heard = Heard::now();
        let is_news = (tag != TARGET && self.source.hear(heard)) | (tag != SOURCE && self.target.hear(heard));
        self.has_heard |= is_news;
        is_news
    }

    /// Returns false once either object has gone.
    fn step(&mut self) -> bool {
        let Some((source, target)) = self.source.object.upgrade().zip(self.target.object.upgrade()) else {
            return false;
        };
        if self.is_due() {
            self.copy(&source, &target);
        } else {
            // A silent write may have moved a path.
            let reached =
                self.source.look(&source, |_, _, _| {}).and(self.target.look(&target, |_, _, _| {}));
            self.is_whole &= reached.is_some();
        }
        true
    }

    fn copy(&mut self, source: &S, target: &T) {
        let readings = self.source.read(source).zip(self.target.read(target));
        let was_whole = mem::replace(&mut self.is_whole, readings.is_some());
        let Some((ours, theirs)) = readings else { return };
        let latest = if was_whole { ours.stamp.max(theirs.stamp) } else { Stamp::fresh() };
        let (target_leads, stamp) = match ours.stamp.cmp(&theirs.stamp) {
            _ if !was_whole => (false, latest),
            _ if !ours.has_changed && !theirs.has_changed => return,
            Ordering::Greater => (false, latest),
            Ordering::Less => (true, latest),
            // One value has come two ways. If they made different things of it, the ends still have to agree.
            Ordering::Equal if self.source.date.is_comparable && self.target.date.is_comparable => {
                (!ours.has_changed, Stamp::fresh())
            }
            Ordering::Equal => return,
        };
        self.source.accept();
        self.target.accept();
        if target_leads {
            let mut follower = Follower { end: &mut self.source, object: source, present: ours.value, stamp };
            (self.backward)(target, theirs.value, &mut follower);
        } else {
            let mut follower =
                Follower { end: &mut self.target, object: target, present: theirs.value, stamp };
            (self.forward)(ours.value, &mut follower);
        }
        self.source.catch_up(latest);
        self.target.catch_up(latest);
    }
}

impl<S, P, T, Q, F, B> Listener for TwoWay<S, P, T, Q, F, B>
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
    F: FnMut(P::Leaf, &mut Follower<'_, T, Q>),
    B: FnMut(&T, Q::Leaf, &mut Follower<'_, S, P>),
{
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if notice.head.phase != Phase::Silent {
            return self.missed(cx);
        }
        if cx.tag == SOURCE {
            self.source.hear_silent()
        } else {
            self.target.hear_silent()
        }
        cx.schedule(Stage::Settle);
    }

    /// The shortcut does not say which end was written.
    fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        let can_tell = self.source.is_plain() && self.target.is_plain();
        if can_tell {
            self.tell(Cx::UNTAGGED);
            self.settle(&Cx::new(host, id, Cx::UNTAGGED));
        }
        can_tell
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        if self.tell(cx.tag) {
            QUEUED.with(|queued| queued.set(queued.get() + 1));
            cx.schedule(Stage::Settle);
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        let has_heard = mem::take(&mut self.has_heard);
        if !self.step() {
            cx.stop();
        } else if has_heard && self.is_due() {
            // A refusal announces nothing. It is copied back only once, or ends that refuse each other would never rest.
            cx.schedule(Stage::Settle);
        }
    }
}
