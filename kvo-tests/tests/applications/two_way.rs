use crate::bindings::{Percent, PercentRef};
use crate::models::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::fmt::Debug;
use std::thread;

/// Logs each change of a slot as `name=value`.
pub fn watch<T: Clone + Debug + Send + Sync>(log: &Log<String>, name: &'static str, slot: &SlotRef<T>) {
    let log = log.clone();
    slot.observe(key_path!(Slot<T>.value), move |_, value| log.push(format!("{name}={value:?}"))).detach();
}

fn pair<T: Clone + Debug + PartialEq + Send + Sync>(value: T) -> (SlotRef<T>, SlotRef<T>, Log<String>) {
    let (a, b, log) = (slot(value.clone()), slot(value), Log::new());
    watch(&log, "a", &a);
    watch(&log, "b", &b);
    bind_two_way(&a, key_path!(Slot<T>.value), &b, key_path!(Slot<T>.value)).detach();
    (a, b, log)
}

#[test]
fn a_change_of_either_end_is_one_change_on_each() {
    let (a, b, log) = pair(0);
    a.set_value(1);
    b.set_value(2);
    assert_eq!(log.take(), ["a=1", "b=1", "b=2", "a=2"]);
}

#[test]
fn the_later_write_of_a_batch_wins() {
    let (a, b, _) = pair(0);
    batch(|| (a.set_value(1), b.set_value(2)));
    assert_eq!((a.value(), b.value()), (2, 2));
    batch(|| (b.set_value(3), a.set_value(4)));
    assert_eq!((a.value(), b.value()), (4, 4));
}

#[test]
fn nan_is_copied_once() {
    let (a, _b, log) = pair(0.0);
    a.set_value(f64::NAN);
    assert_eq!(log.take(), ["a=NaN", "b=NaN"]);

    let (a, b, log) = pair(None);
    a.set_value(Some(f64::NAN));
    b.set_value(Some(1.0));
    assert_eq!(log.take(), ["a=Some(NaN)", "b=Some(NaN)", "b=Some(1.0)", "a=Some(1.0)"]);
}

#[test]
fn a_change_beside_a_nan_is_copied() {
    let (a, b, log) = pair((0.0, 0));
    a.set_value((f64::NAN, 1));
    b.set_value((f64::NAN, 2));
    assert_eq!(log.take(), ["a=(NaN, 1)", "b=(NaN, 1)", "b=(NaN, 2)", "a=(NaN, 2)"]);
}

#[test]
fn a_rounded_value_is_not_converted_back() {
    let (exact, whole, log) = (slot(0.0), slot(0), Log::new());
    watch(&log, "exact", &exact);
    watch(&log, "whole", &whole);
    let (from, to) = (key_path!(Slot<f64>.value), key_path!(Slot<i32>.value));
    let _binding = bind_two_way_map(&exact, from, &whole, to, |x| Some(x.round() as i32), |n| Some(n.into()));
    exact.set_value(1.4);
    exact.set_value(1.2);
    whole.set_value(3);
    assert_eq!(log.take(), ["exact=1.4", "whole=1", "exact=1.2", "whole=3", "exact=3.0"]);
}

#[test]
fn a_clamping_observer_on_either_end_has_the_last_word() {
    for (clamped, written) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let (a, b, _) = pair(0);
        let ends = [a, b];
        let _clamp = ends[clamped].observe(key_path!(Slot<i32>.value), |slot, value| {
            if *value > 10 {
                slot.set_value(10);
            }
        });
        for value in [50, 60] {
            ends[written].set_value(value);
            assert_eq!(ends.each_ref().map(SlotRef::value), [10, 10]);
        }
    }
}

#[test]
fn a_value_that_a_hook_corrects_is_copied_back() {
    let (a, b, log) = pair(0);
    let _clamp = b.hook(key_path!(Slot<i32>.value), |_, value, next| next(value.min(10)));
    a.set_value(50);
    assert_eq!(log.take(), ["a=50", "b=10", "a=10"]);
}

#[test]
fn a_refused_value_is_taken_back() {
    let (model, slider, log) = (PercentRef::new(Percent { value: 5 }), slot(0), Log::new());
    watch(&log, "slider", &slider);
    let _binding = bind_two_way(&model, key_path!(Percent.value), &slider, key_path!(Slot<u32>.value));
    slider.set_value(200);
    slider.set_value(200);
    assert_eq!(model.value(), 5);
    assert_eq!(log.take(), ["slider=5", "slider=200", "slider=5", "slider=200", "slider=5"]);
}

#[test]
fn ends_that_refuse_each_other_rest_and_recover() {
    let [a, b] = [0, 100].map(|value| PercentRef::new(Percent { value }));
    let path = key_path!(Percent.value);
    let shift = |n| Some(if n == 50 { n } else { n + 200 });
    let _binding = bind_two_way_map(&a, path, &b, path, shift, shift);
    a.set_value(1).unwrap();
    assert_eq!((a.value(), b.value()), (1, 100));
    b.set_value(50).unwrap();
    assert_eq!((a.value(), b.value()), (50, 50));
}

#[test]
fn a_ring_of_bindings_settles() {
    let (ring, path) = ([0.0; 3].map(slot), key_path!(Slot<f64>.value));
    let _bindings = [0, 1, 2].map(|i| bind_two_way(&ring[i], path, &ring[(i + 1) % 3], path));
    ring[1].set_value(4.0);
    assert_eq!(ring.each_ref().map(SlotRef::value), [4.0; 3]);
    ring[2].set_value(f64::NAN);
    assert!(ring.iter().all(|slot| slot.value().is_nan()));
}

#[test]
fn a_field_follows_the_selection_and_waits_while_there_is_none() {
    let (list, field, first, second) = (job(0), job(9), job(1), job(2));
    let _binding = bind_two_way(&list, key_path!(Job.next.done), &field, key_path!(Job.done));
    list.set_next(Some(first.clone()));
    field.update_done(|done| *done += 10);
    list.set_next(None);
    field.set_done(0);
    list.set_next(Some(second.clone()));
    assert_eq!([first, second, field].map(|job| job.done()), [11, 2, 2]);
}

#[test]
fn a_manual_key_is_copied_when_its_change_is_announced() {
    #[derive(Observable)]
    struct List {
        #[observable(manual)]
        selection: SlotRef<u32>,
        #[observable(manual)]
        count: u32,
    }

    let (second, [field, badge], log) = (slot(2), [0; 2].map(slot), Log::new());
    let (list, value) = (ListRef::new(List { selection: slot(1), count: 0 }), key_path!(Slot<u32>.value));
    bind_two_way(&list, key_path!(List.selection.value), &field, value).detach();
    bind_two_way(&list, key_path!(List.count), &badge, value).detach();
    [("second", &second), ("field", &field), ("badge", &badge)]
        .into_iter()
        .for_each(|(name, slot)| watch(&log, name, slot));
    list.changing(key_path!(List.selection), || list.set_selection(second.clone()));
    list.changing(key_path!(List.count), || list.set_count(7));
    assert_eq!(log.take(), ["field=2", "badge=7"]);
}

#[test]
fn a_silent_write_is_not_copied_and_gives_way_to_the_next_change() {
    let (a, b, log) = pair(0);
    a.write_silently(|a| a.value = 9);
    b.set_value(0);
    b.set_value(1);
    assert_eq!(log.take(), ["b=0", "b=1", "a=1"]);
}

#[test]
fn a_local_end_agrees_once_its_thread_has_caught_up() {
    let model = job(1);
    let widget = widget(&model);
    let _binding = bind_two_way(&model, key_path!(Job.done), &widget, key_path!(Widget.number));
    elsewhere(|| model.set_done(2));
    run_pending();
    assert_eq!((model.done(), widget.number()), (2, 2));
    elsewhere(|| model.set_done(3));
    widget.set_number(4);
    run_pending();
    assert_eq!((model.done(), widget.number()), (4, 4));
}

#[test]
fn writers_on_two_threads_leave_the_ends_in_agreement() {
    let (a, b, _) = pair(0);
    for round in 1..=200 {
        thread::scope(|threads| {
            threads.spawn(|| (0..20).for_each(|n| a.set_value(round * 100 + n)));
            threads.spawn(|| (0..20).for_each(|n| b.set_value(-round * 100 - n)));
        });
        assert_eq!((a.value(), i32::abs(a.value()) / 100), (b.value(), round));
    }
}

#[test]
fn writers_of_one_end_are_never_overwritten_by_an_echo() {
    let (a, b, _) = pair(0);
    thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| (0..2000).for_each(|_| a.update_value(|value| *value += 1)));
        }
    });
    assert_eq!((a.value(), b.value()), (6000, 6000));
}

#[test]
fn a_text_field_keeps_what_was_typed_and_says_what_is_wrong_with_it() {
    #[derive(Observable, Default)]
    #[observable(local)]
    struct Field {
        text: String,
        problem: Option<String>,
    }

    let (model, field) = (PercentRef::new(Percent { value: 5 }), FieldRef::new(Field::default()));
    let (text, problem) = (key_path!(Field.text), key_path!(Field.problem));
    let _binding = bind_text(&model, key_path!(Percent.value), &field, text, problem);
    let state = || format!("{} {} {:?}", model.value(), field.text(), field.problem());
    assert_eq!(state(), "5 5 None");
    let states = ["x", "200", "5", "007", "101"].map(|typed| {
        field.set_text(typed.into());
        state()
    });
    let expected = [
        r#"5 x Some("invalid digit found in string")"#,
        r#"5 200 Some("over 100")"#,
        "5 5 None",
        "7 007 None",
        r#"7 101 Some("over 100")"#,
    ];
    assert_eq!(states, expected);
    model.set_value(9).unwrap();
    assert_eq!(state(), "9 9 None");
}
