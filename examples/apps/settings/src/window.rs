//! Drawing. A frame is repainted only when a key that it read has changed, or for input.

use crate::form::{DialRef, Form, TextFieldRef};
use crate::model::{Calibration, CalibrationRef, Settings, SettingsRef};
use eframe::egui::{Button, CentralPanel, Context, Grid, ProgressBar, Slider, SliderClamping, TextEdit, Ui};
use kvo_core::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;

pub struct Window {
    pub settings: SettingsRef,
    pub calibration: CalibrationRef,
    pub form: Form,
    /// Watches what the latest frame read.
    frame: Option<Observation>,
}

impl Window {
    pub fn new(context: &Context) -> Self {
        let context = context.clone();
        on_pending(move || context.request_repaint());
        let settings = SettingsRef::new(Settings::default());
        let calibration = CalibrationRef::new(Calibration::default());
        Self { form: Form::new(&settings), settings, calibration, frame: None }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.frame = None;
        run_pending();
        let context = ui.ctx().clone();
        let draw = || CentralPanel::default().show(ui, |ui| self.draw(ui));
        self.frame = Some(track(draw, move || context.request_repaint()).1);
    }

    fn draw(&self, ui: &mut Ui) {
        ui.heading("Thermostat");
        ui.spacing_mut().slider_width = 150.0;
        Grid::new("form").spacing([12.0, 8.0]).show(ui, |ui| {
            text_row(ui, "Room", &self.form.room);
            text_row(ui, "Port", &self.form.port);
            dial_row(ui, "Celsius", &self.form.celsius, 5.0..=35.0);
            dial_row(ui, "Fahrenheit", &self.form.fahrenheit, 41.0..=95.0);
        });
        ui.separator();
        ui.label(self.settings.summary());
        ui.separator();
        ui.horizontal(|ui| {
            if ui.add_enabled(!self.calibration.running(), Button::new("Calibrate")).clicked() {
                self.calibration.start(Duration::from_millis(4));
            }
            ui.add(ProgressBar::new(self.calibration.percent() as f32 / 100.0).show_percentage());
        });
        ui.weak(format!("{} frames drawn", ui.ctx().cumulative_frame_nr()));
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

fn text_row(ui: &mut Ui, label: &str, field: &TextFieldRef) {
    ui.label(label);
    ui.horizontal(|ui| {
        let mut text = field.text();
        if ui.add_sized([150.0, 18.0], TextEdit::singleline(&mut text)).changed() {
            field.set_text(text);
        }
        if let Some(problem) = field.problem() {
            ui.colored_label(ui.visuals().error_fg_color, problem);
        }
    });
    ui.end_row();
}

fn dial_row(ui: &mut Ui, label: &str, dial: &DialRef, range: RangeInclusive<f64>) {
    ui.label(label);
    let mut degrees = dial.degrees();
    if ui.add(Slider::new(&mut degrees, range).fixed_decimals(1).clamping(SliderClamping::Edits)).changed() {
        dial.set_degrees(degrees);
    }
    ui.end_row();
}
