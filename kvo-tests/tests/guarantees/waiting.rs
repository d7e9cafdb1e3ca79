//! Who waits for whom, and that nobody waits for ever.

use super::*;
use std::sync::Mutex;
use std::time::Duration;

for_each_shape!(
    reads_and_registrations_do_not_wait_for_an_observer,
    writers_leave_their_notifications_to_a_stalled_thread,
    an_observer_can_wait_for_a_thread_that_writes_its_object,
    a_batch_can_wait_for_a_thread_that_writes_its_object,
    observers_on_several_threads_write_each_others_objects,
);

/// Runs `work` while another thread is stuck in an observer of the change to 1.
fn while_stalled(subject: &Subject, work: impl FnOnce()) {
    let ((entered, inside), (release, released)) = (channel(), channel::<()>());
    let _stall = subject.observe(move |level| {
        if level == 1 {
            entered.send(()).unwrap();
            released.recv().unwrap_err();
        }
    });
    thread::scope(|scope| {
        scope.spawn(|| subject.set(1));
        inside.recv().unwrap();
        work();
        drop(release);
    });
}

fn reads_and_registrations_do_not_wait_for_an_observer(subject: Subject) {
    while_stalled(&subject, || {
        assert_eq!(subject.get(), 1);
        assert_eq!(subject.gauge.sensor().read(|sensor| sensor.level), 1);
        drop(subject.observe(|_| panic!("nothing was written")));
    });
}

fn writers_leave_their_notifications_to_a_stalled_thread(subject: Subject) {
    let log = subject.changes();
    // A wait of a second for each of these writes would trip the watchdog.
    while_stalled(&subject, || (2..=ROUNDS).for_each(|level| subject.set(level)));
    let changes = log.take();
    assert_unbroken(&changes, 0, ROUNDS);
    assert!(subject.shape != Shape::Stored || changes.len() as u64 == ROUNDS);
    subject.set(0);
    assert_eq!(log.take(), [(ROUNDS, 0)]);
}

fn an_observer_can_wait_for_a_thread_that_writes_its_object(subject: Subject) {
    let (log, same) = (subject.changes(), subject.clone());
    let _a = subject.observe(move |level| {
        if level == 1 {
            thread::scope(|scope| _ = scope.spawn(|| same.set(2)));
        }
    });
    subject.set(1);
    assert_eq!(log.take(), [(0, 1), (1, 2)]);
}

fn a_batch_can_wait_for_a_thread_that_writes_its_object(subject: Subject) {
    let log = subject.changes();
    batch(|| {
        subject.set(1);
        thread::scope(|scope| _ = scope.spawn(|| subject.set(2)));
    });
    assert_unbroken(&log.take(), 0, 2);
}

fn observers_on_several_threads_write_each_others_objects(subject: Subject) {
    let pair = [Subject::new(subject.shape), subject];
    let logs = pair.each_ref().map(Subject::changes);
    let _both = [0, 1].map(|side| {
        let other = pair[1 - side].clone();
        pair[side].observe(move |level| {
            if other.get() < level {
                other.gauge.sensor().update_level(|other| *other = level.max(*other));
            }
        })
    });
    race(|number| (0..ROUNDS).for_each(|_| _ = pair[number as usize % 2].increment()));
    for log in logs {
        assert_unbroken(&log.take(), 0, pair[0].get());
    }
}

#[test]
fn a_batch_that_another_thread_delivers_waits_for_what_its_observers_write() {
    let [source, gate, echo] = [0; 3].map(sensor);
    let ((reached, at_gate), (open, opened)) = (channel(), channel::<()>());
    let _slow = gate.observe(key_path!(Sensor.level), move |_, _| {
        reached.send(()).unwrap();
        _ = opened.recv_timeout(std::time::Duration::from_millis(50));
    });
    let (to_gate, to_echo) = (gate.clone(), echo.clone());
    let _relay = source.observe(key_path!(Sensor.level), move |_, level| {
        to_gate.set_level(*level);
        to_echo.set_level(*level);
    });
    let log = kvo_tests::watch!(echo, key_path!(Sensor.level));
    thread::scope(|scope| {
        batch(|| {
            source.set_level(1);
            scope.spawn(|| source.set_level(2));
            at_gate.recv().unwrap();
        });
        let heard = log.take();
        drop(open);
        assert_eq!(heard, ["0->1", "1->2"]);
    });
}

#[test]
fn batches_stop_waiting_for_a_thread_that_stalled_while_it_delivered_one() {
    /// The stall is in an observer of the source itself, or of an object that its observer writes.
    fn stall(downstream: bool) {
        let [source, gate] = [0; 2].map(sensor);
        let log = kvo_tests::watch!(source, key_path!(Sensor.level));
        let to_gate = gate.clone();
        let _relay = source.observe(key_path!(Sensor.level), move |_, level| {
            if *level == 1 {
                to_gate.set_level(1);
            }
        });
        let ((entered, inside), (release, released)) = (channel(), channel::<()>());
        let stalled = if downstream { &gate } else { &source };
        let _stall = stalled.observe(key_path!(Sensor.level), move |_, level| {
            if *level == 1 {
                entered.send(()).unwrap();
                released.recv().unwrap_err();
            }
        });
        thread::scope(|scope| {
            batch(|| {
                source.set_level(1);
                scope.spawn(|| source.set_level(2));
                inside.recv().unwrap();
            });
            // A wait of a second for each of these batches would trip the watchdog.
            for level in (3..ROUNDS).step_by(2) {
                batch(|| {
                    source.set_level(level);
                    thread::scope(|scope| _ = scope.spawn(|| source.set_level(level + 1)));
                });
            }
            drop(release);
        });
        assert_eq!(log.take(), Vec::from_iter((0..ROUNDS).map(|old| format!("{old}->{}", old + 1))));
    }
    watchdog(|| [false, true].into_iter().for_each(stall));
}

#[test]
fn a_batch_waits_for_all_that_comes_of_it_however_many_threads_take_it_over() {
    const HOPS: usize = 4;

    /// Writes 1 in a batch, and keeps that open until another thread's write has begun to deliver it.
    fn hand_over(sensor: &SensorRef, writers: &Mutex<Vec<thread::JoinHandle<()>>>) {
        let (begun, has_begun) = channel();
        let _watch = sensor.observe(key_path!(Sensor.level), move |_, _| _ = begun.send(()));
        batch(|| {
            sensor.set_level(1);
            let sensor = sensor.clone();
            writers.lock().unwrap().push(thread::spawn(move || sensor.set_level(2)));
            has_begun.recv().unwrap();
        });
    }

    watchdog(|| {
        let (sensors, echo) = ([0; HOPS].map(sensor), sensor(0));
        let (log, writers) = (Log::new(), Arc::new(Mutex::new(Vec::new())));
        for (hop, sensor) in sensors.iter().enumerate() {
            let (next, echo, writers) = (sensors.get(hop + 1).cloned(), echo.clone(), writers.clone());
            let pass_on = move |_: &_, &level: &u64| match &next {
                _ if level != 1 => {}
                Some(next) => hand_over(next, &writers),
                None => echo.set_level(1),
            };
            sensor.observe(key_path!(Sensor.level), pass_on).detach();
        }
        let seen = log.clone();
        let _slow = echo.observe(key_path!(Sensor.level), move |_, level| {
            thread::sleep(Duration::from_millis(50));
            seen.push(*level);
        });
        hand_over(&sensors[0], &writers);
        assert_eq!(log.take(), [1]);
        writers.lock().unwrap().drain(..).for_each(|writer| writer.join().unwrap());
    });
}
