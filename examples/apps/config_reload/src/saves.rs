//! Noticing that a file has been saved.

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use std::path::Path;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::timeout;

/// One save is several events, between which the file may be missing, empty or half written.
const QUIET: Duration = Duration::from_millis(200);

pub struct Saves {
    events: mpsc::Receiver<()>,
    _watcher: RecommendedWatcher,
}

impl Saves {
    /// Watches the file's folder, because an editor that saves by rename replaces the file itself.
    pub fn watch(path: &Path) -> notify::Result<Self> {
        let file = path.canonicalize()?;
        let folder = file.parent().unwrap_or(&file).to_owned();
        let (send, events) = mpsc::channel(1);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let is_save = |event: &Event| !event.kind.is_access() && event.paths.contains(&file);
            // After an error or an overflow, a save may have been missed.
            if event.ok().is_none_or(|event| event.need_rescan() || is_save(&event)) {
                _ = send.try_send(());
            }
        })?;
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        Ok(Self { events, _watcher: watcher })
    }

    /// Waits until the file has changed, and then been left alone.
    pub async fn next(&mut self) {
        self.events.recv().await.expect("the watcher keeps the sender");
        while let Ok(Some(())) = timeout(QUIET, self.events.recv()).await {}
    }
}
