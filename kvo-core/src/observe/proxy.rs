//! Delivering another thread's batched change, and that thread's wait for all that comes of it.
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
    schedule(books, Stage::Last, end, ticket);
}

/// Has the outermost write wait for the errands that the jobs queued so far turn into.
pub(super) fn await_errands(books: &Books<'_, '_>) {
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
    schedule(books, Stage::Wait, wait, books.backlog.next_ticket());
}

fn schedule(books: &Books<'_, '_>, stage: Stage, run: fn(&AnyObject, u64), argument: u64) {
    dispatch::schedule(stage, Task { object: books.object().clone(), run, argument, key: None });
}
