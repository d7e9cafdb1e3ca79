//! Observers that come and go while a write has the turn.

use crate::harness::*;
use kvo_core::prelude::*;
use std::sync::Mutex;

#[test]
fn an_observer_added_as_a_turn_ends_hears_its_own_threads_next_write() {
    outcomes(&["0>1 1>2", "1>2", "0>2 2>1"], || {
        let (pair, log) = (pair(0), Log::default());
        let _earlier = pair.observe(key_path!(Pair.x), |_, _| {});
        let add_and_write = || {
            pair.add_observer(key_path!(Pair.x), both(), log.changes()).detach();
            pair.set_x(2);
            assert!(log.text().contains(">2"));
        };
        race(&[&|| pair.set_x(1), &add_and_write]);
        log.text()
    });
}

#[test]
fn an_observer_added_as_a_turn_ends_is_released_with_its_observation_or_its_object() {
    for detach in [false, true] {
        outcomes(&["", "0>1"], move || {
            let (pair, log) = (pair(0), Log::default());
            let _earlier = pair.observe(key_path!(Pair.x), |_, _| {});
            let add = || {
                let watch = pair.add_observer(key_path!(Pair.x), both(), log.changes());
                if detach { watch.detach() } else { drop(watch) }
            };
            race(&[&|| pair.set_x(1), &add]);
            assert_eq!(log.is_released(), !detach);
            drop(pair);
            assert!(log.is_released());
            log.text()
        });
    }
}

#[test]
fn a_path_that_moves_to_a_leaf_as_its_turn_ends_hears_of_its_death() {
    outcomes(&["Some(5) Some(6) None", "Some(6) None"], || {
        let (root, leaf, log) = (root(&pair(0)), pair(5), Log::default());
        let _earlier = leaf.observe(key_path!(Pair.x), |_, _| {});
        let seen = log.clone();
        let _path = root.observe(key_path!(Root.weak.x), move |_, x| seen.push(format!("{x:?}")));
        race(&[&|| leaf.set_x(6), &|| root.set_weak(leaf.downgrade())]);
        drop(leaf);
        log.text()
    });
}

#[test]
fn an_update_that_replaces_an_observer_races_a_thread_that_adds_one() {
    outcomes(&["1>2 | =0 0>1 1>2", "1>2 | =1 1>2"], || {
        let (pair, [gone, inner, outer]) = (pair(0), <[Log; 3]>::default());
        let seen = gone.clone();
        let first = Mutex::new(Some(pair.observe(key_path!(Pair.x), move |_, x| seen.push(x))));
        let update = || {
            let first = first.lock().unwrap().take();
            pair.update_x(|x| {
                drop(first);
                pair.add_observer(key_path!(Pair.x), both(), inner.changes()).detach();
                *x += 1;
            });
        };
        let add =
            || pair.add_observer(key_path!(Pair.x), both() | Options::INITIAL, outer.changes()).detach();
        race(&[&update, &add]);
        assert!(gone.is_released() && gone.text().is_empty());
        pair.set_x(2);
        format!("{} | {}", inner.text(), outer.text())
    });
}

#[test]
fn an_update_that_writes_another_object_races_the_removal_of_an_observer() {
    outcomes(&["0>7 0>1 | ", "0>7 0>1 | 0>1"], || {
        let ([pair, other], [kept, gone]) = ([0; 2].map(pair), <[Log; 2]>::default());
        let _kept = [&pair, &other].map(|pair| pair.add_observer(key_path!(Pair.x), both(), kept.changes()));
        let watch = Mutex::new(Some(pair.add_observer(key_path!(Pair.x), both(), gone.changes())));
        let update = || {
            pair.update_x(|x| {
                other.set_x(7);
                *x += 1;
            });
            assert_eq!(kept.text(), "0>7 0>1");
        };
        race(&[&update, &|| {
            let watch = watch.lock().unwrap().take();
            drop(watch)
        }]);
        assert!(gone.is_released());
        format!("{} | {}", kept.text(), gone.text())
    });
}
