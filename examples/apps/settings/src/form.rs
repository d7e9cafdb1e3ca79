//! What the controls hold, on the UI thread, and how that is bound to the model.

use crate::model::{Settings, SettingsRef};
use kvo_core::prelude::*;

#[derive(Observable, Default)]
#[observable(local)]
pub struct TextField {
    pub text: String,
    pub problem: Option<String>,
}

#[derive(Observable, Default)]
#[observable(local)]
pub struct Dial {
    pub degrees: f64,
}

/// The bindings last as long as the controls.
pub struct Form {
    pub room: TextFieldRef,
    pub port: TextFieldRef,
    pub celsius: DialRef,
    pub fahrenheit: DialRef,
}

impl Form {
    pub fn new(settings: &SettingsRef) -> Self {
        let [room, port] = [(); 2].map(|()| TextFieldRef::new(TextField::default()));
        let (text, problem) = (key_path!(TextField.text), key_path!(TextField.problem));
        bind_text(settings, key_path!(Settings.room), &room, text, problem).detach();
        bind_text(settings, key_path!(Settings.port), &port, text, problem).detach();

        let [celsius, fahrenheit] = [(); 2].map(|()| DialRef::new(Dial::default()));
        let (target, degrees) = (key_path!(Settings.celsius), key_path!(Dial.degrees));
        let to_fahrenheit = |celsius| Some(celsius * 9.0 / 5.0 + 32.0);
        let to_celsius = |fahrenheit| Some((fahrenheit - 32.0) * 5.0 / 9.0);
        bind_two_way(settings, target, &celsius, degrees).detach();
        bind_two_way_map(settings, target, &fahrenheit, degrees, to_fahrenheit, to_celsius).detach();

        Self { room, port, celsius, fahrenheit }
    }
}
