//! Announcing changes by hand with `will_change`, `did_change` and `changing`.

use super::*;

#[test]
fn the_setter_of_a_manual_key_notifies_nobody() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    p.set_score(1);
    p.update_score(|score| *score += 1);
    p.set(key_path!(Person.score), p.score() + 1).unwrap();
    assert_eq!((log.take(), p.score()), (vec![], 3));
}

#[test]
fn the_old_value_is_read_at_will_and_the_new_one_at_did() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    p.will_change(key_path!(Person.score));
    p.set_score(3);
    assert_eq!(log.take(), NOTHING);
    p.did_change(key_path!(Person.score));
    p.will_change(key_path!(Person.score));
    p.did_change(key_path!(Person.score));
    assert_eq!(log.take(), ["0->3", "3->3"]);
}

#[test]
fn the_prior_notice_goes_out_at_will() {
    let p = person();
    let log = watch!(p, key_path!(Person.score), Options::PRIOR | old_and_new());
    p.will_change(key_path!(Person.score));
    assert_eq!(log.take(), ["prior 0->_"]);
    p.set_score(1);
    p.did_change(key_path!(Person.score));
    assert_eq!(log.take(), ["0->1"]);
}

/// Announces `age` and then `x`, and stores both silently.
fn two_open_changes() -> (PersonRef, Log<String>) {
    let (p, log) = (person(), Log::new());
    p.add_observer(key_path!(Person.age), old_and_new(), record_as("age", &log)).detach();
    p.add_observer(key_path!(Person.x), old_and_new(), record_as("x", &log)).detach();
    p.will_change(key_path!(Person.age));
    p.will_change(key_path!(Person.x));
    p.write_silently(|p| (p.age, p.x) = (1, 2));
    (p, log)
}

#[test]
fn nested_changes_of_two_keys_each_notify_at_their_did() {
    let (p, log) = two_open_changes();
    p.did_change(key_path!(Person.x));
    assert_eq!(log.take(), ["x 0->2"]);
    p.did_change(key_path!(Person.age));
    assert_eq!(log.take(), ["age 0->1"]);
}

#[test]
fn overlapping_changes_pair_up_by_key() {
    let (p, log) = two_open_changes();
    p.did_change(key_path!(Person.age));
    assert_eq!(log.take(), ["age 0->1"]);
    p.did_change(key_path!(Person.x));
    assert_eq!(log.take(), ["x 0->2"]);
}

#[test]
fn nested_changes_of_one_key_pair_up_innermost_first() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    p.will_change(key_path!(Person.score));
    p.set_score(1);
    p.will_change(key_path!(Person.score));
    p.set_score(2);
    p.did_change(key_path!(Person.score));
    p.set_score(3);
    p.did_change(key_path!(Person.score));
    assert_eq!(log.take(), ["1->2", "0->3"]);
}

#[test]
fn announcing_a_write_that_notifies_by_itself_gives_one_notice() {
    let p = person();
    let log = watch!(p, key_path!(Person.age), Options::PRIOR | old_and_new());
    p.will_change(key_path!(Person.age));
    p.set_age(1);
    p.did_change(key_path!(Person.age));
    assert_eq!(log.take(), ["prior 0->_", "0->1"]);
    p.set_age(2);
    assert_eq!(log.take(), ["prior 1->_", "1->2"]);
}

#[test]
fn a_did_without_a_will_does_nothing() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    p.set_score(1);
    p.did_change(key_path!(Person.score));
    p.changing(key_path!(Person.score), || p.set_score(2));
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn a_will_without_a_did_does_not_silence_later_changes() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    p.will_change(key_path!(Person.score));
    p.set_score(1);
    p.changing(key_path!(Person.score), || p.set_score(2));
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn an_observer_added_between_will_and_did_misses_that_change() {
    let p = person();
    let early = watch!(p, key_path!(Person.score));
    p.will_change(key_path!(Person.score));
    let late = watch!(p, key_path!(Person.score));
    p.set_score(1);
    p.did_change(key_path!(Person.score));
    assert_eq!(early.take(), ["0->1"]);
    assert_eq!(late.take(), NOTHING);
}

#[test]
fn removing_every_observer_between_will_and_did_leaves_the_key_working() {
    let (p, log) = (person(), Log::new());
    let a = p.add_observer(key_path!(Person.age), old_and_new(), record(&log));
    p.changing(key_path!(Person.age), || drop(a));
    let _b = p.add_observer(key_path!(Person.age), old_and_new(), record(&log));
    p.set_age(1);
    assert_eq!(log.take(), ["0->1"]);
}

#[test]
fn changing_merges_its_writes_and_returns_the_result() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    let result = p.changing(key_path!(Person.score), || {
        p.set_score(1);
        p.set_score(2);
        "done"
    });
    assert_eq!(result, "done");
    assert_eq!(log.take(), ["0->2"]);
}

#[test]
fn changing_notifies_even_if_its_closure_panics() {
    let p = person();
    let log = watch!(p, key_path!(Person.score));
    let message = panic_message(|| {
        p.changing(key_path!(Person.score), || {
            p.set_score(1);
            panic!("halfway");
        })
    });
    assert_eq!(message, "halfway");
    assert_eq!(log.take(), ["0->1"]);
}
