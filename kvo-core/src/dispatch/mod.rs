//! Each thread's queue of deliveries, which is what keeps notifications from nesting.
//!
//! A write that cannot be delivered at once leaves a task here. The outermost write runs the tasks before it
//! returns, and then raises the first panic that any of them caught.

mod runaway;

use crate::hint::rarely;
use crate::notice::Origin;
use crate::pause::{self, Pause};
use crate::raw::{AnyObject, with_local};
use crate::sync::thread_local;
use runaway::{Runaway, Watch};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::iter;
use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe};
use std::thread;

/// When a task runs. A stage waits until the earlier ones are empty.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// Changes to stored keys, in write order.
    Deliver,
    /// What is derived from them, once they have all landed.
    Settle,
    /// After a write and everything that its observers wrote in response.
    Last,
    /// Waiting for what other threads deliver on this one's behalf.
    Wait,
    /// Ending the errands whose tickets are the arguments. Any other task here has `u64::MAX` for its argument.
    Done,
}

/// In declaration order, so that it is queued and taken in whole words.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Task {
    pub(crate) object: AnyObject,
    pub(crate) run: fn(&AnyObject, u64),
    pub(crate) argument: u64,
    pub(crate) about: About,
}

/// What makes two tasks of one object the same step of a feedback loop.
#[derive(Clone, Copy)]
pub(crate) enum About {
    /// It delivers a change of the key with this index.
    Key(u32),
    /// It runs a job for the listener in this slot.
    Slot(u32),
    Argument,
}

impl Task {
    /// One that delivers no change.
    #[inline(always)]
    pub(crate) fn new(object: &AnyObject, run: fn(&AnyObject, u64), argument: u64) -> Self {
        Self { object: object.clone(), run, argument, about: About::Argument }
    }

    fn key(&self) -> Option<u32> {
        if let About::Key(index) = self.about { Some(index) } else { None }
    }
}

#[derive(Clone, Copy, Default)]
struct Cause {
    /// How many tasks, each caused by the one before, led here.
    depth: u32,
    origin: Origin,
}

impl Cause {
    #[inline(always)]
    fn enter(self) {
        DEPTH.with(|depth| depth.set(self.depth));
        ORIGIN.with(|origin| origin.set(self.origin));
    }
}

#[derive(Default)]
struct Queues {
    stages: [VecDeque<(Task, Cause)>; 5],
    batch_end: VecDeque<Task>,
    panic: Option<Box<dyn Any + Send>>,
}

thread_local! {
    /// Never dropped, so that objects still work in other thread-locals' destructors. `Cleanup` frees it.
    static QUEUES: RefCell<ManuallyDrop<Queues>> = const {
        RefCell::new(ManuallyDrop::new(Queues {
            stages: [const { VecDeque::new() }; 5],
            batch_end: VecDeque::new(),
            panic: None,
        }))
    };
    /// The two halves of the running task's [`Cause`].
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static ORIGIN: Cell<Origin> = const { Cell::new(Origin(0)) };
    static BATCHES: Cell<u32> = const { Cell::new(0) };
    /// Set once a feedback loop is found, to whether the thread was unwinding then.
    static HALTED: Cell<Option<bool>> = const { Cell::new(None) };
    static CLEANUP: Cleanup = const { Cleanup };
}

struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        drop(with_queues(mem::take));
    }
}

#[inline(always)]
fn with_queues<R>(f: impl FnOnce(&mut Queues) -> R) -> R {
    with_local(&QUEUES, |queues| f(&mut queues.borrow_mut()))
}

/// Queues a task. The caller, or a caller of it, must hold a [`Flush`].
#[inline(always)]
pub(crate) fn schedule(stage: Stage, task: Task) {
    let cause = Cause { depth: DEPTH.with(Cell::get) + 1, origin: origin() };
    with_queues(|queues| queues.stages[stage as usize].push_back((task, cause)));
    pause::set_work(true);
}

pub(crate) fn queued(stage: Stage) -> Vec<Task> {
    with_queues(|queues| queues.stages[stage as usize].iter().map(|(task, _)| task.clone()).collect())
}

pub(crate) fn has_tasks(stage: Stage) -> bool {
    with_queues(|queues| !queues.stages[stage as usize].is_empty())
}

/// Lets go of `object` when all that is queued has run. The caller must hold a [`Flush`].
pub(crate) fn keep_until_delivered(object: AnyObject) {
    schedule(Stage::Last, Task { object, run: |_, _| {}, argument: 0, about: About::Argument });
}

/// Runs code of the user's, keeping its panic for the outermost write.
#[inline(always)]
pub(crate) fn guarded(f: impl FnOnce()) {
    #[cold]
    fn keep(payload: Box<dyn Any + Send>) {
        let mut later = Some(payload);
        with_queues(|queues| queues.panic = queues.panic.take().or_else(|| later.take()));
        pause::set_work(true);
    }
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(f)) {
        keep(payload);
    }
}

/// When dropped outside every pause, runs the waiting tasks. Declare it before any lock guard.
pub(crate) struct Flush;

impl Drop for Flush {
    #[inline(always)]
    fn drop(&mut self) {
        if pause::is_due() {
            rarely();
            flush();
        }
    }
}

/// Runs `f` as one write: what it causes is delivered when it ends, by return or by panic.
#[inline(always)]
pub(crate) fn deferring<R>(f: impl FnOnce() -> R) -> R {
    flushing(|| {
        let _pause = Pause::new();
        f()
    })
}

/// Runs `f`, and then whatever it left waiting.
#[inline(always)]
pub(crate) fn flushing<R>(f: impl FnOnce() -> R) -> R {
    let flush = Flush;
    let result = f();
    // Dropped by hand: a panic in an implicit drop would leak the result.
    drop(flush);
    result
}

fn flush() {
    let pause = Pause::new();
    let mut runaway = Runaway::default();
    while let Some((task, cause)) =
        with_queues(|queues| queues.stages.iter_mut().find_map(VecDeque::pop_front))
    {
        cause.enter();
        match runaway.count(cause.depth, with_queues(|queues| queues.stages[0].len())) {
            None => guarded(|| (task.run)(&task.object, task.argument)),
            Some(watch) => run_watched(watch, &task, cause.depth),
        }
        guarded(|| drop(task));
    }
    Cause::default().enter();
    HALTED.with(Cell::take);
    let panic = with_queues(|queues| {
        let panic = queues.panic.take();
        // Keep the buffers for the next write, unless they grew large or nobody is left to free them.
        if runaway.is_watching() || CLEANUP.try_with(|_| ()).is_err() {
            *queues = Queues::default();
        }
        panic
    });
    pause::set_work(false);
    drop(pause);
    if let Some(payload) = panic.filter(|_| !thread::panicking()) {
        panic::resume_unwind(payload);
    }
}

/// Runs a task, and halts if what it queued behind the `waiting` ones shows a loop that will not settle.
#[inline(never)]
fn run_watched(watch: &mut Watch, task: &Task, depth: u32) {
    let waiting = with_queues(|queues| queues.stages.each_ref().map(VecDeque::len));
    guarded(|| (task.run)(&task.object, task.argument));
    let verdict = with_queues(|queues| {
        // A wait leads to nothing more.
        let stages = &queues.stages[..Stage::Wait as usize];
        let caused = iter::zip(stages, waiting).flat_map(|(stage, before)| stage.range(before..));
        watch.check(task, depth, waiting[0], caused.map(|(task, _)| task))
    });
    if let Some(message) = verdict {
        HALTED.with(|halted| halted.set(Some(thread::panicking())));
        guarded(|| panic!("{message}"));
    }
}

/// Ends a feedback loop by unwinding out of each observer that would feed it. What has landed is still delivered.
#[inline]
pub(crate) fn refuse_if_halted() {
    // A write in a destructor that this very unwinding runs must not panic again.
    if HALTED.with(Cell::get).is_some_and(|unwinding| unwinding == thread::panicking()) {
        panic::resume_unwind(Box::new("a feedback loop was stopped"));
    }
}

#[inline]
pub(crate) fn origin() -> Origin {
    ORIGIN.with(Cell::get)
}

/// Runs `f` as one write that comes from `origin`.
pub(crate) fn with_origin<R>(origin: Origin, f: impl FnOnce() -> R) -> R {
    deferring(|| acting_as(origin, f))
}

/// As [`with_origin`], for a caller that has paused deliveries.
#[inline(always)]
pub(crate) fn acting_as<R>(origin: Origin, f: impl FnOnce() -> R) -> R {
    struct Restore(Origin);

    impl Drop for Restore {
        #[inline(always)]
        fn drop(&mut self) {
            ORIGIN.with(|origin| origin.set(self.0));
        }
    }

    let _restore = Restore(ORIGIN.with(|current| current.replace(origin)));
    f()
}

#[inline]
pub(crate) fn is_batching() -> bool {
    BATCHES.with(Cell::get) > 0
}

/// Queues a task for the end of the outermost batch.
#[inline(always)]
pub(crate) fn at_batch_end(task: Task) {
    with_queues(|queues| queues.batch_end.push_back(task));
    pause::set_work(true);
}

/// Runs `f`, merging its writes: each observer hears once, with the first old value and the last new one.
///
/// Writes land at once, and only their notifications wait. A batch spans any objects and nests. It is not a
/// transaction: another thread's write to a key ends the merging for that key, and if `f` panics, what it wrote
/// stays and is notified. [`Handle::update`](crate::Handle::update) is the atomic one.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Point { x: i32 }
///
/// let point = PointRef::new(Point { x: 0 });
/// let (send, heard) = std::sync::mpsc::channel();
/// let _watch = point.observe(key_path!(Point.x), move |_, x| send.send(*x).unwrap());
/// batch(|| {
///     point.set_x(1);
///     point.set_x(2);
/// });
/// assert_eq!(heard.try_iter().collect::<Vec<_>>(), [2]);
/// ```
pub fn batch<R>(f: impl FnOnce() -> R) -> R {
    struct End(u32);

    impl Drop for End {
        fn drop(&mut self) {
            BATCHES.with(|batches| batches.set(self.0));
            if self.0 == 0 {
                while let Some(task) = with_queues(|queues| queues.batch_end.pop_front()) {
                    guarded(move || (task.run)(&task.object, task.argument));
                }
            }
        }
    }

    deferring(|| {
        let _end = BATCHES.with(|batches| End(batches.replace(batches.get() + 1)));
        f()
    })
}
