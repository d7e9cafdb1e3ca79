//! The primitives that threads share in the engine, named in one place.

pub(crate) use parking_lot::{Condvar, Mutex, RawMutex, RawRwLock};
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
pub(crate) use std::thread::{LocalKey, yield_now};
pub(crate) use std::thread_local;
