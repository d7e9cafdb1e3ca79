//! Eight threads use every feature at once on a few objects, while some observers panic.
//!
//! `KVO_STRESS_OPERATIONS` sets the number of operations, and `KVO_SEED` their seed. The seed fixes what each thread
//! does, but not how the threads interleave.

mod model;
mod probes;
mod timing;
mod worker;
mod world;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Instant;

use fastrand::Rng;
use kvo_tests::{setting, watchdog};
use probes::Census;
use worker::Worker;
use world::World;

const THREADS: usize = 8;
/// For each thread. After a round everything is at rest, and is checked and dropped.
const ROUND: u64 = 1000;
const OPERATIONS_PER_ROUND: u64 = THREADS as u64 * ROUND;

/// Only one panic reaches each writer, so a planned one could hide a failed assertion. Those skip the hook.
static FAILURES: AtomicU64 = AtomicU64::new(0);

fn round(mut rng: Rng) {
    let census = Census::default();
    let (world, barrier) = (World::new(&census, &mut rng), Barrier::new(THREADS));
    thread::scope(|scope| {
        let work = |(thread, rng)| {
            let mut worker = Worker::new(&world, thread, rng);
            barrier.wait();
            (0..ROUND).for_each(|_| worker.step());
            barrier.wait();
            // The panic hook counts a failure. Nobody leaves yet, because that drops objects which others observe.
            _ = panic::catch_unwind(AssertUnwindSafe(|| worker.check()));
            barrier.wait();
        };
        // Joining by hand also waits for each thread's thread-local destructors.
        let workers: Vec<_> = (0..THREADS)
            .map(|thread| (thread, rng.fork()))
            .map(|job| scope.spawn(move || work(job)))
            .collect();
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
    if world.stopwatch.may_have_stalled() {
        println!(
            "a delivery may have stalled, so the rest of that round did not check when notifications came"
        );
    }
    world.check();
    assert_eq!(census.others(), 0, "objects or callbacks were leaked");
}

#[test]
fn the_guarantees_hold_while_threads_mix_every_feature() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        FAILURES.fetch_add(1, SeqCst);
        report(info);
    }));
    let (seed, operations) = (setting("KVO_SEED", 0), setting("KVO_STRESS_OPERATIONS", 160_000));
    let (mut rng, started) = (Rng::with_seed(seed), Instant::now());
    for number in 1..=operations.div_ceil(OPERATIONS_PER_ROUND) {
        let rng = rng.fork();
        watchdog(move || round(rng));
        assert_eq!(FAILURES.load(SeqCst), 0, "seed {seed}, round {number}");
        if number % 125 == 0 {
            println!("{} operations in {:.0?}", number * OPERATIONS_PER_ROUND, started.elapsed());
        }
    }
}
