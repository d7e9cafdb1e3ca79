//! Adding each sort of observer to each path.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

use futures_lite::{Stream, StreamExt};
use kvo_core::prelude::*;
use kvo_core::{IsA, Reference};

use super::actions::called;
use super::objects::*;
use crate::expect::{Heard, Moment, Sort};
use crate::model::Key;

type Kind = <NodeRef as Reference>::Kind;

/// What keeps an observer registered.
pub enum Guard {
    Observation(Observation),
    Stream(Reader),
}

/// An observer's index in the model. Its callback owns a clone, which shows when that is dropped.
pub type Ticket = Arc<usize>;

pub struct Request {
    pub ticket: Ticket,
    pub sort: Sort,
    pub options: Options,
}

pub fn add_to_node(node: &NodeRef, path: &[Key], request: Request) -> Guard {
    use Key::*;
    match path {
        [Value] => add(node, key_path!(Node.value), request),
        [Mode] => add(node, key_path!(Node.mode), request),
        [Text] => add(node, key_path!(Node.text), request),
        [Items] => add_to_list(node, key_path!(Node.items), request),
        [Total] => add(node, key_path!(Node.total), request),
        [Parity] => add(node, key_path!(Node.parity), request),
        [Next, Value] => add(node, key_path!(Node.next.value), request),
        [Next, Mode] => add(node, key_path!(Node.next.mode), request),
        [Next, Items] => add_to_list(node, key_path!(Node.next.items), request),
        [Next, Total] => add(node, key_path!(Node.next.total), request),
        [Peer, Value] => add(node, key_path!(Node.peer.value), request),
        [Peer, Items] => add_to_list(node, key_path!(Node.peer.items), request),
        [Pick, Value] => add(node, key_path!(Node.pick.value), request),
        [Next, Next, Value] => add(node, key_path!(Node.next.next.value), request),
        [Peer, Next, Text] => add(node, key_path!(Node.peer.next.text), request),
        [Next, Peer, Parity] => add(node, key_path!(Node.next.peer.parity), request),
        _ => panic!("no key path for {path:?}"),
    }
}

pub fn add_to_frame(frame: &FrameRef, path: &[Key], request: Request) -> Guard {
    use Key::*;
    match path {
        [Next, Value] => add(frame, key_path!(Frame.node.value), request),
        [Next, Mode] => add(frame, key_path!(Frame.node.mode), request),
        [Next, Text] => add(frame, key_path!(Frame.node.text), request),
        [Next, Items] => add_to_list(frame, key_path!(Frame.node.items), request),
        [Next, Total] => add(frame, key_path!(Frame.node.total), request),
        [Next, Next, Value] => add(frame, key_path!(Frame.node.next.value), request),
        _ => panic!("no key path for {path:?}"),
    }
}

fn add_to_list<H, P>(root: &H, path: P, request: Request) -> Guard
where
    H: Reference<Kind = Kind> + IsA<H>,
    P: KeyPath<Root = H, Leaf = Vec<usize>, Value: Readable + Send>,
{
    match request.sort {
        Sort::Edits => Guard::Observation(
            root.observe_edits(path, move |_, edit| called(&request.ticket, Heard::Edit(edit.clone()), None)),
        ),
        Sort::EditStream => {
            let capacity = [1, 2, usize::MAX][*request.ticket % 3];
            Reader::guard(root.edits(path, capacity).map(Heard::Edit))
        }
        _ => add(root, path, request),
    }
}

fn add<H, P>(root: &H, path: P, Request { ticket, sort, options }: Request) -> Guard
where
    H: Reference<Kind = Kind> + IsA<H>,
    P: KeyPath<Root = H, Leaf: Clone, Value: Readable + Send>,
{
    let latest = |value: &P::Value| Heard::Change(Moment::Final, None, Some(value.reading()));
    Guard::Observation(match sort {
        Sort::Observe => root.observe(path, move |_, value| called(&ticket, latest(value), None)),
        Sort::AddObserver => root.add_observer(path, options, move |_, change| changed(&ticket, change)),
        Sort::AddLocalObserver => {
            root.add_local_observer(path, options, move |_, change| changed(&ticket, change))
        }
        Sort::ByString => root
            .add_observer_for_key_path(path.as_str(), options, move |_, change| changed(&ticket, change))
            .unwrap(),
        Sort::Effect => {
            let root = root.downgrade();
            effect(move || {
                let value = root.upgrade().and_then(|root| root.get(path).reading());
                untracked(|| called(&ticket, Heard::Run(value), None));
            })
        }
        Sort::ValueStream => return Reader::guard(root.values(path).map(move |value| latest(&value))),
        Sort::ChangeStream => {
            return Reader::guard(root.changes(path, usize::MAX).map(|change| {
                let Transition { old, new } = change.unwrap();
                Heard::Change(Moment::Final, Some(old.reading()), Some(new.reading()))
            }));
        }
        Sort::Edits | Sort::EditStream => panic!("{} is not a list", path.as_str()),
    })
}

fn changed<V: Readable>(ticket: &Ticket, change: &Change<'_, V>) {
    let moment = match (change.is_initial(), change.is_prior()) {
        (true, _) => Moment::Initial,
        (_, true) => Moment::Prior,
        _ => Moment::Final,
    };
    let [old, new] = [change.old_value(), change.new_value()].map(|value| value.map(V::reading));
    called(ticket, Heard::Change(moment, old, new), Some(&|| change.stop_observing()));
}

/// A stream, with the task that reads it.
pub struct Reader {
    stream: Pin<Box<dyn Stream<Item = Heard>>>,
    woken: Arc<Woken>,
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Reader {
    fn guard(stream: impl Stream<Item = Heard> + 'static) -> Guard {
        Guard::Stream(Self { stream: Box::pin(stream), woken: Arc::new(Woken(true.into())) })
    }

    /// The items that are ready, and whether the stream has ended.
    pub fn drain(&mut self) -> Result<(Vec<Heard>, bool), String> {
        let (was_woken, waker) = (self.woken.0.swap(false, Relaxed), Waker::from(self.woken.clone()));
        let mut items = Vec::new();
        while let Poll::Ready(item) = self.stream.as_mut().poll_next(&mut Context::from_waker(&waker)) {
            ensure!(was_woken, "the stream has {item:?}, but did not wake its task");
            let Some(item) = item else { return Ok((items, true)) };
            items.push(item);
        }
        Ok((items, false))
    }
}
