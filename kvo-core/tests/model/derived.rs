//! Paths, computed keys, effects and bindings.

use crate::harness::*;
use kvo_core::prelude::*;

#[test]
fn a_rewire_races_a_write_to_the_new_leaf() {
    outcomes(&["0>10 10>11", "0>11"], || {
        let (root, new, log) = (root(&pair(0)), pair(10), Log::default());
        let _watch = root.add_observer(key_path!(Root.pair.x), both(), log.changes());
        race(&[&|| root.set_pair(new.clone()), &|| new.set_x(11)]);
        log.text()
    });
}

#[test]
fn a_rewire_races_a_write_to_the_old_leaf() {
    for stalls in [false, true] {
        outcomes(&["0>1 1>10", "0>10"], move || {
            stalls.then(allow_stalls);
            let (old, log) = (pair(0), Log::default());
            let root = root(&old);
            let _watch = root.add_observer(key_path!(Root.pair.x), both(), log.changes());
            race(&[&|| root.set_pair(pair(10)), &|| old.set_x(1)]);
            assert!(!old.isa().is_notifying());
            log.text()
        });
    }
}

#[test]
fn initial_of_a_path_races_leaf_writes() {
    outcomes(&["=0 0>1 1>2", "=0 0>2", "=1 1>2", "=2"], || {
        let (leaf, log) = (pair(0), Log::default());
        let root = root(&leaf);
        race(&[&|| (1..=2).for_each(|x| leaf.set_x(x)), &|| {
            root.add_observer(key_path!(Root.pair.x), both() | Options::INITIAL, log.changes()).detach()
        }]);
        log.text()
    });
}

#[test]
fn a_path_keeps_the_order_of_two_leaf_writers() {
    outcomes(&["0>1 1>2", "0>2 2>1"], || {
        let (leaf, log) = (pair(0), Log::default());
        let root = root(&leaf);
        let _watch = root.add_observer(key_path!(Root.pair.x), both(), log.changes());
        let _busy = root.observe(key_path!(Root.count), |_, _| {});
        race(&[&|| leaf.set_x(1), &|| leaf.set_x(2), &|| root.set_count(1)]);
        assert!(log.text().ends_with(&leaf.x().to_string()));
        log.text()
    });
}

#[test]
fn a_computed_key_has_shown_each_write_when_it_returns() {
    // An evaluation may see the other write before that is announced, which then finds nothing new.
    outcomes(&["0>1 1>3", "0>2 2>3", "0>3", "0>3 3>3"], || {
        let (pair, log) = (pair(0), Log::default());
        let _watch = pair.add_observer(key_path!(Pair.sum), both(), log.changes());
        let shown = |sums: [char; 2]| assert!(log.text().contains(sums));
        race(&[
            &|| {
                pair.set_x(1);
                shown(['1', '3']);
            },
            &|| {
                pair.set_y(2);
                shown(['2', '3']);
            },
        ]);
        log.text()
    });
}

#[test]
fn prior_notices_of_a_computed_key_pair_up() {
    outcomes(&["0? 0>1 1? 1>3", "0? 0>2 2? 2>3", "0? 0>3", "0? 0>3 3? 3>3"], || {
        let (pair, log) = (pair(0), Log::default());
        let _watch = pair.add_observer(key_path!(Pair.sum), both() | Options::PRIOR, log.changes());
        race(&[&|| pair.set_x(1), &|| pair.set_y(2)]);
        log.text()
    });
}

#[test]
fn an_effect_follows_a_dependency_that_changes_as_it_is_found() {
    outcomes(&["off 0 1", "off 1"], || {
        let (switch, source, log) = (pair(0), pair(0), Log::default());
        let (on, read, events) = (switch.clone(), source.clone(), log.clone());
        let _effect = effect(move || if on.x() == 0 { events.push("off") } else { events.push(read.x()) });
        race(&[&|| switch.set_x(1), &|| source.set_x(1)]);
        log.text()
    });
}

#[test]
fn a_local_effect_catches_up_on_its_own_thread() {
    outcomes(&["0 2", "0 1 2", "0 2 2"], || {
        let (pair, log) = (pair(0), Log::default());
        let (read, events) = (pair.clone(), std::rc::Rc::new(log.clone()));
        let _effect = effect(move || events.push(read.x()));
        let writer = shuttle::thread::spawn(move || (1..=2).for_each(|x| pair.set_x(x)));
        shuttle::thread::yield_now();
        run_pending();
        writer.join().unwrap();
        run_pending();
        log.text()
    });
}

#[test]
fn a_two_way_binding_agrees_on_one_of_two_writes() {
    for stalls in [false, true] {
        outcomes(
            &[
                "0>1 | 0>2 2>1",
                "0>1 | 0>1 1>2 2>1",
                "0>2 2>1 1>2 | 0>2",
                "0>1 1>2 | 0>2",
                "0>2 2>1 | 0>2 2>1",
                "0>1 1>2 | 0>1 1>2",
            ],
            move || {
                stalls.then(allow_stalls);
                let (a, b) = (pair(0), pair(0));
                let _binding = bind_two_way(&a, key_path!(Pair.x), &b, key_path!(Pair.x));
                let logs = [&a, &b].map(|pair| watch_x(pair, Options::empty()));
                race(&[&|| a.set_x(1), &|| b.set_x(2)]);
                assert_eq!(a.x(), b.x());
                format!("{} | {}", logs[0].text(), logs[1].text())
            },
        );
    }
}

fn ring() -> [PairRef; 3] {
    let (ring, x) = ([0; 3].map(pair), key_path!(Pair.x));
    (0..3).for_each(|at| bind_two_way(&ring[at], x, &ring[(at + 1) % 3], x).detach());
    ring
}

#[test]
fn a_ring_of_bindings_agrees_on_one_of_two_writes() {
    outcomes(&["[1, 1, 1]", "[2, 2, 2]"], || {
        let ring = ring();
        race(&[&|| ring[0].set_x(1), &|| ring[1].set_x(2)]);
        format!("{:?}", ring.each_ref().map(PairRef::x))
    });
}

#[test]
fn a_ring_of_bindings_brings_no_older_value_back() {
    outcomes(&["0>1 1>2 2>3 3>4 | [4, 4, 4]"], || {
        let ring = ring();
        let log = watch_x(&ring[0], Options::empty());
        let count = || (0..2).for_each(|_| ring[0].update_x(|x| *x += 1));
        race(&[&count, &count]);
        format!("{} | {:?}", log.text(), ring.each_ref().map(PairRef::x))
    });
}

#[test]
fn a_rewire_to_a_leaf_whose_write_is_being_announced() {
    outcomes(&["0? 0>10 10? 10>11", "0? 0>11"], || {
        let (root, new, log) = (root(&pair(0)), pair(10), Log::default());
        let _prior = new.add_observer(key_path!(Pair.x), Options::PRIOR, |_, _| {});
        let _watch = root.add_observer(key_path!(Root.pair.x), both() | Options::PRIOR, log.changes());
        race(&[&|| root.set_pair(new.clone()), &|| new.set_x(11)]);
        log.text()
    });
}

#[test]
fn a_rewire_away_from_a_leaf_whose_write_is_being_announced() {
    outcomes(&["0? 0>1 1? 1>10", "0? 0>10"], || {
        let (old, log) = (pair(0), Log::default());
        let root = root(&old);
        let _watch = root.add_observer(key_path!(Root.pair.x), both() | Options::PRIOR, log.changes());
        race(&[&|| root.set_pair(pair(10)), &|| old.set_x(1)]);
        log.text()
    });
}

#[test]
fn initial_of_a_computed_key_races_a_write() {
    outcomes(&["=0 0>1", "=1"], || {
        let (pair, log) = (pair(0), Log::default());
        race(&[&|| pair.set_x(1), &|| {
            pair.add_observer(key_path!(Pair.sum), both() | Options::INITIAL, log.changes()).detach()
        }]);
        log.text()
    });
}

#[test]
fn initial_of_a_path_races_a_rewire() {
    outcomes(&["=0 0>10", "=10"], || {
        let (root, log) = (root(&pair(0)), Log::default());
        race(&[&|| root.set_pair(pair(10)), &|| {
            root.add_observer(key_path!(Root.pair.x), both() | Options::INITIAL, log.changes()).detach()
        }]);
        log.text()
    });
}

#[test]
fn what_an_initial_notice_writes_is_heard_before_registration_returns() {
    type Callback = Box<dyn FnMut() + Send>;
    const OPTIONS: Options = Options::INITIAL;
    let ways: [fn(&RootRef, Callback) -> Observation; 3] = [
        |root, mut f| root.pair().add_observer(key_path!(Pair.x), OPTIONS, move |_, _| f()),
        |root, mut f| root.add_observer(key_path!(Root.pair.x), OPTIONS, move |_, _| f()),
        |root, mut f| root.pair().add_observer(key_path!(Pair.sum), OPTIONS, move |_, _| f()),
    ];
    // An earlier observer's prior notice holds the racing write back.
    for (way, earlier) in ways.into_iter().flat_map(|way| [(way, Options::NEW), (way, Options::PRIOR)]) {
        outcomes(&["0>1"], move || {
            let (leaf, echo) = (pair(0), pair(0));
            let (root, log) = (root(&leaf), watch_x(&echo, Options::empty()));
            let _earlier = leaf.add_observer(key_path!(Pair.x), earlier, |_, _| {});
            race(&[&|| leaf.set_x(1), &|| {
                let mut echo = Some(echo.clone());
                let _watch = way(&root, Box::new(move || _ = echo.take().inspect(|echo| echo.set_x(1))));
                assert_eq!(log.text(), "0>1");
            }]);
            log.text()
        });
    }
}
