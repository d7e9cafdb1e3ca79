//! What observers and borrowing closures may do, and what happens when they fail.

use super::*;

#[test]
fn an_observer_can_stop_itself() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Person.age), old_and_new(), move |_, change| {
        seen.push(format!("A {}", describe(change)));
        change.stop_observing();
    });
    let _b = p.add_observer(key_path!(Person.age), old_and_new(), record_as("B", &log));
    p.set_age(1);
    p.set_age(2);
    assert_eq!(log.take(), ["A 0->1", "B 0->1", "B 1->2"]);
    assert_eq!(p.observers().len(), 1);
}

#[test]
fn stopping_at_the_initial_or_prior_notice_ends_everything_after_it() {
    for (options, only) in [(Options::INITIAL, "initial _->_"), (Options::PRIOR, "prior _->_")] {
        let (p, log) = (person(), Log::new());
        let seen = log.clone();
        let _a = p.add_observer(key_path!(Person.age), options, move |_, change| {
            seen.push(describe(change));
            change.stop_observing();
        });
        p.set_age(1);
        assert_eq!(log.take(), [only]);
        assert_eq!((p.age(), p.isa().is_notifying()), (1, false));
    }
}

#[test]
fn an_observer_can_drop_its_own_observation() {
    let (p, log, own) = (person(), Log::new(), Log::new());
    let (seen, slot) = (log.clone(), own.clone());
    own.push(p.observe(key_path!(Person.age), move |p, age| {
        p.set_age(age + 1);
        drop(slot.take());
        seen.push(*age);
    }));
    p.set_age(1);
    assert_eq!((log.take(), p.age()), (vec![1], 2));
}

#[test]
fn an_observer_removed_by_an_earlier_one_misses_the_change_in_flight() {
    let (p, log, victim) = (person(), Log::new(), Log::new());
    let slot = victim.clone();
    let _a = p.observe(key_path!(Person.age), move |_, _| drop(slot.take()));
    victim.push(p.add_observer(key_path!(Person.age), old_and_new(), record_as("B", &log)));
    let _c = p.add_observer(key_path!(Person.age), old_and_new(), record_as("C", &log));
    p.set_age(1);
    p.set_age(2);
    assert_eq!(log.take(), ["C 0->1", "C 1->2"]);
}

/// A's first callback runs `first` and then adds B; the age goes to 1 and then to 2.
fn added_from_a_callback(options: Options, first: fn(&PersonRef)) -> Vec<String> {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Person.age), Options::empty(), move |p, change| {
        change.stop_observing();
        first(p);
        p.add_observer(key_path!(Person.age), options, record(&seen)).detach();
        seen.push("A returns".into());
    });
    p.set_age(1);
    p.set_age(2);
    log.take()
}

#[test]
fn an_observer_added_from_a_callback_misses_the_change_in_flight() {
    assert_eq!(added_from_a_callback(old_and_new(), |_| {}), ["A returns", "1->2"]);
}

#[test]
fn an_initial_notice_waits_for_the_callback_that_asked_for_it() {
    assert_eq!(
        added_from_a_callback(Options::INITIAL | old_and_new(), |_| {}),
        ["A returns", "initial _->1", "1->2"]
    );
}

#[test]
fn a_new_observer_does_not_hear_a_write_that_is_still_queued() {
    assert_eq!(
        added_from_a_callback(Options::INITIAL | old_and_new(), |p| p.set_age(7)),
        ["A returns", "initial _->7", "7->2"]
    );
}

#[test]
fn a_write_from_an_observer_lands_at_once_and_is_heard_afterwards() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Person.age), old_and_new(), record_as("A", &log));
    let _b = p.observe(key_path!(Person.age), move |p, age| {
        if *age == 1 {
            p.set_age(2);
        }
        seen.push(format!("B hears {age}, reads {}", p.age()));
    });
    let _c = p.add_observer(key_path!(Person.age), old_and_new(), record_as("C", &log));
    p.set_age(1);
    assert_eq!(
        log.take(),
        ["A 0->1", "B hears 1, reads 2", "C 0->1", "A 1->2", "B hears 2, reads 2", "C 1->2"]
    );
}

#[test]
fn writes_from_an_observer_are_heard_in_order_across_objects() {
    let (p, q, log) = (person(), person(), Log::new());
    let other = q.clone();
    let _a = p.observe(key_path!(Person.age), move |p, _| {
        other.set_x(1);
        p.set_x(2);
        other.set_x(3);
    });
    let _p = p.add_observer(key_path!(Person.x), old_and_new(), record_as("p", &log));
    let _q = q.add_observer(key_path!(Person.x), old_and_new(), record_as("q", &log));
    p.set_age(1);
    assert_eq!(log.take(), ["q 0->1", "p 0->2", "q 1->3"]);
}

#[test]
fn the_prior_notice_of_a_write_from_an_observer_finds_the_new_value() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.observe(key_path!(Person.age), |p, age| p.set_x(*age));
    let _b = p.add_observer(key_path!(Person.x), Options::PRIOR | old_and_new(), move |p, change| {
        seen.push(format!("{} reads {}", describe(change), p.x()));
    });
    p.set_age(1);
    assert_eq!(log.take(), ["prior 0->_ reads 1", "0->1 reads 1"]);
}

#[test]
fn a_write_from_a_prior_observer_comes_after_the_announced_write() {
    let p = person();
    let log = watch!(p, key_path!(Person.age));
    let _a = p.add_observer(key_path!(Person.age), Options::PRIOR, |p, change| {
        change.stop_observing();
        p.set_age(9);
    });
    p.set_age(1);
    assert_eq!(log.take(), ["0->1", "1->9"]);
    assert_eq!(p.age(), 9);
}

#[test]
fn an_observer_hears_what_it_wrote_at_its_initial_notice() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Person.age), Options::INITIAL | old_and_new(), move |p, change| {
        if change.is_initial() {
            p.set_age(1);
        }
        seen.push(describe(change));
    });
    assert_eq!(log.take(), ["initial _->0", "0->1"]);
}

#[test]
fn a_borrowing_closure_counts_as_one_write() {
    let (p, q) = (person(), person());
    let log = watch!(q, key_path!(Person.age));
    let borrowed = p.clone();
    let _a = q.observe(key_path!(Person.age), move |_, age| borrowed.set_x(*age));
    let write = |age| {
        q.set_age(age);
        log.push("closure ends".into());
    };
    p.read(|_| write(1));
    p.with_age(|_| write(2));
    p.update_age(|_| write(3));
    p.write_silently(|_| write(4));
    let expected = ["0->1", "1->2", "2->3", "3->4"].map(|change| ["closure ends", change]);
    assert_eq!(log.take(), expected.concat());
    assert_eq!(p.x(), 4);
}

#[test]
fn reads_of_one_object_nest() {
    let p = person();
    p.set_x(2);
    assert_eq!(p.read(|outer| outer.x + p.with_x(|x| x + p.x())), 6);
}

#[test]
fn misusing_a_borrowed_object_panics_and_leaves_it_usable() {
    let misuses: [fn(&PersonRef); 5] = [
        |p| p.read(|_| p.set_x(9)),
        |p| p.with_age(|_| p.update_x(|x| *x = 9)),
        |p| p.update_age(|_| p.set_x(9)),
        |p| p.update_age(|age| *age = p.x()),
        |p| p.write_silently(|fields| fields.age = p.x()),
    ];
    watchdog(move || {
        for (misuse, observed) in misuses.into_iter().flat_map(|m| [(m, false), (m, true)]) {
            let p = person();
            let log = observed.then(|| watch!(p, key_path!(Person.x)));
            let message = panic_message(|| misuse(&p));
            assert!(message.contains("Person") && message.contains('x'), "{message}");
            let log = log.unwrap_or_else(|| watch!(p, key_path!(Person.x)));
            p.set_x(1);
            assert_eq!(log.take(), ["0->1"]);
        }
    });
}

#[test]
fn an_observer_can_be_added_and_removed_while_the_object_is_read() {
    watchdog(|| {
        let (p, log) = (person(), Log::new());
        let options = Options::INITIAL | old_and_new();
        let a = p.read(|_| p.add_observer(key_path!(Person.age), options, record(&log)));
        p.set_age(1);
        p.read(|_| drop(a));
        p.set_age(2);
        assert_eq!(log.take(), ["initial _->0", "0->1"]);
    });
}

#[test]
fn an_observation_can_be_dropped_during_a_mutation() {
    watchdog(|| {
        let (p, log) = (person(), Log::new());
        let a = p.add_observer(key_path!(Person.age), old_and_new(), record(&log));
        p.update_age(|_| drop(a));
        assert_eq!(log.take(), NOTHING);
        assert!(!p.isa().is_notifying());
    });
}

#[test]
fn a_panic_reaches_the_writer_after_the_other_observers() {
    let p = person();
    let _a = p.observe(key_path!(Person.age), |p, age| {
        p.set_x(*age);
        assert!(*age != 1, "not one");
    });
    let (ages, xs) = (watch!(p, key_path!(Person.age)), watch!(p, key_path!(Person.x)));
    assert_eq!(panic_message(|| p.set_age(1)), "not one");
    assert_eq!([ages.take(), xs.take()], [["0->1"]; 2]);
    p.set_age(2);
    assert_eq!([ages.take(), xs.take()], [["1->2"]; 2]);
}

#[test]
fn a_panic_in_a_prior_observer_does_not_lose_the_write() {
    let p = person();
    let _a = p.add_observer(key_path!(Person.age), Options::PRIOR, |_, change| {
        assert!(!change.is_prior(), "too early");
    });
    let log = watch!(p, key_path!(Person.age), Options::PRIOR | old_and_new());
    assert_eq!(panic_message(|| p.set_age(1)), "too early");
    assert_eq!(log.take(), ["prior 0->_", "0->1"]);
}

#[test]
fn a_panic_at_the_initial_notice_leaves_no_observer_behind() {
    let p = person();
    let add = || p.add_observer(key_path!(Person.age), Options::INITIAL, |_, _| panic!("at once"));
    assert_eq!(panic_message(add), "at once");
    assert_eq!((p.observers().len(), p.isa().is_notifying()), (0, false));
}

#[test]
fn an_update_that_panics_still_notifies() {
    let p = person();
    let log = watch!(p, key_path!(Person.age));
    let message = panic_message(|| {
        p.update_age(|age| {
            *age = 1;
            panic!("halfway");
        })
    });
    p.set_age(2);
    assert_eq!(message, "halfway");
    assert_eq!(log.take(), ["0->1", "1->2"]);
}

#[test]
fn a_long_feedback_loop_may_settle() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.observe(key_path!(Person.age), move |p, age| {
        seen.push(*age);
        if *age < 50_000 {
            p.set_age(age + 1);
        }
    });
    p.set_age(1);
    assert!(log.take().into_iter().eq(1..=50_000));
}

#[test]
fn an_endless_feedback_loop_panics_with_its_keys() {
    watchdog(|| {
        let p = person();
        let there = p.observe(key_path!(Person.age), |p, _| p.set_name(None));
        let _back = p.observe(key_path!(Person.name), |p, _| p.set_age(1));
        let message = panic_message(|| p.set_age(1));
        assert!(message.contains("age") && message.contains("name"), "{message}");
        drop(there);
        let log = watch!(p, key_path!(Person.age));
        p.set_age(2);
        assert_eq!(log.take(), ["1->2"]);
    });
}

#[test]
fn a_feedback_loop_that_doubles_each_round_panics_too() {
    watchdog(|| {
        let p = person();
        let _both = [(); 2].map(|()| p.observe(key_path!(Person.age), |p, _| p.set_age(1)));
        let message = panic_message(|| p.set_age(1));
        assert!(message.contains("Person.age"), "{message}");
    });
}

#[test]
fn many_writes_from_one_observer_are_no_feedback_loop() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.observe(key_path!(Person.age), |p, _| (0..250_000).for_each(|x| p.set_x(x)));
    let _b = p.observe(key_path!(Person.x), move |_, x| seen.push(*x));
    let _c = p.observe(key_path!(Person.name), |_, _| {});
    person().read(|_| {
        p.set_age(1);
        (0..2000).for_each(|_| p.set_name(None));
    });
    assert!(log.take().into_iter().eq(0..250_000));
}

#[test]
fn an_observer_added_during_a_mutation_hears_only_later_writes() {
    let p = person();
    let _a = p.observe(key_path!(Person.age), |_, _| {});
    let log = p.update_age(|age| {
        *age = 1;
        watch!(p, key_path!(Person.age))
    });
    p.set_age(2);
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn an_update_is_not_heard_by_observers_that_its_closure_adds_or_removes() {
    let (p, log) = (person(), Log::new());
    let watch = |name| p.add_observer(key_path!(Person.age), old_and_new(), record_as(name, &log));
    let (removed, _stays) = (watch("A"), watch("B"));
    p.set_age(1);
    let _added = p.update_age(|age| {
        *age = 2;
        drop(removed);
        watch("C")
    });
    p.set_age(3);
    assert_eq!(log.take(), ["A 0->1", "B 0->1", "B 1->2", "B 2->3", "C 2->3"]);
}

#[test]
fn what_an_update_writes_to_other_objects_is_heard_before_it() {
    let ([p, q], log) = ([person(), person()], Log::new());
    let _a = p.add_observer(key_path!(Person.age), old_and_new(), record_as("p", &log));
    let _b = q.add_observer(key_path!(Person.age), old_and_new(), record_as("q", &log));
    p.update_age(|age| {
        q.set_age(5);
        *age = 1;
    });
    assert_eq!(log.take(), ["q 0->5", "p 0->1"]);
}
