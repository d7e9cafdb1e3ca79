//! The one error type.

use std::error::Error as StdError;
use std::fmt;

/// Why a read, a write or a registration was refused. A refused call changes nothing.
///
/// Match on [`kind`](Self::kind); [`class`](Self::class) and [`segment`](Self::segment) say where.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    place: Option<(String, String)>,
}

/// The cause of an [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A validator refused the value, for this reason.
    Invalid(Box<dyn StdError + Send + Sync>),
    /// The path to write runs through a `None` or a dead weak link.
    NilLink,
    /// The operation has to copy a value whose type is not `Clone`.
    NotClone {
        /// The name of that type.
        type_name: &'static str,
    },
    /// A local object or value was used on a thread other than its own.
    WrongThread,
    /// Another class, or another category or key of the class, already has this name.
    NameInUse(String),
    /// No key, element or operator has this name.
    UnknownKey {
        /// A name that is there, and is spelt much like it.
        suggestion: Option<String>,
    },
    /// The key has no setter that strings may use, or the path names something that is calculated.
    ReadOnly,
    /// The element to write lies past the end of its list.
    OutOfRange {
        /// The length of the list.
        len: usize,
    },
    /// The text is not a key path, for this reason.
    BadPath(&'static str),
    /// The input is past a limit.
    TooLarge {
        /// What is limited, such as `segments in a key path`.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// A sum of integers does not fit in 128 bits.
    Overflow,
    /// The observer to remove is not registered for this key path and context.
    NotObserving,
    /// A new class, category or key needs an identifier for its name, and this is none.
    InvalidName(String),
    /// No class in the receiver's superclass chain has a method for the selector.
    UnknownSelector,
    /// Only the runtime may call this method.
    NotCallable,
    /// A method was given too few or too many arguments.
    ArgumentCount {
        /// How many it takes.
        expected: usize,
        /// How many it was given.
        found: usize,
    },
    /// A class does not fit the key, method or object that it was used with.
    WrongClass {
        /// What would fit.
        expected: String,
        /// The class.
        found: String,
    },
    /// A JSON patch does not apply.
    BadPatch {
        /// The position of the operation at fault, unless it is their result that does not fit.
        operation: Option<usize>,
        /// What is wrong.
        reason: String,
    },
    /// The value is of another type than the one that is needed.
    TypeMismatch {
        /// The type that is needed.
        expected: String,
        /// The value that was given, cut short if it is long.
        found: String,
    },
    /// The value is of the right sort, but the type cannot hold it exactly.
    Lossy {
        /// The type that is needed.
        expected: String,
        /// The value that was given, cut short if it is long.
        found: String,
    },
}

impl Error {
    /// A refusal of your own, from a [`ValueType`](crate::ValueType), a computed key's setter or a method.
    ///
    /// ```
    /// assert_eq!(kvo_core::Error::invalid("too hot").to_string(), "invalid value: too hot");
    /// ```
    pub fn invalid(reason: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        ErrorKind::Invalid(reason.into()).into()
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The class on which the failure happened, if it happened on an object.
    pub fn class(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(class, _)| &**class)
    }

    /// The key or path segment at fault, if there is one.
    pub fn segment(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(_, segment)| &**segment)
    }

    /// Says where the failure happened. The innermost place wins.
    #[cold]
    pub(crate) fn at(mut self, class: &str, segment: &str) -> Self {
        self.0.place.get_or_insert_with(|| (class.into(), segment.into()));
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, place: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((class, segment)) = &self.0.place {
            write!(f, "{class}.{segment}: ")?;
        }
        self.0.kind.fmt(f)
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(reason) => write!(f, "invalid value: {reason}"),
            Self::NilLink => f.write_str("the path leads through an empty link"),
            Self::NotClone { type_name } => {
                write!(f, "this needs a copy of the value, and `{type_name}` is not known to be `Clone`")
            }
            Self::WrongThread => f.write_str("a local object or value can be used only on its own thread"),
            Self::UnknownKey { suggestion: None } => f.write_str("no such key"),
            Self::UnknownKey { suggestion: Some(name) } => write!(f, "no such key; did you mean `{name}`?"),
            Self::ReadOnly => f.write_str("this can be read, but not written"),
            Self::OutOfRange { len } => write!(f, "no such element in a list of {len}"),
            Self::BadPath(reason) => write!(f, "not a key path: {reason}"),
            Self::TooLarge { what, limit } => write!(f, "more than {limit} {what}"),
            Self::Overflow => f.write_str("the sum overflows"),
            Self::NotObserving => f.write_str("this observer is not registered"),
            Self::BadPatch { operation: Some(index), reason } => {
                write!(f, "patch operation {index}: {reason}")
            }
            Self::BadPatch { reason, .. } => write!(f, "the patched document does not fit: {reason}"),
            Self::TypeMismatch { expected, found } => write!(f, "expected {expected}, found {found}"),
            Self::Lossy { expected, found } => write!(f, "{expected} cannot hold {found} exactly"),
            Self::NameInUse(name) => write!(f, "the name `{name}` is already in use"),
            Self::InvalidName(name) => write!(f, "{name:?} cannot be a name; use letters, digits and `_`"),
            Self::UnknownSelector => f.write_str("no method has this selector"),
            Self::NotCallable => f.write_str("only the runtime calls this method"),
            Self::ArgumentCount { expected, found } => {
                write!(f, "wrong number of arguments: expected {expected}, found {found}")
            }
            Self::WrongClass { expected, found } => write!(f, "expected {expected}, found {found}"),
        }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match &self.0.kind {
            ErrorKind::Invalid(reason) => Some(&**reason),
            _ => None,
        }
    }
}
