//! A service that follows its configuration file. Saving the file wakes only the tasks whose keys changed.
//!
//! Run it with `cargo run --manifest-path examples/apps/Cargo.toml -p config_reload`, and edit the file that it names.

mod config;
mod file;
mod saves;
mod tasks;

use config::ConfigRef;
use file::Source;
use kvo_core::prelude::*;
use saves::Saves;
use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: config_reload [--check] [FILE]";
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config.toml");

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let only_check = arguments.next_if(|argument| argument == "--check").is_some();
    let path = arguments.next_if(|argument| !argument.as_encoded_bytes().starts_with(b"-"));
    let path = path.as_ref().map_or(Path::new(SAMPLE), Path::new);
    let outcome = match arguments.next() {
        Some(_) => Err(USAGE.into()),
        None if only_check => load(path).map(|config| config.read(|config| println!("{config:?}"))),
        None => serve(path).await,
    };
    outcome.inspect_err(|message| eprintln!("{message}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn load(path: &Path) -> Result<ConfigRef, String> {
    Source::read(path)?.apply(ConfigRef::try_new)
}

async fn serve(path: &Path) -> Result<(), String> {
    // Watching comes first, so that no save falls between it and the first reading.
    let mut saves =
        Saves::watch(path).map_err(|error| format!("cannot watch {}: {error}", path.display()))?;
    let config = load(path)?;
    println!("watching {}", path.display());
    tasks::spawn(&config);
    loop {
        saves.next().await;
        match Source::read(path).and_then(|source| source.apply(|new| config.assign(new))) {
            Ok(()) => println!("reloaded"),
            Err(message) => eprintln!("{message}; the running configuration stays"),
        }
    }
}
