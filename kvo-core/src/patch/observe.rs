//! The listener that turns each write or batch into a patch.

use super::format::{Operation, Patch};
use super::mirror::{Id, Item, Mirror, Place};
use super::mount::{Edit, News};
use crate::dispatch::Stage;
use crate::graph::tags::{IdMap, missed_tags};
use crate::model::Reference;
use crate::notice::{Notice, Phase};
use crate::observe::{Address, Cx, Listener};
use crate::raw::{AnyObject, Lent};
use crate::serial::sketch::Child;
use serde::Serialize;
use serde_json::Result;
use std::mem;

/// How many operations of silent writes wait for the next patch. Past that, it replaces the whole document.
const MAX_WITHHELD: usize = 1024;

pub(super) struct Patcher<H, F> {
    mirror: Mirror,
    /// The root's mount. `None` while the mirror is broken.
    top: Option<Id>,
    news: IdMap<Id, News>,
    /// Something has happened that the user may be told of.
    audible: bool,
    /// The receiver's document is not the one that the mirror's operations start from.
    resend: bool,
    root: Lent<H>,
    f: F,
}

impl<H: Reference<Model: Serialize>, F> Patcher<H, F> {
    pub(super) fn new(listener: Address, root: &H, f: F) -> Self {
        let mut mirror = Mirror::new(listener);
        let top = mirror.mount(Place::Root, &Child::of(root)).ok();
        Self {
            mirror,
            top,
            news: IdMap::default(),
            audible: top.is_none(),
            resend: false,
            root: Lent::new(root),
            f,
        }
    }

    /// Brings the mirror up to date, and returns the root's mount.
    fn catch_up(&mut self, host: &AnyObject) -> Result<Id> {
        // Outermost first, so that nothing is said about an object that has left.
        let mut news = Vec::from_iter(mem::take(&mut self.news));
        news.sort_by_cached_key(|&(id, _)| (self.mirror.lineage(id).count(), id));
        if let Some(top) = self.top.take()
            && news.into_iter().all(|(id, news)| self.mirror.refresh(id, news).is_ok())
        {
            self.mirror.replace_reshuffled();
            return Ok(top);
        }
        // The cycle or the depth may have been the mirror's alone, while it lagged behind another thread.
        self.resend = true;
        self.mirror.clear();
        self.mirror.mount(Place::Root, &Child::of(self.root.get(host)))
    }
}

impl<H: Reference<Model: Serialize>, F: FnMut(&H, &Patch)> Listener for Patcher<H, F> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        let Some(mount) = self.mirror.mounts.get(&cx.tag) else { return };
        cx.schedule(Stage::Last);
        self.audible |= notice.head.phase == Phase::Final;
        let news = self.news.entry(cx.tag).or_default();
        let changed = notice.head.topic.key_index().zip(mount.object.upgrade());
        let Some((key, object)) = changed.filter(|_| mount.is_alone()) else {
            news.all = true;
            return;
        };
        if news.keys.contains(&key) {
            return;
        }
        // Entered first, so that the key is read if a `Serialize` impl panics.
        news.keys.push(key);
        let edit =
            notice.payload.edit().and_then(|edit| Edit::new(object.isa().key_at(key), notice.head.seq, edit));
        if let Some(edit) = edit {
            news.keys.pop();
            news.edits.push(edit);
        }
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        cx.schedule(Stage::Last);
        self.audible = true;
        for id in missed_tags(cx, &self.mirror.mounts) {
            self.news.entry(id).or_default().all = true;
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        let top = self.catch_up(cx.host);
        self.top = top.as_ref().ok().copied();
        if !mem::take(&mut self.audible) {
            self.resend |= self.mirror.operations.len() > MAX_WITHHELD;
            if self.resend {
                self.mirror.operations.clear();
            }
            return;
        }
        let operations = mem::take(&mut self.mirror.operations);
        let patch = match top {
            Err(error) => Patch::failed(&error),
            Ok(top) if mem::take(&mut self.resend) => {
                let value = self.mirror.render(&Item::Object(top));
                vec![Operation::Replace { path: String::new(), value }].into()
            }
            Ok(_) if operations.is_empty() => return,
            Ok(_) => operations.into(),
        };
        (self.f)(self.root.get(cx.host), &patch);
    }
}
