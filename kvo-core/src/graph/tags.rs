//! The tags by which one listener tells apart the many objects that it is linked to.

use crate::observe::Cx;
use std::collections::HashMap;

/// Hands out tags, from 0 on. None is reused soon, so a late notice finds nothing under its tag.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tags {
    next: u32,
}

impl Tags {
    pub(crate) fn fresh<V>(&mut self, in_use: &HashMap<u32, V>) -> u32 {
        loop {
            let tag = self.next;
            self.next = tag.wrapping_add(1);
            if tag != Cx::UNTAGGED && !in_use.contains_key(&tag) {
                return tag;
            }
        }
    }
}

/// The tags that a call of [`missed`](crate::observe::Listener::missed) is about, in order.
pub(crate) fn missed_tags<V>(cx: &Cx<'_>, in_use: &HashMap<u32, V>) -> Vec<u32> {
    let mut tags = if cx.tag == Cx::UNTAGGED { in_use.keys().copied().collect() } else { vec![cx.tag] };
    tags.sort_unstable();
    tags
}
