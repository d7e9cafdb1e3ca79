//! Observing the end of a path, wherever it is now.
//!
//! The way to the end is an evaluation under tracking, repeated when anything that it read changes. A stored key at
//! the end forwards its own changes, so they arrive one by one and edits stay edits.

use super::Request;
use crate::class::Side;
use crate::dispatch::{Stage, guarded, keep_until_delivered};
use crate::hint::unlikely;
use crate::notice::{CopyFn, Cut, Head, Notice, Payload, Phase, Record, Replaced, Swap, Topic, Wants};
use crate::observe::{AnyListener, Cx, Id, Listener, Subscription, catch_up};
use crate::raw::{AnyLabelled, AnyObject, Labelled, WeakObject, Writing};
use crate::tracking::Dependencies;
use std::mem;

/// Where a path ends at present.
pub(crate) enum End<V> {
    /// At a stored key of an object.
    Key(AnyObject, u32),
    /// In a value computed on the spot.
    Value(V),
    /// Nowhere: a link is empty.
    Cut,
}

/// The tag of the keys on the way.
const WAY: u32 = 0;
/// The tag of the root's death, for a follower that lives in an anchor.
const ROOT: u32 = 1;
/// Each leaf in turn takes a tag from this range, so that late notices from a replaced one are recognised.
const LEAVES: std::ops::Range<u32> = 2..SINK_TAGS.start;
/// The tags of the links that the listener makes for itself. Their notices pass straight to it.
pub(crate) const SINK_TAGS: std::ops::Range<u32> = 1 << 31..Cx::UNTAGGED;

/// Why the way has to be walked again, in rising order of urgency.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Dirt {
    #[default]
    Clean,
    Silent,
    Changed,
    /// Notices were lost, so even an end that has not moved must be read.
    Missed,
}

/// Whether a `will_change` on the way is open. The sink then keeps its old value through silent writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Will {
    None,
    Open,
    /// A silent write has moved the end since, and the sink does not know.
    Moved,
}

struct Follower<F, S> {
    resolve: F,
    seize: S,
    way: Dependencies,
    leaf: Option<(Subscription, u32)>,
    leaf_tag: u32,
    /// The leaf's notices that wait to see whether the same batch moves the end.
    waiting: Vec<Record>,
    dirt: Dirt,
    /// A prior notice has gone out, and its change has not.
    announced: bool,
    will: Will,
    /// It was found calm, and has taken only shortcuts since.
    was_calm: bool,
    quiet: bool,
    sink: AnyListener,
    wants: Wants,
    /// The root, if the host is an anchor, and the link that reports its death.
    root: Option<(WeakObject, Subscription)>,
}

/// Has `request`'s listener hear the changes of whatever `resolve` leads to from `root`.
///
/// A `quiet` path says nothing when its way changes but its end stays at the same key. One that `may_be_void`
/// cannot tell in advance that it will change, so its listener gets no early prior notices for the way.
pub(crate) fn follow<L, V, F>(
    root: &AnyObject,
    request: Request<L>,
    quiet: bool,
    may_be_void: bool,
    resolve: F,
) -> Subscription
where
    V: 'static,
    F: FnMut(&AnyObject) -> End<V> + 'static,
{
    follow_typed(root, request, quiet, may_be_void, resolve, |_| None)
}

/// As [`follow`]. `seize` locks the stored key at the end if it can do so at once, which is the quick way to read it.
pub(super) fn follow_typed<L, V, F, S>(
    root: &AnyObject,
    request: Request<L>,
    quiet: bool,
    may_be_void: bool,
    resolve: F,
    seize: S,
) -> Subscription
where
    V: 'static,
    F: FnMut(&AnyObject) -> End<V> + 'static,
    S: Fn(&AnyObject) -> Option<(Writing<'_, V>, CopyFn<V>)> + 'static,
{
    let Request { listener: mut sink, wants, starts, local, site, .. } = request;
    let anchor = (local && !root.is_local()).then(|| AnyObject::anchor(true));
    Subscription::linked(anchor.as_ref().unwrap_or(root), site, |mut address| {
        if anchor.is_some() {
            address.stand_in_for(root);
            if starts {
                keep_until_delivered(root.clone());
            }
        }
        sink.place(&address);
        let anchored = anchor
            .as_ref()
            .map(|_| (root.downgrade(), address.link(root, Topic::DEALLOC, Wants::CHANGES, ROOT)));
        let prior = Wants::PRIOR.when(wants.has(Wants::PRIOR) && !quiet && !may_be_void);
        let mut follower = Follower {
            resolve,
            seize,
            way: Dependencies::new(address, Wants::SILENT | prior, WAY),
            leaf: None,
            leaf_tag: LEAVES.start,
            waiting: Vec::new(),
            dirt: Dirt::Clean,
            announced: false,
            will: Will::None,
            was_calm: false,
            quiet,
            sink,
            wants,
            root: anchored,
        };
        let value: Box<dyn Payload> = match follower.walk(root) {
            End::Key(object, key) => follower.move_to(&object, key, starts),
            End::Value(value) => Box::new(computed(value)),
            End::Cut => Box::new(Cut),
        };
        if starts {
            follower.sink.start(value);
        }
        follower
    })
}

fn computed<V>(value: V) -> Replaced<V> {
    Replaced { old: None, new: Some(value), copy: None, same: None }
}

impl<V: 'static, F, S> Follower<F, S>
where
    F: FnMut(&AnyObject) -> End<V>,
    S: Fn(&AnyObject) -> Option<(Writing<'_, V>, CopyFn<V>)>,
{
    #[inline(always)]
    fn walk(&mut self, root: &AnyObject) -> End<V> {
        self.way.evaluate(|| (self.resolve)(root))
    }

    /// Subscribes to a new leaf, and reads it with no write in between.
    fn move_to(&mut self, object: &AnyObject, index: u32, read: bool) -> Box<dyn Payload> {
        let (key, tag) = (object.isa().key_at(index), self.next_leaf_tag());
        let (listener, wants) = (self.way.listener(), self.wants);
        let (link, value) = object.lock::<false>(key.name()).lend(|data| {
            let storage = key.storage().filter(|_| read && wants.has(Wants::NEW));
            let value = storage
                .map_or_else(|| Box::new(()) as _, |storage| storage.snapshot(object, data, Side::New));
            (listener.link(object, Topic::key(index), wants, tag), value)
        });
        self.leaf = Some((link, index));
        value
    }

    /// As `move_to`, if the leaf can be seized.
    #[inline(always)]
    fn move_quickly(&mut self, object: &AnyObject, index: u32) -> Option<Replaced<V>> {
        let (slot, copy) = (self.seize)(object)?;
        let new = self.wants.has(Wants::NEW).then(|| slot.lend(copy));
        let tag = self.next_leaf_tag();
        let link = self.way.listener().link(slot.cover(), Topic::key(index), self.wants, tag);
        drop(slot);
        self.leaf = Some((link, index));
        Some(Replaced { old: None, new, copy: Some(copy), same: None })
    }

    /// Fetches what a silent write left in the leaf. That may be ahead of the notices, but the first edit after a
    /// silent write sets mirrors right again.
    #[cold]
    fn reread_leaf(&mut self, cx: &Cx<'_>, head: Head) {
        let Some((link, index)) = &self.leaf else { return };
        let Some(object) = link.object() else { return };
        let key = object.isa().key_at(*index);
        let Some(storage) = key.storage() else { return };
        let payload = object.lock::<false>(key.name()).lend(|data| {
            catch_up(&object);
            storage.snapshot(&object, data, Side::New)
        });
        self.waiting.push(Record { head, payload });
        cx.schedule(Stage::Settle);
    }

    fn next_leaf_tag(&mut self) -> u32 {
        self.leaf_tag = Some(self.leaf_tag + 1).filter(|tag| LEAVES.contains(tag)).unwrap_or(LEAVES.start);
        self.leaf_tag
    }

    /// Walks the way again, and reports the value at its end unless the present leaf's notices say it all.
    #[inline(always)]
    fn rewire(&mut self, cx: &Cx<'_>, dirt: Dirt) {
        let end = self.walk(cx.subject);
        let stays = matches!((&end, &self.leaf), (End::Key(object, key), Some((link, old))) if object.address() == link.address() && key == old);
        let unreported = dirt != Dirt::Silent && mem::replace(&mut self.will, Will::None) == Will::Moved;
        if stays && (dirt == Dirt::Silent || dirt == Dirt::Changed && self.quiet && !unreported) {
            return;
        }
        let phase =
            if dirt == Dirt::Silent && self.waiting.is_empty() { Phase::Silent } else { Phase::Final };
        if !self.waiting.is_empty() {
            self.waiting.clear();
        }
        if !matches!(end, End::Key(..)) && self.leaf.is_some() {
            self.leaf = None;
            self.next_leaf_tag();
        }
        match end {
            End::Key(object, key) => match self.move_quickly(&object, key) {
                Some(value) => self.report_value(cx, phase, value),
                None => {
                    let value = self.move_to(&object, key, true);
                    self.report(cx, phase, &*value);
                }
            },
            End::Value(value) => self.report_value(cx, phase, computed(value)),
            End::Cut => self.report(cx, phase, &Cut),
        }
    }

    /// As `report`, by the sink's shortcut if it has one.
    #[inline(always)]
    fn report_value(&mut self, cx: &Cx<'_>, phase: Phase, mut value: Replaced<V>) {
        // The shortcut takes the subject for the host, which it is not if the follower lives in an anchor.
        let is_plain = phase == Phase::Final && !self.announced && self.root.is_none();
        if let Some(new) = value.new.take_if(|_| is_plain) {
            let swap = Labelled::new(Swap { old: None, new });
            if self.sink.hear_plain(cx.subject, swap.erase()) {
                return;
            }
            value.new = Some(swap.into_value().new);
        }
        self.report(cx, phase, &value);
    }

    #[inline(always)]
    fn report(&mut self, cx: &Cx<'_>, phase: Phase, value: &dyn Payload) {
        match phase {
            Phase::Silent if self.will != Will::None => self.will = Will::Moved,
            _ => self.pass(cx, &Notice::new(Head::new(Topic::NONE, 0, phase), value)),
        }
    }

    #[inline(always)]
    fn pass(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        let phase = notice.head.phase;
        let repeated = phase == Phase::Prior && mem::replace(&mut self.announced, true);
        // A write of several edits has one prior notice, and a rewire that overtakes its last edit adds none.
        if phase == Phase::Final && !notice.head.more {
            self.announced = false;
        }
        if !repeated && self.wants.has(Wants(phase as u8)) {
            self.sink.hear(cx, notice);
        }
    }

    /// Nothing is under way, so a shortcut is safe.
    #[inline(always)]
    fn is_calm(&mut self) -> bool {
        if unlikely(!self.was_calm) {
            self.was_calm = self.dirt == Dirt::Clean
                && self.will != Will::Moved
                && self.waiting.is_empty()
                && !self.announced
                && self.root.is_none();
            return self.was_calm;
        }
        true
    }

    fn mark(&mut self, cx: &Cx<'_>, dirt: Dirt) {
        (self.dirt, self.was_calm) = (self.dirt.max(dirt), false);
        cx.schedule(Stage::Settle);
    }

    /// Runs `f` with the root as the subject. If the root has gone, so does the follower.
    #[inline(always)]
    fn at_root(&mut self, cx: &Cx<'_>, f: impl FnOnce(&mut Self, &Cx<'_>)) {
        self.was_calm = false;
        let Some((root, _)) = &self.root else { return f(self, cx) };
        match root.upgrade() {
            Some(root) => f(self, &cx.about(&root)),
            None => cx.stop(),
        }
    }
}

impl<V: 'static, F, S> Listener for Follower<F, S>
where
    F: FnMut(&AnyObject) -> End<V>,
    S: Fn(&AnyObject) -> Option<(Writing<'_, V>, CopyFn<V>)>,
{
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        self.at_root(cx, |this, cx| match (cx.tag, notice.head.phase) {
            (WAY, Phase::Final) => this.mark(cx, Dirt::Changed),
            (WAY, Phase::Silent) if notice.head.manual => this.will = this.will.max(Will::Open),
            (WAY, Phase::Silent) => this.mark(cx, Dirt::Silent),
            (WAY, Phase::Prior) => this.pass(cx, &Notice::new(Head::new(Topic::NONE, 0, Phase::Prior), &())),
            (tag, _) if SINK_TAGS.contains(&tag) => this.sink.hear(cx, notice),
            (tag, _) if tag != this.leaf_tag => {}
            // The sink has yet to see this leaf, so it needs the whole value.
            (_, Phase::Final) if this.will == Will::Moved => this.mark(cx, Dirt::Changed),
            _ if this.will == Will::Moved => {}
            // The path came here after the leaf's `will_change`.
            (_, Phase::Final)
                if notice.head.manual && this.wants.has(Wants::NEW) && notice.get::<()>().is_some() =>
            {
                this.mark(cx, Dirt::Missed)
            }
            (_, Phase::Silent) if this.wants.has(Wants::REREADS) && notice.get::<()>().is_some() => {
                this.reread_leaf(cx, notice.head)
            }
            _ if !notice.head.batched && this.dirt == Dirt::Clean && this.waiting.is_empty() => {
                this.pass(cx, notice)
            }
            // The sink makes up the prior notice for whichever change it gets in the end.
            (_, Phase::Prior) => {}
            (_, Phase::Silent) if notice.get::<()>().is_some() => {}
            _ => {
                this.waiting.push(notice.to_record());
                cx.schedule(Stage::Settle);
            }
        });
    }

    fn pass_plain(&mut self, host: &AnyObject, payload: AnyLabelled<'_>, tag: u32) -> bool {
        self.is_calm() && tag == self.leaf_tag && self.sink.hear_plain(host, payload)
    }

    fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        // A sink that rereads has links of its own, and the key may be one of those.
        let calm = self.is_calm() && !self.wants.has(Wants::REREADS);
        if calm {
            self.rewire(&Cx::new(host, id, WAY), Dirt::Changed);
        }
        calm
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        if cx.tag == WAY {
            self.mark(cx, Dirt::Changed);
        } else if [self.leaf_tag, ROOT, Cx::UNTAGGED].contains(&cx.tag) {
            self.mark(cx, Dirt::Missed);
        } else if SINK_TAGS.contains(&cx.tag) {
            self.sink.missed(cx);
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        self.at_root(cx, |this, cx| {
            match mem::take(&mut this.dirt) {
                Dirt::Clean => {}
                dirt => this.rewire(cx, dirt),
            }
            if this.waiting.is_empty() {
                return this.sink.settle(cx);
            }
            for record in mem::take(&mut this.waiting).iter().take_while(|_| cx.is_live()) {
                guarded(|| this.pass(cx, &record.notice()));
            }
        });
    }
}
