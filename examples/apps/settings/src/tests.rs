//! The real window, driven through egui with no display.

use crate::window::Window;
use eframe::egui::{Context, Event, Key, Modifiers, RawInput, Shape};
use std::thread;
use std::time::Duration;

struct Screen {
    context: Context,
    window: Window,
    /// Every piece of text in the latest frame.
    texts: Vec<String>,
}

impl Screen {
    fn open() -> Self {
        let context = Context::default();
        let mut screen = Self { window: Window::new(&context), context, texts: Vec::new() };
        screen.input([]);
        screen
    }

    /// Draws a frame with these events, and then for as long as a repaint is asked for.
    fn input(&mut self, events: impl Into<Vec<Event>>) {
        let mut input = RawInput { events: events.into(), ..RawInput::default() };
        for _ in 0..100 {
            let output = self.context.run_ui(input.take(), |ui| self.window.show(ui));
            let texts = output.shapes.iter().filter_map(|clipped| match &clipped.shape {
                Shape::Text(shape) => Some(shape.galley.text().to_owned()),
                _ => None,
            });
            self.texts = texts.collect();
            output.drop_without_applying_deltas();
            if !self.context.has_requested_repaint() {
                return;
            }
        }
        panic!("the window never comes to rest");
    }

    fn press(&mut self, key: Key) {
        let modifiers = Modifiers::NONE;
        self.input([Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    }

    #[track_caller]
    fn assert_shows(&self, texts: &[&str]) {
        assert!(texts.iter().all(|text| self.texts.iter().any(|shown| shown == text)), "{:?}", self.texts);
    }
}

#[test]
fn typing_reaches_the_model_only_while_it_is_valid() {
    let mut screen = Screen::open();
    // The blinking cursor would repaint for ever.
    screen.context.all_styles_mut(|style| style.visuals.text_cursor.blink = false);
    for key in [Key::Tab, Key::Tab, Key::End, Key::Backspace] {
        screen.press(key);
    }
    screen.assert_shows(&["808", "must be 1024 or more", "Kitchen is kept at 20.0 °C, on port 8080"]);
    screen.input([Event::Text("1".into())]);
    screen.assert_shows(&["8081", "Kitchen is kept at 20.0 °C, on port 8081"]);
    assert_eq!(screen.window.form.port.problem(), None);
}

#[test]
fn celsius_and_fahrenheit_follow_each_other() {
    let Window { settings, form, .. } = Screen::open().window;
    let degrees = || [settings.celsius(), form.celsius.degrees(), form.fahrenheit.degrees()];
    form.fahrenheit.set_degrees(77.0);
    assert_eq!(degrees(), [25.0, 25.0, 77.0]);
    form.celsius.set_degrees(10.0);
    assert_eq!(degrees(), [10.0, 10.0, 50.0]);
    form.fahrenheit.set_degrees(212.0);
    assert_eq!(degrees(), [10.0, 10.0, 50.0]);
}

#[test]
fn it_repaints_only_for_a_change_to_something_that_it_read() {
    let screen = Screen::open();
    let calibration = &screen.window.calibration;
    calibration.set_samples(1);
    calibration.set_percent(0);
    assert!(!screen.context.has_requested_repaint());
    calibration.set_percent(1);
    assert!(screen.context.has_requested_repaint());
}

#[test]
fn what_workers_write_is_shown() {
    let mut screen = Screen::open();
    let settings = screen.window.settings.clone();
    thread::spawn(move || settings.set_celsius(30.0)).join().unwrap().unwrap();
    assert!(screen.context.has_requested_repaint());
    screen.window.calibration.start(Duration::ZERO).join().unwrap();
    screen.input([]);
    screen.assert_shows(&["100%", "Kitchen is kept at 30.0 °C, on port 8080"]);
    assert_eq!(screen.window.form.fahrenheit.degrees(), 86.0);
}
