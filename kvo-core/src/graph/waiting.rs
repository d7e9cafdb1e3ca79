//! Keeping short what waits for a local root's thread, when no change may be lost.
//!
//! All that waits is heard at one go. So while a notice that replaces a key's whole value waits, later ones of that key
//! add nothing: it has the oldest value, and hearing it has the key read again.

use super::NodeId;
use crate::mailbox::ThreadId;
use crate::notice::{Notice, Origin, Phase, Topic};
use crate::sync::Mutex;
use std::collections::HashSet;
use std::sync::Arc;

/// The keys for which such a notice waits. A silent one stands in only for silent ones.
#[derive(Default)]
pub(super) struct Waiting(Arc<Mutex<HashSet<(NodeId, Topic, bool)>>>);

fn entry(node: NodeId, notice: &Notice<'_>) -> (NodeId, Topic, bool) {
    (node, notice.head.topic, notice.head.phase == Phase::Silent)
}

impl Waiting {
    /// Tells a writer whether a notice of this node has to be passed to the present thread.
    pub(super) fn filter(&self, node: NodeId) -> impl Fn(&Notice<'_>) -> bool + Send + use<> {
        let (waiting, home) = (self.0.clone(), ThreadId::current());
        move |notice| {
            // An undo's own write is not recorded, and a manual change may come without its old value.
            let stands_in = notice.payload.edit().is_none()
                && notice.head.origin == Origin::default()
                && (!notice.head.manual || notice.payload.values()[0].is_some());
            let entry = entry(node, notice);
            home.is_current()
                || if stands_in { waiting.lock().insert(entry) } else { !waiting.lock().contains(&entry) }
        }
    }

    /// To be called before the key is read.
    pub(super) fn heard(&self, node: NodeId, notice: &Notice<'_>) {
        self.0.lock().remove(&entry(node, notice));
    }
}
