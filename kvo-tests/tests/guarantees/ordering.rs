//! Delivery is synchronous, ordered and never nested.

use std::cell::Cell;

use super::*;

for_each_shape!(
    a_write_has_been_heard_when_it_returns,
    what_observers_write_has_been_heard_when_the_outer_write_returns,
    concurrent_writes_are_heard_as_one_unbroken_sequence,
    concurrent_batches_are_heard_as_one_unbroken_sequence,
    observers_take_turns_in_the_order_they_were_added,
    prior_and_final_notices_alternate,
    notifications_never_nest,
    a_write_from_another_thread_ends_the_merging_of_a_batch,
);

fn a_write_has_been_heard_when_it_returns(subject: Subject) {
    let heard = Arc::new(AtomicU64::new(0));
    let latest = heard.clone();
    let _a = subject.observe(move |level| latest.store(level, SeqCst));
    race(|_| {
        for _ in 0..ROUNDS {
            let written = subject.increment();
            assert!(heard.load(SeqCst) >= written);
        }
    });
}

fn what_observers_write_has_been_heard_when_the_outer_write_returns(subject: Subject) {
    let heard = Arc::new(AtomicU64::new(0));
    let latest = heard.clone();
    let _a = subject.observe(move |level| latest.store(level, SeqCst));
    race(|_| {
        let (own, written) = (Subject::new(subject.shape), Log::new());
        let (shared, seen) = (subject.clone(), written.clone());
        let _relay = own.observe(move |_| seen.push(shared.increment()));
        for _ in 0..ROUNDS {
            own.increment();
            assert!(heard.load(SeqCst) >= written.take()[0]);
        }
    });
}

fn concurrent_writes_are_heard_as_one_unbroken_sequence(subject: Subject) {
    let log = subject.changes();
    race(|number| (1..=ROUNDS).for_each(|round| subject.set(round * THREADS + number)));
    let changes = log.take();
    assert_unbroken(&changes, 0, subject.get());
    for number in 0..THREADS {
        let own = changes.iter().map(|(_, new)| *new).filter(|new| new % THREADS == number);
        assert!(own.clone().is_sorted());
        assert!(subject.shape != Shape::Stored || own.count() as u64 == ROUNDS);
    }
}

fn concurrent_batches_are_heard_as_one_unbroken_sequence(subject: Subject) {
    let other = Subject::new(subject.shape);
    let logs = [subject.changes(), other.changes()];
    race(|number| {
        let mut order = [&subject, &other, &subject, &other];
        order.rotate_left(number as usize);
        for _ in 0..ROUNDS {
            batch(|| order.map(Subject::increment));
        }
    });
    for log in logs {
        assert_unbroken(&log.take(), 0, 2 * THREADS * ROUNDS);
    }
}

fn observers_take_turns_in_the_order_they_were_added(subject: Subject) {
    let (log, busy) = (Log::new(), Arc::new(AtomicBool::new(false)));
    let _all = [0, 1, 2].map(|place| {
        let (log, busy) = (log.clone(), busy.clone());
        subject.observe(move |level| {
            assert!(!busy.swap(true, SeqCst));
            log.push((level, place));
            busy.store(false, SeqCst);
        })
    });
    race(|_| (0..ROUNDS).for_each(|_| _ = subject.increment()));
    let calls = log.take();
    subject.set(0);
    assert_eq!(log.take(), [(0, 0), (0, 1), (0, 2)]);
    // The observers of a path or computed key may each skip different values.
    if subject.shape == Shape::Stored {
        let expected = (1..=THREADS * ROUNDS).flat_map(|level| [0, 1, 2].map(|place| (level, place)));
        assert!(calls.into_iter().eq(expected));
    }
}

fn prior_and_final_notices_alternate(subject: Subject) {
    let log = Log::new();
    let seen = log.clone();
    let _a = subject.add_observer(Options::PRIOR | old_and_new(), move |change| {
        seen.push((*change.old_value().unwrap(), change.new_value().copied()));
    });
    race(|_| (0..ROUNDS).for_each(|_| _ = subject.increment()));
    let changes = Vec::from_iter(log.take().chunks(2).map(|pair| match *pair {
        [(announced, None), (old, Some(new))] if announced == old => (old, new),
        _ => panic!("not a prior notice and its change: {pair:?}"),
    }));
    assert_unbroken(&changes, 0, THREADS * ROUNDS);
}

fn notifications_never_nest(subject: Subject) {
    thread_local!(static INSIDE: Cell<bool> = const { Cell::new(false) });
    let echo = Subject::new(subject.shape);
    let (log, target) = (echo.changes(), echo.clone());
    let _a = subject.observe(move |level| {
        assert!(!INSIDE.replace(true));
        target.set(level);
        assert_eq!(target.get(), level);
        INSIDE.set(false);
    });
    let _b = echo.observe(|_| assert!(!INSIDE.get()));
    race(|_| (0..ROUNDS).for_each(|_| _ = subject.increment()));
    assert_unbroken(&log.take(), 0, THREADS * ROUNDS);
}

fn a_write_from_another_thread_ends_the_merging_of_a_batch(subject: Subject) {
    let log = subject.changes();
    thread::scope(|scope| {
        batch(|| {
            subject.set(1);
            subject.set(2);
            scope.spawn(|| subject.set(3));
            while subject.get() != 3 {
                thread::yield_now();
            }
            subject.set(4);
        });
    });
    let changes = log.take();
    assert_unbroken(&changes, 0, 4);
    assert!(subject.shape != Shape::Stored || changes == [(0, 2), (2, 3), (3, 4)], "{changes:?}");
}

/// Some threads swap the gauge's sensor while the others write to all the sensors.
fn rewire_while_writing(shape: Shape) {
    for seed in 0..40 {
        let subject = Subject::new(shape);
        let (log, sensors) = (subject.changes(), [1, 2, 3].map(sensor));
        race(|number| {
            let mut rng = fastrand::Rng::with_seed(seed * THREADS + number);
            for _ in 0..200 {
                let sensor = rng.choice(&sensors).unwrap();
                match number % 2 {
                    0 => subject.gauge.set_sensor(sensor.clone()),
                    _ => sensor.set_level(rng.u64(..)),
                }
            }
        });
        assert_unbroken(&log.take(), 0, subject.get());
        for sensor in &sensors {
            let (on_path, old) = (*sensor == subject.gauge.sensor(), sensor.level());
            sensor.set_level(7);
            assert_eq!(sensor.isa().is_notifying(), on_path);
            assert_eq!(log.take(), Vec::from_iter(on_path.then_some((old, 7))));
        }
    }
}

#[test]
fn a_path_stays_true_while_threads_rewire_it_and_write_its_end() {
    watchdog(|| rewire_while_writing(Shape::Path));
}

#[test]
fn a_computed_key_stays_true_while_threads_change_its_dependencies() {
    watchdog(|| rewire_while_writing(Shape::Computed));
}
