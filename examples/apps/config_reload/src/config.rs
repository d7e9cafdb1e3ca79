//! The configuration: one struct for serde, validation and observing.

use kvo_core::prelude::*;
use serde::Deserialize;
use std::ops::RangeInclusive;

/// No key has a default, so a file that is only half written is refused.
#[derive(Debug, Deserialize, Observable)]
#[serde(deny_unknown_fields)]
#[observable(computed(workers: RangeInclusive<u32>))]
pub struct Config {
    pub greeting: String,
    #[observable(validate = check_heartbeat)]
    pub heartbeat_seconds: u64,
    #[observable(validate = check_min_workers)]
    pub min_workers: u32,
    pub max_workers: u32,
}

impl ConfigRef {
    pub fn workers(&self) -> RangeInclusive<u32> {
        self.min_workers()..=self.max_workers()
    }
}

fn check_heartbeat(_: &Config, seconds: &u64) -> Result<(), &'static str> {
    if (1..=86_400).contains(seconds) { Ok(()) } else { Err("must be from 1 to 86400") }
}

/// `assign` validates the final state, so both bounds can move past each other in one save.
fn check_min_workers(config: &Config, min: &u32) -> Result<(), &'static str> {
    if *min <= config.max_workers { Ok(()) } else { Err("must not exceed max_workers") }
}
