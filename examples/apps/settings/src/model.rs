//! The model. It is thread-safe, and knows nothing of the window.

use kvo_core::prelude::*;
use std::thread::{self, JoinHandle};
use std::time::Duration;

#[derive(Observable)]
#[observable(computed(summary: String))]
pub struct Settings {
    #[observable(validate = check_room)]
    pub room: String,
    #[observable(validate = check_port)]
    pub port: u16,
    #[observable(validate = check_celsius)]
    pub celsius: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { room: "Kitchen".into(), port: 8080, celsius: 20.0 }
    }
}

impl SettingsRef {
    pub fn summary(&self) -> String {
        format!("{} is kept at {:.1} °C, on port {}", self.room(), self.celsius(), self.port())
    }
}

fn check_room(_: &Settings, room: &str) -> Result<(), &'static str> {
    if room.trim().is_empty() { Err("a room needs a name") } else { Ok(()) }
}

fn check_port(_: &Settings, port: &u16) -> Result<(), &'static str> {
    if *port < 1024 { Err("must be 1024 or more") } else { Ok(()) }
}

fn check_celsius(_: &Settings, celsius: &f64) -> Result<(), &'static str> {
    if (5.0..=35.0).contains(celsius) { Ok(()) } else { Err("must be from 5 to 35 °C") }
}

/// A slow job, standing in for real work.
#[derive(Observable, Default)]
pub struct Calibration {
    pub running: bool,
    /// The window does not read this, so it causes no repaint.
    pub samples: u32,
    /// Written for each sample, but a change only one time in ten.
    #[observable(distinct)]
    pub percent: u32,
}

impl CalibrationRef {
    /// Takes a thousand samples on a worker thread, `pause` apart.
    pub fn start(&self, pause: Duration) -> JoinHandle<()> {
        self.set_running(true);
        let calibration = self.clone();
        thread::spawn(move || {
            for samples in 1..=1000 {
                thread::sleep(pause);
                calibration.set_samples(samples);
                calibration.set_percent(samples / 10);
            }
            calibration.set_running(false);
        })
    }
}
