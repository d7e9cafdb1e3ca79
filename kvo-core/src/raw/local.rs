//! Thread-local state for the hot paths.

use crate::sync::LocalKey;
use std::cell::Cell;
use std::{mem, ptr};

/// As `LocalKey::with`, which the compiler leaves out of line once `f` is more than a few instructions.
#[inline(always)]
pub(crate) fn with_local<T, R>(key: &'static LocalKey<T>, f: impl FnOnce(&T) -> R) -> R {
    const { assert!(!mem::needs_drop::<T>()) };
    // SAFETY: it is never dropped. Its storage is freed when the thread ends, which cannot happen during `f`.
    f(unsafe { &*key.with(ptr::from_ref) })
}

/// A reference that is lent to everything that a call runs.
pub(crate) struct Scoped<T>(Cell<*const T>);

impl<T> Scoped<T> {
    pub(crate) const fn new() -> Self {
        Self(Cell::new(ptr::null()))
    }

    /// Runs `f` with `value` in place of the present one.
    #[inline(always)]
    pub(crate) fn set<R>(&self, value: Option<&T>, f: impl FnOnce() -> R) -> R {
        struct Restore<'a, T>(&'a Cell<*const T>, *const T);

        impl<T> Drop for Restore<'_, T> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }

        let _restore = Restore(&self.0, self.0.replace(value.map_or(ptr::null(), ptr::from_ref)));
        f()
    }

    #[inline(always)]
    pub(crate) fn get<R>(&self, f: impl FnOnce(Option<&T>) -> R) -> R {
        // SAFETY: it is null, or was put there by a call of `set` that has not returned and so outlasts this one.
        f(unsafe { self.0.get().as_ref() })
    }
}
