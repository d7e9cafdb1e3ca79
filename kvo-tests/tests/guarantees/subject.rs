//! One number that can be observed as a stored key, through a path or as a computed key.

use super::*;

#[derive(Observable)]
pub struct Sensor {
    pub level: u64,
}

#[derive(Observable)]
#[observable(computed(reading: u64))]
pub struct Gauge {
    pub sensor: SensorRef,
}

impl GaugeRef {
    pub fn reading(&self) -> u64 {
        self.sensor().level()
    }
}

pub fn sensor(level: u64) -> SensorRef {
    SensorRef::new(Sensor { level })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Stored,
    Path,
    Computed,
}

#[derive(Clone)]
pub struct Subject {
    pub shape: Shape,
    pub gauge: GaugeRef,
}

impl Subject {
    pub fn new(shape: Shape) -> Self {
        Self { shape, gauge: GaugeRef::new(Gauge { sensor: sensor(0) }) }
    }

    pub fn get(&self) -> u64 {
        self.gauge.reading()
    }

    pub fn set(&self, level: u64) {
        self.gauge.sensor().set_level(level);
    }

    /// Adds one atomically, and returns the result.
    pub fn increment(&self) -> u64 {
        let mut result = 0;
        self.gauge.sensor().update_level(|level| {
            *level += 1;
            result = *level;
        });
        result
    }

    pub fn is_observed(&self) -> bool {
        self.gauge.isa().is_notifying() || self.gauge.sensor().isa().is_notifying()
    }

    pub fn add_observer(
        &self,
        options: Options,
        mut observer: impl FnMut(&Change<'_, u64>) + Send + 'static,
    ) -> Observation {
        let gauge = &self.gauge;
        match self.shape {
            Shape::Stored => {
                gauge.sensor().add_observer(key_path!(Sensor.level), options, move |_, c| observer(c))
            }
            Shape::Path => {
                gauge.add_observer(key_path!(Gauge.sensor.level), options, move |_, c| observer(c))
            }
            Shape::Computed => gauge.add_observer(key_path!(Gauge.reading), options, move |_, c| observer(c)),
        }
    }

    pub fn observe(&self, mut observer: impl FnMut(u64) + Send + 'static) -> Observation {
        self.add_observer(Options::NEW, move |change| observer(*change.new_value().unwrap()))
    }

    /// Logs old and new values for the rest of the subject's life.
    pub fn changes(&self) -> Log<(u64, u64)> {
        let log = Log::new();
        let seen = log.clone();
        self.add_observer(old_and_new(), move |change| {
            seen.push((*change.old_value().unwrap(), *change.new_value().unwrap()));
        })
        .detach();
        log
    }
}

/// Turns each function of a [`Subject`] into three tests under a watchdog, one for each shape.
macro_rules! for_each_shape {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::*;

            #[test]
            fn stored() { watchdog(|| $test(Subject::new(Shape::Stored))); }
            #[test]
            fn path() { watchdog(|| $test(Subject::new(Shape::Path))); }
            #[test]
            fn computed() { watchdog(|| $test(Subject::new(Shape::Computed))); }
        }
    )*};
}
pub(crate) use for_each_shape;
