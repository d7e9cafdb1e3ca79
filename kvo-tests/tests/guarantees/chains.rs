//! A hundred thousand objects need no more stack than one. The watchdog's stack is small.

use super::*;

const LENGTH: u64 = 100_000;

for_each_shape!(a_chain_of_observers_notifies_and_drops);

fn a_chain_of_observers_notifies_and_drops(tail: Subject) {
    let (log, shape, mut head) = (tail.changes(), tail.shape, tail.clone());
    for _ in 0..LENGTH {
        let next = std::mem::replace(&mut head, Subject::new(shape));
        head.observe(move |level| next.set(level + 1)).detach();
    }
    let weak = tail.gauge.downgrade();
    drop(tail);
    head.set(0);
    assert_eq!(log.take(), [(0, LENGTH)]);
    drop(head);
    assert_eq!(weak.upgrade(), None);
}

#[derive(Default, Observable)]
struct Link {
    value: u64,
    next: Option<LinkRef>,
}

#[derive(Default, Observable)]
#[observable(local)]
struct LocalLink {
    value: u64,
}

#[test]
fn a_list_of_objects_that_observe_their_successors_notifies_and_drops() {
    watchdog(|| {
        let tail = LinkRef::new(Link::default());
        let head = (0..LENGTH).fold(tail.clone(), |next, _| {
            let link = LinkRef::new(Link { value: 0, next: Some(next) });
            link.observe(key_path!(Link.next.value), |link, value| link.set_value(value.unwrap() + 1))
                .detach();
            link
        });
        tail.set_value(0);
        assert_eq!(head.value(), LENGTH);
        drop(head);
        assert!(!tail.isa().is_notifying());
    });
}

#[test]
fn a_list_that_nobody_observes_drops() {
    watchdog(|| {
        let tail = LinkRef::new(Link::default());
        let weak = tail.downgrade();
        drop((0..LENGTH).fold(tail, |next, _| LinkRef::new(Link { value: 0, next: Some(next) })));
        assert_eq!(weak.upgrade(), None);
    });
}

#[test]
fn a_chain_of_local_objects_notifies_and_drops() {
    watchdog(|| {
        let tail = LocalLinkRef::new(LocalLink::default());
        let (log, weak) = (watch!(tail, key_path!(LocalLink.value)), tail.downgrade());
        let head = (0..LENGTH).fold(tail, |next, _| {
            let link = LocalLinkRef::new(LocalLink::default());
            link.observe(key_path!(LocalLink.value), move |_, value| next.set_value(value + 1)).detach();
            link
        });
        head.set_value(0);
        assert_eq!(log.take(), [format!("0->{LENGTH}")]);
        drop(head);
        assert_eq!(weak.upgrade(), None);
    });
}

#[test]
fn a_chain_of_effects_runs() {
    watchdog(|| {
        let sensors = Vec::from_iter((0..=LENGTH).map(|_| sensor(0)));
        let _effects = Vec::from_iter(sensors.windows(2).map(|pair| {
            let (from, to) = (pair[0].clone(), pair[1].clone());
            effect(move || to.set_level(from.level() + 1))
        }));
        sensors[0].set_level(1);
        assert_eq!(sensors.last().unwrap().level(), LENGTH + 1);
    });
}

#[test]
fn one_effect_reads_them_all() {
    watchdog(|| {
        let (sensors, sums) = (Vec::from_iter((0..LENGTH).map(|_| sensor(1))), Log::new());
        let (sources, seen) = (sensors.clone(), sums.clone());
        let running = effect(move || seen.push(sources.iter().map(SensorRef::level).sum::<u64>()));
        sensors[500].set_level(2);
        batch(|| sensors.iter().for_each(|sensor| sensor.set_level(3)));
        assert_eq!(sums.take(), [LENGTH, LENGTH + 1, 3 * LENGTH]);
        drop(running);
        assert!(!sensors.iter().any(|sensor| sensor.isa().is_notifying()));
    });
}

#[test]
fn observations_that_own_each_other_drop() {
    watchdog(|| {
        let sensor = sensor(0);
        let ways: [&dyn Fn(Option<Observation>) -> Observation; 2] =
            [&|next| sensor.observe(key_path!(Sensor.level), move |_, _| _ = next.is_some()), &|next| {
                effect(move || _ = next.is_some())
            }];
        for own in ways {
            let log = Log::new();
            let writer = log.clone();
            let tail = OnDrop(move || writer.push("dropped"));
            let tail = sensor.observe(key_path!(Sensor.level), move |_, _| _ = size_of_val(&tail));
            drop((0..LENGTH).fold(tail, |next, _| own(Some(next))));
            assert_eq!((log.take(), sensor.isa().is_notifying()), (vec!["dropped"], false));
        }
    });
}

#[test]
fn hooks_that_own_each_other_drop() {
    watchdog(|| {
        let sensors = Vec::from_iter((0..LENGTH).map(|_| sensor(0)));
        drop(sensors.iter().fold(None, |owned: Option<Hook>, sensor| {
            Some(sensor.hook(key_path!(Sensor.level), move |_, _, next| next(owned.is_some().into())))
        }));
        sensors[0].set_level(7);
        assert_eq!(sensors[0].level(), 7);
    });
}
