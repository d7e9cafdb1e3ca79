//! The primitives of every ordinary build.

pub(crate) use parking_lot::{Condvar, Mutex, RawMutex, RawRwLock};
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
pub(crate) use std::thread::{LocalKey, sleep};
pub(crate) use std::thread_local;
pub(crate) use std::time::Instant;

/// Most deliveries are short, so a waiter [`relax`]es this many times before it sleeps.
pub(crate) const SPINS: u32 = 32;

/// Spins for a moment. Yielding would give a whole time slice to any busy process, while other writers wait behind us.
pub(crate) fn relax() {
    (0..16).for_each(|_| std::hint::spin_loop());
}
