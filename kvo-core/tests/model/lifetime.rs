//! Observers and objects that come and go during writes.

use crate::harness::*;
use kvo_core::prelude::*;
use std::sync::Mutex;

#[test]
fn the_first_observer_hears_every_write_that_it_has_not_seen() {
    outcomes(&["saw 0, 0>1", "saw 1, 0>1", "saw 1, "], || {
        let pair = pair(0);
        let writer = pair.clone();
        let writer = shuttle::thread::spawn(move || writer.set_x(1));
        let log = watch_x(&pair, Options::empty());
        let seen = pair.x();
        writer.join().unwrap();
        format!("saw {seen}, {}", log.text())
    });
}

#[test]
fn the_last_observer_leaves_as_another_arrives() {
    outcomes(&["=0 0>1 1>2", "=1 1>2"], || {
        let (pair, log) = (pair(0), Log::default());
        let old = Mutex::new(Some(pair.observe(key_path!(Pair.x), |_, _| {})));
        race(&[
            &|| drop(take(&old)),
            &|| pair.add_observer(key_path!(Pair.x), both() | Options::INITIAL, log.changes()).detach(),
            &|| pair.set_x(1),
        ]);
        pair.set_x(2);
        log.text()
    });
}

fn take<T>(slot: &Mutex<Option<T>>) -> Option<T> {
    slot.lock().unwrap().take()
}

#[test]
fn initial_leaves_no_gap_and_no_duplicate() {
    // Alone, behind an observer of values, and behind one whose prior notices hold writes back.
    for earlier in [None, Some(Options::NEW), Some(Options::PRIOR)] {
        outcomes(&["=0 0>1 1>2", "=1 1>2", "=2"], move || {
            let (pair, log) = (pair(0), Log::default());
            let _earlier = earlier.map(|options| pair.add_observer(key_path!(Pair.x), options, |_, _| {}));
            race(&[&|| (1..=2).for_each(|x| pair.set_x(x)), &|| {
                pair.add_observer(key_path!(Pair.x), both() | Options::INITIAL, log.changes()).detach();
                assert!(log.text().starts_with('='));
            }]);
            log.text()
        });
    }
}

#[test]
fn a_new_prior_observer_hears_whole_pairs() {
    outcomes(&["=0 0? 0>1", "=1"], || {
        let (pair, log) = (pair(0), Log::default());
        let _earlier = pair.add_observer(key_path!(Pair.x), Options::PRIOR, |_, _| {});
        let options = both() | Options::INITIAL | Options::PRIOR;
        race(&[&|| pair.set_x(1), &|| pair.add_observer(key_path!(Pair.x), options, log.changes()).detach()]);
        log.text()
    });
}

#[test]
fn only_a_call_under_way_outlasts_removal() {
    outcomes(&["", "0>1", "0>1 1>2"], || {
        let (pair, log) = (pair(0), Log::default());
        let observation = pair.add_observer(key_path!(Pair.x), both(), log.changes());
        let writers = [pair.clone(), pair.clone()];
        let writers = writers.map(|pair| shuttle::thread::spawn(move || pair.update_x(|x| *x += 1)));
        shuttle::thread::yield_now();
        drop(observation);
        let heard = log.events().len();
        writers.into_iter().for_each(|writer| writer.join().unwrap());
        assert!(log.events().len() <= heard + 1);
        assert!(log.is_released() && !pair.isa().is_notifying());
        log.text()
    });
}

#[test]
fn a_root_and_its_observation_are_dropped_during_a_leaf_write() {
    outcomes(&["", "0>1", "0>1 1>2"], || {
        let (leaf, log) = (pair(0), Log::default());
        let root = root(&leaf);
        let observation = root.add_observer(key_path!(Root.pair.x), both(), log.changes());
        let (root, observation) = (Mutex::new(Some(root)), Mutex::new(Some(observation)));
        race(&[&|| drop(take(&root)), &|| drop(take(&observation)), &|| (1..=2).for_each(|x| leaf.set_x(x))]);
        assert!(log.is_released() && !leaf.isa().is_notifying());
        log.text()
    });
}

#[test]
fn a_weak_path_ends_in_none_whenever_its_target_dies() {
    outcomes(&["None", "Some(0) None", "Some(1) None", "Some(0) Some(1) None"], || {
        let (leaf, root, log) = (pair(0), root(&pair(0)), Log::default());
        let (weak, leaf, events) = (leaf.downgrade(), Mutex::new(Some(leaf)), log.clone());
        let _watch = root.observe(key_path!(Root.weak.x), move |_, x| events.push(format!("{x:?}")));
        race(&[&|| root.set_weak(weak.clone()), &|| take(&leaf).unwrap().set_x(1)]);
        log.text()
    });
}

#[test]
fn a_death_inside_a_borrow_runs_no_observer_there() {
    shuttle::thread_local!(static BORROWING: std::cell::Cell<bool> = Default::default());
    outcomes(&["1 2", "2 1"], || {
        let (leaf, root, log) = (pair(0), root(&pair(0)), Log::default());
        root.set_weak(leaf.downgrade());
        let (leaf, borrowed, events) = (Mutex::new(Some(leaf)), pair(0), log.clone());
        let _path = root.observe(key_path!(Root.weak.x), |_, _| {});
        let _count = root.observe(key_path!(Root.count), move |_, count| match BORROWING.with(|b| b.get()) {
            true => events.push("nested"),
            false => events.push(count),
        });
        let bury = || {
            borrowed.with_x(|_| {
                BORROWING.with(|borrowing| borrowing.set(true));
                drop(take(&leaf));
                BORROWING.with(|borrowing| borrowing.set(false));
            })
        };
        race(&[&bury, &|| batch(|| root.set_count(1)), &|| root.set_count(2)]);
        log.text()
    });
}
