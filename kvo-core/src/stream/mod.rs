//! Key paths as streams and futures. They need no particular executor.

mod changes;
mod channel;
mod edits;
mod values;

pub use changes::{Changes, Lagged, Transition};
pub use edits::Edits;
pub use values::{Values, WaitFor};

use crate::change::{Change, Options};
use crate::edit::Collection;
use crate::key::Setter;
use crate::model::{IsA, Reference};
use crate::notice::Wants;
use crate::observe::{AnyListener, Listener, Site, Subscription};
use crate::path::{KeyPath, Request, Traits};
use crate::raw::SendIf;
use crate::register;

/// The streams of a handle. Needs the feature `stream`.
///
/// A stream starts listening when it is made, and stops when it is dropped. It does not keep the object alive: once
/// that is dropped, the stream yields what it still holds and ends. A thread-safe object's streams are `Send`. A
/// local object's hear other threads only through [`run_pending`](crate::run_pending).
pub trait Streams: Reference {
    /// The path's present value, and then the latest one whenever it has changed since the last poll.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// use futures_lite::{StreamExt, future::block_on};
    ///
    /// #[derive(Observable)]
    /// struct Person { age: u32 }
    ///
    /// let ada = PersonRef::new(Person { age: 35 });
    /// let mut ages = ada.values(key_path!(Person.age));
    /// assert_eq!(block_on(ages.next()), Some(35));
    /// ada.set_age(36);
    /// ada.set_age(37);
    /// drop(ada);
    /// assert_eq!(block_on(ages.collect::<Vec<_>>()), [37]);
    /// ```
    #[track_caller]
    fn values<P>(&self, path: P) -> Values<P::Value>
    where
        Self: IsA<P::Root>,
        P: KeyPath<Leaf: Clone, Value: SendIf<Self::Kind>>,
    {
        values::values(self, path)
    }

    /// Every later change of the path, with its old and its new value.
    ///
    /// At most `capacity` changes wait to be read; `usize::MAX` keeps them all. Past that the oldest are dropped, and
    /// the stream yields [`Lagged`] in their place. For a collection, [`edits`](Self::edits) copies far less.
    ///
    /// # Panics
    ///
    /// If `capacity` is zero.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// use futures_lite::stream::block_on;
    ///
    /// #[derive(Observable)]
    /// struct Person { age: u32 }
    ///
    /// let ada = PersonRef::new(Person { age: 35 });
    /// let mut changes = block_on(ada.changes(key_path!(Person.age), 1));
    /// ada.set_age(36);
    /// ada.set_age(37);
    /// assert_eq!(changes.next(), Some(Err(Lagged(1))));
    /// assert_eq!(changes.next(), Some(Ok(Transition { old: 36, new: 37 })));
    /// ```
    #[track_caller]
    fn changes<P>(&self, path: P, capacity: usize) -> Changes<P::Value>
    where
        Self: IsA<P::Root>,
        P: KeyPath<Leaf: Clone, Value: SendIf<Self::Kind>>,
    {
        changes::changes(self, path, checked(capacity))
    }

    /// The edits of a collection, as [`observe_edits`](crate::Handle::observe_edits) gives them: a reset comes first.
    ///
    /// At most `capacity` edits wait to be read; `usize::MAX` keeps them all. Past that they give way to one reset,
    /// so replaying the stream always arrives at the collection.
    ///
    /// # Panics
    ///
    /// If `capacity` is zero.
    #[track_caller]
    fn edits<P>(&self, path: P, capacity: usize) -> Edits<P::Leaf>
    where
        Self: IsA<P::Root>,
        P: KeyPath<Leaf: Collection<Edit: SendIf<Self::Kind>> + SendIf<Self::Kind>>,
    {
        edits::edits(self, path, checked(capacity))
    }

    /// The first value of the path that satisfies `predicate`, or `None` if the object is dropped before.
    ///
    /// `predicate` runs as an observer, on the present value and each later one. So a value counts even if it has
    /// been replaced by the time that the future is polled.
    ///
    /// ```
    /// # use kvo_core::prelude::*;
    /// #[derive(Observable)]
    /// struct Job { percent: u8 }
    ///
    /// let job = JobRef::new(Job { percent: 0 });
    /// let halfway = job.wait_for(key_path!(Job.percent), |percent| *percent >= 50);
    /// std::thread::spawn(move || (1..=100).for_each(|percent| job.set_percent(percent)));
    /// assert_eq!(futures_lite::future::block_on(halfway), Some(50));
    /// ```
    #[track_caller]
    fn wait_for<P, F>(&self, path: P, predicate: F) -> WaitFor<P::Value>
    where
        Self: IsA<P::Root>,
        P: KeyPath<Leaf: Clone, Value: SendIf<Self::Kind>>,
        F: FnMut(&P::Value) -> bool + SendIf<Self::Kind> + 'static,
    {
        values::wait_for(self, path, predicate)
    }
}

impl<H: Reference> Streams for H {}

/// Has `listener` start with the path's present value, and then hear its changes.
#[track_caller]
fn attach<H, P>(handle: &H, path: P, wants: Wants, listener: impl Listener + 'static) -> Subscription
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let (wants, site) = (wants | Wants::CHANGES | Wants::NEW, Site::new(path.as_str()));
    let listener = AnyListener::new(listener);
    let request = Request { listener, wants, starts: true, local: false, setter: Setter::COPYING, site };
    path.attach(register::root_of(handle), request)
}

/// Adds an observer that gets the values that `options` ask for.
#[track_caller]
fn observe<H, P>(
    handle: &H,
    path: P,
    options: Options,
    observer: impl FnMut(&H, &Change<'_, P::Value>) + 'static,
) -> Subscription
where
    H: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
{
    let traits = Traits { setter: Setter::COPYING, ..path.traits() };
    register::changes(handle, path, traits, options, false, observer)
}

#[track_caller]
fn checked(capacity: usize) -> usize {
    assert!(capacity > 0, "a stream's capacity must be at least 1; `usize::MAX` sets no bound");
    capacity
}
