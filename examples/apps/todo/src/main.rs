//! A to-do list for the terminal, with undo, autosave and an inspector. Start reading at `model.rs`.
//!
//! Run it with `cargo run --manifest-path examples/apps/Cargo.toml -p todo`. It keeps its tasks in `todo.json`, or in
//! the file that you name. If the output is not a terminal, it prints them instead.

mod app;
mod document;
mod inspector;
mod model;
mod rows;
mod screen;
#[cfg(test)]
mod tests;
mod text;

use app::App;
use document::Document;
use ratatui::crossterm::event;
use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("{}", text::printable(&error.to_string())));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().unwrap_or("todo.json".into());
    if path.as_encoded_bytes().starts_with(b"-") || arguments.next().is_some() {
        return Err("usage: todo [FILE]".into());
    }
    let document = Document::open(Path::new(&path))?;
    if !io::stdout().is_terminal() {
        let tasks = document.list.tasks();
        return Ok(tasks.iter().try_for_each(|task| writeln!(io::stdout(), "{}", rows::label(task)))?);
    }
    let mut app = App::new(document);
    ratatui::run(|terminal| {
        while !app.quit {
            terminal.draw(|frame| screen::draw(frame, &app))?;
            if let Some(key) = event::read()?.as_key_press_event() {
                app.press(key);
            }
        }
        io::Result::Ok(())
    })?;
    Ok(app.document.save()?)
}
