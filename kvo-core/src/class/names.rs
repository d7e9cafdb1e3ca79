//! Finding a key by name without a lock. Only declared and attached keys enter a table, never a queried string.

use super::{Access, Class, KeyInfo};
use parking_lot::Mutex;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Held while a table is built or grows, so that each gets every attached key, in order.
static ATTACHED: Mutex<Attached> = Mutex::new(Attached { keys: Vec::new(), tables: Vec::new() });

struct Attached {
    keys: Vec<(&'static Class, &'static KeyInfo)>,
    tables: Vec<(&'static Class, Names)>,
}

/// A hash table that only grows.
#[derive(Clone, Copy)]
pub(super) struct Names {
    chains: &'static [Chain],
    /// Leaves as many of a hash's high bits, which are the well mixed ones, as it takes to pick a chain.
    shift: u32,
}

type Chain = OnceLock<Entry>;

struct Entry {
    /// That of the name, or [`BEATEN`] once an entry further down the chain has taken the name.
    len: AtomicUsize,
    ends: Ends,
    key: &'static KeyInfo,
    /// That of a declared key, kept here to spare a load.
    declared: Option<&'static dyn Access>,
    next: Box<Chain>,
}

/// The length of no name.
const BEATEN: usize = usize::MAX;

/// The bytes at the two ends of a name, which are all of a short name.
#[derive(Clone, Copy, PartialEq)]
struct Ends(u64, u64);

impl Ends {
    /// The longest name that its length and ends identify.
    const WHOLE: usize = 16;

    #[inline(always)]
    fn of(name: &str) -> Self {
        let bytes = name.as_bytes();
        match bytes.len() {
            8.. => Self::taking::<8>(bytes),
            4.. => Self::taking::<4>(bytes),
            2.. => Self::taking::<2>(bytes),
            1 => Self::taking::<1>(bytes),
            0 => Self(0, 0),
        }
    }

    #[inline(always)]
    fn taking<const N: usize>(bytes: &[u8]) -> Self {
        let from = |start: usize| {
            let mut word = [0; 8];
            word[..N].copy_from_slice(&bytes[start..][..N]);
            u64::from_le_bytes(word)
        };
        Self(from(0), from(bytes.len() - N))
    }
}

impl Names {
    fn with_room_for(keys: usize) -> Self {
        let len = (keys.max(4) * 3).next_power_of_two();
        Self { chains: Vec::from_iter((0..len).map(|_| Chain::new())).leak(), shift: u64::BITS - len.ilog2() }
    }

    #[inline(always)]
    fn chain(&self, Ends(first, last): Ends) -> &'static Chain {
        let hash = (first ^ last.rotate_left(37)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.chains[(hash >> self.shift) as usize]
    }

    #[inline(always)]
    fn get(&self, name: &str) -> Option<&'static Entry> {
        let ends = Ends::of(name);
        let mut entry = self.chain(ends).get()?;
        while entry.ends != ends
            || entry.len.load(Ordering::Acquire) != name.len()
            || name.len() > Ends::WHOLE && entry.key.name != name
        {
            entry = entry.next.get()?;
        }
        Some(entry)
    }

    /// Gives the key its name, and returns the key that had it.
    fn push(&self, key: &'static KeyInfo) -> Option<&'static KeyInfo> {
        let (ends, earlier) = (Ends::of(key.name), self.get(key.name));
        let mut chain = self.chain(ends);
        while let Some(entry) = chain.get() {
            chain = &entry.next;
        }
        let declared = key.access.as_deref().filter(|_| key.tripwire.is_none());
        chain.get_or_init(|| Entry { len: key.name.len().into(), ends, key, declared, next: Box::default() });
        // Only now, so that a reader finds one of the two.
        earlier?.len.store(BEATEN, Ordering::Release);
        earlier.map(|earlier| earlier.key)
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

    /// Nothing is kept across a call, so the usual lookup saves no registers.
    #[inline(always)]
    fn entry(&'static self, name: &str) -> Option<&'static Entry> {
        match self.names.get() {
            Some(names) if name.len() <= Ends::WHOLE => names.get(name),
            _ => self.first_or_long_entry(name),
        }
    }

    #[inline(never)]
    fn first_or_long_entry(&'static self, name: &str) -> Option<&'static Entry> {
        self.names.get_or_init(|| self.build_names()).get(name)
    }

    #[cold]
    fn build_names(&'static self) -> Names {
        let names = Names::with_room_for(self.keys.len());
        let mut attached = ATTACHED.lock();
        self.candidates(&attached).into_iter().for_each(|key| _ = names.push(key));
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
            beaten.extend(names.push(key).and_then(|earlier| earlier.tripwire.as_ref()));
        }
        drop(attached);
        crate::batch(|| beaten.into_iter().for_each(|tripwire| tripwire.trip()));
    }
}
