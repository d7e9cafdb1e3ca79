//! What an observer asks for, and what it is told.

use crate::edit::{ChangeKind, Collection};
use crate::notice::{Edited, Payload};
use crate::observe::Cx;
use std::any::Any;
use std::fmt;
use std::ops::{BitOr, BitOrAssign, Range};

/// What an observer is told, beyond the fact of a change. Combine them with `|`.
///
/// A value that nobody asked for is not copied.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Options(u8);

impl Options {
    /// Include the new value.
    pub const NEW: Self = Self(1);
    /// Include the old value.
    pub const OLD: Self = Self(2);
    /// Notify once at registration, before any change. That notice has no old value.
    pub const INITIAL: Self = Self(4);
    /// Notify before each change too. That notice has no new value.
    ///
    /// The observer reads the old value from the object, unless the notice had to wait: for a write inside an
    /// observer or a batch, or one that changes several things at once.
    pub const PRIOR: Self = Self(8);

    /// Only the fact of each change.
    pub const fn empty() -> Self {
        Self(0)
    }

    /// Whether all of `other` is included.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Options {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Options {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all =
            [(Self::NEW, "NEW"), (Self::OLD, "OLD"), (Self::INITIAL, "INITIAL"), (Self::PRIOR, "PRIOR")];
        let names: Vec<_> =
            all.into_iter().filter(|(option, _)| self.contains(*option)).map(|(_, name)| name).collect();
        write!(f, "Options({})", names.join(" | "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Initial,
    Prior,
    Final,
}

/// One notification about a key path whose value is a `V`.
pub struct Change<'a, V> {
    pub(crate) old: Option<&'a V>,
    pub(crate) new: Option<&'a V>,
    pub(crate) moment: Moment,
    /// Looked at only if it is an edit.
    pub(crate) payload: &'a dyn Payload,
    pub(crate) cx: &'a Cx<'a>,
}

impl<'a, V> Change<'a, V> {
    /// The value before the change, if [`Options::OLD`] was asked for and this is not the initial notice.
    #[inline]
    pub fn old_value(&self) -> Option<&'a V> {
        self.old
    }

    /// The value after the change, if [`Options::NEW`] was asked for and this is not a prior notice.
    #[inline]
    pub fn new_value(&self) -> Option<&'a V> {
        self.new
    }

    /// Whether this is the notice that [`Options::PRIOR`] sends before a change.
    pub fn is_prior(&self) -> bool {
        self.moment == Moment::Prior
    }

    /// Whether this is the notice that [`Options::INITIAL`] sends at registration.
    pub fn is_initial(&self) -> bool {
        self.moment == Moment::Initial
    }

    /// Whether the value was set, or how a collection was edited.
    pub fn kind(&self) -> ChangeKind {
        self.payload.edit().map_or(ChangeKind::Setting, |edit| edit.kind())
    }

    /// The positions that an edit of a list affects: after an insertion, and before a removal.
    pub fn indexes(&self) -> Option<Range<usize>> {
        self.payload.edit()?.indexes()
    }

    /// The edit, with the items that it removes and inserts, unless the kind is [`ChangeKind::Setting`].
    pub fn edit(&self) -> Option<&'a V::Edit>
    where
        V: Collection,
    {
        (self.payload as &dyn Any).downcast_ref::<Edited<V>>().map(|edited| &edited.0)
    }

    /// The same change, with its values in another form.
    #[inline(always)]
    pub(crate) fn showing<'b, W>(&'b self, old: Option<&'b W>, new: Option<&'b W>) -> Change<'b, W> {
        Change { old, new, moment: self.moment, payload: self.payload, cx: self.cx }
    }

    /// Removes the observer that is being called. It hears nothing more.
    pub fn stop_observing(&self) {
        self.cx.stop();
    }
}

impl<V: fmt::Debug> fmt::Debug for Change<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut change = f.debug_struct("Change");
        change.field("moment", &self.moment).field("kind", &self.kind()).field("indexes", &self.indexes());
        change.field("old", &self.old).field("new", &self.new).finish()
    }
}
