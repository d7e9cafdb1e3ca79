//! Observers come and go while other threads write.

use super::*;

for_each_shape!(
    the_initial_value_leads_into_the_changes_with_no_gap_or_repeat,
    the_first_observer_hears_every_write_that_follows_it,
    a_new_observer_hears_no_earlier_write,
    at_most_one_call_is_under_way_after_removal,
    observers_add_and_remove_observers_on_every_thread,
    an_observer_that_stops_itself_is_called_once,
    a_writer_does_not_wait_for_the_batch_that_added_an_observer,
);

fn the_initial_value_leads_into_the_changes_with_no_gap_or_repeat(subject: Subject) {
    while_repeating(
        || _ = subject.increment(),
        || {
            for _ in 0..300 {
                let (sender, notices) = channel();
                let _a = subject.add_observer(Options::INITIAL | old_and_new(), move |change| {
                    _ = sender.send((change.old_value().copied(), *change.new_value().unwrap()));
                });
                let (none, initial) = notices.recv().unwrap();
                let (old, new) = notices.recv().unwrap();
                assert_eq!((none, old), (None, Some(initial)));
                assert!(new == initial + 1 || subject.shape != Shape::Stored);
            }
        },
    );
}

fn the_first_observer_hears_every_write_that_follows_it(subject: Subject) {
    race(|_| {
        for _ in 0..ROUNDS {
            let heard = Arc::new(AtomicU64::new(0));
            let latest = heard.clone();
            let _a = subject.observe(move |level| latest.store(level, SeqCst));
            let written = subject.increment();
            assert!(heard.load(SeqCst) >= written);
        }
    });
    assert!(!subject.is_observed());
}

fn a_new_observer_hears_no_earlier_write(subject: Subject) {
    let _keeps_notifying = subject.observe(|_| {});
    while_repeating(
        || _ = subject.increment(),
        || {
            for _ in 0..ROUNDS {
                let before = subject.get();
                let _a = subject.add_observer(Options::OLD, move |change| {
                    assert!(*change.old_value().unwrap() >= before);
                });
            }
        },
    );
}

fn at_most_one_call_is_under_way_after_removal(subject: Subject) {
    let late_calls = Arc::new(AtomicU64::new(0));
    while_repeating(
        || _ = subject.increment(),
        || {
            for _ in 0..ROUNDS {
                let removed = Arc::new(AtomicBool::new(false));
                let (flag, most, mut late) = (removed.clone(), late_calls.clone(), 0);
                drop(subject.observe(move |_| {
                    late += u64::from(flag.load(SeqCst));
                    most.fetch_max(late, SeqCst);
                }));
                removed.store(true, SeqCst);
            }
        },
    );
    assert!(late_calls.load(SeqCst) <= 1);
    assert_eq!((Arc::strong_count(&late_calls), subject.is_observed()), (1, false));
}

fn observers_add_and_remove_observers_on_every_thread(subject: Subject) {
    let (log, same, mut guest) = (subject.changes(), subject.clone(), None);
    let token = Arc::new(());
    let held = token.clone();
    let host = subject.observe(move |heard| {
        let held = held.clone();
        drop(guest.replace(same.observe(move |level| assert!(level >= heard, "{held:?}"))));
    });
    race(|_| (0..ROUNDS).for_each(|_| _ = subject.increment()));
    drop(host);
    assert_unbroken(&log.take(), 0, THREADS * ROUNDS);
    assert_eq!(Arc::strong_count(&token), 1);
}

fn an_observer_that_stops_itself_is_called_once(subject: Subject) {
    let log = Log::new();
    race(|number| {
        for round in 0..ROUNDS {
            let seen = log.clone();
            let once = subject.add_observer(Options::empty(), move |change| {
                change.stop_observing();
                seen.push(number * ROUNDS + round);
            });
            once.detach();
            subject.increment();
        }
    });
    let mut calls = log.take();
    calls.sort_unstable();
    assert!(calls.into_iter().eq(0..THREADS * ROUNDS));
    assert!(!subject.is_observed());
}

fn a_writer_does_not_wait_for_the_batch_that_added_an_observer(subject: Subject) {
    // A wait of a second in each round would trip the watchdog.
    for level in 0..100 {
        let log = Log::new();
        let seen = log.clone();
        batch(|| {
            let options = Options::INITIAL | Options::NEW;
            let _a = subject.add_observer(options, move |change| seen.push(*change.new_value().unwrap()));
            thread::scope(|scope| _ = scope.spawn(|| subject.increment()));
            assert_eq!(log.take(), [level, level + 1]);
        });
    }
}
