//! The stream of a collection's edits, which falls back on a reset.

use super::channel::{Buffer, Receiver, Sender, stream};
use crate::edit::Collection;
use crate::model::{IsA, Reference};
use crate::notice::{Cut, Edited, Head, Notice, Payload, Phase, Replaced, Topic, Wants};
use crate::observe::{Cx, Listener};
use crate::path::KeyPath;
use std::collections::VecDeque;
use std::mem;

/// The stream of [`Streams::edits`](super::Streams::edits).
#[must_use = "a stream does nothing unless it is polled"]
pub struct Edits<C: Collection>(Receiver<Queue<C>>);

stream!(Edits<C: Collection> => C::Edit);

struct Queue<C: Collection> {
    /// `None` once they have overflowed, until the reader takes a reset instead.
    edits: Option<VecDeque<C::Edit>>,
    capacity: usize,
    /// The contents after the latest edit, which outlive the object. `None` while the path is cut.
    mirror: Option<C>,
}

impl<C: Collection> Queue<C> {
    /// Returns the edits that overflowed.
    fn push(&mut self, edit: impl FnOnce(Option<&C>) -> C::Edit) -> Option<VecDeque<C::Edit>> {
        let overflowed = self.edits.take_if(|edits| edits.len() == self.capacity);
        if let Some(edits) = &mut self.edits {
            edits.push_back(edit(self.mirror.as_ref()));
        }
        overflowed
    }
}

impl<C: Collection> Buffer for Queue<C> {
    type Item = C::Edit;

    fn is_empty(&self) -> bool {
        self.edits.as_ref().is_some_and(VecDeque::is_empty)
    }

    fn pop(&mut self) -> Option<C::Edit> {
        if let Some(edits) = &mut self.edits {
            return edits.pop_front();
        }
        let reset = C::reset(self.mirror.as_ref());
        self.edits = Some(VecDeque::new());
        Some(reset)
    }
}

struct Feed<C: Collection>(Sender<Queue<C>>);

impl<C: Collection> Feed<C> {
    fn take_in(&self, notice: &Notice<'_>) {
        let contents = notice.get::<Replaced<C>>().map(|replaced| replaced.new.clone());
        if let Some(contents) = contents.or(notice.get::<Cut>().map(|_| None)) {
            self.0.send(|queue| (mem::replace(&mut queue.mirror, contents), queue.push(C::reset)));
        } else if let Some(Edited(edit)) = notice.get::<Edited<C>>() {
            self.0.send(|queue| {
                if let Some(mirror) = &mut queue.mirror {
                    mirror.apply(edit);
                }
                queue.push(|_| edit.clone())
            });
        }
    }
}

impl<C: Collection> Listener for Feed<C> {
    fn start(&mut self, value: Box<dyn Payload>) {
        self.take_in(&Notice::new(Head::new(Topic::NONE, 0, Phase::Final), &*value));
    }

    fn hear(&mut self, _: &Cx<'_>, notice: &Notice<'_>) {
        self.take_in(notice);
    }
}

#[track_caller]
pub(super) fn edits<H, P>(handle: &H, path: P, capacity: usize) -> Edits<P::Leaf>
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Collection>,
{
    let (sender, receiver) = Receiver::open(Queue { edits: Some(VecDeque::new()), capacity, mirror: None });
    Edits(receiver.connect(super::attach(handle, path, Wants::SILENT, Feed(sender))))
}
