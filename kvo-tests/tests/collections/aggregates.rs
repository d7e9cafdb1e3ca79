//! Observing the `@` operators.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::cell::RefCell;
use std::rc::Rc;
use std::thread;

#[test]
fn count_is_set_by_every_edit() {
    let shelf = shelf("abc");
    let log = changes(&shelf, key_path!(Shelf.items.@count));
    shelf.items_mut().push('d');
    shelf.items_mut().set(0, 'z');
    assert_eq!(log.take(), [(3, 4), (4, 4)]);
}

#[test]
fn a_sum_follows_members_joining_changing_and_leaving() {
    let ((team, [a, _]), c) = (team([1, 2]), person(10));
    let log = changes(&team, key_path!(Team.members.@sum.age));
    team.members_mut().push(c.clone());
    c.set_age(20);
    c.set_name("unrelated".into());
    team.members_mut().remove(0);
    a.set_age(100);
    team.set_members(vec![a.clone()]);
    assert_eq!(log.take(), [(3, 13), (13, 23), (23, 22), (22, 100)]);
    assert_eq!([&a, &c].map(|member| member.isa().is_notifying()), [true, false]);
}

#[test]
fn a_member_that_appears_twice_counts_twice_and_notifies_once() {
    let (team, [a]) = team([1]);
    team.members_mut().push(a.clone());
    let log = changes(&team, key_path!(Team.members.@sum.age));
    a.set_age(5);
    team.members_mut().pop();
    a.set_age(6);
    assert_eq!(log.take(), [(2, 10), (10, 5), (5, 6)]);
}

#[test]
fn an_extreme_falls_back_when_its_holder_leaves() {
    let (team, [a, ..]) = team([9, 5, 9]);
    let log = changes(&team, key_path!(Team.members.@max.age));
    team.members_mut().pop();
    a.set_age(1);
    team.members_mut().clear();
    assert_eq!(log.take(), [(Some(9), Some(9)), (Some(9), Some(5)), (Some(5), None)]);
}

#[test]
fn each_follows_values_and_order() {
    let (team, [a, _]) = team([1, 2]);
    let log = changes(&team, key_path!(Team.members.@each.age));
    a.set_age(3);
    team.members_mut().reverse();
    assert_eq!(log.take(), [(vec![1, 2], vec![3, 2]), (vec![3, 2], vec![2, 3])]);
}

#[test]
fn a_float_sum_recovers_from_huge_values_infinities_and_nan() {
    let (team, []) = team([]);
    team.set_readings(vec![0.1]);
    let log = changes(&team, key_path!(Team.readings.@sum));
    for reading in [1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        team.readings_mut().push(reading);
    }
    (0..4).for_each(|_| _ = team.readings_mut().pop());
    let sums = Vec::from_iter(log.take().iter().map(|(_, sum)| format!("{sum:?}")));
    assert_eq!(sums, ["1e300", "inf", "NaN", "NaN", "NaN", "inf", "1e300", "0.1"]);
}

#[test]
fn a_batch_or_a_bulk_edit_notifies_once() {
    let (team, [a, b, _]) = team([1, 2, 3]);
    let log = changes(&team, key_path!(Team.members.@sum.age));
    batch(|| {
        a.set_age(10);
        team.members_mut().push(person(100));
        b.set_age(20);
    });
    team.members_mut().retain(|member| [20, 100].contains(&member.age()));
    assert_eq!(log.take(), [(6, 133), (133, 120)]);
}

#[test]
fn an_observer_added_inside_a_batch_hears_the_rest_of_it() {
    let (team, [a]) = team([1]);
    let log = batch(|| {
        team.members_mut().push(person(2));
        let log = changes(&team, key_path!(Team.members.@sum.age));
        a.set_age(10);
        team.members_mut().push(person(100));
        log
    });
    assert_eq!(log.take(), [(3, 112)]);
}

#[test]
fn initial_and_prior_notices_come_before_the_change_lands() {
    let (team, [a]) = team([1]);
    let (log, path) = (Log::new(), key_path!(Team.members.@sum.age));
    let (writer, options) = (log.clone(), Options::OLD | Options::NEW | Options::INITIAL | Options::PRIOR);
    let _sum = team.add_observer(path, options, move |team, change| {
        assert_eq!((change.kind(), change.indexes()), (ChangeKind::Setting, None));
        writer.push((
            change.is_prior(),
            change.old_value().copied(),
            change.new_value().copied(),
            team.get(path),
        ));
    });
    assert_eq!(log.take(), [(false, None, Some(1), 1)]);
    a.set_age(2);
    assert_eq!(log.take(), [(true, Some(1), None, 1), (false, Some(1), Some(2), 2)]);
    team.members_mut().push(person(3));
    assert_eq!(log.take(), [(true, Some(2), None, 2), (false, Some(2), Some(5), 5)]);
    batch(|| team.members().iter().for_each(|member| member.set_age(0)));
    assert_eq!(log.take(), [(true, Some(5), None, 0), (false, Some(5), Some(0), 0)]);
}

#[test]
fn the_rest_of_the_path_is_followed_from_each_member() {
    let ((team, [a, b]), mentor) = (team([0, 0]), person(5));
    let log = changes(&team, key_path!(Team.members.@sum.mentor.months));
    a.set_mentor(Some(mentor.clone()));
    b.set_mentor(Some(mentor.clone()));
    mentor.set_age(1);
    a.set_mentor(None);
    assert_eq!(log.take(), [(0, 60), (60, 120), (120, 24), (24, 12)]);
}

#[test]
fn the_way_to_the_collection_is_followed() {
    let ((home, []), (first, [a]), (second, _)) = (team([]), team([1]), team([7]));
    let log = changes(&home, key_path!(Team.rival.members.@sum.age));
    home.set_rival(Some(first.clone()));
    first.members_mut().push(person(2));
    home.set_rival(Some(second));
    a.set_age(50);
    home.set_rival(None);
    assert_eq!(log.take(), [(None, Some(1)), (Some(1), Some(3)), (Some(3), Some(7)), (Some(7), None)]);
    assert!(!a.isa().is_notifying() && !first.isa().is_notifying());
}

#[test]
fn the_collection_may_be_a_computed_key() {
    let (team, [child, _]) = team([17, 30]);
    let log = changes(&team, key_path!(Team.adults.@avg.age));
    child.set_age(18);
    child.set_age(20);
    assert_eq!(log.take(), [(Some(30.0), Some(24.0)), (Some(24.0), Some(25.0))]);
}

#[test]
fn a_weak_member_leaves_when_it_is_dropped() {
    let ((team, []), a, b) = (team([]), person(1), person(2));
    team.set_fans(vec![a.downgrade(), WeakRef::new(), b.downgrade()]);
    let log = changes(&team, key_path!(Team.fans.@sum.age));
    drop(b);
    team.fans_mut().pop();
    assert_eq!(log.take(), [(3, 1), (1, 1)]);
}

#[test]
fn silent_writes_are_unheard_but_followed() {
    let ((team, [a]), b) = (team([1]), person(2));
    let log = changes(&team, key_path!(Team.members.@sum.age));
    a.write_silently(|a| a.age = 10);
    team.write_silently(|team| team.members.push(b.clone()));
    assert_eq!(log.take(), []);
    b.set_age(3);
    team.members_mut().remove(0);
    assert_eq!(log.take(), [(12, 13), (13, 3)]);
}

#[test]
fn manual_keys_are_heard_when_their_change_is_announced() {
    #[derive(Observable)]
    struct Node {
        #[observable(manual)]
        size: u32,
        #[observable(manual)]
        children: Vec<NodeRef>,
    }
    let leaf = |size| NodeRef::new(Node { size, children: Vec::new() });
    let (root, child) = (leaf(0), leaf(1));
    let log = changes(&root, key_path!(Node.children.@sum.size));
    root.changing(key_path!(Node.children), || root.children_mut().push(child.clone()));
    child.set_size(2);
    child.will_change(key_path!(Node.size));
    child.set_size(3);
    child.did_change(key_path!(Node.size));
    assert_eq!(log.take(), [(0, 1), (2, 3)]);
}

#[test]
fn an_overflow_reaches_the_writer_and_the_sum_resumes() {
    let (team, [_, b]) = team([i32::MAX, -1]);
    let log = changes(&team, key_path!(Team.members.@sum.age));
    assert_eq!(panic_of(|| b.set_age(1)), "`@sum` overflows `i32`");
    b.set_age(0);
    assert_eq!(log.take(), [(i32::MAX - 1, i32::MAX)]);
}

#[test]
fn a_members_key_that_panics_is_read_again_when_it_changes() {
    let ((team, [a]), unborn) = (team([1]), person(-1));
    let log = changes(&team, key_path!(Team.members.@sum.months));
    assert_eq!(panic_of(|| team.members_mut().extend([person(2), unborn.clone()])), "not born yet");
    unborn.set_age(3);
    a.set_age(0);
    assert_eq!(log.take(), [(12, 72), (72, 60)]);
}

#[test]
fn an_observer_may_edit_the_collection_that_it_sums() {
    let (team, _) = team([4, 4]);
    let _limit = team.observe(key_path!(Team.members.@sum.age), |team, sum| {
        if *sum > 10 {
            team.members_mut().remove(0);
        }
    });
    team.members_mut().push(person(9));
    assert_eq!(team.get(key_path!(Team.members.@each.age)), [9]);
}

#[test]
fn an_effect_depends_on_the_aggregate_that_it_reads() {
    let ((team, [a]), log) = (team([1]), Log::new());
    let (reader, writer) = (team.clone(), log.clone());
    let _effect = effect(move || writer.push(reader.get(key_path!(Team.members.@max.age))));
    a.set_age(2);
    team.members_mut().clear();
    assert_eq!(log.take(), [Some(1), Some(2), None]);
}

#[test]
fn members_are_released_with_the_observation_or_the_owner() {
    let (team, [a]) = team([1]);
    let observation = team.observe(key_path!(Team.members.@sum.age), |_, _| ());
    assert!(a.isa().is_notifying());
    drop(observation);
    assert!(!a.isa().is_notifying() && !team.isa().is_notifying());

    changes(&team, key_path!(Team.members.@sum.age));
    let weak = a.downgrade();
    drop((a, team));
    assert!(weak.upgrade().is_none());
}

#[test]
fn a_sum_ends_up_right_under_concurrent_writes() {
    let (team, members) = team([0; 3]);
    let log = changes(&team, key_path!(Team.members.@sum.age));
    thread::scope(|scope| {
        for member in &members {
            let team = &team;
            scope.spawn(move || {
                for age in 1..=200 {
                    member.set_age(age);
                    team.members_mut().push(member.clone());
                    team.members_mut().swap_remove(age as usize % 3);
                }
            });
        }
    });
    let heard = log.take();
    assert!(heard.windows(2).all(|pair| pair[0].1 == pair[1].0));
    assert_eq!(heard.last().unwrap().1, 600);
}

#[test]
fn a_local_object_sums_members_that_other_threads_write() {
    #[derive(Observable)]
    #[observable(local)]
    struct Table {
        rows: Vec<PersonRef>,
    }
    let row = person(1);
    let table = TableRef::new(Table { rows: vec![row.clone(), person(2)] });
    let sums = Rc::new(RefCell::new(Vec::new()));
    let writer = sums.clone();
    let _sum = table.observe(key_path!(Table.rows.@sum.age), move |_, sum| writer.borrow_mut().push(*sum));
    thread::spawn(move || (1..=1000).for_each(|age| row.set_age(age))).join().unwrap();
    assert_eq!(sums.take(), [0; 0]);
    run_pending();
    assert_eq!(sums.take(), [1002]);
}

#[test]
fn a_local_observer_catches_up_with_a_flood_of_edits() {
    let (team, _) = team([1]);
    let sums = Rc::new(RefCell::new(Vec::new()));
    let writer = sums.clone();
    let _sum =
        team.observe_local(key_path!(Team.members.@sum.age), move |_, sum| writer.borrow_mut().push(*sum));
    thread::scope(|scope| _ = scope.spawn(|| (0..1000).for_each(|_| team.members_mut().push(person(1)))));
    run_pending();
    assert_eq!(sums.take(), [1001]);
}
