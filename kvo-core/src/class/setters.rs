//! The table of setter thunks that every write dispatches through.

use super::Class;
use crate::raw::Tagged;
use crate::sync::{AtomicU64, Ordering};
use std::any::Any;
use std::sync::OnceLock;

pub(crate) type Erased = Tagged<'static, dyn Any + Send + Sync>;

/// A notifying setter, with its value type erased.
pub(crate) struct Thunk {
    pub(crate) setter: Erased,
    /// Whether it can copy values. The derive cannot tell for a type parameter, but an observer's key path can.
    pub(crate) copies: bool,
}

/// A slot only ever gains a thunk, or a better one, so readers need no lock.
#[derive(Default)]
struct Slot {
    copying: OnceLock<Erased>,
    bare: OnceLock<Erased>,
}

pub(super) struct Setters {
    /// A method cache: bit `index % 64` is clear if the key inherits the plain thunk, which callers inline.
    overridden: AtomicU64,
    slots: Box<[Slot]>,
}

impl Setters {
    pub(super) fn new(keys: usize) -> Self {
        Self { overridden: AtomicU64::new(0), slots: (0..keys).map(|_| Slot::default()).collect() }
    }

    #[inline(always)]
    fn get(&self, index: u32) -> Option<&Erased> {
        if self.overridden.load(Ordering::Acquire) & 1 << (index % 64) == 0 {
            return None;
        }
        let slot = self.slots.get(index as usize)?;
        slot.copying.get().or_else(|| slot.bare.get())
    }
}

impl Class {
    /// The thunk that overrides the key's plain setter in this class.
    #[inline(always)]
    pub(crate) fn setter<S: Any>(&self, index: u32) -> Option<&'static S> {
        self.setters.get(index)?.downcast()
    }

    #[inline]
    pub(crate) fn notifies(&self, index: u32) -> bool {
        self.setters.get(index).is_some()
    }

    /// A thunk that can copy the key's values, even if the key is manual or this class is not the notifying one.
    pub(crate) fn known_setter<S: Any>(&self, index: u32) -> Option<&'static S> {
        self.key_at(index).copying.get()?.downcast()
    }

    /// Installs `thunk`, or else the derive's own, as the key's setter in this notifying class.
    #[inline]
    pub(crate) fn install(&self, index: u32, thunk: Option<Thunk>) {
        if self.setters.slots[index as usize].copying.get().is_none() || !self.notifies(index) {
            self.install_first(index, thunk);
        }
    }

    #[cold]
    fn install_first(&self, index: u32, thunk: Option<Thunk>) {
        let key = self.key_at(index);
        let Some(storage) = key.storage() else { return };
        let Thunk { setter, copies } = thunk.filter(|thunk| thunk.copies).unwrap_or_else(|| storage.thunk());
        let copying = if copies { Some(key.copying.get_or_init(|| setter)) } else { key.copying.get() };
        if !storage.is_manual() {
            let slot = &self.setters.slots[index as usize];
            match copying {
                Some(copying) => slot.copying.get_or_init(|| *copying),
                None => slot.bare.get_or_init(|| setter),
            };
            self.setters.overridden.fetch_or(1 << (index % 64), Ordering::AcqRel);
        }
    }
}
