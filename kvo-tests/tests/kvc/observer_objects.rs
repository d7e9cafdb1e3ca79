//! Observers in Cocoa's shape.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::sync::Arc;

#[derive(Observable)]
struct Recorder {
    #[observable(skip)]
    log: Log<String>,
}

impl Observer for Recorder {
    fn observe_value(&self, key_path: &str, object: &AnyObject, change: &Change<'_, Value>, context: usize) {
        self.log.push(format!("{context} {}.{key_path} {}", show(object, "name"), describe(change)));
    }
}

impl Observer for RecorderRef {
    fn observe_value(&self, key_path: &str, object: &AnyObject, change: &Change<'_, Value>, context: usize) {
        self.read(|recorder| recorder.observe_value(key_path, object, change, context));
    }
}

fn recorder() -> (Arc<dyn Observer + Send + Sync>, Log<String>) {
    let log = Log::new();
    (Arc::new(Recorder { log: log.clone() }), log)
}

fn is_not_observing(result: Result<(), Error>) -> bool {
    matches!(result.unwrap_err().kind(), ErrorKind::NotObserving)
}

#[test]
fn each_registration_is_removed_by_itself() {
    let (p, (a, log)) = (person("p"), recorder());
    assert!(is_not_observing(p.remove_observer(&a, "age", None)));
    p.add_observer_object(&a, "age", both(), 7).unwrap();
    p.add_observer_object(&a, "age", both(), 7).unwrap();
    for age in 1..=2 {
        p.set_age(age);
        p.remove_observer(&a, "age", Some(7)).unwrap();
    }
    p.set_age(3);
    assert_eq!(log.take(), ["7 p.age Setting 0->1", "7 p.age Setting 0->1", "7 p.age Setting 1->2"]);
    assert!(is_not_observing(p.remove_observer(&a, "age", None)));
    assert_eq!(p.isa(), p.class());
}

#[test]
fn removal_goes_by_context_or_else_takes_the_latest() {
    let (p, (a, log)) = (person("p"), recorder());
    for context in 1..=3 {
        p.add_observer_object(&a, "age", both(), context).unwrap();
    }
    assert!(is_not_observing(p.remove_observer(&a, "age", Some(4))));
    assert!(is_not_observing(p.remove_observer(&a, "name", None)));
    assert!(is_not_observing(p.remove_observer(&recorder().0, "age", None)));
    p.remove_observer(&a, "age", Some(1)).unwrap();
    p.remove_observer(&a, "age", None).unwrap();
    p.set_age(2);
    assert_eq!(log.take(), ["2 p.age Setting 0->2"]);
}

#[test]
fn dropped_observers_hear_nothing_and_do_not_pile_up() {
    let (p, log) = (person("p"), Log::new());
    for _ in 0..100 {
        p.add_observer_object(&Arc::new(Recorder { log: log.clone() }), "age", both(), 0).unwrap();
    }
    assert!(p.observers().len() <= 2);
    p.set_age(1);
    assert_eq!((log.take(), p.isa()), (vec![], p.class()));
}

#[test]
fn a_handle_stops_observing_as_it_is_dropped() {
    let (p, log) = (person("p"), Log::new());
    let recorder = RecorderRef::new(Recorder { log: log.clone() });
    p.add_observer_object(&recorder, "next.age", Options::NEW | Options::INITIAL, 1).unwrap();
    drop(recorder);
    assert_eq!((log.take(), p.isa()), (vec!["1 p.next.age Setting ->null".to_string()], p.class()));
}
