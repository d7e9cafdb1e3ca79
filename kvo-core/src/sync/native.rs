//! The primitives of every ordinary build.

pub(crate) use parking_lot::{Condvar, Mutex, RawMutex, RawRwLock};
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
pub(crate) use std::thread::{LocalKey, yield_now};
pub(crate) use std::thread_local;
pub(crate) use std::time::Instant;

/// Most deliveries are short, so a waiter yields this many times before it sleeps.
pub(crate) const SPINS: u32 = 32;
