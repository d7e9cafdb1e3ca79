//! The same primitives on shuttle's scheduler, for `.ci/model-check`.
//!
//! Time stands still, so a wait that only a timeout would end is reported as a deadlock. In a task that has a
//! `Duration` as its shuttle label, the scheduler may instead move the clock on by that much at any reading.
//!
//! The locks have parking_lot's methods without its `unsafe` traits. The script allows the lints that follow.

use shuttle::current::{get_label_for_task, me};
use shuttle::rand::{Rng, thread_rng};
use shuttle::sync;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::{Add, Deref, DerefMut};
use std::time::Duration;

pub(crate) use shuttle::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
use shuttle::thread::yield_now;
pub(crate) use shuttle::thread::{sleep, yield_now as relax};

/// Few, so that schedules reach the sleep.
pub(crate) const SPINS: u32 = 1;

/// Never destroyed: shuttle would also end those with no destructor, which the engine counts on outlasting the rest.
pub(crate) struct LocalKey<T: 'static>(pub(crate) &'static shuttle::thread::LocalKey<ManuallyDrop<T>>);

impl<T> LocalKey<T> {
    pub(crate) fn with<R>(&'static self, f: impl FnOnce(&T) -> R) -> R {
        self.0.with(|value| f(value))
    }

    pub(crate) fn try_with<R>(&'static self, f: impl FnOnce(&T) -> R) -> Result<R, ()> {
        Ok(self.with(f))
    }
}

macro_rules! task_local {
    ($($(#[$attribute:meta])* static $name:ident: $type:ty = const $value:block;)*) => {$(
        $(#[$attribute])*
        static $name: $crate::sync::LocalKey<$type> = {
            shuttle::thread_local!(static KEY: std::mem::ManuallyDrop<$type> = std::mem::ManuallyDrop::new($value));
            $crate::sync::LocalKey(&KEY)
        };
    )*};
}
pub(crate) use task_local as thread_local;

task_local! {
    static CLOCK: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How far this task's clock may jump.
fn tick() -> Option<Duration> {
    get_label_for_task(me())
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Instant(Duration);

impl Instant {
    pub(crate) fn now() -> Self {
        let jump = tick().filter(|_| thread_rng().gen_bool(0.5)).unwrap_or_default();
        CLOCK.with(|clock| clock.set(clock.get() + jump));
        Self(CLOCK.with(Cell::get))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

#[derive(Default)]
pub(crate) struct Mutex<T>(sync::Mutex<T>);

/// Empty only while a `Condvar` waits.
pub(crate) struct MutexGuard<'a, T>(&'a Mutex<T>, Option<sync::MutexGuard<'a, T>>);

impl<T> Mutex<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(self, self.0.lock().ok())
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.1.as_mut().unwrap()
    }
}

#[derive(Default)]
pub(crate) struct Condvar(sync::Condvar);

impl Condvar {
    pub(crate) fn wait_until<T>(&self, guard: &mut MutexGuard<'_, T>, _: Instant) {
        if tick().is_none() {
            guard.1 = self.0.wait(guard.1.take().unwrap()).ok();
        } else {
            guard.1 = None;
            yield_now();
            *guard = guard.0.lock();
        }
    }

    pub(crate) fn notify_all(&self) {
        self.0.notify_all();
    }
}

/// As in parking_lot, a writer first shuts out new readers and then waits for the present ones.
struct Holders {
    writer: bool,
    readers: u32,
}

pub(crate) struct RawRwLock(sync::Mutex<Holders>, sync::Condvar);

impl RawRwLock {
    pub(crate) const INIT: Self =
        Self(sync::Mutex::new(Holders { writer: false, readers: 0 }), sync::Condvar::new());

    fn attempt(&self, allowed: fn(&Holders) -> bool, take: fn(&mut Holders)) -> bool {
        let mut holders = self.0.lock().unwrap();
        allowed(&holders).then(|| take(&mut holders)).is_some()
    }

    fn wait(&self, allowed: fn(&Holders) -> bool, take: fn(&mut Holders)) {
        take(&mut self.1.wait_while(self.0.lock().unwrap(), |holders| !allowed(holders)).unwrap());
    }

    fn release(&self, leave: fn(&mut Holders)) {
        leave(&mut self.0.lock().unwrap());
        self.1.notify_all();
    }

    pub(crate) fn try_lock_shared(&self) -> bool {
        self.attempt(|holders| !holders.writer, |holders| holders.readers += 1)
    }

    pub(crate) fn try_lock_exclusive(&self) -> bool {
        self.attempt(|holders| !holders.writer && holders.readers == 0, |holders| holders.writer = true)
    }

    pub(crate) fn try_lock_shared_recursive_for(&self, _: Duration) -> bool {
        yield_now();
        self.attempt(|holders| !holders.writer || holders.readers > 0, |holders| holders.readers += 1)
    }

    pub(crate) fn try_lock_exclusive_for(&self, _: Duration) -> bool {
        yield_now();
        self.try_lock_exclusive()
    }

    pub(crate) fn lock_shared(&self) {
        self.wait(|holders| !holders.writer, |holders| holders.readers += 1);
    }

    pub(crate) fn lock_exclusive(&self) {
        self.wait(|holders| !holders.writer, |holders| holders.writer = true);
        self.wait(|holders| holders.readers == 0, |_| {});
    }

    pub(crate) fn unlock_shared(&self) {
        self.release(|holders| holders.readers -= 1);
    }

    pub(crate) fn unlock_exclusive(&self) {
        self.release(|holders| holders.writer = false);
    }
}

pub(crate) struct RawMutex(RawRwLock);

impl RawMutex {
    pub(crate) const INIT: Self = Self(RawRwLock::INIT);

    pub(crate) fn lock(&self) {
        self.0.lock_exclusive();
    }

    pub(crate) fn unlock(&self) {
        self.0.unlock_exclusive();
    }
}
