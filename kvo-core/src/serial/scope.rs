//! Passing state to the serde impls of handles, which serde gives no argument for it.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::thread::LocalKey;

/// Empty outside [`scoped`], so it needs no destructor.
pub(super) type Scope<T> = RefCell<ManuallyDrop<Option<T>>>;

/// Runs `f` with `state` in `scope`.
pub(super) fn scoped<T: Default, R>(
    scope: &'static LocalKey<Scope<T>>,
    state: &mut T,
    f: impl FnOnce() -> R,
) -> R {
    struct Restore<'a, T: Default + 'static> {
        scope: &'static LocalKey<Scope<T>>,
        outer: Option<T>,
        state: &'a mut T,
    }

    impl<T: Default> Drop for Restore<'_, T> {
        fn drop(&mut self) {
            let inner = self.scope.with_borrow_mut(|scope| mem::replace(&mut **scope, self.outer.take()));
            *self.state = inner.unwrap_or_default();
        }
    }

    let outer = scope.with_borrow_mut(|scope| scope.replace(mem::take(state)));
    let _restore = Restore { scope, outer, state };
    f()
}
