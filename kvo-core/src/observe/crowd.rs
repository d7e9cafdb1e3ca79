//! Offering the usual write to several listeners.
//!
//! The many observers of one key mostly come from one line of the program. So the loop is compiled for each type of
//! listener, the last one's is run, and in it the calls to all of that type are direct.

use super::entry::{Entry, attempt};
use super::listener::Listener;
use crate::hint::unlikely;
use crate::raw::{AnyLabelled, AnyObject, Desk, Flag, Kin};

/// The listeners ahead of a key's last one, and what they are to hear.
pub(crate) struct Crowd<'a> {
    pub(super) entries: &'a mut [Entry],
    pub(super) desk: &'a Desk,
    pub(crate) host: &'a AnyObject,
    pub(crate) payload: AnyLabelled<'a>,
}

impl Crowd<'_> {
    /// Tells them and then `last`, for as long as they take the shortcut and none is added or removed. Those of its
    /// `kin` are told by `hear`. Returns the position at which to go on, unless that was all.
    #[inline(always)]
    pub(crate) fn tell<L: Listener>(
        self,
        last: &mut L,
        kin: Kin<L>,
        hear: impl Fn(&mut L) -> bool,
    ) -> Option<usize> {
        let Self { entries, desk, host, payload } = self;
        let (count, mut rest) = (entries.len(), entries.iter_mut());
        while let Some(Entry { listener, .. }) = rest.next() {
            let taken = attempt(|| match kin.downcast(listener) {
                Some(listener) => hear(listener),
                None => listener.hear_plain(host, payload),
            });
            if unlikely(!taken) {
                return Some(count - rest.len() - 1);
            }
            if unlikely(desk.has(Flag::Mail)) {
                return Some(count - rest.len());
            }
        }
        (!attempt(|| hear(last))).then_some(count)
    }
}
