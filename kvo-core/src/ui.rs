//! Running, on a UI thread, the notifications that other threads left for it.

use crate::{dispatch, mailbox};
use std::sync::Arc;

/// Sets how to wake this thread when another one leaves notifications for it, replacing any earlier way.
///
/// `wake` is called on the writing thread, once until the next [`run_pending`]. It should only ask the event loop
/// for another turn: request a repaint, or send on a proxy or channel.
pub fn on_pending(wake: impl Fn() + Send + Sync + 'static) {
    mailbox::set_waker(Arc::new(wake));
}

/// Delivers what other threads wrote to this thread's local observers. Returns whether anything was waiting.
///
/// Local observers are those added with [`observe_local`](crate::Handle::observe_local), effects that are not
/// `Send`, and the paths and computed keys of local objects. Each keeps up to 256 waiting changes; one that falls
/// further behind hears a single change to the current value instead. An observed object lives until its waiting
/// changes are delivered. When a thread ends, its local observers of thread-safe objects are removed.
///
/// ```
/// # use kvo_core::prelude::*;
/// # use std::{cell::Cell, rc::Rc};
/// #[derive(Observable)]
/// struct Job { percent: u8 }
///
/// let job = JobRef::new(Job { percent: 0 });
/// let bar = Rc::new(Cell::new(0));
/// let shown = bar.clone();
/// let _watch = job.observe_local(key_path!(Job.percent), move |_, percent| shown.set(*percent));
///
/// std::thread::scope(|threads| drop(threads.spawn(|| job.set_percent(40))));
/// assert_eq!(bar.get(), 0);
/// run_pending();
/// assert_eq!(bar.get(), 40);
/// ```
pub fn run_pending() -> bool {
    let letters = mailbox::collect();
    let any = !letters.is_empty();
    dispatch::deferring(|| letters.into_iter().for_each(dispatch::guarded));
    any
}
