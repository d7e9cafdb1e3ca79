//! Ways to see panics, drops and hangs.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

/// Runs `body`, which must panic, and returns the panic's message.
#[track_caller]
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(body)) else {
        panic!("expected a panic");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a text").to_string(),
    }
}

/// Runs a closure when dropped.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Runs `body` on a thread with a 256 KiB stack, and fails instead of hanging.
#[track_caller]
pub fn watchdog(body: impl FnOnce() + Send + 'static) {
    let (running, finished) = channel::<()>();
    let worker = thread::Builder::new()
        .name(thread::current().name().unwrap_or("test").into())
        .stack_size(256 << 10)
        .spawn(move || {
            let _running = running;
            body();
        })
        .expect("a thread");
    let outcome = finished.recv_timeout(Duration::from_secs(120));
    assert_ne!(outcome, Err(RecvTimeoutError::Timeout), "the test hangs");
    if let Err(payload) = worker.join() {
        resume_unwind(payload);
    }
}
