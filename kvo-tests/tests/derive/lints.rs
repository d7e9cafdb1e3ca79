//! The expansion raises no lint, and so needs no `allow`, which would clash with a user's `forbid`.
//!
//! `non_upper_case_globals` is the exception: `inventory`, which registers the class, allows it.
#![forbid(unsafe_code, unused, non_snake_case, non_camel_case_types, rust_2018_idioms, deprecated)]
#![forbid(dead_code, unused_imports, unused_qualifications, unused_results, unused_lifetimes)]
#![forbid(missing_docs, missing_debug_implementations, missing_copy_implementations, unnameable_types)]
#![forbid(single_use_lifetimes, trivial_casts, trivial_numeric_casts, non_local_definitions)]
#![forbid(clippy::all, clippy::pedantic, clippy::nursery)]
#![forbid(clippy::missing_docs_in_private_items, clippy::allow_attributes, clippy::unwrap_used)]

use kvo_core::prelude::*;

/// A public struct with every kind of key, most of whose accessors are never called.
#[derive(Debug, Observable)]
#[observable(computed(mut celsius: f64, distinct))]
pub struct Sensor {
    /// The latest reading.
    #[observable(distinct, set = Self::floor, validate = Self::finite)]
    pub kelvin: f64,
    /// Earlier readings.
    #[observable(read_only)]
    history: Vec<f64>,
    /// A private type in a public struct.
    #[observable(manual)]
    state: State,
    /// Its accessors have two underscores in a row.
    _reserved: (),
}

/// Not `Clone`.
#[derive(Debug)]
struct State;

impl Sensor {
    /// Nothing is colder than zero.
    const fn floor(&self, kelvin: f64) -> f64 {
        if self.history.is_empty() { kelvin.max(0.0) } else { kelvin }
    }

    /// Refuses infinities.
    fn finite(&self, kelvin: &(impl Copy + Into<f64>)) -> Result<(), String> {
        if (*kelvin).into().is_finite() { Ok(()) } else { Err(format!("out of range for {self:?}")) }
    }
}

impl SensorRef {
    /// The reading, in whole degrees.
    fn celsius(&self) -> f64 {
        self.kelvin() - 273.0
    }

    /// Sets the reading.
    fn set_celsius(&self, celsius: f64) -> Result<(), Error> {
        self.set_kelvin(celsius + 273.0)
    }
}

/// A private, generic subclass.
#[derive(Debug, Observable)]
#[observable(override_set(kelvin = |_, kelvin, next| next(kelvin.round())))]
struct Rounded<T> {
    /// What it extends.
    #[observable(superclass)]
    sensor: Sensor,
    /// Another sensor.
    spare: Option<SensorRef>,
    /// Anything.
    tag: T,
}

#[test]
fn a_struct_under_the_strictest_lints_works() -> Result<(), Error> {
    let sensor = Sensor { kelvin: 0.0, history: Vec::new(), state: State, _reserved: () };
    let rounded = RoundedRef::new(Rounded { sensor, spare: None, tag: 'a' });
    rounded.set(key_path!(Sensor.celsius), 20.4)?;
    assert_eq!(rounded.celsius().to_string(), "20");
    assert_eq!(rounded.get(key_path!(Rounded<char>.spare.history)), None);
    assert_eq!(rounded.get(key_path!(Sensor.history.@max)), None);
    Ok(())
}
