//! The members of an observed collection, each with what it adds to a tally.
//!
//! A tally does not depend on order, so members are kept by identity and not by position.

use super::tally::Tally;
use crate::notice::Wants;
use crate::observe::Address;
use crate::path::SINK_TAGS;
use crate::tracking::Dependencies;
use std::collections::HashMap;
use std::mem;

/// An emptied roster gives back its memory if it had more seats than this.
const KEPT_SEATS: usize = 64;

/// How an aggregate gets its operand from one member of a collection.
pub trait Reader: 'static {
    /// An element of the collection.
    type Member: Clone;
    /// What it contributes.
    type Operand;

    /// The address of the object that the member leads to. Without one, its operand must never change.
    fn identity(&self, member: &Self::Member) -> Option<usize>;

    /// Reads the operand, as a dependency of whatever is being tracked. `None` is skipped.
    fn read(&self, member: &Self::Member) -> Option<Self::Operand>;
}

/// One object, however many times it is in the collection.
struct Seat<R: Reader> {
    member: R::Member,
    identity: usize,
    appearances: isize,
    /// What the tally has from it, and how many times.
    entered: Option<(R::Operand, isize)>,
    reads: Dependencies,
    is_stale: bool,
}

pub(super) struct Roster<R: Reader, T> {
    reader: R,
    tally: T,
    /// What the members' keys are asked for.
    wants: Wants,
    /// A seat's position gives the tag under which its keys are heard.
    seats: Vec<Option<Seat<R>>>,
    vacant: Vec<usize>,
    positions: HashMap<usize, usize>,
    /// The seats that the tally does not reflect yet.
    stale: Vec<usize>,
}

impl<R: Reader, T: Tally<Item = R::Operand>> Roster<R, T>
where
    R::Operand: Clone,
{
    pub(super) fn new(reader: R, wants: Wants) -> Self {
        Self {
            reader,
            tally: T::default(),
            wants,
            seats: Vec::new(),
            vacant: Vec::new(),
            positions: HashMap::new(),
            stale: Vec::new(),
        }
    }

    /// Counts one appearance of `member` in, or out if `times` is -1.
    pub(super) fn enter(&mut self, listener: &Address, member: &R::Member, times: isize) {
        let Some(identity) = self.reader.identity(member) else {
            if let Some(operand) = self.reader.read(member) {
                self.tally.enter(operand, times);
            }
            return;
        };
        let position = *self.positions.entry(identity).or_insert_with(|| {
            let position = self.vacant.pop().unwrap_or_else(|| {
                self.seats.push(None);
                self.seats.len() - 1
            });
            let tag = SINK_TAGS.clone().nth(position).expect("an aggregate has fewer than 2^31 members");
            let reads = Dependencies::new(listener.clone(), self.wants, tag);
            let member = member.clone();
            self.seats[position] =
                Some(Seat { member, identity, appearances: 0, entered: None, reads, is_stale: false });
            position
        });
        if let Some(seat) = self.mark(position) {
            seat.appearances += times;
        }
    }

    /// Counts everything out. Members that come back before the next refresh keep their subscriptions.
    pub(super) fn clear(&mut self) {
        self.tally = T::default();
        for position in 0..self.seats.len() {
            if let Some(seat) = self.mark(position) {
                (seat.appearances, seat.entered) = (0, None);
            }
        }
    }

    /// Notes that a key heard under `tag` changes. Returns false if that member has left.
    pub(super) fn touch(&mut self, tag: u32) -> bool {
        self.mark((tag - SINK_TAGS.start) as usize).is_some()
    }

    fn mark(&mut self, position: usize) -> Option<&mut Seat<R>> {
        let seat = self.seats.get_mut(position)?.as_mut()?;
        if !mem::replace(&mut seat.is_stale, true) {
            self.stale.push(position);
        }
        Some(seat)
    }

    /// Brings the tally up to date. If reading a member panics, the next call goes on from that member.
    pub(super) fn refresh(&mut self) -> &T {
        while let Some(&position) = self.stale.last() {
            let seat = self.seats[position].as_mut().expect("a seat is given up only here");
            let stays = seat.appearances > 0;
            let operand = if stays { seat.reads.track(|| self.reader.read(&seat.member)) } else { None };
            let new = operand.map(|operand| (operand, seat.appearances));
            let old = mem::replace(&mut seat.entered, new.clone());
            if let Some((operand, times)) = new {
                self.tally.enter(operand, times);
            }
            if let Some((operand, times)) = old {
                self.tally.enter(operand, -times);
            }
            seat.is_stale = false;
            self.stale.pop();
            if !stays {
                self.positions.remove(&seat.identity);
                self.vacant.push(position);
                self.seats[position] = None;
            }
        }
        if self.positions.is_empty() && self.seats.len() > KEPT_SEATS {
            (self.seats, self.vacant, self.positions, self.stale) = Default::default();
        }
        &self.tally
    }
}
