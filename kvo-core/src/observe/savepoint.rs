//! Discarding the changes that a batch holds, when the writes behind them have been taken back.
//!
//! Silence is right only if the key has its old value again and no listener has seen another. In any doubt the changes
//! stay, and observers hear the write and its reversal.

use super::backlog::Job;
use super::jobs;
use super::{Address, Ledger};
use crate::class::KeyInfo;
use crate::dispatch::guarded;
use crate::mailbox::ThreadId;
use crate::notice::{Phase, Record, Topic, Wants};
use crate::raw::{AnyObject, Scoped, with_local};
use crate::sync::thread_local;
use crate::value::Alike;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

thread_local! {
    static CURRENT: Scoped<Savepoint> = const { Scoped::new() };
}

#[derive(Default)]
struct Savepoint {
    /// What it needs from writers. While that is nothing, it notes no write.
    wants: Cell<Wants>,
    /// The address of the object whose writes are [`paired`] at present, and what each of them counts for.
    pairing: Cell<(usize, isize)>,
    marks: RefCell<HashMap<(usize, Topic), Mark>>,
}

/// How the ledger had one key before the savepoint's first write to it.
struct Mark {
    object: AnyObject,
    /// The number of that write.
    seq: u64,
    held: usize,
    notified: u64,
    resynced: u64,
    announced: bool,
    /// An earlier change of the object was still being delivered.
    was_busy: bool,
    /// The paired writes since, less their reversals. `None` after any other write.
    unreversed: Option<isize>,
}

/// Runs `f`, which returns whether its writes stand. If not, it has taken them back. The caller holds a batch.
pub(crate) fn tentatively(f: impl FnOnce() -> bool) {
    let savepoint = Savepoint::default();
    with_current(|outer| savepoint.wants.set(outer.wants.get()));
    let stands = with_local(&CURRENT, |current| current.set(Some(&savepoint), f));
    for (place @ (_, topic), mark) in savepoint.marks.take() {
        if !stands {
            mark.discard(topic);
        }
        with_current(|outer| {
            let mut marks = outer.marks.borrow_mut();
            match marks.get_mut(&place) {
                Some(earlier) => earlier.count(mark.unreversed),
                None => _ = marks.insert(place, mark),
            }
        });
    }
}

fn with_current<R>(f: impl FnOnce(&Savepoint) -> R) -> Option<R> {
    with_local(&CURRENT, |current| current.get(|savepoint| savepoint.map(f)))
}

/// Has the writes from now on noted. Unless they will be reversed `exactly`, their old values tell whether they were.
pub(crate) fn expect_reversal(exactly: bool) {
    with_current(|this| this.wants.set(this.wants.get() | Wants::CHANGES | Wants::OLD.when(!exactly)));
}

/// Runs `f`, each of whose writes to `object` can be undone exactly or, `in_reverse`, undoes one of those.
pub(crate) fn paired(object: &AnyObject, in_reverse: bool, f: impl FnOnce()) {
    with_current(|this| this.pairing.set((object.address(), if in_reverse { -1 } else { 1 })));
    f();
    with_current(|this| this.pairing.take());
}

/// Call before a write is numbered. Returns what it has to record besides what listeners want.
#[inline(never)]
pub(super) fn note(object: &AnyObject, ledger: &mut Ledger, topic: Topic) -> Wants {
    let note = |this: &Savepoint| {
        if this.wants.get() == Wants::NOTHING {
            return Wants::NOTHING;
        }
        let (mut marks, place) = (this.marks.borrow_mut(), (object.address(), topic));
        // A write that changed nothing, or was discarded, has put `notified` back.
        if marks.get(&place).is_none_or(|mark| ledger.trail(topic).notified < mark.seq) {
            marks.insert(place, Mark::new(object, ledger, topic));
        }
        let (paired, step) = this.pairing.get();
        marks.entry(place).and_modify(|mark| mark.count((paired == object.address()).then_some(step)));
        this.wants.get().without(Wants::CHANGES)
    };
    with_current(note).unwrap_or_default()
}

impl Mark {
    fn new(object: &AnyObject, ledger: &mut Ledger, topic: Topic) -> Self {
        CLOCK.fetch_add(1, Relaxed);
        ledger.interim.get_or_insert_default();
        let (seq, state) = (ledger.seq + 1, ledger.trail(topic));
        let (held, notified, resynced) = (state.held.len(), state.notified, state.resynced);
        Self {
            object: object.clone(),
            seq,
            held,
            notified,
            resynced,
            announced: state.announced,
            was_busy: object.info().desk.is_busy(),
            unreversed: Some(0),
        }
    }

    fn count(&mut self, writes: Option<isize>) {
        self.unreversed = self.unreversed.zip(writes).map(|(earlier, later)| earlier + later);
    }

    fn discard(&self, topic: Topic) {
        // Declared before the lock, so dropped after it.
        let mut changes;
        let data = self.object.lock::<true>("");
        let mut books = data.books();
        let seen = books.interim.get_or_insert_default().seen;
        let is_seen = [seen, books.silenced, books.topic(topic).joined, books.topic(Topic::ANY_KEY).joined]
            .iter()
            .any(|&seq| seq >= self.seq);
        // A callback that is given no value calls getters instead, and may have done so on another thread.
        let mut looks = |topic| books.topic(topic).demand.any(Wants::looks_for_itself);
        let may_have_looked =
            !self.object.is_local() && (looks(topic) || self.was_busy && looks(Topic::ANY_KEY));
        // The first change is missing if it was merged into an earlier one, or another thread has delivered it.
        let held = &mut books.trail(topic).held;
        let is_apart = held.get(self.held).is_some_and(|first| first.head.seq == self.seq);
        let is_plain =
            |Record { head, .. }: &Record| head.stale || head.phase == Phase::Final && !head.manual;
        if is_seen
            || may_have_looked
            || self.announced
            || !is_apart
            || !held[self.held..].iter().all(is_plain)
        {
            return;
        }
        changes = held.split_off(self.held);
        drop(books);

        let key = self.object.isa().key_at(topic.key_index().expect("only keys are written"));
        // After a silent write several edits may be one change, and then the count proves nothing.
        let mut cancel = self.unreversed == Some(0) && !changes[0].head.stale;
        if !cancel {
            guarded(|| {
                cancel = data.lend(|data| cancel_out(&changes, key, key.field().slot(data))) == Some(true)
            });
        }
        let mut books = data.books();
        let state = books.trail(topic);
        if !cancel {
            return state.held.append(&mut changes);
        }
        (state.notified, state.resynced) = (self.notified, self.resynced);
        if let Some(last) = state.held.iter_mut().rfind(|earlier| earlier.head.phase == Phase::Final) {
            last.head.more = false;
        }
        books.interim.get_or_insert_default().note_discard();
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        CLOCK.fetch_sub(1, Relaxed);
    }
}

/// Whether the key had the value that it has `now` before the changes too, if that can be told.
fn cancel_out(changes: &[Record], key: &KeyInfo, now: &dyn Any) -> Option<bool> {
    let (field, ty, mut before) = (key.field(), key.ty?, key.access.as_ref()?.copy(now)?);
    for change in changes.iter().rev().filter(|change| change.head.phase == Phase::Final) {
        let mut undoing = change.payload.undoing()?;
        match undoing.old_mut() {
            Some(old) => field.swap(&mut *before, old),
            None => undoing.edit()?.apply_to(&mut *before),
        }
    }
    Some(match field.differ(now, now) {
        true => Alike(&ty.to_value(&*before)) == Alike(&ty.to_value(now)),
        false => !field.differ(&*before, now),
    })
}

/// Counts the marks of all threads in its low half, and their discards in the high one.
///
/// The data lock orders it against any read of a value that was taken back, so relaxed atomics do.
static CLOCK: AtomicU64 = AtomicU64::new(0);
const DISCARD: u64 = 1 << 32;

/// What evaluations and savepoints tell each other about one object.
#[derive(Default)]
pub(super) struct Interim {
    /// The last write that an evaluation is known to have come after.
    seen: u64,
    /// The latest discard, and the latest by another thread than that one's.
    discards: [Option<(ThreadId, Moment)>; 2],
}

impl Interim {
    fn note_discard(&mut self) {
        if self.discards[0].is_some_and(|(thread, _)| !thread.is_current()) {
            self.discards.swap(0, 1);
        }
        CLOCK.fetch_add(DISCARD, Relaxed);
        self.discards[0] = Some((ThreadId::current(), Moment::now()));
    }
}

/// A point among all discards.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Moment(u64);

impl Moment {
    #[inline(always)]
    pub(crate) fn now() -> Self {
        Self(CLOCK.load(Relaxed) & !(DISCARD - 1))
    }

    /// Whether anything that was read since this moment may be a value that is taken back.
    #[inline(always)]
    pub(crate) fn is_in_doubt(self) -> bool {
        CLOCK.load(Relaxed) != self.0
    }

    /// Has a listener told if the objects that it has `read` since this moment take a value back.
    pub(crate) fn bear_witness(self, listener: &Address, tag: u32, read: impl Iterator<Item = AnyObject>) {
        let mut is_too_late = false;
        for object in read {
            let ledger = &mut *object.books();
            let Some(interim) = &mut ledger.interim else { continue };
            interim.seen = ledger.seq;
            let mut discards = interim.discards.iter().flatten();
            is_too_late |= discards.any(|&(thread, moment)| !thread.is_current() && moment > self);
        }
        if let Some(host) = listener.host.upgrade().filter(|_| is_too_late) {
            jobs::post_to(&host, Job::Missed(listener.id, tag));
        }
    }
}
