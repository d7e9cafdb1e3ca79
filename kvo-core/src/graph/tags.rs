//! The tags by which one listener tells apart the many objects that it is linked to.

use crate::observe::Cx;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A map whose keys are counters or addresses. No input chooses those, so it needs no keyed hasher.
pub(crate) type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, id: u32) {
        self.write_u64(id.into());
    }

    fn write_usize(&mut self, id: usize) {
        self.write_u64(id as u64);
    }

    /// Fibonacci hashing. The table goes by the lowest and the highest bits, so the well-mixed high half is folded in.
    fn write_u64(&mut self, id: u64) {
        let product = (self.0 ^ id).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = product ^ (product >> 32);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Hands out tags, from 0 on. None is reused soon, so a late notice finds nothing under its tag.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tags {
    next: u32,
}

impl Tags {
    pub(crate) fn fresh<V>(&mut self, in_use: &IdMap<u32, V>) -> u32 {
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
pub(crate) fn missed_tags<V>(cx: &Cx<'_>, in_use: &IdMap<u32, V>) -> Vec<u32> {
    let mut tags = if cx.tag == Cx::UNTAGGED { in_use.keys().copied().collect() } else { vec![cx.tag] };
    tags.sort_unstable();
    tags
}
