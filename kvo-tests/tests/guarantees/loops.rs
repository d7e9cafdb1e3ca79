//! A feedback loop is found whatever else each of its rounds queues.

use super::*;

#[derive(Observable)]
struct Panel {
    sensor: SensorRef,
    rounds: u64,
}

/// Has `sensor` feed itself and then call `also`, and checks that the loop is stopped.
fn assert_found(sensor: &SensorRef, also: impl Fn(&SensorRef) + Send + 'static) {
    let _loop = sensor.observe(key_path!(Sensor.level), move |sensor, &level| {
        assert!(level < 300_000, "the loop goes on");
        sensor.set_level(level + 1);
        also(sensor);
    });
    let message = panic_message(|| sensor.set_level(1));
    assert!(message.starts_with("a feedback loop did not settle"), "{message}");
}

#[test]
fn each_round_adds_an_observer() {
    assert_found(&sensor(0), |sensor| {
        drop(sensor.add_observer(key_path!(Sensor.level), Options::INITIAL, |_, _| {}));
    });
}

#[test]
fn each_round_is_forwarded_to_a_busy_object_whose_observer_writes() {
    let (panel, echo) = (PanelRef::new(Panel { sensor: sensor(0), rounds: 0 }), sensor(0));
    let _rounds = panel.observe(key_path!(Panel.rounds), |_, _| {});
    let _echoes = echo.observe(key_path!(Sensor.level), |_, _| {});
    let _path = panel.observe(key_path!(Panel.sensor.level), move |_, level| echo.set_level(*level));
    assert_found(&panel.sensor(), move |_| panel.update_rounds(|rounds| *rounds += 1));
}
