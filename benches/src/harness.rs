//! Timing: the contenders of a row take short turns, and each keeps its best.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

/// Each pass sets the workloads up afresh, because where one happens to lie in memory can slow it by a third.
pub const PASSES: usize = 3;
const ROUNDS: usize = 50;

/// Short enough that some turns escape the scheduler on a busy machine.
const TURN: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Local,
    ThreadSafe,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Local, Self::ThreadSafe];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Local => "local",
            Self::ThreadSafe => "thread-safe",
        })
    }
}

/// Runs that many iterations, asserts their checksum and returns the time they took.
pub type Run = Box<dyn FnMut(u64) -> Duration>;

/// A row's name, and the untimed setup of its workload.
pub type Row = (&'static str, fn() -> Run);

/// One contender's way of doing one row.
#[derive(Clone, Copy)]
pub struct Case {
    pub row: &'static str,
    pub kind: Kind,
    setup: fn() -> Run,
}

pub fn cases(kind: Kind, rows: &[Row]) -> Vec<Case> {
    let case = |&(row, setup): &Row| Case { row, kind, setup };
    rows.iter().map(case).collect()
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub contender: &'static str,
    pub case: Case,
}

impl Entry {
    /// Sets the workload up. A panic in it, such as a wrong checksum, is followed by its name.
    fn start(self) -> Run {
        let mut run = (self.case.setup)();
        Box::new(move |iters| {
            panic::catch_unwind(AssertUnwindSafe(|| run(iters))).unwrap_or_else(|payload| {
                eprintln!("failed: {self}");
                panic::resume_unwind(payload)
            })
        })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case { row, kind, .. } = self.case;
        write!(f, "{row} ({}, {kind})", self.contender)
    }
}

pub struct Timing {
    pub contender: &'static str,
    pub row: &'static str,
    pub kind: Kind,
    pub ns: f64,
}

pub fn time_interleaved(entries: &[Entry]) -> Vec<Timing> {
    let mut runners: Vec<_> = entries.iter().map(Runner::new).collect();
    for _ in 0..ROUNDS {
        runners.iter_mut().for_each(Runner::take_turn);
    }
    runners.into_iter().map(|runner| runner.best).collect()
}

/// Nanoseconds per iteration of a single run, with no warm-up.
pub fn time_alone(entry: Entry, iters: u64) -> f64 {
    ns_per_iter(&mut entry.start(), iters)
}

fn ns_per_iter(run: &mut Run, iters: u64) -> f64 {
    run(iters).as_nanos() as f64 / iters as f64
}

struct Runner {
    run: Run,
    iters: u64,
    best: Timing,
}

impl Runner {
    fn new(entry: &Entry) -> Self {
        let Entry { contender, case } = *entry;
        let mut run = entry.start();
        // The best of three, so that one interruption cannot leave the turns too short to time.
        let mut iters = 1;
        while (0..3).any(|_| run(iters) < TURN / 2) {
            iters *= 2;
        }
        let best = Timing { contender, row: case.row, kind: case.kind, ns: f64::INFINITY };
        Self { run, iters, best }
    }

    fn take_turn(&mut self) {
        self.best.ns = self.best.ns.min(ns_per_iter(&mut self.run, self.iters));
    }
}
