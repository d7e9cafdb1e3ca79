//! The app as its user meets it: keys go in, and a screen and a file come out.

use crate::app::App;
use crate::document::Document;
use crate::screen;
use kvo_core::prelude::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const SHOPPING: &str = r#"{"tasks": [{"title": "milk"}, {"title": "tea", "done": true}, {"title": "café"}]}"#;
const ROWS: [&str; 3] = ["> [ ] milk", "[x] tea", "[ ] café"];

struct User {
    app: App,
    path: PathBuf,
    _folder: TempDir,
}

fn file(contents: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("todo.json");
    fs::write(&path, contents).unwrap();
    (folder, path)
}

impl User {
    fn with(contents: impl AsRef<[u8]>) -> Self {
        let (_folder, path) = file(contents);
        Self { app: App::new(Document::open(&path).unwrap()), path, _folder }
    }

    fn without_a_file() -> Self {
        let _folder = TempDir::new().unwrap();
        let path = _folder.path().join("todo.json");
        Self { app: App::new(Document::open(&path).unwrap()), path, _folder }
    }

    /// `⌫` empties the prompt, and `⎋` is the escape key.
    fn types(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.app.press(match key {
                '\n' => KeyCode::Enter.into(),
                '\t' => KeyCode::Tab.into(),
                '⎋' => KeyCode::Esc.into(),
                '⌫' => KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL),
                key => KeyCode::Char(key).into(),
            });
        }
        self
    }

    fn screen(&self, width: u16, height: u16) -> Vec<String> {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| screen::draw(frame, &self.app)).unwrap();
        let cells = terminal.backend().buffer().content.chunks(width.into());
        cells.map(|line| line.iter().map(|cell| cell.symbol()).collect()).collect()
    }

    fn rows(&self) -> Vec<String> {
        let screen = self.screen(160, 30);
        let rows = screen.iter().filter_map(|line| line.strip_prefix('│')?.split('│').next());
        rows.map(|row| row.trim().to_string()).filter(|row| !row.is_empty()).collect()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen(160, 30).join("\n");
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    fn saved(&self) -> String {
        serde_json::to_string(&Document::open(&self.path).unwrap().list).unwrap()
    }
}

#[test]
fn rows_and_counts_follow_the_list() {
    let mut user = User::with(SHOPPING);
    assert_eq!(user.sees("2 open, 1 done").rows(), ROWS);
    assert_eq!(user.types("ajam\nKK").rows(), ["[ ] milk", "> [ ] jam", "[x] tea", "[ ] café"]);
    assert_eq!(user.types("e!\n kd").sees("1 open, 2 done").rows(), ["> [x] jam!", "[x] tea", "[ ] café"]);
    assert_eq!(user.types("c").rows(), ["> [ ] café"]);
    user.types("t").sees("Nothing left to do!");
}

#[test]
fn keys_act_on_the_rows_that_the_filter_shows() {
    let mut user = User::with(SHOPPING);
    assert_eq!(user.types("fJ").sees("Open tasks").rows(), ["[ ] café", "> [ ] milk"]);
    assert_eq!(user.types(" ").rows(), ["> [ ] café"]);
    assert_eq!(user.types("f").sees("Done tasks").rows(), ["[x] tea", "> [x] milk"]);
    assert_eq!(user.types("dddeJK ajam\n").rows(), ["[ ] café", "> [ ] jam"]);
}

#[test]
fn each_command_is_one_step_to_undo_and_redo() {
    let mut user = User::with(SHOPPING);
    let state = |user: &User| (user.saved(), user.rows().join("|").replace("> ", ""));
    let mut states = vec![state(&user)];
    states.extend(["ajam\n", "K", " ", "c", "e!\n", "t", "d"].map(|keys| state(user.types(keys))));
    for earlier in states.iter().rev().skip(1) {
        assert_eq!(&state(user.types("u")), earlier);
    }
    assert!(!user.app.history.can_undo());
    for later in &states[1..] {
        assert_eq!(&state(user.types("r")), later);
    }
}

#[test]
fn a_deleted_task_is_no_longer_observed() {
    let mut user = User::with(SHOPPING);
    let milk = user.app.view.list().tasks().remove(0);
    assert_eq!(milk.isa().name(), "KVONotifying_Task");
    user.types("d");
    assert_eq!((milk.isa().name(), milk.observers().len()), ("Task", 0));
}

#[test]
fn a_refused_title_keeps_the_prompt_open() {
    let mut user = User::with(SHOPPING);
    user.types("a \n").sees("a task needs a title").sees("new task:");
    user.types("⎋e⌫\n").sees("a task needs a title").sees("title:");
    assert_eq!(user.types("⎋").rows(), ROWS);
}

#[test]
fn only_changes_to_the_list_are_saved() {
    let mut user = User::with(SHOPPING);
    user.types("e\njff\tgfilter\n\tf");
    assert_eq!(fs::read_to_string(&user.path).unwrap(), SHOPPING);
    user.types("ddd").types("ajam\n ");
    assert_eq!(user.saved(), r#"{"tasks":[{"title":"jam","done":true}]}"#);
    assert_eq!(fs::read_dir(user.path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_failed_save_is_reported_and_tried_again() {
    let mut user = User::without_a_file();
    let folder = user.path.parent().unwrap().to_owned();
    fs::remove_dir_all(&folder).unwrap();
    user.types("ajam\n").sees("not saved");
    fs::create_dir(&folder).unwrap();
    assert_eq!(user.types("j").saved(), r#"{"tasks":[{"title":"jam","done":false}]}"#);
}

#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    let mut user = User::with(SHOPPING);
    fs::write(&user.path, "{ half an edit").unwrap();
    user.types("d").sees("another program changed the file");
    assert_eq!(fs::read_to_string(&user.path).unwrap(), "{ half an edit");
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let mut user = User::with(SHOPPING);
    let mut permissions = user.path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&user.path, permissions).unwrap();
    user.types("d").sees("the file is read-only");
    assert_eq!(fs::read_to_string(&user.path).unwrap(), SHOPPING);
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_symbolic_link() {
    let mut user = User::with(SHOPPING);
    let link = user.path.with_extension("link");
    std::os::unix::fs::symlink(&user.path, &link).unwrap();
    user.app = App::new(Document::open(&link).unwrap());
    assert_eq!(user.types("tc").saved(), r#"{"tasks":[]}"#);
    assert!(link.is_symlink());
}

#[test]
fn an_unreadable_file_is_reported_with_the_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"\n", "the file is empty"),
        (b"- milk", "not JSON"),
        (b"{\"tasks\": [\n{\"title\": \"tea\"},\n]}", "trailing comma at line 3"),
        (br#"{"tasks": [{"title": "tea", "due": 1}]}"#, "unknown field `due`"),
        (br#"{"tasks": [{"title": "tea", "done": "yes"}]}"#, "expected a boolean at line 1"),
        (br#"{"tasks": [{"title": " "}]}"#, "a task needs a title at line 1"),
        (b"{\"tasks\": [{\"title\": \"caf\xe9\"}]}", "not UTF-8"),
    ];
    for (contents, cause) in cases {
        let (_folder, path) = file(contents);
        let message = Document::open(&path).err().unwrap();
        assert!(message.contains("todo.json") && message.contains(cause), "{message}");
        assert_eq!(fs::read(path).unwrap(), contents);
    }
}

#[test]
fn files_saved_on_windows_load() {
    let text = format!("\u{feff}{SHOPPING}\r\n");
    assert_eq!(User::with(&text).rows(), ROWS);
    assert_eq!(User::with(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).rows(), ROWS);
}

#[test]
fn control_characters_are_shown_as_text_and_saved_as_they_were() {
    let mut user = User::with(r#"{"tasks": [{"title": "\u001b[2J\n\u009b\u202e"}]}"#);
    let shown = r"\u{1b}[2J\n\u{9b}\u{202e}";
    user.sees(&format!("[ ] {shown}")).types("e!").sees(&format!("title: {shown}!"));
    user.types("\n\tglist.tasks.0\n").sees(&format!("title      {shown}!"));
    assert_eq!(user.saved(), "{\"tasks\":[{\"title\":\"\\u001b[2J\\n\u{9b}\u{202e}!\",\"done\":false}]}");
}

#[test]
fn the_inspector_shows_real_classes_and_observers() {
    let mut user = User::with(SHOPPING);
    user.types("\tl").sees("class TodoList, really KVONotifying_TodoList").sees("remaining  2");
    user.types("ljl").sees("inspector: list.tasks.1").sees("class Task, really KVONotifying_Task");
    user.sees("title, for <effect> (todo/src/rows.rs:").sees("<deep> (todo/src/document.rs:");
    user.types("h").sees("> 1 ").types("glist.tasks.@count\n").sees("│3 ");
    user.types("glist.task\n").sees("did you mean `tasks`?");
}

#[test]
fn the_inspector_writes_like_any_other_code() {
    let mut user = User::with(SHOPPING);
    user.types("\tglist.tasks.0\ne⌫\n").sees("a task needs a title");
    assert_eq!(user.types("jam\n").rows(), ["> [ ] jam", "[x] tea", "[ ] café"]);
    assert!(user.saved().contains("jam"));
    user.types("glist.all_done\ne⌫yes\n").sees("0 open, 3 done");
    assert_eq!(user.types("uu").rows(), ROWS);
    user.types("glist.remaining\ne\n").sees("can be read, but not written");
    user.types("⎋gfilter\ne⌫some\n").sees("one of All, Open, Done");
    assert_eq!(user.types("⌫done\n").rows(), ["> [x] tea"]);
}

#[test]
fn the_inspector_outlives_the_object_that_it_shows() {
    let mut user = User::without_a_file();
    user.types("ajam\n\tglist.tasks.0\n").sees("class Task");
    user.types("ujl").sees("│null").types("r").sees("class Task");
}

#[test]
fn a_tiny_terminal_is_enough() {
    let mut user = User::with(SHOPPING);
    user.types("\tglist.tasks");
    for size in 1..12 {
        assert_eq!(user.screen(size, size).len(), usize::from(size));
    }
}
