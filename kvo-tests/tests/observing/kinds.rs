//! What sets thread-safe and local objects apart, and lookups that need a name used only once.

use std::cell::Cell;
use std::rc::Rc;
use std::thread;

use kvo_core::prelude::*;
use kvo_tests::*;

#[derive(Observable)]
struct Beacon {
    pulse: u8,
}

#[derive(Observable)]
#[observable(local)]
struct Widget {
    label: Rc<str>,
}

#[derive(Observable)]
struct Lantern {
    lit: bool,
}

#[test]
fn a_thread_safe_object_and_its_observation_cross_threads() {
    let (beacon, log) = (BeaconRef::new(Beacon { pulse: 0 }), Log::new());
    let seen = log.clone();
    let a = beacon.observe(key_path!(Beacon.pulse), move |_, pulse| {
        seen.push((*pulse, thread::current().id()));
    });
    let weak = beacon.downgrade();
    let worker = thread::spawn(move || {
        weak.upgrade().unwrap().set_pulse(1);
        drop(a);
        thread::current().id()
    });
    let writer = worker.join().unwrap();
    beacon.set_pulse(2);
    assert_eq!(log.take(), [(1, writer)]);
}

#[test]
fn a_local_object_takes_fields_and_observers_that_are_not_send() {
    let widget = WidgetRef::new(Widget { label: "".into() });
    let length = Rc::new(Cell::new(0));
    let seen = length.clone();
    let _a = widget.observe(key_path!(Widget.label), move |_, label| seen.set(label.len()));
    widget.set_label("four".into());
    assert_eq!(length.get(), 4);
}

#[test]
fn the_subclass_exists_from_the_first_observer_on() {
    let lantern = LanternRef::new(Lantern { lit: false });
    assert_eq!(Class::named("Lantern"), Some(lantern.class()));
    assert_eq!(Class::named("KVONotifying_Lantern"), None);
    let a = lantern.observe(key_path!(Lantern.lit), |_, _| {});
    let subclass = lantern.isa();
    drop((a, lantern));
    assert_eq!(Class::named("KVONotifying_Lantern"), Some(subclass));
}

#[test]
fn what_points_to_a_local_object_frees_it_after_its_thread_has_ended() {
    let make = || {
        let widget = WidgetRef::new(Widget { label: "".into() });
        let hook = widget.hook(key_path!(Widget.label), |_, label, next| next(label));
        let observations = [(); 2].map(|()| widget.observe(key_path!(Widget.label), |_, _| {}));
        (hook, observations)
    };
    let leftovers = thread::spawn(make).join().unwrap();
    let freed = allocation_counter::measure(|| drop(leftovers)).bytes_current;
    assert_eq!(-freed, Class::of::<Widget>().instance_size() as i64);
}
