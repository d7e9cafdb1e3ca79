//! Several writers of stored keys.

use crate::harness::*;
use kvo_core::prelude::*;

fn increment(pair: &PairRef) {
    pair.update_x(|x| *x += 1);
}

#[test]
fn each_write_is_delivered_in_order_before_it_returns() {
    outcomes(&["0>1 1>2 2>3", "0>1 1>3 3>2", "0>3 3>1 1>2"], || {
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        let write = |x| {
            pair.set_x(x);
            assert!(log.text().contains(&format!(">{x}")));
        };
        race(&[&|| [1, 2].into_iter().for_each(write), &|| write(3)]);
        assert!(log.text().ends_with(&pair.x().to_string()));
        log.text()
    });
}

#[test]
fn stalled_writers_lose_nothing() {
    outcomes(&["0>1 1>2 2>3 3>4"], || {
        allow_stalls();
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        let once = || increment(&pair);
        race(&[&once, &once, &|| (0..2).for_each(|_| once())]);
        log.text()
    });
}

#[test]
fn a_writer_gets_past_an_observer_that_waits_for_it() {
    outcomes(&["0>1 1>2 2>3"], || {
        allow_stalls();
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        let _waits = pair.observe(key_path!(Pair.x), |pair, x| {
            if *x == 1 {
                race(&[&|| increment(pair), &|| increment(pair)]);
            }
        });
        increment(&pair);
        log.text()
    });
}

fn ping_pong() -> String {
    let (a, b) = (pair(0), pair(0));
    let logs = [&a, &b].map(|pair| watch_x(pair, Options::empty()));
    let _links = [(&a, b.clone()), (&b, a.clone())]
        .map(|(from, to)| from.observe(key_path!(Pair.y), move |_, _| increment(&to)));
    let write = |pair: &PairRef| {
        pair.set_y(1);
        increment(pair);
    };
    race(&[&|| write(&a), &|| write(&b)]);
    format!("{} | {}", logs[0].text(), logs[1].text())
}

#[test]
fn observers_write_each_others_objects_without_a_stall() {
    outcomes(&["0>1 1>2 | 0>1 1>2"], ping_pong);
}

#[test]
fn observers_write_each_others_objects_through_stalls() {
    outcomes(&["0>1 1>2 | 0>1 1>2"], || {
        allow_stalls();
        ping_pong()
    });
}

#[test]
fn prior_notices_pair_up_between_two_writers() {
    for stalls in [false, true] {
        outcomes(&["0? 0>1 1? 1>2", "0? 0>2 2? 2>1"], move || {
            stalls.then(allow_stalls);
            let pair = pair(0);
            let log = watch_x(&pair, Options::PRIOR);
            race(&[&|| pair.set_x(1), &|| pair.set_x(2)]);
            assert!(log.text().ends_with(&pair.x().to_string()));
            log.text()
        });
    }
}

#[test]
fn an_update_builds_on_a_write_that_is_still_being_announced() {
    outcomes(&["0? 0>1 1? 1>2 2? 2>3"], || {
        let pair = pair(0);
        let log = watch_x(&pair, Options::PRIOR);
        race(&[&|| increment(&pair), &|| increment(&pair), &|| pair.update(|pair| pair.x += 1).unwrap()]);
        log.text()
    });
}

#[test]
fn borrowing_closures_write_a_third_object_while_a_writer_waits() {
    outcomes(&["0>1 1>2 | 0>1"], || {
        let (borrowed, other) = (pair(0), pair(0));
        let logs = [&other, &borrowed].map(|pair| watch_x(pair, Options::empty()));
        let borrow = || {
            borrowed.with_x(|x| {
                increment(&other);
                assert_eq!(*x, borrowed.x());
                drop(borrowed.observe(key_path!(Pair.y), |_, _| {}));
            })
        };
        race(&[&borrow, &borrow, &|| borrowed.set_x(1)]);
        format!("{} | {}", logs[0].text(), logs[1].text())
    });
}
