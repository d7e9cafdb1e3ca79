//! The change record: the one form in which every listener hears of a write.

use crate::edit::{ChangeKind, Collection, Edit, Span, VisitItem};
use crate::raw::Tagged;
use std::any::Any;
use std::mem;
use std::ops::{BitOr, Range};
use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) type CopyFn<V> = fn(&V) -> V;
pub(crate) type SameFn<V> = fn(&V, &V) -> bool;

/// What a listener is subscribed to, on one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Topic(u32);

impl Topic {
    /// Nothing of the object's own. The listener hears only what is forwarded to it.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const DEALLOC: Self = Self(1);
    pub(crate) const ANY_KEY: Self = Self(2);
    const FIRST_KEY: u32 = 3;

    #[inline(always)]
    pub(crate) const fn key(index: u32) -> Self {
        Self(Self::FIRST_KEY + index)
    }

    #[inline]
    pub(crate) fn key_index(self) -> Option<u32> {
        self.0.checked_sub(Self::FIRST_KEY)
    }

    /// A dense position, for tables.
    #[inline(always)]
    pub(crate) fn position(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn at(position: usize) -> Self {
        Self(position as u32)
    }
}

/// What a listener needs from writers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wants(pub(crate) u8);

impl Wants {
    pub(crate) const NOTHING: Self = Self(0);
    pub(crate) const CHANGES: Self = Self(Phase::Final as u8);
    pub(crate) const PRIOR: Self = Self(Phase::Prior as u8);
    pub(crate) const SILENT: Self = Self(Phase::Silent as u8);
    pub(crate) const NEW: Self = Self(8);
    pub(crate) const OLD: Self = Self(16);
    /// It wants values and keeps no mirror, so edits must reach it as whole values.
    pub(crate) const WHOLE: Self = Self(32);
    /// It reads the key again rather than trusting the notice.
    pub(crate) const REREADS: Self = Self(64);
    /// It keeps every change, so none may be dropped while it waits for the listener's thread.
    pub(crate) const EVERY: Self = Self(128);

    /// Whether any of `other` is wanted.
    #[inline(always)]
    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it looks at neither values nor edits.
    #[inline(always)]
    pub(crate) fn only_rereads(self) -> bool {
        self.has(Self::REREADS) && !self.has(Self::NEW | Self::OLD)
    }

    /// Whether it is told of changes but not their values, and what it reads instead is not tracked.
    pub(crate) fn looks_for_itself(self) -> bool {
        !self.has(Self::NEW | Self::OLD | Self::REREADS)
    }

    #[inline(always)]
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NOTHING }
    }
}

impl BitOr for Wants {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Each is heard only by the listeners that want it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Final = 1,
    Prior = 2,
    /// Users are not told. With no value: a silent write happened. With one: a mirror should start again from it.
    Silent = 4,
}

/// Who is writing. What observers write in response inherits it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin(pub(crate) u32);

impl Origin {
    /// One that nobody else writes with.
    pub(crate) fn fresh() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1)
    }
}

/// Everything about a change except its values.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    /// Counts the object's writes. A listener hears those that began after it subscribed.
    pub(crate) seq: u64,
    pub(crate) topic: Topic,
    pub(crate) origin: Origin,
    pub(crate) phase: Phase,
    /// A prior notice is still owed, and goes out first.
    pub(crate) owes_prior: bool,
    /// Part of a batch, so related changes may still be on their way.
    pub(crate) batched: bool,
    /// The same write or batch changed this key before.
    pub(crate) continues: bool,
    /// The same write or batch changes this key again.
    pub(crate) more: bool,
    /// From `did_change`, so it lands later than `seq` says. On a silent notice: from `will_change`.
    pub(crate) manual: bool,
    /// A `distinct` key ended at its old value. After a batch, those who reread are told even so: another thread may have
    /// shown them the interim.
    pub(crate) void: bool,
    /// Mirrors of the key had missed a silent write, so they need the value even if the change turns out void.
    pub(crate) stale: bool,
}

impl Head {
    #[inline(always)]
    pub(crate) const fn new(topic: Topic, seq: u64, phase: Phase) -> Self {
        let origin = Origin(0);
        Self {
            seq,
            topic,
            origin,
            phase,
            owes_prior: false,
            batched: false,
            continues: false,
            more: false,
            manual: false,
            void: false,
            stale: false,
        }
    }
}

/// The values of a change. `()` is a change with none.
pub(crate) trait Payload: Any {
    /// An owned copy.
    fn share(&self) -> Box<dyn Payload>;

    /// An edit, as [`Collection::fit`] restates it for this collection.
    fn fitted(&self, _collection: &dyn Any) -> Option<Box<dyn Payload>> {
        None
    }

    /// The old and the new whole value, as far as they were recorded.
    fn values(&self) -> [Option<&dyn Any>; 2] {
        [None, None]
    }

    fn edit(&self) -> Option<&dyn AnyEdit> {
        None
    }

    /// What it takes to undo the change: its old value alone, or the inverse edit.
    fn undoing(&self) -> Option<Box<dyn Payload>> {
        None
    }

    fn old_mut(&mut self) -> Option<&mut dyn Any> {
        None
    }

    /// Takes over the new value of a later change, if both set the whole value.
    fn absorb(&mut self, _later: &mut dyn Payload) -> bool {
        false
    }

    /// Whether it sets a `distinct` key to the value that it had.
    fn is_void(&self) -> bool {
        false
    }
}

impl Payload for () {
    fn share(&self) -> Box<dyn Payload> {
        Box::new(())
    }
}

/// A path no longer reaches its end.
pub(crate) struct Cut;

impl Payload for Cut {
    fn share(&self) -> Box<dyn Payload> {
        Box::new(Self)
    }
}

/// A whole value was set. A side that nobody wanted may be missing.
pub(crate) struct Replaced<V> {
    pub(crate) old: Option<V>,
    pub(crate) new: Option<V>,
    pub(crate) copy: Option<CopyFn<V>>,
    pub(crate) same: Option<SameFn<V>>,
}

impl<V: 'static> Payload for Replaced<V> {
    fn share(&self) -> Box<dyn Payload> {
        let copy = |value: &Option<V>| Some(self.copy?(value.as_ref()?));
        Box::new(Self { old: copy(&self.old), new: copy(&self.new), ..*self })
    }

    fn values(&self) -> [Option<&dyn Any>; 2] {
        [&self.old, &self.new].map(|value| value.as_ref().map(|value| value as &dyn Any))
    }

    fn undoing(&self) -> Option<Box<dyn Payload>> {
        Some(Box::new(Self { old: Some(self.copy?(self.old.as_ref()?)), new: None, ..*self }))
    }

    fn old_mut(&mut self) -> Option<&mut dyn Any> {
        self.old.as_mut().map(|old| old as _)
    }

    fn absorb(&mut self, later: &mut dyn Payload) -> bool {
        (later as &mut dyn Any)
            .downcast_mut::<Self>()
            .map(|later| mem::swap(&mut self.new, &mut later.new))
            .is_some()
    }

    fn is_void(&self) -> bool {
        matches!((self.same, &self.old, &self.new), (Some(same), Some(old), Some(new)) if same(old, new))
    }
}

/// A [`Replaced`] whose new value is there, as [`hear_plain`](crate::observe::Listener::hear_plain) is given it.
pub(crate) struct Swap<V> {
    pub(crate) old: Option<V>,
    pub(crate) new: V,
}

/// A collection was edited.
pub(crate) struct Edited<C: Collection>(pub(crate) C::Edit);

/// An edit, with its collection's type erased.
pub(crate) trait AnyEdit {
    fn kind(&self) -> ChangeKind;
    fn indexes(&self) -> Option<Range<usize>>;
    fn for_each_item(&self, visit: VisitItem<'_>);
    fn span(&self) -> Option<Span>;
    /// Does nothing to a value of another type.
    fn apply_to(&self, collection: &mut dyn Any);
}

impl<C: Collection> Payload for Edited<C> {
    fn share(&self) -> Box<dyn Payload> {
        Box::new(Self(self.0.clone()))
    }

    fn edit(&self) -> Option<&dyn AnyEdit> {
        Some(self)
    }

    fn undoing(&self) -> Option<Box<dyn Payload>> {
        Some(Box::new(Self(self.0.inverse())))
    }

    fn fitted(&self, collection: &dyn Any) -> Option<Box<dyn Payload>> {
        Some(Box::new(Self(collection.downcast_ref::<C>()?.fit(&self.0)?)))
    }
}

impl<C: Collection> AnyEdit for Edited<C> {
    fn kind(&self) -> ChangeKind {
        self.0.kind()
    }

    fn indexes(&self) -> Option<Range<usize>> {
        self.0.indexes()
    }

    fn span(&self) -> Option<Span> {
        self.0.span()
    }

    fn for_each_item(&self, visit: VisitItem<'_>) {
        self.0.for_each_item(visit);
    }

    fn apply_to(&self, collection: &mut dyn Any) {
        if let Some(collection) = collection.downcast_mut::<C>() {
            collection.apply(&self.0);
        }
    }
}

/// A change, borrowed from the writer's stack or from a [`Record`].
pub(crate) struct Notice<'a> {
    pub(crate) head: Head,
    pub(crate) payload: &'a dyn Payload,
    tagged: Tagged<'a>,
}

impl<'a> Notice<'a> {
    #[inline(always)]
    pub(crate) fn new(head: Head, payload: &'a dyn Payload) -> Self {
        Self { head, payload, tagged: Tagged::new(payload) }
    }

    #[inline(always)]
    pub(crate) fn get<P: Payload>(&self) -> Option<&'a P> {
        self.tagged.downcast()
    }

    pub(crate) fn to_record(&self) -> Record {
        Record { head: self.head, payload: self.payload.share() }
    }
}

/// A change that waits in a queue.
pub(crate) struct Record {
    pub(crate) head: Head,
    pub(crate) payload: Box<dyn Payload>,
}

impl Record {
    /// A change with no values.
    pub(crate) fn bare(head: Head) -> Self {
        Self { head, payload: Box::new(()) }
    }

    pub(crate) fn notice(&self) -> Notice<'_> {
        Notice::new(self.head, &*self.payload)
    }
}
