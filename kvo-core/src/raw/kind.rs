//! The two kinds of object, and the bounds that depend on which it is.

use std::marker::PhantomData;

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Shared {}
    impl Sealed for super::Local {}
}

/// [`Shared`] or [`Local`].
pub trait Kind: sealed::Sealed + 'static {
    /// Whether objects of this kind stay on the thread that made them.
    const LOCAL: bool;
}

/// The default kind of object: `Send + Sync`, behind a lock.
#[derive(Debug)]
pub struct Shared(());

/// The kind of a `#[observable(local)]` object: one thread, no lock.
#[derive(Debug)]
pub struct Local(PhantomData<*const ()>);

impl Kind for Shared {
    const LOCAL: bool = false;
}

impl Kind for Local {
    const LOCAL: bool = true;
}

/// Only [`Shared`]. It stands in for `Send` and `Sync` on handles, to give a better message.
#[diagnostic::on_unimplemented(
    message = "a local object cannot be used on another thread",
    label = "this holds the handle of a local object",
    note = "remove `#[observable(local)]` from the struct to make it thread-safe"
)]
pub trait ThreadSafe: Kind {}

#[diagnostic::do_not_recommend]
impl ThreadSafe for Shared {}

/// `Send`, unless `K` is [`Local`]. The bound on observers.
///
/// # Safety
///
/// `SendIf<Shared>` promises `Send`. It is already implemented for every type that can promise so.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Send`, and a thread-safe object may call it on any thread",
    label = "this captures something that must stay on one thread",
    note = "mark the struct `#[observable(local)]`, or use `observe_local` to have it called on this thread only"
)]
pub unsafe trait SendIf<K> {}

// SAFETY: the bound is the promise.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send> SendIf<Shared> for T {}
// SAFETY: nothing is promised for local objects.
unsafe impl<T> SendIf<Local> for T {}

/// `Send + Sync`, unless `K` is [`Local`]. The bound on fields and hooks.
///
/// # Safety
///
/// `SyncIf<Shared>` promises `Send + Sync`. It is already implemented for every type that can promise so.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Send + Sync`, so it cannot be part of a thread-safe object",
    label = "this must stay on one thread",
    note = "mark the struct `#[observable(local)]` to make it a single-thread object"
)]
pub unsafe trait SyncIf<K> {}

// SAFETY: the bound is the promise.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync> SyncIf<Shared> for T {}
// SAFETY: nothing is promised for local objects.
unsafe impl<T> SyncIf<Local> for T {}
