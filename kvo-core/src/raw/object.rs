//! The object: one allocation of a header and the user's struct, and the counted pointers to it.

use super::lock::Lock;
use crate::class::Class;
use crate::hint::unlikely;
use crate::mailbox::ThreadId;
use crate::model::{self, Data};
use crate::observe::Info;
use crate::sync::{AtomicPtr, AtomicU8, AtomicU32, Ordering, fence};
use std::alloc::{self, Layout};
use std::any::{Any, TypeId, type_name};
use std::mem::{self, MaybeUninit};
use std::process;
use std::ptr::{self, NonNull};

/// The struct has a superclass, so the part that a handle's type names may lie anywhere in it.
pub(super) const INHERITS: u8 = 1;
/// This one object has hooks.
const HOOKED: u8 = 2;
/// A thread is running hooks in the middle of a read-modify-write, and holds the gate.
const GATED: u8 = 4;
pub(super) const ANY_FLAG: u8 = INHERITS | HOOKED | GATED;

pub(super) struct Header {
    /// Always a `&'static Class` whose shape is that of the struct.
    isa: AtomicPtr<Class>,
    /// Null, or a box that is freed when the struct is dropped.
    pub(super) info: AtomicPtr<Info>,
    pub(super) lock: Lock,
    strong: AtomicU32,
    /// The strong pointers hold one between them. Any thread may change it, even once a local object's has ended.
    weak: AtomicU32,
    /// The thread of a local object. No other changes its strong count, or touches its lock, info or struct.
    owner: Option<ThreadId>,
    flags: AtomicU8,
}

#[repr(C)]
struct Allocation<T> {
    header: MaybeUninit<Header>,
    data: T,
}

/// How to find, drop and free the struct behind a header.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) type_id: TypeId,
    /// Of the whole allocation.
    pub(crate) layout: Layout,
    /// From the start of the allocation to the struct.
    pub(crate) offset: usize,
    erase: fn(NonNull<u8>) -> NonNull<dyn Data>,
    /// Takes the start of an allocation whose struct nothing will use again.
    pub(super) drop: unsafe fn(NonNull<Header>),
    /// The superclass of a given type, found in one call. Indexed by whether the struct is borrowed uniquely.
    find: [Find; 2],
}

type Find = unsafe fn(NonNull<u8>, TypeId) -> Option<NonNull<()>>;

/// A pointer to the value of that type in the struct.
///
/// # Safety
///
/// `data` must be a `T` that the caller has borrowed, uniquely if `UNIQUE`.
unsafe fn find<T: Data, const UNIQUE: bool>(data: NonNull<u8>, type_id: TypeId) -> Option<NonNull<()>> {
    let mut data = data.cast::<T>();
    // SAFETY: the caller has borrowed it so, and the result points into that borrow.
    unsafe {
        let part: NonNull<dyn Any> = if UNIQUE {
            data.as_mut().find_mut(type_id)?.into()
        } else {
            data.as_ref().find(type_id)?.into()
        };
        (part.as_ref().type_id() == type_id).then_some(part.cast())
    }
}

impl Shape {
    pub(crate) fn of<T: Data>() -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            layout: Layout::new::<Allocation<T>>(),
            offset: mem::offset_of!(Allocation<T>, data),
            erase: |data| data.cast::<T>(),
            // SAFETY: the caller vouches for the allocation, which holds a `T`.
            drop: |start| unsafe {
                ptr::drop_in_place(&raw mut (*start.cast::<Allocation<T>>().as_ptr()).data)
            },
            find: [find::<T, false>, find::<T, true>],
        }
    }
}

/// Counts stay far enough below `u32::MAX` that racing increments cannot wrap one.
#[inline(always)]
fn check_count(count: u32) {
    if count > i32::MAX as u32 {
        process::abort();
    }
}

#[inline(always)]
fn increment(count: &AtomicU32, local: bool) {
    if local {
        let previous = count.load(Ordering::Relaxed);
        check_count(previous);
        count.store(previous + 1, Ordering::Relaxed);
    } else {
        check_count(count.fetch_add(1, Ordering::Relaxed));
    }
}

/// Returns whether the count reached zero.
#[inline(always)]
fn decrement(count: &AtomicU32, local: bool) -> bool {
    if local {
        let remaining = count.load(Ordering::Relaxed) - 1;
        count.store(remaining, Ordering::Relaxed);
        return remaining == 0;
    }
    let last = count.fetch_sub(1, Ordering::Release) == 1;
    if last {
        fence(Ordering::Acquire);
    }
    last
}

impl Header {
    #[inline(always)]
    pub(super) fn isa(&self) -> &'static Class {
        // SAFETY: see the field.
        unsafe { &*self.isa.load(Ordering::Acquire) }
    }

    /// The thread that owns this object, if that is another one.
    #[inline(always)]
    fn foreign_owner(&self) -> Option<ThreadId> {
        self.owner.filter(|owner| !owner.is_current())
    }

    /// Returns whether the object is local, having made sure that this thread may touch it.
    #[inline(always)]
    #[track_caller]
    pub(super) fn enter(&self) -> bool {
        #[cold]
        #[track_caller]
        fn refuse(class: &Class) -> ! {
            panic!("a local `{}` was used on a thread other than its own", class.nominal().name())
        }
        if self.foreign_owner().is_some() {
            refuse(self.isa());
        }
        self.owner.is_some()
    }
}

/// A handle to an object of any class.
///
/// It is `Send + Sync` whatever it holds. One that holds a local object can be moved, compared and dropped on
/// another thread, but not used there: see [`is_reachable`](Self::is_reachable).
#[repr(transparent)]
pub struct AnyObject(NonNull<Header>);

// SAFETY: a thread-safe object's struct is `Send + Sync` (see `allocate`), and so is its info (see the module
// above). Each way to a local object's strong count, lock, info or struct checks the thread first.
unsafe impl Send for AnyObject {}
// SAFETY: as above.
unsafe impl Sync for AnyObject {}

impl AnyObject {
    /// # Safety
    ///
    /// Unless `local`, `T` must be `Send + Sync`.
    #[inline(always)]
    pub(super) unsafe fn allocate<T: Data>(
        class: impl FnOnce() -> &'static Class,
        data: T,
        local: bool,
        inherits: bool,
    ) -> Self {
        // The struct goes in before anything can panic, so that it is built in place.
        let mut boxed = Box::<Allocation<T>>::new_uninit();
        // SAFETY: the box is ours, and the struct is its only field that must be initialised.
        let mut boxed = unsafe {
            (&raw mut (*boxed.as_mut_ptr()).data).write(data);
            boxed.assume_init()
        };
        let class = class();
        assert!(class.shape().type_id == TypeId::of::<T>());
        boxed.header.write(Header {
            isa: AtomicPtr::new(ptr::from_ref(class).cast_mut()),
            info: AtomicPtr::new(ptr::null_mut()),
            lock: Lock::new(),
            strong: AtomicU32::new(1),
            weak: AtomicU32::new(1),
            owner: local.then(ThreadId::current),
            flags: AtomicU8::new(if inherits { INHERITS } else { 0 }),
        });
        Self(NonNull::from(Box::leak(boxed)).cast())
    }

    /// An instance of the root class, which has no keys. It hosts listeners that belong to no other object.
    pub(crate) fn anchor(local: bool) -> Self {
        // SAFETY: `()` is `Send + Sync`.
        unsafe { Self::allocate(Class::root, (), local, false) }
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: a strong pointer keeps the allocation.
        unsafe { self.0.as_ref() }
    }

    /// The object's real class: its notifying subclass while it is observed.
    #[inline(always)]
    pub fn isa(&self) -> &'static Class {
        self.header().isa()
    }

    /// The caller must have the books.
    #[inline(always)]
    pub(crate) fn set_isa(&self, class: &'static Class) {
        assert!(class.shape().type_id == self.isa().shape().type_id);
        self.header().isa.store(ptr::from_ref(class).cast_mut(), Ordering::Release);
    }

    /// Whether this is a `#[observable(local)]` object.
    #[inline(always)]
    pub fn is_local(&self) -> bool {
        self.header().owner.is_some()
    }

    /// Whether this thread may use the object: false for a local object of another thread.
    ///
    /// Cloning such an object panics, and access by string gives an error.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.header().foreign_owner().is_none()
    }

    #[inline(always)]
    pub(super) fn inherits(&self) -> bool {
        self.has_any(INHERITS)
    }

    #[inline(always)]
    pub(super) fn has_any(&self, flags: u8) -> bool {
        self.header().flags.load(Ordering::Relaxed) & flags != 0
    }

    /// Whether the object or its class has a hook on any key, or one that was removed may still be running.
    #[inline(always)]
    pub(crate) fn is_hooked(&self) -> bool {
        self.has_any(HOOKED | GATED) || self.isa().is_hooked()
    }

    #[inline(always)]
    pub(crate) fn has_own_hooks(&self) -> bool {
        self.has_any(HOOKED)
    }

    pub(crate) fn set_hooked(&self, hooked: bool) {
        self.set_flag(HOOKED, hooked);
    }

    #[inline(always)]
    pub(crate) fn is_gated(&self) -> bool {
        self.has_any(GATED)
    }

    pub(crate) fn set_gated(&self, gated: bool) {
        self.set_flag(GATED, gated);
    }

    fn set_flag(&self, flag: u8, on: bool) {
        let flags = &self.header().flags;
        match on {
            true => flags.fetch_or(flag, Ordering::Relaxed),
            false => flags.fetch_and(!flag, Ordering::Relaxed),
        };
    }

    /// Identifies the object for as long as any pointer to it, strong or weak, exists.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// The struct, if it is a `T`. Safe to call, because the pointer is not followed.
    #[inline(always)]
    pub(super) fn data_as<T>(&self) -> *mut T {
        self.0.as_ptr().wrapping_byte_add(mem::offset_of!(Allocation<T>, data)).cast()
    }

    /// The `T` in the struct.
    ///
    /// # Safety
    ///
    /// The data lock must be held, and for writing if `WRITE`.
    #[inline]
    pub(super) unsafe fn part<T: Any, const WRITE: bool>(&self) -> NonNull<T> {
        let shape = self.isa().shape();
        // SAFETY: the shape is this allocation's, and the caller's lock lends the struct.
        let found = unsafe {
            shape.find[usize::from(WRITE)](self.0.byte_add(shape.offset).cast(), TypeId::of::<T>())
        };
        found.map_or_else(|| model::missing(type_name::<T>()), NonNull::cast)
    }

    pub(super) fn data(&self) -> NonNull<dyn Data> {
        let shape = self.isa().shape();
        // SAFETY: the shape is this allocation's, so the offset lies inside it.
        (shape.erase)(unsafe { self.0.byte_add(shape.offset) }.cast())
    }

    #[inline]
    pub(crate) fn downgrade(&self) -> WeakObject {
        increment(&self.header().weak, false);
        WeakObject(self.0)
    }

    /// # Safety
    ///
    /// `local` must be what [`Header::enter`] would return.
    #[inline(always)]
    pub(super) unsafe fn retain(&self, local: bool) -> Self {
        increment(&self.header().strong, local);
        Self(self.0)
    }

    /// # Safety
    ///
    /// As for `retain`, and `self` must not be used or dropped afterwards.
    #[inline(always)]
    pub(super) unsafe fn release(&mut self, local: bool) {
        if unlikely(decrement(&self.header().strong, local)) {
            // SAFETY: that was the last strong pointer. The weak count they held passes to the argument.
            unsafe { super::teardown::destroy(WeakObject(self.0)) }
        }
    }
}

impl Clone for AnyObject {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the argument comes from `enter`.
        unsafe { self.retain(self.header().enter()) }
    }
}

impl Drop for AnyObject {
    #[inline]
    fn drop(&mut self) {
        match self.header().foreign_owner() {
            Some(owner) => owner.drop_there(Self(self.0)),
            // SAFETY: the thread was just checked, and this is the pointer's last use.
            None => unsafe { self.release(self.is_local()) },
        }
    }
}

/// Keeps an object's allocation, but not its struct or its observers.
pub(crate) struct WeakObject(pub(super) NonNull<Header>);

// SAFETY: as for `AnyObject`.
unsafe impl Send for WeakObject {}
// SAFETY: as for `AnyObject`.
unsafe impl Sync for WeakObject {}

impl WeakObject {
    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: a weak pointer keeps the allocation.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// The thread of a local object.
    #[inline]
    pub(crate) fn owner(&self) -> Option<ThreadId> {
        self.header().owner
    }

    /// A count of one is ours alone, and no strong pointer is left to make another.
    #[inline(always)]
    pub(super) fn is_last(&self) -> bool {
        self.header().weak.load(Ordering::Acquire) == 1
    }

    /// The object, unless it is gone or belongs to another thread.
    #[inline(always)]
    pub(crate) fn upgrade(&self) -> Option<AnyObject> {
        self.enter(|object, _| object)
    }

    /// Gives `f` what `upgrade` and [`Header::enter`] would return. It is compiled once for each kind.
    #[inline(always)]
    pub(super) fn enter<R>(&self, f: impl FnOnce(AnyObject, bool) -> R) -> Option<R> {
        let strong = &self.header().strong;
        let Some(owner) = self.owner() else {
            let next = |count| (count != 0).then(|| count + 1);
            check_count(strong.fetch_update(Ordering::Acquire, Ordering::Relaxed, next).ok()?);
            return Some(f(AnyObject(self.0), false));
        };
        if unlikely(!owner.is_current()) || unlikely(strong.load(Ordering::Relaxed) == 0) {
            return None;
        }
        increment(strong, true);
        Some(f(AnyObject(self.0), true))
    }
}

impl Clone for WeakObject {
    #[inline]
    fn clone(&self) -> Self {
        increment(&self.header().weak, false);
        Self(self.0)
    }
}

impl Drop for WeakObject {
    #[inline]
    fn drop(&mut self) {
        let header = self.header();
        if self.is_last() || decrement(&header.weak, false) {
            let layout = header.isa().shape().layout;
            // SAFETY: this was the last pointer, and `allocate` boxed the object with this layout.
            unsafe { alloc::dealloc(self.0.as_ptr().cast(), layout) }
        }
    }
}
