//! Batches against other threads.

use crate::harness::*;
use kvo_core::prelude::*;

#[test]
fn another_threads_write_ends_the_merging() {
    outcomes(&["0>2 2>9", "0>1 1>9 9>2", "0>9 9>2"], || {
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        let merge = || {
            batch(|| (1..=2).for_each(|x| pair.set_x(x)));
            assert!(log.text().contains(">2"));
        };
        race(&[&merge, &|| pair.set_x(9)]);
        log.text()
    });
}

#[test]
fn two_batches_take_a_key_from_each_other() {
    for stalls in [false, true] {
        outcomes(&["0>2 2>4", "0>1 1>3 3>4", "0>1 1>2 2>3 3>4"], move || {
            stalls.then(allow_stalls);
            let pair = pair(0);
            let log = watch_x(&pair, Options::empty());
            let twice = || batch(|| (0..2).for_each(|_| pair.update_x(|x| *x += 1)));
            race(&[&twice, &twice]);
            log.text()
        });
    }
}

#[test]
fn an_open_batch_keeps_no_writer_waiting() {
    outcomes(&["0>1 1>2 2>3"], || {
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        batch(|| {
            pair.set_x(1);
            race(&[&|| pair.set_x(2), &|| pair.set_y(1)]);
            pair.set_x(3);
        });
        log.text()
    });
}

#[test]
fn an_observer_added_during_a_batch_hears_the_rest() {
    outcomes(&["=0 0>2", "=1 1>2", "=2"], || {
        let (pair, log) = (pair(0), Log::default());
        let _earlier = pair.observe(key_path!(Pair.x), |_, _| {});
        race(&[&|| batch(|| (1..=2).for_each(|x| pair.set_x(x))), &|| {
            pair.add_observer(key_path!(Pair.x), both() | Options::INITIAL, log.changes()).detach()
        }]);
        log.text()
    });
}

#[test]
fn an_effect_never_keeps_a_value_that_a_batch_took_back() {
    outcomes(&["0,0 0,0 1,0", "0,0 1,0", "0,0 1,0 1,0", "0,0 1,5 1,0"], || {
        let (pair, log) = (pair(0), Log::default());
        let _compares = pair.observe(key_path!(Pair.level), |_, _| panic!("the batch changed nothing"));
        let (read, events) = (pair.clone(), log.clone());
        let _effect = effect(move || events.push(format!("{},{}", read.x(), read.level())));
        race(&[&|| batch(|| [5, 0].into_iter().for_each(|level| pair.set_level(level))), &|| pair.set_x(1)]);
        log.text()
    });
}

#[test]
fn a_batch_that_loses_its_key_has_still_reached_paths_and_computed_keys_when_it_returns() {
    outcomes(&["0>1 1>2 | 0>2", "0>1 1>2 | 0>1 1>2", "0>1 1>2 | 0>2 2>2"], || {
        let (leaf, path, sum) = (pair(0), Log::default(), Log::default());
        let root = root(&leaf);
        let _path = root.add_observer(key_path!(Root.pair.x), both(), path.changes());
        let _sum = leaf.add_observer(key_path!(Pair.sum), both(), sum.changes());
        let increment = || leaf.update_x(|x| *x += 1);
        let merge = || {
            batch(increment);
            assert!(!path.text().is_empty() && !sum.text().is_empty());
        };
        race(&[&merge, &increment]);
        format!("{} | {}", path.text(), sum.text())
    });
}

/// Two threads add one to `x`, whose observer adds one to another object's. `check` runs after each batch.
fn relay_batches(both_batch: bool, check: impl Fn(u32, &Log) + Sync) -> String {
    let (source, echo) = (pair(0), pair(0));
    let log = watch_x(&echo, Options::empty());
    let _relay = source.observe(key_path!(Pair.x), move |_, _| echo.update_x(|x| *x += 1));
    let increment = || {
        source.update_x(|x| {
            *x += 1;
            *x
        })
    };
    let merge = || check(batch(increment), &log);
    race(&[&merge, &|| if both_batch { merge() } else { _ = increment() }]);
    log.text()
}

#[test]
fn a_batch_that_loses_its_key_waits_for_what_the_observers_write() {
    for both_batch in [false, true] {
        outcomes(&["0>1 1>2"], move || {
            relay_batches(both_batch, |x, log| assert!(log.events().len() >= x as usize, "{}", log.text()))
        });
    }
}

#[test]
fn a_batch_that_gives_up_waiting_for_another_thread_loses_nothing() {
    for both_batch in [false, true] {
        outcomes(&["0>1 1>2"], move || {
            allow_stalls();
            relay_batches(both_batch, |_, _| {})
        });
    }
}
