//! Panics reach the writer, and misuse is loud.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;

for_each_shape!(
    a_panic_reaches_the_writer_after_the_other_observers,
    the_first_of_several_panics_is_the_one_reported,
    a_writer_that_is_already_unwinding_keeps_its_own_panic,
    a_batch_that_panics_notifies_and_keeps_its_own_panic,
    panicking_observers_lose_no_change_under_concurrent_writes,
    an_endless_feedback_loop_panics_and_names_its_key,
);

fn a_panic_reaches_the_writer_after_the_other_observers(subject: Subject) {
    let _a = subject.observe(|level| assert!(level != 1, "not one"));
    let log = subject.changes();
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(panic_message(|| subject.set(1)), "not one"));
    });
    assert_eq!(log.take(), [(0, 1)]);
    subject.set(2);
    assert_eq!(panic_message(|| subject.set(1)), "not one");
    assert_eq!(log.take(), [(1, 2), (2, 1)]);
}

fn the_first_of_several_panics_is_the_one_reported(subject: Subject) {
    let both = ["first", "second"].map(|text| subject.observe(move |_| panic!("{text}")));
    assert_eq!(panic_message(|| subject.set(1)), "first");
    drop(both);
    let log = subject.changes();
    subject.set(2);
    assert_eq!(log.take(), [(1, 2)]);
}

fn a_writer_that_is_already_unwinding_keeps_its_own_panic(subject: Subject) {
    let _a = subject.observe(|level| assert!(level != 1, "the observer's"));
    let log = subject.changes();
    let message = panic_message(|| {
        let _write = OnDrop(|| subject.set(1));
        panic!("the writer's");
    });
    subject.set(2);
    assert_eq!(message, "the writer's");
    assert_eq!(log.take(), [(0, 1), (1, 2)]);
}

fn a_batch_that_panics_notifies_and_keeps_its_own_panic(subject: Subject) {
    let _a = subject.observe(|_| panic!("the observer's"));
    let log = subject.changes();
    let message = panic_message(|| {
        batch(|| {
            subject.set(1);
            panic!("the writer's");
        })
    });
    assert_eq!(message, "the writer's");
    assert_eq!(log.take(), [(0, 1)]);
}

fn panicking_observers_lose_no_change_under_concurrent_writes(subject: Subject) {
    // `resume_unwind` prints nothing.
    let _a = subject.observe(|level| {
        if level % 10 == 0 {
            resume_unwind(Box::new(level));
        }
    });
    let (log, caught) = (subject.changes(), Log::new());
    race(|_| {
        for _ in 0..ROUNDS {
            if let Err(payload) = catch_unwind(AssertUnwindSafe(|| subject.increment())) {
                caught.push(*payload.downcast::<u64>().unwrap());
            }
        }
    });
    assert_unbroken(&log.take(), 0, THREADS * ROUNDS);
    assert!(subject.shape != Shape::Stored || caught.take().len() as u64 == THREADS * ROUNDS / 10);
}

fn an_endless_feedback_loop_panics_and_names_its_key(subject: Subject) {
    let same = subject.clone();
    let runaway = subject.observe(move |level| same.set(level + 1));
    let message = panic_message(|| subject.set(1));
    assert!(message.contains("Sensor.level"), "{message}");
    let (log, last) = (subject.changes(), subject.get());
    drop(runaway);
    thread::scope(|scope| _ = scope.spawn(|| subject.set(0)));
    assert_eq!(log.take(), [(last, 0)]);
}

/// Each thread of a ring mutates its own sensor and, inside that closure, uses its neighbour's.
fn lock_cycle(size: usize, use_neighbour: fn(&SensorRef)) {
    let (ring, all_inside) = (Vec::from_iter((0..size).map(|_| sensor(0))), Barrier::new(size));
    let panics = Log::new();
    thread::scope(|scope| {
        for (own, neighbour) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            scope.spawn(|| {
                let attempt = AssertUnwindSafe(|| {
                    own.update_level(|_| {
                        all_inside.wait();
                        use_neighbour(neighbour);
                    });
                });
                if let Err(payload) = catch_unwind(attempt) {
                    panics.push(panic_message(|| resume_unwind(payload)));
                }
            });
        }
    });
    let panics = panics.take();
    assert!(!panics.is_empty() && panics.iter().all(|text| text.contains("Sensor")), "{panics:?}");
    for sensor in ring {
        sensor.set_level(9);
        assert_eq!(sensor.level(), 9);
    }
}

#[test]
fn a_lock_cycle_between_threads_panics() {
    for size in [2, 3] {
        watchdog(move || lock_cycle(size, |neighbour| neighbour.set_level(1)));
        watchdog(move || lock_cycle(size, |neighbour| _ = neighbour.level()));
    }
}

#[test]
fn two_readers_that_write_each_others_objects_panic() {
    watchdog(|| {
        let (a, b, both_inside) = (sensor(0), sensor(0), &Barrier::new(2));
        let failed = thread::scope(|scope| {
            let cross = |(own, other): (SensorRef, SensorRef)| {
                scope.spawn(move || {
                    own.read(|_| {
                        both_inside.wait();
                        other.set_level(1);
                    });
                })
            };
            [(a.clone(), b.clone()), (b, a)].map(cross).map(|worker| worker.join().is_err())
        });
        assert!(failed.contains(&true));
    });
}

#[test]
fn a_slow_closure_is_no_lock_cycle() {
    watchdog(|| {
        let (slow, other, inside) = (sensor(0), sensor(0), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| {
                slow.update_level(|level| {
                    inside.wait();
                    thread::sleep(std::time::Duration::from_millis(1500));
                    *level = 1;
                });
            });
            inside.wait();
            other.update_level(|level| *level = slow.level());
        });
        assert_eq!(other.level(), 1);
    });
}

#[test]
fn a_nested_read_does_not_queue_behind_a_waiting_writer() {
    watchdog(|| {
        let sensor = sensor(0);
        while_repeating(
            || sensor.update_level(|level| *level += 1),
            || (0..10 * ROUNDS).for_each(|_| sensor.read(|outer| assert_eq!(outer.level, sensor.level()))),
        );
    });
}

#[test]
fn a_loop_that_multiplies_its_writes_is_stopped_before_they_pile_up() {
    // Each sensor writes the next ones of a ring, so many times.
    for (size, reach, times) in [(1, 1, 60), (2, 1, 40), (30, 30, 1)] {
        let ring = Vec::from_iter((0..size).map(|_| sensor(0)));
        let _watches = Vec::from_iter((0..size).map(|index| {
            let next = Vec::from_iter((1..=reach).map(|step| ring[(index + step) % size].clone()));
            ring[index].observe(key_path!(Sensor.level), move |_, _| {
                (0..times).flat_map(|_| &next).for_each(|next| next.update_level(|level| *level += 1));
            })
        }));
        let message = panic_message(|| ring[0].set_level(1));
        assert!(message.contains("keep writing `Sensor.level`;"), "{message}");
        let writes: u64 = ring.iter().map(SensorRef::level).sum();
        assert!(writes < 400_000, "{writes} writes in a ring of {size}");
    }
}

#[test]
fn a_wide_cascade_is_no_feedback_loop() {
    let stages = [(); 4].map(|()| sensor(0));
    let _watches = Vec::from_iter(stages.windows(2).map(|pair| {
        let next = pair[1].clone();
        pair[0].observe(key_path!(Sensor.level), move |_, _| {
            (0..70).for_each(|_| next.update_level(|level| *level += 1));
        })
    }));
    let _last = stages[3].observe(key_path!(Sensor.level), |_, _| {});
    stages[0].set_level(1);
    assert_eq!(stages[3].level(), 70 * 70 * 70);
}
