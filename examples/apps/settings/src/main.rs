//! A desktop window: a form bound to a validated model, a two-way temperature pair, and a worker's progress.
//!
//! Run it with `cargo run --manifest-path examples/apps/Cargo.toml -p settings`.

mod form;
mod model;
#[cfg(test)]
mod tests;
mod window;

use eframe::egui::ViewportBuilder;

fn main() -> eframe::Result {
    let viewport = ViewportBuilder::default().with_inner_size([440.0, 230.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Settings", options, Box::new(|app| Ok(Box::new(window::Window::new(&app.egui_ctx)))))
}
