//! What objects and writes cost in heap memory.

use allocation_counter::measure;

use super::*;

#[test]
fn an_object_is_one_allocation_at_most_48_bytes_over_its_struct() {
    // The first instance builds the class.
    drop(person());
    let used = measure(|| drop(person()));
    assert_eq!((used.count_total, used.count_current), (1, 0));
    let overhead = used.bytes_total - size_of::<Person>().next_multiple_of(8) as u64;
    assert!(overhead <= 48, "{overhead} bytes");
}

#[test]
fn reads_and_writes_allocate_nothing_observed_or_not() {
    let p = person();
    let allocations = || {
        let work = || {
            p.set_age(p.age() + 1);
            p.update_age(|age| *age += 1);
        };
        work();
        measure(|| (0..100).for_each(|_| work())).count_total
    };
    assert_eq!(allocations(), 0);
    let _a = p.observe(key_path!(Person.age), |p, age| assert_eq!(p.age(), *age));
    assert_eq!(allocations(), 0);
    let _more = [(); 9].map(|()| p.add_observer(key_path!(Person.age), old_and_new(), |_, _| {}));
    assert_eq!(allocations(), 0);
}

#[test]
fn numbers_are_read_written_and_observed_by_string_without_allocating() {
    let p = person();
    let _a = p.add_observer_for_key_path("age", old_and_new(), |_, _| {}).unwrap();
    let work = || p.set_value_for_key_path("age", p.value_for_key_path("age").unwrap()).unwrap();
    work();
    assert_eq!(measure(work).count_total, 0);
}

#[test]
fn observers_that_come_and_go_leave_no_memory_behind() {
    let p = person();
    let _stays = p.observe(key_path!(Person.age), |_, _| {});
    let churn = || {
        for age in 0..1000 {
            let _a = p.observe(key_path!(Person.age), |p, age| p.set_x(*age));
            let _b = p.observe(key_path!(Person.x), |_, _| {});
            p.set_age(age);
        }
    };
    churn();
    let kept = measure(churn).bytes_current;
    assert!(kept < 1000, "{kept} bytes");
}

#[test]
fn dropping_an_observed_object_frees_everything() {
    let live_and_die = || {
        let p = person();
        p.observe(key_path!(Person.age), |p, _| p.set_name(Some("x".into()))).detach();
        let outlives = p.observe(key_path!(Person.name), |_, _| {});
        p.set_age(1);
        p.will_change(key_path!(Person.name));
        drop((p, outlives));
    };
    live_and_die();
    assert_eq!(measure(live_and_die).bytes_current, 0);
}

#[test]
fn a_small_observer_is_added_and_removed_without_allocating() {
    let (p, step) = (person(), 2);
    let churn = || drop(p.observe(key_path!(Person.age), move |p, age| p.set_x(age + step)));
    churn();
    assert_eq!(measure(churn).count_total, 0);
}

#[test]
fn the_first_observer_of_a_small_object_takes_under_a_kilobyte() {
    let observe = |p: &PersonRef| p.observe(key_path!(Person.age), |_, _| {}).detach();
    observe(&person());
    let p = person();
    let used = measure(|| observe(&p)).bytes_current;
    assert!(used < 1000, "{used} bytes");
}
