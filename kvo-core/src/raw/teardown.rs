//! Dropping objects and listeners in bounded stack, however long the chain that they form.

use super::object::WeakObject;
use crate::sync::{Ordering, thread_local};
use std::cell::Cell;
use std::mem::ManuallyDrop;

/// What is this deep in other drops waits for the outermost one.
const MAX_DEPTH: u32 = 16;

/// Drops one thing.
type Waiting = Box<dyn FnOnce()>;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// Empty between teardowns, so it needs no destructor and works while the thread ends.
    static WAITING: Cell<ManuallyDrop<Vec<Waiting>>> = const { Cell::new(ManuallyDrop::new(Vec::new())) };
    static ANY_WAITING: Cell<bool> = const { Cell::new(false) };
}

fn with_waiting<R>(f: impl FnOnce(&mut Vec<Waiting>) -> R) -> R {
    let mut waiting = ManuallyDrop::into_inner(WAITING.with(Cell::take));
    let result = f(&mut waiting);
    ANY_WAITING.with(|any| any.set(!waiting.is_empty()));
    if !waiting.is_empty() {
        WAITING.with(|slot| slot.set(ManuallyDrop::new(waiting)));
    }
    result
}

/// One level of nested drops. The outermost finishes what is waiting, also when a drop panics.
struct Level(u32);

impl Level {
    #[inline]
    fn enter(depth: u32) -> Self {
        DEPTH.with(|current| current.set(depth + 1));
        Self(depth)
    }

    #[inline(always)]
    fn enter_unless_deep() -> Option<Self> {
        Some(DEPTH.with(Cell::get)).filter(|&depth| depth < MAX_DEPTH).map(Self::enter)
    }

    #[cold]
    fn finish_waiting() {
        let level = Self::enter(0);
        while let Some(finish) = with_waiting(Vec::pop) {
            finish();
        }
        drop(level);
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        DEPTH.with(|current| current.set(self.0));
        if self.0 == 0 && ANY_WAITING.with(Cell::get) {
            Self::finish_waiting();
        }
    }
}

/// # Safety
///
/// To be called once, on the thread that took the object's strong count to zero.
pub(super) unsafe fn destroy(object: WeakObject) {
    match Level::enter_unless_deep() {
        // SAFETY: passed on from the caller.
        Some(_level) => unsafe { drop_contents(object) },
        // SAFETY: as above. The closure runs once, on this thread.
        None => postpone(move || unsafe { drop_contents(object) }),
    }
}

/// Drops something whose drop may lead to others: at once, unless this is deep inside such drops already. It is
/// dropped where it lies, because it may be large.
#[inline(always)]
pub(crate) fn discard<T: 'static>(owner: &mut Option<T>) {
    match Level::enter_unless_deep() {
        Some(_level) => *owner = None,
        None => {
            let value = owner.take();
            postpone(move || drop(value));
        }
    }
}

#[cold]
fn postpone(finish: impl FnOnce() + 'static) {
    with_waiting(|waiting| waiting.push(Box::new(finish)));
}

/// # Safety
///
/// As for [`destroy`].
#[inline(always)]
unsafe fn drop_contents(object: WeakObject) {
    /// Drops the struct, also if `dealloc` panics.
    struct Contents<'a>(&'a WeakObject);

    impl Drop for Contents<'_> {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: with no strong pointer left, nothing borrows the struct or will use it again.
            unsafe { (self.0.header().isa().shape().drop)(self.0.0) }
        }
    }

    let contents = Contents(&object);
    let info = object.header().info.load(Ordering::Acquire);
    if !info.is_null() {
        let mut contents = Some(contents);
        // SAFETY: it is a box, and only strong pointers follow this field.
        let info = unsafe { Box::from_raw(info) };
        object.header().isa().dealloc()(info, &mut || drop(contents.take()));
    }
}
