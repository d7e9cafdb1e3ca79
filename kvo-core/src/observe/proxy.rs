//! Errands: delivering another thread's batched change or initial notice, and that thread's wait for all that comes
//! of it.
//!
//! A thread waits only when it has nothing else queued, so it has ended its own errands and no cycle can form.

use super::wait::{Wait, ring};
use crate::dispatch::{self, Stage, Task};
use crate::raw::{AnyObject, Books};

/// Notes that this thread runs the job with this ticket, until what its observers write has been delivered too.
pub(super) fn begin(books: &mut Books<'_, '_>, ticket: u64) {
    fn end(object: &AnyObject, ticket: u64) {
        let mut books = object.books();
        books.errands.remove(&ticket);
        ring(books);
    }
    books.errands.insert(ticket);
    dispatch::schedule(Stage::Last, Task::new(books.object(), end, ticket));
}

/// Has the outermost write wait for the errands that the jobs `before` this ticket turn into.
pub(super) fn await_errands(object: &AnyObject, before: u64) {
    fn wait(object: &AnyObject, before: u64) {
        let mut wait = Wait::default();
        loop {
            let mut books = object.books();
            if books.errands.first().is_none_or(|&ticket| ticket >= before) || books.backlog.is_stalled() {
                return;
            }
            if wait.is_over(0) {
                // Their threads are stuck elsewhere, and later batches need not find that out again.
                return books.errands.retain(|&ticket| ticket >= before);
            }
            wait.pause(books);
        }
    }
    dispatch::schedule(Stage::Wait, Task::new(object, wait, before));
}
