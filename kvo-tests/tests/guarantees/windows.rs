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
