use crate::models::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::rc::Rc;

#[derive(Observable)]
pub struct Percent {
    #[observable(validate = at_most_100)]
    pub value: u32,
}

fn at_most_100(_: &Percent, value: &u32) -> Result<(), &'static str> {
    if *value <= 100 { Ok(()) } else { Err("over 100") }
}

#[test]
fn only_dropping_it_ends_a_binding() {
    let (model, field) = (job(1), job(0));
    let binding = bind(&model, key_path!(Job.done), &field, key_path!(Job.done));
    assert_eq!(field.done(), 1);
    field.set_done(7);
    assert_eq!((model.done(), field.done()), (1, 7));
    model.set_done(2);
    assert_eq!(field.done(), 2);
    drop(binding);
    model.set_done(3);
    assert_eq!((field.done(), model.observers().len(), field.observers().len()), (2, 0, 0));
}

#[test]
fn the_target_is_written_once_per_write_or_batch() {
    let (model, label, log) = (job(1), slot(String::new()), Log::new());
    let heard = log.clone();
    let _watch = label.observe(key_path!(Slot<String>.value), move |_, text| heard.push(text.clone()));
    let _binding =
        bind_map(&model, key_path!(Job.double), &label, key_path!(Slot<String>.value), |n| n.to_string());
    model.set_done(2);
    batch(|| (3..=5).for_each(|n| model.set_done(n)));
    model.write_silently(|model| model.done = 6);
    assert_eq!(log.take(), ["2", "4", "10"]);
}

#[test]
fn a_detached_binding_ends_with_either_object_and_keeps_neither() {
    for (two_way, survivor) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
        let (mut ends, path) = (vec![job(1), job(0)], key_path!(Job.done));
        let binding = if two_way { bind_two_way } else { bind }(&ends[0], path, &ends[1], path);
        binding.detach();
        let other = ends.remove(1 - survivor).downgrade();
        assert_eq!((other.upgrade(), ends[0].isa().is_notifying()), (None, false));
    }
}

#[test]
fn both_paths_are_followed() {
    let (model, view, first, second) = (job(0), job(0), job(0), job(0));
    let (from, to) = (key_path!(Job.next.done), key_path!(Job.next.done));
    let _binding = bind_map(&model, from, &view, to, |done| done.unwrap_or(99));
    view.set_next(Some(first.clone()));
    assert_eq!(first.done(), 99);
    model.set_next(Some(job(5)));
    view.set_next(Some(second.clone()));
    let replacement = job(0);
    model.write_silently(|model| model.next = Some(replacement.clone()));
    assert_eq!(second.done(), 5);
    replacement.set_done(6);
    assert_eq!((first.done(), second.done()), (5, 6));
}

#[test]
fn a_refused_value_is_skipped() {
    let (model, bar) = (job(1), PercentRef::new(Percent { value: 0 }));
    let _binding = bind(&model, key_path!(Job.done), &bar, key_path!(Percent.value));
    let shown = [200, 50].map(|n| {
        model.set_done(n);
        bar.value()
    });
    assert_eq!(shown, [1, 50]);
}

#[test]
fn a_binding_to_a_local_object_runs_on_its_thread() {
    let model = job(1);
    let widget = widget(&model);
    let _binding = bind(&model, key_path!(Job.done), &widget, key_path!(Widget.number));
    elsewhere(|| (2..=1000).for_each(|n| model.set_done(n)));
    assert_eq!(widget.number(), 1);
    run_pending();
    assert_eq!(widget.number(), 1000);
}

#[test]
fn a_conversion_that_is_not_send_stays_on_its_thread() {
    let (model, field, factor) = (job(1), job(0), Rc::new(10));
    let _binding = bind_map(&model, key_path!(Job.done), &field, key_path!(Job.done), move |n| n * *factor);
    elsewhere(|| model.set_done(2));
    assert_eq!(field.done(), 10);
    run_pending();
    assert_eq!(field.done(), 20);
}

#[test]
fn a_binding_made_in_an_effect_is_no_dependency_of_it() {
    let (model, field, runs) = (job(1), job(0), Log::new());
    let (source, target, counted) = (model.clone(), field.clone(), runs.clone());
    let _effect = effect(move || {
        counted.push(bind(&source, key_path!(Job.done), &target, key_path!(Job.done)));
    });
    model.set_done(2);
    assert_eq!((field.done(), runs.take().len()), (2, 1));
}
