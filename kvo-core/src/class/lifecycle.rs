//! `load`, which runs at the runtime's first use, and `initialize`, which runs before a class's first instance.

use super::Class;
use crate::Error;
use crate::dispatch::{flushing, guarded};
use crate::model::Observable;
use crate::raw::Gate;
use crate::tracking::untracked;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// A struct without type parameters, which the derive announces through the linker.
pub struct LinkedClass {
    /// [`Class::of`] the struct.
    pub class: fn() -> &'static Class,
    /// Its `load` option.
    pub load: Option<fn()>,
}

/// What `category!` announces through the linker.
pub struct LinkedCategory {
    /// The module and line of the macro. The linker's own order is arbitrary.
    pub place: (&'static str, u32),
    /// Makes the category, and attaches it.
    pub attach: fn() -> Result<(), Error>,
}

inventory::collect!(LinkedClass);
inventory::collect!(LinkedCategory);

/// Unlike [`std::sync::Once`], it lets through a caller that could only wait for ever.
pub(super) struct Once {
    done: AtomicBool,
    gate: Gate,
}

impl Once {
    pub(super) fn new() -> Self {
        Self { done: AtomicBool::new(false), gate: Gate::new() }
    }

    /// Runs `f` unless it has run to its end before. Returns false if it is still running, on this thread or on one
    /// that is waiting for this one.
    fn run(&self, f: impl FnOnce()) -> bool {
        let first = || {
            if !self.done.load(Ordering::Acquire) {
                untracked(f);
                self.done.store(true, Ordering::Release);
            }
        };
        self.done.load(Ordering::Acquire) || flushing(|| self.gate.try_shut(first)).is_some()
    }
}

/// Runs every `load` and attaches the linked categories. Returns whether that has finished.
pub(crate) fn load() -> bool {
    static LOADED: LazyLock<Once> = LazyLock::new(Once::new);
    LOADED.run(|| {
        let linked = inventory::iter::<LinkedClass>.into_iter();
        let mut loads: Vec<_> =
            linked.filter_map(|linked| linked.load.map(|f| ((linked.class)(), f))).collect();
        loads.sort_by_key(|(class, _)| (class.lineage().count(), class.module, class.name()));
        loads.into_iter().for_each(|(_, load)| guarded(load));

        let mut categories = Vec::from_iter(inventory::iter::<LinkedCategory>);
        categories.sort_by_key(|category| category.place);
        for LinkedCategory { place: (module, line), attach } in categories {
            let refuse = |error| panic!("the category at line {line} of `{module}` was refused: {error}");
            guarded(|| attach().unwrap_or_else(refuse));
        }
    })
}

/// Builds the class of every linked struct, for those who look classes up by name.
pub(super) fn realize_linked() {
    static REALIZED: AtomicBool = AtomicBool::new(false);
    load();
    Class::root();
    if !REALIZED.load(Ordering::Acquire) {
        inventory::iter::<LinkedClass>.into_iter().for_each(|linked| _ = (linked.class)());
        REALIZED.store(true, Ordering::Release);
    }
}

impl Class {
    /// The class of `T`, ready to have instances.
    #[inline]
    pub(crate) fn initialized<T: Observable>() -> &'static Class {
        let class = Class::of::<T>();
        class.initialize();
        class
    }

    /// Returns false to a caller that is itself part of the loading or initializing.
    #[inline]
    pub(crate) fn initialize(&self) -> bool {
        self.ready.load(Ordering::Acquire) || self.initialize_first()
    }

    #[cold]
    fn initialize_first(&self) -> bool {
        let inherited = self.superclass.map_or_else(load, Class::initialize);
        let own = self.initializer.as_ref().is_none_or(|(once, initialize)| once.run(initialize));
        if inherited && own {
            self.ready.store(true, Ordering::Release);
        }
        inherited && own
    }
}
