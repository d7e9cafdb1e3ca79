//! Objects that are dropped while observed.

use super::*;

for_each_shape!(
    dropping_an_object_races_with_dropping_its_observations,
    an_observer_can_drop_the_last_outside_handle,
);

fn dropping_an_object_races_with_dropping_its_observations(subject: Subject) {
    let token = Arc::new(());
    for _ in 0..300 {
        let (subject, held) = (Subject::new(subject.shape), token.clone());
        let (observations, handles) = (Log::new(), Log::new());
        let weak = subject.gauge.sensor().downgrade();
        observations.push(subject.observe(move |_| drop(held.clone())));
        handles.push(subject);
        race(|number| match number {
            0 => drop(observations.take()),
            1 => drop(handles.take()),
            _ => weak.upgrade().into_iter().for_each(|sensor| sensor.set_level(number)),
        });
        assert_eq!((weak.upgrade(), Arc::strong_count(&token)), (None, 1));
    }
}

fn an_observer_can_drop_the_last_outside_handle(subject: Subject) {
    let (sensor, gauge, owner) = (subject.gauge.sensor(), subject.gauge.downgrade(), Log::new());
    let slot = owner.clone();
    let log = subject.changes();
    let inert = subject.observe(move |_| drop(slot.take()));
    owner.push(subject);
    let weak = sensor.downgrade();
    thread::spawn(move || sensor.set_level(1)).join().unwrap();
    assert_eq!((gauge.upgrade(), weak.upgrade()), (None, None));
    assert_eq!(log.take(), [(0, 1)]);
    drop(inert);
}

#[derive(Observable)]
#[observable(computed(reading: Option<u64>))]
struct Remote {
    sensor: WeakRef<SensorRef>,
}

impl RemoteRef {
    fn reading(&self) -> Option<u64> {
        Some(self.sensor().upgrade()?.level())
    }
}

#[test]
fn a_weak_link_turns_to_none_whichever_thread_drops_the_last_handle() {
    watchdog(|| {
        for _ in 0..300 {
            let (sensor, handles) = (sensor(0), Log::new());
            let remote = RemoteRef::new(Remote { sensor: sensor.downgrade() });
            let logs = [
                watch!(remote, key_path!(Remote.sensor.level), Options::NEW),
                watch!(remote, key_path!(Remote.reading), Options::NEW),
            ];
            handles.push(sensor);
            race(|number| match number {
                0 => drop(handles.take()),
                _ => _ = remote.set(key_path!(Remote.sensor.level), number),
            });
            for log in logs {
                assert_eq!(log.take().last().unwrap(), "_->None");
            }
        }
    });
}

#[test]
fn a_death_that_races_with_registration_is_not_missed() {
    watchdog(|| {
        for _ in 0..300 {
            let (sensor, handles, logs) = (sensor(0), Log::new(), Log::new());
            let remote = RemoteRef::new(Remote { sensor: sensor.downgrade() });
            let options = Options::INITIAL | Options::NEW;
            handles.push(sensor);
            race(|number| match number {
                0 => drop(handles.take()),
                1 => logs.push(watch!(remote, key_path!(Remote.reading), options)),
                _ => logs.push(watch!(remote, key_path!(Remote.sensor.level), options)),
            });
            for heard in logs.take().iter().map(Log::take) {
                assert!(
                    heard == ["initial _->None"] || heard == ["initial _->Some(0)", "_->None"],
                    "{heard:?}"
                );
            }
        }
    });
}

#[test]
fn a_thread_local_can_write_and_unobserve_as_its_thread_ends() {
    thread_local!(static FAREWELL: Log<Box<dyn Send>> = Log::new());
    watchdog(|| {
        let subject = Subject::new(Shape::Computed);
        let (log, same) = (subject.changes(), subject.clone());
        let worker = thread::spawn(move || {
            FAREWELL.with(|farewell| {
                farewell.push(Box::new(same.observe(|_| {})));
                same.set(1);
                farewell.push(Box::new(OnDrop(move || same.set(2))));
            });
        });
        worker.join().unwrap();
        assert_eq!(log.take(), [(0, 1), (1, 2)]);
    });
}
