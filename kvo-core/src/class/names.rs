//! Finding a key by name without a lock. Only declared and attached keys enter a table, never a queried string.

use super::{Access, Class, KeyInfo};
use parking_lot::Mutex;
use std::ptr;
use std::sync::OnceLock;

/// Held while a table is built or grows, so that each gets every attached key, in order.
static ATTACHED: Mutex<Attached> = Mutex::new(Attached { keys: Vec::new(), tables: Vec::new() });

struct Attached {
    keys: Vec<(&'static Class, &'static KeyInfo)>,
    tables: Vec<(&'static Class, Names)>,
}

/// A hash table that only grows. The last entry with a name wins.
#[derive(Clone, Copy)]
pub(super) struct Names(&'static [Chain]);

type Chain = OnceLock<Entry>;

struct Entry {
    ends: Ends,
    key: &'static KeyInfo,
    /// That of a declared key, kept here to spare a load.
    declared: Option<&'static dyn Access>,
    next: Box<Chain>,
}

/// The length of a name and the bytes at its two ends, which are all of a short name.
#[derive(Clone, Copy, PartialEq)]
struct Ends(usize, u64, u64);

impl Ends {
    /// The longest name that its ends identify.
    const WHOLE: usize = 16;

    #[inline(always)]
    fn of(name: &str) -> Self {
        let (bytes, len) = (name.as_bytes(), name.len());
        if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            Self(len, u64::from_le_bytes(*first), u64::from_le_bytes(*last))
        } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            Self(len, u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
        } else if let Some((&first, &last)) = bytes.first().zip(bytes.last()) {
            Self(len, u16::from_le_bytes([first, bytes[len / 2]]).into(), last.into())
        } else {
            Self(0, 0, 0)
        }
    }
}

impl Names {
    #[inline(always)]
    fn chain(self, Ends(_, first, last): Ends) -> &'static Chain {
        let hash = (first ^ last.rotate_left(37)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // The high bits are the well mixed ones. The length is a power of two.
        &self.0[(hash >> (u64::BITS - self.0.len().trailing_zeros())) as usize]
    }

    #[inline(always)]
    fn get(self, name: &str) -> Option<&'static Entry> {
        let (ends, mut found) = (Ends::of(name), None);
        let mut chain = self.chain(ends);
        while let Some(entry) = chain.get() {
            if entry.ends == ends && (name.len() <= Ends::WHOLE || entry.key.name == name) {
                found = Some(entry);
            }
            chain = &entry.next;
        }
        found
    }

    fn push(self, key: &'static KeyInfo) {
        let ends = Ends::of(key.name);
        let mut chain = self.chain(ends);
        while let Some(entry) = chain.get() {
            chain = &entry.next;
        }
        let declared = key.access.as_deref().filter(|_| key.tripwire.is_none());
        chain.get_or_init(|| Entry { ends, key, declared, next: Box::default() });
    }
}

impl Class {
    /// The key that strings reach by this name.
    pub(crate) fn key_named(&'static self, name: &str) -> Option<&'static KeyInfo> {
        self.entry(name).map(|entry| entry.key)
    }

    /// The key of this name with its access, if it has one and is not dynamic.
    #[inline(always)]
    pub(crate) fn declared_key(&'static self, name: &str) -> Option<(&'static KeyInfo, &'static dyn Access)> {
        self.entry(name).and_then(|entry| Some((entry.key, entry.declared?)))
    }

    #[inline(always)]
    fn entry(&'static self, name: &str) -> Option<&'static Entry> {
        self.names.get_or_init(|| self.build_names()).get(name)
    }

    #[cold]
    fn build_names(&'static self) -> Names {
        let chains = (self.keys.len().max(4) * 3).next_power_of_two();
        let names = Names(Vec::from_iter((0..chains).map(|_| Chain::new())).leak());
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
            beaten.extend(names.get(key.name).and_then(|earlier| earlier.key.tripwire.as_ref()));
            names.push(key);
        }
        drop(attached);
        crate::batch(|| beaten.into_iter().for_each(|tripwire| tripwire.trip()));
    }
}
