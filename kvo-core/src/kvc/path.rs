//! The grammar of string key paths.

use super::lookup::unknown_key;
use crate::value::Layout;
use crate::{Error, ErrorKind};

/// The longest path, in bytes.
const MAX_LEN: usize = 4096;
/// The most segments in a path, which also bounds the recursion of a walk.
const MAX_SEGMENTS: usize = 64;

/// What is left of a checked path. It may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Path<'a>(&'a str);

impl<'a> Path<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Error> {
        if text.len() > MAX_LEN {
            return Err(ErrorKind::TooLarge { what: "bytes in a key path", limit: MAX_LEN }.into());
        }
        for (position, segment) in text.as_bytes().split(|&byte| byte == b'.').enumerate() {
            if position == MAX_SEGMENTS {
                return Err(
                    ErrorKind::TooLarge { what: "segments in a key path", limit: MAX_SEGMENTS }.into()
                );
            }
            if segment.is_empty() {
                return Err(ErrorKind::BadPath("it has an empty segment").into());
            }
        }
        Ok(Self(text))
    }

    /// Refuses `text` if it is too large. It may refuse it for other faults.
    #[inline]
    pub(super) fn check_limits(text: &str) -> Result<(), Error> {
        // Each segment takes a byte and a dot.
        if text.len() <= 2 * MAX_SEGMENTS { Ok(()) } else { Path::parse(text).map(drop) }
    }

    /// `text` must be the end of a path that was parsed before.
    pub(super) fn trusted(text: &'a str) -> Self {
        Self(text)
    }

    pub(super) fn as_str(self) -> &'a str {
        self.0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether its last segment is the key `name`, with no operator before that.
    pub(super) fn ends_at(self, name: &str) -> bool {
        self.0.rsplit('.').next() == Some(name) && !self.0.contains(".@")
    }

    /// The first segment and the rest.
    #[inline]
    pub(super) fn split(self) -> (&'a str, Self) {
        split_at_dot(self.0).map_or((self.0, Self("")), |(first, rest)| (first, Self(rest)))
    }

    /// The leading keys, which a list maps over its elements, and the rest, which applies to the resulting list.
    pub(super) fn split_keys(self) -> (Self, Self) {
        let is_key = |segment: &&str| !segment.starts_with('@') && index(segment).is_none();
        let len: usize = self.0.split('.').take_while(is_key).map(|key| key.len() + 1).sum();
        (Self(&self.0[..len.saturating_sub(1)]), Self(self.0.get(len..).unwrap_or("")))
    }

    /// The path that an operator applies to each element. `self` is the element itself.
    pub(super) fn operand(self) -> Result<Self, Error> {
        match self.split() {
            ("", _) => Err(ErrorKind::BadPath("this operator needs a key after it, or `self`").into()),
            ("self", rest) => Ok(rest),
            _ => Ok(self),
        }
    }
}

/// As `split_once`, which takes longer to set up than a segment takes to scan.
#[inline]
pub(super) fn split_at_dot(text: &str) -> Option<(&str, &str)> {
    let dot = text.bytes().position(|byte| byte == b'.')?;
    Some((&text[..dot], &text[dot + 1..]))
}

fn index(segment: &str) -> Option<usize> {
    segment.bytes().all(|byte| byte.is_ascii_digit()).then(|| segment.parse().unwrap_or(usize::MAX))
}

/// What a segment means to a collection.
pub(super) enum Segment {
    Index(usize),
    /// An entry of a map, by the text that its key converts to.
    Entry(String),
    Operator(Operator),
    /// A key of each element.
    Mapped,
}

impl Segment {
    pub(super) fn of(segment: &str, layout: Layout) -> Result<Self, Error> {
        Ok(match (layout, index(segment)) {
            _ if segment.starts_with('@') => Self::Operator(Operator::named(segment)?),
            (Layout::Map { key }, _) => Self::Entry(key().parse(segment)?.into_key()),
            (Layout::List, Some(index)) => Self::Index(index),
            (Layout::Set, Some(_)) => return Err(ErrorKind::BadPath("a set has no indexes").into()),
            (_, None) => Self::Mapped,
        })
    }

    /// `None` unless it names one element.
    pub(super) fn element(segment: &str, layout: Layout) -> Option<Self> {
        Self::of(segment, layout).ok().filter(|meaning| matches!(meaning, Self::Index(_) | Self::Entry(_)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Count,
    Each,
    Sum,
    Avg,
    Min,
    Max,
    Union { of_lists: bool, distinct: bool },
}

impl Operator {
    const ALL: [(&str, Self); 10] = [
        ("@count", Self::Count),
        ("@each", Self::Each),
        ("@sum", Self::Sum),
        ("@avg", Self::Avg),
        ("@min", Self::Min),
        ("@max", Self::Max),
        ("@unionOfObjects", Self::Union { of_lists: false, distinct: false }),
        ("@distinctUnionOfObjects", Self::Union { of_lists: false, distinct: true }),
        ("@unionOfArrays", Self::Union { of_lists: true, distinct: false }),
        ("@distinctUnionOfArrays", Self::Union { of_lists: true, distinct: true }),
    ];

    fn named(segment: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|(name, _)| *name == segment);
        found
            .map(|(_, operator)| operator)
            .ok_or_else(|| unknown_key(segment, Self::ALL.map(|(name, _)| name)))
    }
}
