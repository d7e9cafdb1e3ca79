//! Finding a key by name without a lock. Only declared and attached keys enter a table, never a queried string.

use super::{Class, KeyInfo};
use parking_lot::Mutex;
use std::sync::OnceLock;
use std::{iter, ptr};

/// Held while a table is built or grows, so that each gets every attached key, in order.
static ATTACHED: Mutex<Attached> = Mutex::new(Attached { keys: Vec::new(), tables: Vec::new() });

struct Attached {
    keys: Vec<(&'static Class, &'static KeyInfo)>,
    tables: Vec<(&'static Class, &'static Names)>,
}

/// A hash table that only grows. The last entry with a name wins.
pub(super) struct Names(Box<[Chain]>);

type Chain = OnceLock<Box<Entry>>;

struct Entry {
    key: &'static KeyInfo,
    next: Chain,
}

impl Names {
    /// Samples the name rather than reading it all, so that a long path is ruled out at once.
    #[inline]
    fn chain(&self, name: &str) -> &Chain {
        let (bytes, len) = (name.as_bytes(), name.len());
        let sample = [0, len / 2, len.wrapping_sub(2), len.wrapping_sub(1)]
            .into_iter()
            .fold(len as u64, |sample, at| sample << 8 | u64::from(bytes.get(at).copied().unwrap_or(0)));
        let hash = sample.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        &self.0[hash as usize & (self.0.len() - 1)]
    }

    #[inline]
    fn entries(&self, name: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        iter::successors(self.chain(name).get(), |entry| entry.next.get()).map(Box::as_ref)
    }

    #[inline]
    fn get(&self, name: &str) -> Option<&'static KeyInfo> {
        self.entries(name).map(|entry| entry.key).filter(|key| key.name == name).last()
    }

    fn push(&self, key: &'static KeyInfo) {
        let end = self.entries(key.name).last().map_or(self.chain(key.name), |entry| &entry.next);
        end.get_or_init(|| Box::new(Entry { key, next: Chain::new() }));
    }
}

impl Class {
    /// The key that strings reach by this name.
    #[inline]
    pub(crate) fn key_named(&'static self, name: &str) -> Option<&'static KeyInfo> {
        self.names.get_or_init(|| self.build_names()).get(name)
    }

    #[cold]
    fn build_names(&'static self) -> &'static Names {
        let chains = (self.keys.len().max(4) * 4).next_power_of_two();
        let names = &*Box::leak(Box::new(Names((0..chains).map(|_| Chain::new()).collect())));
        let mut attached = ATTACHED.lock();
        self.candidates(&attached).into_iter().for_each(|key| names.push(key));
        attached.tables.push((self, names));
        names
    }

    /// The keys that strings may reach, each before those that win over it.
    fn candidates(&self, attached: &Attached) -> Vec<&'static KeyInfo> {
        let mut keys = self.superclass.map_or_else(Vec::new, |superclass| superclass.candidates(attached));
        let declared = &self.keys[self.superclass.map_or(0, |superclass| superclass.keys.len())..];
        keys.extend(declared.iter().filter(|key| key.exposed));
        keys.extend(attached.keys.iter().filter(|(class, _)| *class == self).map(|&(_, key)| key));
        keys
    }

    /// The names of the struct's keys, inherited ones first, and then of those that categories have added.
    pub fn keys(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.keys.iter().map(|key| key.name).collect();
        for (class, key) in &ATTACHED.lock().keys {
            if self.is_subclass_of(class) && !names.contains(&key.name) {
                names.push(key.name);
            }
        }
        names
    }

    /// The keys that strings reach: from the root class down, each class's declared ones and then its attached ones.
    pub(crate) fn named_keys(&'static self) -> Vec<&'static KeyInfo> {
        let mut keys = self.candidates(&ATTACHED.lock());
        keys.retain(|&key| self.key_named(key.name).is_some_and(|winner| ptr::eq(winner, key)));
        keys
    }

    /// Adds a [dynamic](KeyInfo::dynamic) key to this class and its subclasses, present and future.
    ///
    /// It wins over every key of its name but a subclass's. The observers of a dynamic one move to it, which
    /// notifies them.
    pub(super) fn attach_key(&'static self, key: &'static KeyInfo) {
        let mut attached = ATTACHED.lock();
        attached.keys.push((self, key));
        let mut beaten = Vec::new();
        let wins = |class: &Class| {
            let winner = class.candidates(&attached).into_iter().rfind(|other| other.name == key.name);
            winner.is_some_and(|winner| ptr::eq(winner, key))
        };
        for (_, names) in
            attached.tables.iter().filter(|(class, _)| class.is_subclass_of(self) && wins(class))
        {
            beaten.extend(names.get(key.name).and_then(|earlier| earlier.tripwire.as_ref()));
            names.push(key);
        }
        drop(attached);
        crate::batch(|| beaten.into_iter().for_each(|tripwire| tripwire.trip()));
    }
}
