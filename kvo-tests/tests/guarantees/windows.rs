//! What happens between the start of a write or batch and its delivery.

use super::*;

#[derive(Observable, Default)]
struct Gauge {
    value: u32,
    #[observable(distinct)]
    level: u32,
    marks: Vec<u32>,
}

#[test]
fn an_observer_added_by_a_prior_notice_gets_the_values_that_it_asks_for() {
    let (gauge, log) = (GaugeRef::new(Gauge::default()), Log::new());
    let mut late = Some(record(&log));
    let _first = gauge.add_observer(key_path!(Gauge.value), Options::PRIOR, move |gauge, _| {
        let options = old_and_new() | Options::INITIAL | Options::PRIOR;
        late.take()
            .into_iter()
            .for_each(|late| gauge.add_observer(key_path!(Gauge.value), options, late).detach());
    });
    gauge.set_value(1);
    assert_eq!(log.take(), ["initial _->0", "prior 0->_", "0->1"]);
}

#[test]
fn an_observer_added_by_the_prior_notice_of_an_edit_hears_that_edit() {
    let (gauge, log) = (GaugeRef::new(Gauge::default()), Log::new());
    let mut late = Some(record(&log));
    let _first = gauge.add_observer(key_path!(Gauge.marks), Options::PRIOR, move |gauge, _| {
        late.take()
            .into_iter()
            .for_each(|late| gauge.add_observer(key_path!(Gauge.marks), old_and_new(), late).detach());
    });
    gauge.marks_mut().push(1);
    assert_eq!(log.take(), ["[]->[1]"]);
}

#[test]
fn an_effect_does_not_keep_a_value_that_a_batch_took_back() {
    let (gauge, runs) = (GaugeRef::new(Gauge::default()), Log::new());
    let levels = watch!(gauge, key_path!(Gauge.level));
    let (read, log) = (gauge.clone(), runs.clone());
    let _effect = effect(move || log.push((read.value(), read.level())));
    batch(|| {
        gauge.set_level(5);
        thread::scope(|scope| _ = scope.spawn(|| gauge.set_value(1)));
        gauge.set_level(0);
    });
    assert_eq!(runs.take(), [(0, 0), (1, 5), (1, 0)]);
    assert_eq!(levels.take(), NOTHING);
}

#[test]
fn a_batch_whose_key_another_thread_took_still_reaches_local_observers_before_it_returns() {
    let (gauge, runs) = (GaugeRef::new(Gauge::default()), Log::new());
    let (read, log) = (gauge.clone(), std::rc::Rc::new(runs.clone()));
    let _effect = effect(move || log.push(read.value()));
    batch(|| {
        gauge.set_value(1);
        thread::scope(|scope| _ = scope.spawn(|| gauge.set_value(2)));
    });
    assert_eq!(runs.take(), [0, 2]);
}

/// Writes 1 to `value`, and returns what `start` made in that write's prior notice.
fn started_by_a_prior_notice<T: Send + 'static>(
    gauge: &GaugeRef,
    mut start: impl FnMut(&GaugeRef) -> T + Send + 'static,
) -> T {
    let (send, made) = channel();
    let _first = gauge.add_observer(key_path!(Gauge.value), Options::PRIOR, move |gauge, change| {
        if change.is_prior() {
            send.send(start(gauge)).unwrap();
        }
    });
    gauge.set_value(1);
    made.recv().unwrap()
}

#[test]
fn a_deep_observer_added_by_a_prior_notice_hears_that_write() {
    let (gauge, paths) = (GaugeRef::new(Gauge::default()), Log::new());
    let log = paths.clone();
    let _deep = started_by_a_prior_notice(&gauge, move |gauge| {
        let log = log.clone();
        gauge.observe_deep(move |_, change| log.push(change.path()))
    });
    assert_eq!(paths.take(), ["value"]);
}

#[test]
fn an_undo_manager_made_by_a_prior_notice_records_that_write() {
    let gauge = GaugeRef::new(Gauge::default());
    let history = started_by_a_prior_notice(&gauge, UndoManager::new);
    assert_eq!((history.undo(), gauge.value()), (true, 0));
}

#[test]
fn a_change_left_to_a_stalled_thread_does_not_wait_for_a_batch_that_added_an_observer() {
    let gauge = GaugeRef::new(Gauge::default());
    let log = watch!(gauge, key_path!(Gauge.value));
    let ((entered, inside), (release, released)) = (channel(), channel::<()>());
    let _stall = gauge.observe(key_path!(Gauge.value), move |_, value| {
        if *value == 1 {
            entered.send(()).unwrap();
            released.recv().unwrap_err();
        }
    });
    thread::scope(|scope| {
        let stalled = scope.spawn(|| gauge.set_value(1));
        inside.recv().unwrap();
        batch(|| {
            let levels = watch!(gauge, key_path!(Gauge.level), Options::INITIAL | Options::NEW);
            scope.spawn(|| gauge.set_value(2)).join().unwrap();
            drop(release);
            stalled.join().unwrap();
            assert_eq!(log.take(), ["0->1", "1->2"]);
            assert_eq!(levels.take(), ["initial _->0"]);
        });
    });
}

#[test]
fn a_path_added_after_a_queued_will_change_hears_only_the_change() {
    let (gauge, trigger, log) = (Subject::new(Shape::Path).gauge, sensor(0), Log::new());
    let _earlier = watch!(gauge, key_path!(subject::Gauge.sensor.level));
    let (changing, writer) = (gauge.clone(), log.clone());
    let _adds = trigger.observe(key_path!(Sensor.level), move |_, _| {
        changing.will_change(key_path!(subject::Gauge.sensor));
        changing
            .add_observer(key_path!(subject::Gauge.sensor.level), old_and_new(), record(&writer))
            .detach();
    });
    trigger.set_level(1);
    gauge.write_silently(|gauge| gauge.sensor = sensor(7));
    gauge.did_change(key_path!(subject::Gauge.sensor));
    assert_eq!(log.take(), ["0->7"]);
}
