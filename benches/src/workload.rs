//! The timed loops and their checksums, shared so that every contender does the same work.
//!
//! Each loop owns a `state` (the handle, and whatever must stay alive beside it) and passes it to
//! a `step` through `black_box`. Fields start at their defaults unless a constant here says
//! otherwise.

use std::cell::Cell;
use std::hint::black_box;
use std::time::Instant;

use crate::harness::Run;

/// The value of the field that is read, and of the input that `computed` does not write.
pub const STORED: u64 = 7;

/// The values of `c` in the two objects that take turns at `a.b`. The first starts there.
pub const LEAVES: [u64; 2] = [3, 5];

const TEXT: &str = "twenty-four bytes of txt";
const _: () = assert!(TEXT.len() == 24);

/// A list is cleared at this length, so that the row times pushes and not page faults.
const LIST_LEN: u64 = 1024;

thread_local! {
    // A thread-local lets `Send` observers add to it without paying for an atomic.
    static CHECKSUM: Cell<u64> = const { Cell::new(0) };
}

/// What every observer does with the value that it is given.
#[inline]
pub fn receive(value: u64) {
    CHECKSUM.set(CHECKSUM.get().wrapping_add(value));
}

/// The general loop: `step(state, i)` must cause `expected(i)` to be received.
///
/// `i` counts up from 1 across runs, so a library that skips equal values never gets to.
pub fn checked<S: 'static>(
    mut state: S,
    expected: impl Fn(u64) -> u64 + 'static,
    mut step: impl FnMut(&mut S, u64) + 'static,
) -> Run {
    let mut next = 1;
    Box::new(move |iters| {
        let range = next..next + iters;
        next = range.end;
        CHECKSUM.set(0);
        let start = Instant::now();
        for i in range.clone() {
            step(black_box(&mut state), black_box(i));
        }
        let elapsed = start.elapsed();
        let expected = range.map(&expected).fold(0, u64::wrapping_add);
        assert_eq!(CHECKSUM.get(), expected, "wrong checksum");
        elapsed
    })
}

/// `read` returns [`STORED`].
pub fn reads<S: 'static>(state: S, read: impl Fn(&S) -> u64 + 'static) -> Run {
    Box::new(move |iters| {
        // Summed in a register: `receive` would cost more than the fastest reads.
        let mut sum = 0;
        let start = Instant::now();
        for _ in 0..iters {
            sum += read(black_box(&state));
        }
        let elapsed = start.elapsed();
        assert_eq!(sum, STORED * iters, "wrong checksum");
        elapsed
    })
}

/// Each of `observers` receives the value that `write` is given.
pub fn writes<S: 'static>(state: S, observers: u64, write: impl FnMut(&mut S, u64) + 'static) -> Run {
    checked(state, move |i| i * observers, write)
}

/// One observer receives the length of the fresh string that `write` is given.
pub fn string_writes<S: 'static>(state: S, mut write: impl FnMut(&mut S, String) + 'static) -> Run {
    let step = move |state: &mut S, _| write(state, black_box(TEXT).to_owned());
    checked(state, |_| TEXT.len() as u64, step)
}

/// One observer receives the sum of [`STORED`] and the value that `write` is given.
pub fn sum_writes<S: 'static>(state: S, write: impl FnMut(&mut S, u64) + 'static) -> Run {
    checked(state, |i| i + STORED, write)
}

/// `rewire` is given an index into [`LEAVES`], and one observer receives that leaf.
pub fn rewires<S: 'static>(state: S, mut rewire: impl FnMut(&mut S, usize) + 'static) -> Run {
    let side = |i| (i % 2) as usize;
    let step = move |state: &mut S, i| rewire(state, side(i));
    checked(state, move |i| LEAVES[side(i)], step)
}

/// `add_remove` observes a field that holds 0, then stops. Untimed calls to `write` check that no
/// observer is left.
pub fn churns<S: 'static>(
    mut state: S,
    mut add_remove: impl FnMut(&mut S) + 'static,
    mut write: impl FnMut(&mut S, u64) + 'static,
) -> Run {
    Box::new(move |iters| {
        CHECKSUM.set(0);
        let start = Instant::now();
        for _ in 0..iters {
            add_remove(black_box(&mut state));
        }
        let elapsed = start.elapsed();
        write(&mut state, 1);
        write(&mut state, 0);
        assert_eq!(CHECKSUM.get(), 0, "an observer outlived its removal");
        elapsed
    })
}

/// The object that `create` returns is dropped at once.
pub fn creates<T>(create: impl Fn() -> T + 'static) -> Run {
    checked((), |_| 0, move |(), _| drop(black_box(create())))
}

/// One observer receives each item that `push` is given, and nothing for a `clear`.
pub fn pushes<S: 'static>(
    state: S,
    mut push: impl FnMut(&mut S, u64) + 'static,
    mut clear: impl FnMut(&mut S) + 'static,
) -> Run {
    writes(state, 1, move |state, i| {
        push(state, i);
        if i % LIST_LEN == 0 {
            clear(state);
        }
    })
}

/// What this thread's observers have received since the last call.
pub fn take_checksum() -> u64 {
    CHECKSUM.take()
}
