//! Adding and removing observers.

use super::*;

#[test]
fn an_observer_hears_one_key_of_one_object_until_it_is_removed() {
    let (p, q, log) = (person(), person(), Log::new());
    let seen = log.clone();
    let a = p.add_observer(key_path!(Person.age), old_and_new(), move |object, change| {
        seen.push((object.clone(), describe(change), change.kind(), change.indexes()));
    });
    p.set_age(1);
    p.set_x(1);
    q.set_age(1);
    drop(a);
    p.set_age(2);
    assert_eq!(log.take(), [(p, "0->1".into(), ChangeKind::Setting, None)]);
}

#[test]
fn observe_gives_each_new_value_and_does_not_fire_at_registration() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.observe(key_path!(Person.age), move |p, age| seen.push((*age, p.age())));
    p.set_age(1);
    p.update_age(|age| *age += 10);
    assert_eq!(log.take(), [(1, 1), (11, 11)]);
}

#[test]
fn an_equal_value_still_notifies() {
    let p = person();
    p.set_age(1);
    let log = watch!(p, key_path!(Person.age));
    p.set_age(1);
    p.update_age(|_| {});
    assert_eq!(log.take(), ["1->1", "1->1"]);
}

#[test]
fn identical_registrations_are_removed_one_at_a_time() {
    let (p, log) = (person(), Log::new());
    let first = p.add_observer(key_path!(Person.age), old_and_new(), record(&log));
    let second = p.add_observer(key_path!(Person.age), old_and_new(), record(&log));
    p.set_age(1);
    drop(first);
    p.set_age(2);
    drop(second);
    p.set_age(3);
    assert_eq!(log.take(), ["0->1", "0->1", "1->2"]);
}

#[test]
fn an_observation_removes_exactly_its_own_observer() {
    let (p, log) = (person(), Log::new());
    let add = |name| p.add_observer(key_path!(Person.age), old_and_new(), record_as(name, &log));
    let (_a, b, _c) = (add("A"), add("B"), add("C"));
    drop(b);
    let _d = add("D");
    assert_eq!(p.observers().len(), 3);
    p.set_age(2);
    assert_eq!(log.take(), ["A 0->2", "C 0->2", "D 0->2"]);
}

#[test]
fn dropping_the_observation_of_a_stopped_observer_leaves_its_successor_alone() {
    let p = person();
    let stopped = p.add_observer(key_path!(Person.age), Options::empty(), |_, change| {
        change.stop_observing();
    });
    p.set_age(1);
    let log = watch!(p, key_path!(Person.age));
    drop(stopped);
    p.set_age(2);
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn prior_and_final_notices_both_go_out_in_the_order_of_registration() {
    let (p, log) = (person(), Log::new());
    let options = Options::PRIOR | old_and_new();
    let _all =
        ["A", "B", "C"].map(|name| p.add_observer(key_path!(Person.age), options, record_as(name, &log)));
    p.set_age(1);
    assert_eq!(log.take(), ["A prior 0->_", "B prior 0->_", "C prior 0->_", "A 0->1", "B 0->1", "C 0->1"]);
}

#[test]
fn order_survives_any_mix_of_additions_and_removals() {
    let (p, log, mut rng) = (person(), Log::new(), fastrand::Rng::with_seed(1));
    let mut live = Vec::new();
    for id in 0..500 {
        let seen = log.clone();
        live.push((id, p.observe(key_path!(Person.age), move |_, _| seen.push(id))));
        while !live.is_empty() && rng.u8(..100) < 45 {
            drop(live.remove(rng.usize(..live.len())));
        }
        p.set_age(id);
        assert_eq!(log.take(), Vec::from_iter(live.iter().map(|(id, _)| *id)));
        assert_eq!(p.observers().len(), live.len());
    }
}

#[test]
fn a_hundred_thousand_observers_come_and_go() {
    let (p, log) = (person(), Log::new());
    let add = |id| {
        let seen = log.clone();
        p.observe(key_path!(Person.age), move |_, _| seen.push(id))
    };
    let mut all = Vec::from_iter((0..100_000).map(add));
    p.set_age(1);
    assert!(log.take().into_iter().eq(0..100_000));
    fastrand::Rng::with_seed(2).shuffle(&mut all);
    drop(all);
    assert!(!p.isa().is_notifying());
}

#[test]
fn an_observer_keeps_its_own_state_between_calls() {
    let (p, mut total) = (person(), 0);
    let _sum = p.observe(key_path!(Person.age), move |p, age| {
        total += age;
        p.set_x(total);
    });
    (1..=4).for_each(|age| p.set_age(age));
    assert_eq!(p.x(), 10);
}

#[test]
fn a_silent_write_leaves_a_gap() {
    let p = person();
    let log = watch!(p, key_path!(Person.age));
    p.write_silently(|p| p.age = 1);
    assert_eq!(log.take(), NOTHING);
    p.set_age(2);
    assert_eq!(log.take(), ["1->2"]);
}
