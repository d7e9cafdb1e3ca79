//! Telling which of two values is the more recent, however many bindings each has come through.

use crate::dispatch::{self, Stage, Task};
use crate::pause;
use crate::raw::AnyObject;
use crate::sync::thread_local;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The distance between fresh stamps. Those of corrections lie in between.
const TICK: u64 = 256;

/// How many fresh stamps there have been.
static CLOCK: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// Set while this thread delivers what a binding wrote.
    static CARRIED: Cell<Option<Stamp>> = const { Cell::new(None) };
}

/// When a value was first written. Its copies have the same stamp.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(u64);

/// What the arrival of a notice tells about the age of its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Heard {
    pub(super) stamp: Stamp,
    /// A binding made the write.
    pub(super) is_copy: bool,
}

impl Heard {
    /// For the notice that is being delivered.
    #[inline]
    pub(super) fn now() -> Self {
        let carried = CARRIED.with(Cell::get);
        Self { stamp: carried.unwrap_or_else(Stamp::fresh), is_copy: carried.is_some() }
    }
}

impl Stamp {
    /// Later than every other.
    #[inline]
    pub(super) fn fresh() -> Self {
        Self((CLOCK.fetch_add(1, Relaxed) + 1) * TICK)
    }

    /// The last that was fresh.
    #[inline]
    pub(super) fn now() -> Self {
        Self(CLOCK.load(Relaxed) * TICK)
    }

    /// Only just later than this one, so that a correction beats what it corrects but no later write.
    pub(super) fn corrected(self) -> Self {
        CLOCK.fetch_max((self.0 + 1) / TICK, Relaxed);
        Self(self.0 + 1)
    }

    pub(super) fn is_correction(self) -> bool {
        !self.0.is_multiple_of(TICK)
    }

    /// Has the notices of `write` heard with this stamp, whichever keys they are about. Deliveries must be paused.
    ///
    /// They are queued between two tasks that set and clear it, and what observers write in response comes after both.
    /// If nothing was queued, the notice that led to the write has the stamp too, for those who have yet to hear it.
    #[inline(always)]
    pub(super) fn carry<R>(self, object: &AnyObject, write: impl FnOnce() -> R) -> R {
        struct Clear<'a>(&'a AnyObject);

        impl Drop for Clear<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                run_in_order(self.0, |_, _| _ = CARRIED.with(Cell::take), 0);
            }
        }

        run_in_order(object, |_, stamp| CARRIED.with(|carried| carried.set(Some(Self(stamp)))), self.0);
        let _clear = Clear(object);
        write()
    }
}

/// Runs a task after the notices that are queued, which may be at once.
#[inline(always)]
fn run_in_order(object: &AnyObject, run: fn(&AnyObject, u64), argument: u64) {
    match pause::has_work() {
        true => dispatch::schedule(Stage::Deliver, Task::new(object, run, argument)),
        false => run(object, argument),
    }
}
