use kvo_core::prelude::*;
use std::rc::Rc;
use std::thread;

/// A thread-safe object with one key.
#[derive(Observable)]
pub struct Slot<T: Clone + Send + Sync + 'static> {
    pub value: T,
}

pub fn slot<T: Clone + Send + Sync + 'static>(value: T) -> SlotRef<T> {
    SlotRef::new(Slot { value })
}

#[derive(Observable, Default)]
#[observable(computed(double: u32), computed(tens: u32, distinct))]
pub struct Job {
    pub done: u32,
    pub next: Option<JobRef>,
    pub parent: WeakRef<JobRef>,
    pub lines: Vec<u32>,
}

impl JobRef {
    pub fn double(&self) -> u32 {
        self.done() * 2
    }

    pub fn tens(&self) -> u32 {
        self.done() / 10
    }
}

pub fn job(done: u32) -> JobRef {
    JobRef::new(Job { done, ..Job::default() })
}

#[derive(Observable)]
#[observable(local, computed(caption: Rc<str>))]
pub struct Widget {
    pub number: u32,
    pub job: JobRef,
}

impl WidgetRef {
    pub fn caption(&self) -> Rc<str> {
        format!("{} of {}", self.job().done(), self.number()).into()
    }
}

pub fn widget(job: &JobRef) -> WidgetRef {
    WidgetRef::new(Widget { number: 0, job: job.clone() })
}

/// Runs `f` on another thread, until that has ended altogether.
pub fn elsewhere<R: Send>(f: impl FnOnce() -> R + Send) -> R {
    thread::scope(|threads| threads.spawn(f).join().unwrap())
}
