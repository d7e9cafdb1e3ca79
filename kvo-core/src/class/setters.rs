//! The table of setter thunks that every write dispatches through.

use super::Class;
use crate::raw::{LabelledCell, SharedLabelled};
use parking_lot::Mutex;
use std::any::Any;
use std::array;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

/// How many entries the method cache has. The last stands for all further keys.
const CACHED: usize = 128;

/// A notifying setter, with its value type erased.
pub(crate) trait Thunk {
    /// Makes the table's entry of it. That allocates, so it runs only when one is installed.
    fn entry(&self) -> SharedLabelled;
    /// Whether it can copy values. The derive cannot tell for a type parameter, but an observer's key path can.
    fn copies(&self) -> bool;
}

/// A slot only ever gains a thunk, or a better one, so readers need no lock.
#[derive(Default)]
struct Slot {
    copying: OnceLock<SharedLabelled>,
    bare: OnceLock<SharedLabelled>,
    /// There is nothing more to install, and the cache says so too.
    complete: AtomicBool,
}

pub(super) struct Setters {
    /// The method cache, inline so that a write finds its thunk with one load from the isa.
    cache: [LabelledCell; CACHED],
    slots: Box<[Slot]>,
    /// Held while the cache is rewritten.
    refreshing: Mutex<()>,
}

/// What the method cache says about a key's setter.
pub(crate) enum Cached<S: 'static> {
    /// It is the inherited, plain one, which callers inline.
    Plain,
    Thunk(&'static S),
    /// The class has hooks, or the key is past the end of the cache.
    Unknown,
}

impl Setters {
    pub(super) fn new(keys: usize) -> Self {
        let slots = (0..keys).map(|_| Slot::default()).collect();
        Self { cache: array::from_fn(|_| LabelledCell::default()), slots, refreshing: Mutex::new(()) }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<SharedLabelled> {
        let slot = self.slots.get(index)?;
        slot.copying.get().or_else(|| slot.bare.get()).copied()
    }
}

impl Class {
    #[inline(always)]
    pub(crate) fn cached_setter<S: Any>(&self, index: u32) -> Cached<S> {
        let cell = &self.setters.cache[(index as usize).min(CACHED - 1)];
        cell.get().map_or(Cached::Plain, |entry| entry.downcast().map_or(Cached::Unknown, Cached::Thunk))
    }

    /// To be called after the class has gained or lost hooks.
    pub(super) fn refresh_cache(&self) {
        (0..CACHED).for_each(|index| self.refresh_cache_at(index));
    }

    fn refresh_cache_at(&self, index: usize) {
        static UNKNOWN: LazyLock<SharedLabelled> = LazyLock::new(|| SharedLabelled::leak(()));
        let _refreshing = self.setters.refreshing.lock();
        let unknown = self.is_hooked() || index >= CACHED - 1 && self.is_notifying;
        let entry = if unknown { Some(*UNKNOWN) } else { self.setters.get(index) };
        self.setters.cache[index.min(CACHED - 1)].set(entry);
    }

    /// The thunk that overrides the key's plain setter in this class.
    #[inline(always)]
    pub(crate) fn setter<S: Any>(&self, index: u32) -> Option<&'static S> {
        self.setters.get(index as usize)?.downcast()
    }

    #[inline]
    pub(crate) fn notifies(&self, index: u32) -> bool {
        self.setters.get(index as usize).is_some()
    }

    /// A thunk that can copy the key's values, even if the key is manual or this class is not the notifying one.
    pub(crate) fn known_setter<S: Any>(&self, index: u32) -> Option<&'static S> {
        self.key_at(index).copying.get()?.downcast()
    }

    /// Installs `thunk`, or else the derive's own, as the key's setter in this notifying class.
    #[inline(always)]
    pub(crate) fn install(&self, index: u32, thunk: Option<&dyn Thunk>) {
        if !self.setters.slots[index as usize].complete.load(Ordering::Acquire) {
            self.install_first(index, thunk);
        }
    }

    pub(crate) fn install_all(&self) {
        self.key_table().iter().for_each(|key| self.install(key.index(), None));
    }

    #[cold]
    fn install_first(&self, index: u32, thunk: Option<&dyn Thunk>) {
        let key = self.key_at(index);
        let slot = &self.setters.slots[index as usize];
        let Some(storage) = key.storage() else { return slot.complete.store(true, Ordering::Release) };
        let thunk = thunk.filter(|thunk| thunk.copies()).unwrap_or_else(|| storage.thunk());
        let erase = || thunk.entry();
        let copying = if thunk.copies() { Some(key.copying.get_or_init(erase)) } else { key.copying.get() };
        if !storage.is_manual() {
            match copying {
                Some(copying) => slot.copying.get_or_init(|| *copying),
                None => slot.bare.get_or_init(erase),
            };
            self.refresh_cache_at(index as usize);
        }
        slot.complete.fetch_or(copying.is_some(), Ordering::Release);
    }
}
