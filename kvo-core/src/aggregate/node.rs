//! The listener that keeps a tally over a collection, and reports its result as a value that is set.
//!
//! It sits between a path's follower and the listener that presents the result. The follower brings it the
//! collection and its edits, and the changes of the members' keys, which it has linked to itself.

use super::roster::{Reader, Roster};
use super::tally::Tally;
use crate::dispatch::Stage;
use crate::key::Setter;
use crate::notice::{Cut, Head, Notice, Payload, Phase, Replaced, Topic, Wants};
use crate::observe::{Address, AnyListener, Cx, Listener};
use crate::path::{Request, SINK_TAGS};
use std::any::Any;
use std::mem;

/// One step of a change to a collection's membership.
pub(crate) enum Delta<'a, M> {
    /// Everything leaves.
    Clear,
    /// One appearance of a member joins.
    Join(&'a M),
    /// One appearance of a member leaves.
    Leave(&'a M),
}

impl<'a, M> Delta<'a, M> {
    /// For a member that an edit inserts, or else removes.
    #[inline]
    pub(crate) fn of(inserted: bool, member: &'a M) -> Self {
        if inserted { Self::Join(member) } else { Self::Leave(member) }
    }
}

/// Turns a notice's payload, which is a whole collection or an edit of one, into deltas.
pub(crate) trait Decode<M>: Fn(&dyn Payload, &mut dyn FnMut(Delta<'_, M>)) + 'static {}

impl<M, F: Fn(&dyn Payload, &mut dyn FnMut(Delta<'_, M>)) + 'static> Decode<M> for F {}

/// Turns a request for a tally's result into one for the collection, to be passed to [`follow`](crate::path::follow).
///
/// `request`'s listener hears `Replaced<T::Output>` or `Cut`, once for each write or batch.
pub(crate) fn tally<T, R, C>(
    request: Request<T::Output>,
    setter: &'static Setter<C>,
    decode: impl Decode<R::Member>,
    reader: R,
) -> Request<C>
where
    T: Tally,
    R: Reader<Operand = T::Item>,
{
    let Request { listener: sink, wants, starts, local, site, .. } = request;
    let notices = Wants::CHANGES | Wants::SILENT | Wants::PRIOR.when(wants.has(Wants::PRIOR));
    let listener = AnyListener::new(Node {
        roster: Roster::<R, T>::new(reader, notices),
        decode,
        address: None,
        is_cut: false,
        due: None,
        announced: false,
        mid_write: false,
        will_change: false,
        sink,
        wants,
        starts,
    });
    Request { listener, wants: notices | Wants::NEW | Wants::REREADS, starts: true, local, setter, site }
}

struct Node<R: Reader, T, D> {
    roster: Roster<R, T>,
    decode: D,
    address: Option<Address>,
    is_cut: bool,
    /// How the sink is to be told, if the result may have changed.
    due: Option<Phase>,
    /// A prior notice has gone out, and its change has not.
    announced: bool,
    /// More edits of the same write are on their way.
    mid_write: bool,
    /// A `will_change` is open, so the sink keeps its old value through silent writes.
    will_change: bool,
    sink: AnyListener,
    wants: Wants,
    starts: bool,
}

impl<R: Reader<Operand = T::Item>, T: Tally, D: Decode<R::Member>> Node<R, T, D> {
    fn absorb(&mut self, payload: &dyn Payload) {
        let Self { roster, address, .. } = self;
        let address = address.as_ref().expect("a follower places its sink before it starts it");
        self.is_cut = (payload as &dyn Any).is::<Cut>();
        if self.is_cut {
            return roster.clear();
        }
        (self.decode)(payload, &mut |delta| match delta {
            Delta::Clear => roster.clear(),
            Delta::Join(member) => roster.enter(address, member, 1),
            Delta::Leave(member) => roster.enter(address, member, -1),
        });
    }

    /// The result, which is worked out only for a sink that wants it.
    fn result(&mut self) -> Replaced<T::Output> {
        let tally = self.roster.refresh();
        let new = (self.wants.has(Wants::NEW) && !self.is_cut).then(|| tally.result());
        Replaced { old: None, new, copy: None, same: None }
    }

    fn owe(&mut self, cx: &Cx<'_>, phase: Phase) {
        if self.due != Some(Phase::Final) {
            self.due = Some(phase);
        }
        cx.schedule(Stage::Settle);
    }

    fn tell(&mut self, cx: &Cx<'_>, phase: Phase, payload: &dyn Payload) {
        if self.wants.has(Wants(phase as u8)) && cx.is_live() {
            self.sink.hear(cx, &Notice::new(Head::new(Topic::NONE, 0, phase), payload));
        }
    }
}

impl<R: Reader<Operand = T::Item>, T: Tally, D: Decode<R::Member>> Listener for Node<R, T, D> {
    fn place(&mut self, address: &Address) {
        self.address = Some(address.clone());
    }

    fn start(&mut self, value: Box<dyn Payload>) {
        self.absorb(&*value);
        let result = self.result();
        if self.starts {
            self.sink.start(if self.is_cut { Box::new(Cut) } else { Box::new(result) });
        }
    }

    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        let (phase, from_member) = (notice.head.phase, SINK_TAGS.contains(&cx.tag));
        if from_member && !self.roster.touch(cx.tag) {
            return;
        }
        if phase == Phase::Prior {
            if !mem::replace(&mut self.announced, true) {
                self.tell(cx, phase, &());
            }
            return;
        }
        self.will_change |= phase == Phase::Silent && notice.head.manual;
        if !from_member {
            self.mid_write = notice.head.more;
            self.absorb(notice.payload);
        }
        self.owe(cx, phase);
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        if self.roster.touch(cx.tag) {
            self.owe(cx, Phase::Final);
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        self.sink.settle(cx);
        let Some(phase) = self.due.filter(|_| !self.mid_write) else { return };
        let result = self.result();
        self.due = None;
        if phase == Phase::Final {
            (self.announced, self.will_change) = (false, false);
        } else if self.will_change {
            return;
        }
        self.tell(cx, phase, if self.is_cut { &Cut } else { &result });
    }
}
