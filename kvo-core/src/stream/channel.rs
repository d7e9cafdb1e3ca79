//! A buffer that a listener fills and a stream empties.

use crate::dispatch::deferring;
use crate::observe::Subscription;
use crate::sync::Mutex;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

/// What waits to be read.
pub(super) trait Buffer {
    type Item;

    fn is_empty(&self) -> bool;

    fn pop(&mut self) -> Option<Self::Item>;
}

struct State<B> {
    buffer: B,
    /// Present only while the reader waits, so a write wakes it once.
    waker: Option<Waker>,
    closed: bool,
}

/// The listener's end. Dropping it, as the object does when it goes, ends the stream.
pub(super) struct Sender<B>(Arc<Mutex<State<B>>>);

pub(super) struct Receiver<B> {
    state: Arc<Mutex<State<B>>>,
    _listener: Subscription,
}

impl<B: Buffer> Sender<B> {
    /// Changes the buffer. `fill` returns what it displaced, so that no value is dropped under the lock.
    #[inline]
    pub(super) fn send<R>(&self, fill: impl FnOnce(&mut B) -> R) {
        let mut state = self.0.lock();
        let _displaced = fill(&mut state.buffer);
        let waker = if state.buffer.is_empty() { None } else { state.waker.take() };
        drop(state);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<B> Drop for Sender<B> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.closed = true;
        let waker = state.waker.take();
        drop(state);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<B: Buffer> Receiver<B> {
    /// Both ends. The caller adds a listener that owns the sender, and [connects](Unconnected::connect) it.
    pub(super) fn open(buffer: B) -> (Sender<B>, Unconnected<B>) {
        let state = Arc::new(Mutex::new(State { buffer, waker: None, closed: false }));
        (Sender(state.clone()), Unconnected(state))
    }

    #[inline]
    pub(super) fn poll(&self, cx: &Context<'_>) -> Poll<Option<B::Item>> {
        // A value's `Clone` may write objects, and those writes must not be delivered under the lock.
        deferring(|| self.poll_locked(cx))
    }

    #[inline]
    fn poll_locked(&self, cx: &Context<'_>) -> Poll<Option<B::Item>> {
        let mut state = self.state.lock();
        let item = state.buffer.pop();
        if item.is_some() || state.closed {
            return Poll::Ready(item);
        }
        if !state.waker.as_ref().is_some_and(|waker| waker.will_wake(cx.waker())) {
            // It may be the last owner of a task, and so of anything.
            let _previous = state.waker.replace(cx.waker().clone());
            drop(state);
        }
        Poll::Pending
    }
}

pub(super) struct Unconnected<B>(Arc<Mutex<State<B>>>);

impl<B> Unconnected<B> {
    pub(super) fn connect(self, listener: Subscription) -> Receiver<B> {
        Receiver { state: self.0, _listener: listener }
    }
}

/// Implements `Stream` and `Debug` for a wrapper of a [`Receiver`].
macro_rules! stream {
    ($name:ident<$parameter:ident $(: $bound:path)?> => $item:ty) => {
        impl<$parameter $(: $bound)?> futures_core::Stream for $name<$parameter> {
            type Item = $item;

            #[inline]
            fn poll_next(
                self: std::pin::Pin<&mut Self>,
                cx: &mut std::task::Context<'_>,
            ) -> std::task::Poll<Option<$item>> {
                self.0.poll(cx)
            }
        }

        impl<$parameter $(: $bound)?> std::fmt::Debug for $name<$parameter> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(super) use stream;
