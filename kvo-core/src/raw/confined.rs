//! Carrying values between threads when their types do not say whether that is safe.

use super::AnyObject;
use crate::mailbox::ThreadId;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// Whether `T` is `Send`, without demanding it.
///
/// [`Fuse`](std::iter::Fuse) is documented to do nothing to a [`FusedIterator`]. So an iterator that resumes after
/// `None` is seen to resume only if it has that trait, which it has only if `T` is `Send`.
pub(crate) fn is_send<T: 'static>() -> bool {
    struct Resumes<T>(bool, PhantomData<T>);

    impl<T> Iterator for Resumes<T> {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            std::mem::replace(&mut self.0, true).then_some(())
        }
    }

    impl<T: Send> FusedIterator for Resumes<T> {}

    let mut probe = Resumes::<T>(false, PhantomData).fuse();
    probe.next();
    probe.next().is_some()
}

/// A `T` that can go anywhere. Unless it is `Send + Sync`, it is used and dropped only on the thread that made it.
pub(crate) struct Confined<T: 'static> {
    value: ManuallyDrop<T>,
    owner: Option<ThreadId>,
    /// Invariant, because a supertype of `T` may differ in being `Send`.
    exact: PhantomData<fn(T) -> T>,
}

// SAFETY: `get` and `drop`, the only ways to the value, check the thread unless `T` is `Send + Sync`.
unsafe impl<T> Send for Confined<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Confined<T> {}

impl<T> Confined<T> {
    pub(crate) fn new(value: T) -> Self {
        let owner = (!is_send::<(T, &'static T)>()).then(ThreadId::current);
        Self { value: ManuallyDrop::new(value), owner, exact: PhantomData }
    }

    /// The value, if this thread may use it.
    pub(crate) fn get(&self) -> Option<&T> {
        self.owner.is_none_or(ThreadId::is_current).then(|| &*self.value)
    }
}

impl<T> Drop for Confined<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.value) };
        if let Some(owner) = self.owner.filter(|owner| !owner.is_current()) {
            owner.drop_there(Self { value: ManuallyDrop::new(value), ..*self });
        }
    }
}

/// A change to a thread-safe object, on its way to another thread.
pub(crate) struct Crossing<T>(T);

// SAFETY: what comes out of a thread-safe object's `Info` is safe on any thread, by the rule in the module above.
unsafe impl<T> Send for Crossing<T> {}

impl<T> Crossing<T> {
    /// `value` must have come out of `source`.
    pub(crate) fn new(source: &AnyObject, value: T) -> Self {
        assert!(!source.is_local());
        Self(value)
    }

    pub(crate) fn into_inner(self) -> T {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{cell::Cell, rc::Rc, thread};

    #[test]
    fn send_is_detected() {
        assert_eq!([is_send::<String>(), is_send::<Cell<u8>>(), is_send::<Rc<u8>>()], [true, true, false]);
    }

    #[test]
    fn a_confined_value_is_used_and_dropped_at_home() {
        let shared = Rc::new(());
        let (local, portable) = (Confined::new(shared.clone()), Confined::new(7));
        let seen = thread::spawn(move || (local.get().is_some(), portable.get().copied())).join().unwrap();
        assert_eq!((seen, Rc::strong_count(&shared)), ((false, Some(7)), 2));
        crate::run_pending();
        assert_eq!(Rc::strong_count(&shared), 1);
    }
}
