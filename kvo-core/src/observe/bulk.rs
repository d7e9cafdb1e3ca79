//! Dating atomic writes of several keys, so that an evaluation can tell that one landed between its reads.
//!
//! The data lock orders a write against the reads on either side of it, so relaxed atomics do.

use crate::raw::AnyObject;
use crate::sync::Ordering::Relaxed;
use std::sync::atomic::AtomicU64;

static BULK_WRITES: AtomicU64 = AtomicU64::new(0);

/// A point among all bulk writes to observed, thread-safe objects.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Epoch(u64);

impl Epoch {
    #[inline(always)]
    pub(crate) fn now() -> Self {
        Self(BULK_WRITES.load(Relaxed))
    }

    /// Dates a bulk write. The caller holds the object's data lock.
    pub(crate) fn note_write(object: &AnyObject) {
        if !object.is_local() && object.isa().is_notifying() {
            object.info().bulk_written.store(BULK_WRITES.fetch_add(1, Relaxed) + 1, Relaxed);
        }
    }

    pub(crate) fn precedes_write_to(self, object: &AnyObject) -> bool {
        object.info().bulk_written.load(Relaxed) > self.0
    }
}
