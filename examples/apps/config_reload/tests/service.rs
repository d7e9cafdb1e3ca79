//! The real service, with its file saved as editors save it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};
use tempfile::TempDir;

const FILE: &str = "config.toml";

fn config(greeting: &str, min: u32, max: u32) -> String {
    format!("greeting = {greeting:?}\nheartbeat_seconds = 3600\nmin_workers = {min}\nmax_workers = {max}\n")
}

struct Service {
    process: Child,
    lines: mpsc::Receiver<String>,
    folder: TempDir,
}

impl Service {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(FILE), config("café", 2, 8)).unwrap();
        let ((output, input), (send, lines)) = (io::pipe().unwrap(), mpsc::channel());
        let mut command = Command::new(env!("CARGO_BIN_EXE_config_reload"));
        command.arg(FILE).current_dir(&folder).stdout(input.try_clone().unwrap()).stderr(input);
        thread::spawn(|| BufReader::new(output).lines().try_for_each(move |line| send.send(line.ok()?).ok()));
        let service = Self { process: command.spawn().unwrap(), lines, folder };
        service.expect(&["watching config.toml", "greeter: café", "heartbeat: every 3600 s"]);
        service.expect(&["pool: 2 to 8 workers"]);
        service
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(FILE)
    }

    fn save(&self, contents: impl AsRef<[u8]>) {
        fs::write(self.path(), contents).unwrap();
    }

    #[track_caller]
    fn expect(&self, lines: &[&str]) {
        for line in lines {
            assert_eq!(self.lines.recv_timeout(Duration::from_secs(20)).as_deref(), Ok(*line));
        }
    }

    /// Shows that the configuration is as it started, and that nothing more was printed.
    #[track_caller]
    fn expect_unchanged(&self) {
        self.save(config("last", 2, 8));
        self.expect(&["reloaded", "greeter: last"]);
        self.save(config("last", 2, 8));
        self.expect(&["reloaded"]);
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn only_the_tasks_whose_keys_changed_react() {
    let service = Service::start();
    service.save(config("café", 10, 20));
    service.expect(&["reloaded", "pool: 10 to 20 workers"]);
    service.save(config("café", 2, 8));
    service.expect(&["reloaded", "pool: 2 to 8 workers"]);
    service.expect_unchanged();
}

#[test]
fn saving_by_rename_works_every_time() {
    let service = Service::start();
    for greeting in ["one", "two"] {
        let draft = service.path().with_extension("tmp");
        fs::write(&draft, config(greeting, 2, 8)).unwrap();
        fs::rename(draft, service.path()).unwrap();
        service.expect(&["reloaded", &format!("greeter: {greeting}")]);
    }
}

#[test]
fn a_file_caught_empty_is_reported_and_read_once_it_is_written() {
    let service = Service::start();
    let mut file = fs::File::create(service.path()).unwrap();
    service.expect(&["config.toml: the file is empty; the running configuration stays"]);
    file.write_all(config("late", 2, 8).as_bytes()).unwrap();
    service.expect(&["reloaded", "greeter: late"]);
}

#[test]
fn a_byte_order_mark_crlf_and_utf_16_change_nothing() {
    let service = Service::start();
    let text = format!("\u{feff}{}", config("café", 2, 8).replace('\n', "\r\n"));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        service.save(bytes);
        service.expect(&["reloaded"]);
    }
    service.expect_unchanged();
}

#[test]
fn a_broken_file_is_reported_with_its_line_and_changes_nothing() {
    let service = Service::start();
    let new = config("new", 3, 9);
    let cases = [
        (new.replace("= 9", "= \"9\"").into_bytes(), "4: invalid type: string \"9\", expected u32"),
        (
            new.replace("= 9", "= 9 9").into_bytes(),
            "4: string values must be quoted, expected literal string",
        ),
        (
            config("new", 9, 8).into_bytes(),
            "3: Config.min_workers: invalid value: must not exceed max_workers",
        ),
        (
            [new.as_bytes(), b"# caf\xe9"].concat(),
            "5: this is not UTF-8, so save the file with that encoding",
        ),
    ];
    for (bytes, message) in cases {
        service.save(bytes);
        service.expect(&[&format!("config.toml:{message}; the running configuration stays")]);
    }
    service.expect_unchanged();
}
