//! The programs, which are the same for thread-safe and local objects.

mod actions;
mod objects;
mod observers;
mod world;
mod writes;

use std::panic::catch_unwind;
use std::sync::Arc;

use actions::{Planned, act};
use kvo_tests::{Log, setting, watchdog};
use world::{WORLD, World, world};

use crate::expect::Verdict;
use crate::style::Action;

/// Takes one outermost action, and checks what it left.
fn step(action: Option<Action>) {
    let payload = catch_unwind(|| act(action)).err();
    world(|world| {
        world.check(|world| {
            ensure!(payload.as_ref().is_none_or(|payload| payload.is::<Planned>()), "an unplanned panic");
            ensure!(payload.is_some() == world.step.panicked, "a panic must reach the outermost writer");
            world.rest()
        })
    });
}

/// Drops everything, and checks that it is gone.
fn finish(world: World) -> Verdict {
    let nodes = world.live_nodes();
    let World { frame, held, guards, tickets, nodes: links, .. } = world;
    drop((guards, frame, held));
    nodes.into_iter().for_each(|node| node.set_next(None));
    ensure!(links.iter().all(|link| link.upgrade().is_none()), "an object has leaked");
    ensure!(tickets.iter().all(|ticket| Arc::strong_count(ticket) == 1), "an observer has leaked");
    Ok(())
}

/// Runs one program. If it fails, returns its trace, which ends with the fault.
fn run(seed: u64) -> Result<(), Vec<String>> {
    WORLD.set(Some(World::new(seed)));
    (0..world(|world| world.rng.usize(..8))).for_each(|_| step(Some(Action::Set)));
    for _ in 0..40 {
        step(world(|world| (world.has_room() && world.rng.bool()).then_some(Action::Add)));
    }

    let mut world = WORLD.take().expect("set above");
    let (mut trace, fault) = (std::mem::take(&mut world.trace), world.fault.take());
    let Some(fault) = fault.or(finish(world).err()) else { return Ok(()) };
    trace.push(format!("FAULT: {fault}"));
    Err(trace)
}

#[test]
fn random_programs_keep_the_delivery_guarantees() {
    let (first, count) = (setting("KVO_SEED", 0), setting("KVO_PROGRAMS", 1000));
    let failures = Log::new();
    for seed in first..first + count {
        let failures = failures.clone();
        watchdog(move || run(seed).unwrap_or_else(|trace| failures.push((seed, trace))));
    }
    let failures = failures.take();
    if let Some((seed, trace)) = failures.iter().min_by_key(|(_, trace)| trace.len()) {
        let seeds = Vec::from_iter(failures.iter().map(|(seed, _)| seed).take(20));
        panic!(
            "{} of {count} programs failed, from {seeds:?}. Seed {seed}:\n{}",
            failures.len(),
            trace.join("\n")
        );
    }
}
