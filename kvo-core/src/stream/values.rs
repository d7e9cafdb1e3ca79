//! The stream that holds one value: the latest.

use super::channel::{Buffer, Receiver, Sender, stream};
use crate::change::{Change, Options};
use crate::model::{IsA, Reference};
use crate::notice::{CopyFn, Cut, Head, Notice, Payload, Phase, Replaced, SameFn, Swap, Topic, Wants};
use crate::observe::{Cx, Listener};
use crate::path::{KeyPath, Reach, Traits};
use crate::raw::{AnyLabelled, AnyObject};
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll};

/// The stream of [`Streams::values`](super::Streams::values).
#[must_use = "a stream does nothing unless it is polled"]
pub struct Values<V>(Receiver<Latest<V>>);

stream!(Values<V> => V);

/// The future of [`Streams::wait_for`](super::Streams::wait_for).
#[must_use = "a future does nothing unless it is awaited"]
#[derive(Debug)]
pub struct WaitFor<V>(Values<V>);

impl<V> Future for WaitFor<V> {
    type Output = Option<V>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<V>> {
        self.0.0.poll(cx)
    }
}

struct Latest<V> {
    value: Option<V>,
    unread: bool,
    /// Set if the value stays after it is read: to replay edits on, or to compare the next one with.
    keep: Option<CopyFn<V>>,
}

impl<V> Buffer for Latest<V> {
    type Item = V;

    #[inline]
    fn is_empty(&self) -> bool {
        !self.unread
    }

    #[inline]
    fn pop(&mut self) -> Option<V> {
        if !mem::take(&mut self.unread) {
            return None;
        }
        match self.keep {
            Some(copy) => self.value.as_ref().map(copy),
            None => self.value.take(),
        }
    }
}

/// Keeps [`Latest`] up to date. It replays edits there, so a collection is copied once per poll and not per edit.
struct Feed<P: KeyPath> {
    sender: Sender<Latest<P::Value>>,
    /// For a `distinct` key whose setter has not already compared.
    same: Option<SameFn<P::Leaf>>,
}

impl<P: KeyPath<Leaf: Clone>> Feed<P> {
    fn take_in(&self, notice: &Notice<'_>) {
        let is_news = notice.head.phase == Phase::Final && !notice.head.more;
        let leaf = notice.get::<Replaced<P::Leaf>>().and_then(|replaced| replaced.new.as_ref());
        if leaf.is_some() || notice.get::<Cut>().is_some() {
            self.replace(leaf, |previous| {
                is_news && (notice.head.continues || !self.repeats(previous, leaf))
            });
        } else if let Some(edit) = notice.payload.edit() {
            self.sender.send(|latest| {
                latest.unread |= is_news;
                latest.value.as_mut().and_then(P::Reach::leaf_mut).map(|mirror| edit.apply_to(mirror))
            });
        }
    }

    #[inline(always)]
    fn replace(&self, leaf: Option<&P::Leaf>, is_news: impl FnOnce(Option<&P::Value>) -> bool) {
        let value = P::Reach::wrap(leaf.cloned());
        self.sender.send(|latest| {
            latest.unread |= is_news(latest.value.as_ref());
            mem::replace(&mut latest.value, value)
        });
    }

    #[inline]
    fn repeats(&self, previous: Option<&P::Value>, leaf: Option<&P::Leaf>) -> bool {
        self.same.zip(previous).is_some_and(|(same, previous)| match (P::Reach::leaf(previous), leaf) {
            (Some(previous), Some(leaf)) => same(previous, leaf),
            (previous, leaf) => previous.is_none() && leaf.is_none(),
        })
    }
}

impl<P: KeyPath<Leaf: Clone>> Listener for Feed<P> {
    fn start(&mut self, value: Box<dyn Payload>) {
        self.take_in(&Notice::new(Head::new(Topic::NONE, 0, Phase::Final), &*value));
    }

    fn hear_plain(&mut self, _: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        let leaf = payload.downcast::<Swap<P::Leaf>>().map(|swap| &swap.new);
        leaf.filter(|_| self.same.is_none()).map(|leaf| self.replace(Some(leaf), |_| true)).is_some()
    }

    fn hear(&mut self, _: &Cx<'_>, notice: &Notice<'_>) {
        self.take_in(notice);
    }
}

/// Clones a path's value, which is its leaf or an `Option` of it.
pub(super) fn copy<P: KeyPath<Leaf: Clone>>(value: &P::Value) -> P::Value {
    P::Reach::wrap(P::Reach::leaf(value).cloned()).expect("only an optional path lacks its leaf")
}

#[track_caller]
pub(super) fn values<H, P>(handle: &H, path: P) -> Values<P::Value>
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let Traits { same, is_collection, is_derived, .. } = path.traits();
    let same = same.filter(|_| is_derived);
    let keep = (is_collection || same.is_some()).then_some(copy::<P> as CopyFn<P::Value>);
    let (sender, receiver) = Receiver::open(Latest { value: None, unread: false, keep });
    let wants = if is_collection { Wants::SILENT } else { Wants::WHOLE };
    Values(receiver.connect(super::attach(handle, path, wants, Feed::<P> { sender, same })))
}

#[track_caller]
pub(super) fn wait_for<H, P>(
    handle: &H,
    path: P,
    mut predicate: impl FnMut(&P::Value) -> bool + 'static,
) -> WaitFor<P::Value>
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let (sender, receiver) = Receiver::open(Latest { value: None, unread: false, keep: None });
    let observer = move |_: &H, change: &Change<'_, P::Value>| {
        if let Some(value) = change.new_value().filter(|value| predicate(value)).map(copy::<P>) {
            change.stop_observing();
            sender.send(|latest| (latest.value, latest.unread) = (Some(value), true));
        }
    };
    WaitFor(Values(receiver.connect(super::observe(handle, path, Options::INITIAL | Options::NEW, observer))))
}
