//! What the engine needs to know about collections.

use smallvec::SmallVec;
use std::any::Any;
use std::ops::Range;

/// What a change did to its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// The whole value was set. Several edits in one write or batch also arrive as this.
    Setting,
    /// Items were added to a collection.
    Insertion,
    /// Items were removed from a collection.
    Removal,
    /// Items of a collection were replaced or moved.
    Replacement,
}

/// Keeps [`Collection`] to the std types, whose editors this crate provides.
pub trait Sealed {}

/// A field type that reports its changes as edits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observable collection",
    note = "edits need a `Vec`, `VecDeque`, `HashMap`, `BTreeMap`, `HashSet` or `BTreeSet` of `Clone` items"
)]
pub trait Collection: Sealed + Clone + 'static {
    /// One change to it, as a value.
    type Edit: Edit;

    /// Replays an edit.
    fn apply(&mut self, edit: &Self::Edit);

    /// The edit that replaces everything by `contents`, or by nothing.
    fn reset(contents: Option<&Self>) -> Self::Edit;

    /// An edit that was made for other contents, with the items that it would really remove from these. `None` if
    /// its indexes do not exist, or it would change nothing.
    #[doc(hidden)]
    fn fit(&self, edit: &Self::Edit) -> Option<Self::Edit>;
}

/// One change to a [`Collection`].
pub trait Edit: Clone + 'static {
    /// The kind that ordinary observers are told.
    fn kind(&self) -> ChangeKind;

    /// The positions affected, for a list.
    fn indexes(&self) -> Option<Range<usize>>;

    /// The edit that undoes this one.
    fn inverse(&self) -> Self;

    /// Visits the items that it removes, and then those that it inserts. A move has none.
    #[doc(hidden)]
    fn for_each_item(&self, visit: VisitItem<'_>);

    /// Where it happens, unless it is a reset or has no positions.
    #[doc(hidden)]
    fn span(&self) -> Option<Span> {
        None
    }
}

/// The positions that an edit of a list involves.
#[derive(Clone, Copy)]
pub enum Span {
    /// The inserted items take the place of the removed ones.
    Splice {
        index: usize,
        removed: usize,
    },
    Move {
        from: usize,
        to: usize,
    },
}

impl Span {
    /// Whether they exist in a list of this length.
    pub(crate) fn fits(self, len: usize) -> bool {
        match self {
            Self::Splice { index, removed } => index + removed <= len,
            Self::Move { from, to } => from.max(to) < len,
        }
    }
}

/// Takes whether an item is inserted rather than removed, its key if it is in a map, and the item.
pub(crate) type VisitItem<'a> = &'a mut dyn FnMut(bool, Option<&dyn Any>, &dyn Any);

/// Collects the edits of one write.
pub(crate) struct Recorder<E> {
    /// `None` when nobody needs them.
    pub(crate) edits: Option<SmallVec<[E; 1]>>,
}

impl<E> Recorder<E> {
    #[inline]
    pub(crate) fn new(on: bool) -> Self {
        Self { edits: on.then(SmallVec::new) }
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.edits.is_some()
    }

    #[inline]
    pub(crate) fn has_edits(&self) -> bool {
        self.edits.as_ref().is_some_and(|edits| !edits.is_empty())
    }

    #[inline]
    pub(crate) fn record(&mut self, edit: impl FnOnce() -> E) {
        if let Some(edits) = &mut self.edits {
            edits.push(edit());
        }
    }
}
