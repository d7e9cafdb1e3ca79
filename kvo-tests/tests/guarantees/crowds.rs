//! Several observers of one key, which may come from one line of the program or from different ones.

use super::*;
use std::sync::Mutex;

const OBSERVERS: usize = 4;

type Observations = Arc<Mutex<Vec<Option<Observation>>>>;
type Hear = Box<dyn FnMut(u64) + Send>;

/// Each makes observers of a type of its own: a small one, one too large to be stored inline, and one of changes.
const STYLES: [fn(&SensorRef, Hear) -> Observation; 3] = [
    |sensor, mut hear| sensor.observe(key_path!(Sensor.level), move |_, level| hear(*level)),
    |sensor, mut hear| {
        let zeros = [0; 8];
        sensor.observe(key_path!(Sensor.level), move |_, level| hear(level + zeros.iter().sum::<u64>()))
    },
    |sensor, mut hear| {
        sensor.add_observer(key_path!(Sensor.level), Options::NEW, move |_, change| {
            hear(*change.new_value().unwrap())
        })
    },
];

/// Runs `check` for each mixture of styles, and each observer as the one that does `act` when it hears of 2.
fn for_each_crowd(
    act: impl Fn(&Observations) + Copy + Send + 'static,
    check: impl Fn(&SensorRef, &Log<(usize, u64)>, usize),
) {
    let mixtures = STYLES.len().pow(OBSERVERS as u32);
    for (mixture, actor) in
        (0..mixtures).flat_map(|mixture| (0..OBSERVERS).map(move |actor| (mixture, actor)))
    {
        let (sensor, log, observations) = (sensor(0), Log::new(), Observations::default());
        for number in 0..OBSERVERS {
            let (log, others) = (log.clone(), observations.clone());
            let hear = Box::new(move |level| {
                log.push((number, level));
                if (number, level) == (actor, 2) {
                    act(&others);
                }
            });
            let style = STYLES[mixture / STYLES.len().pow(number as u32) % STYLES.len()];
            observations.lock().unwrap().push(Some(style(&sensor, hear)));
        }
        sensor.set_level(1);
        assert_eq!(log.take(), heard(1, |_| true));
        check(&sensor, &log, actor);
    }
}

fn heard(level: u64, hears: impl Fn(usize) -> bool) -> Vec<(usize, u64)> {
    (0..OBSERVERS).filter(|&number| hears(number)).map(|number| (number, level)).collect()
}

#[test]
fn an_observer_that_another_removes_is_not_called_again() {
    for removed in 0..OBSERVERS {
        for_each_crowd(
            move |observations| observations.lock().unwrap()[removed] = None,
            |sensor, log, actor| {
                sensor.set_level(2);
                assert_eq!(log.take(), heard(2, |number| number != removed || number <= actor));
                sensor.set_level(3);
                assert_eq!(log.take(), heard(3, |number| number != removed));
            },
        );
    }
}

#[test]
fn a_panic_in_one_observer_keeps_nothing_from_the_others() {
    for_each_crowd(
        |_| panic!("out of range"),
        |sensor, log, _| {
            assert_eq!(panic_message(|| sensor.set_level(2)), "out of range");
            sensor.set_level(3);
            assert_eq!(log.take(), [heard(2, |_| true), heard(3, |_| true)].concat());
        },
    );
}
