//! What the tests share.

mod notices;
mod probes;

pub use notices::{NOTHING, describe, old_and_new, record, record_as};
pub use probes::{OnDrop, panic_message, watchdog};

#[cfg(doctest)]
mod manual;

use std::env;
use std::sync::{Arc, Mutex};

/// Loads `suite.rs` as the modules `thread_safe` and `local`, with `observable! { .. }` declaring structs of that kind.
#[macro_export]
macro_rules! suite_in_both_kinds {
    () => { $crate::suite_in_both_kinds!($); };
    // The inner macros need a `$` of their own.
    ($d:tt) => {
        macro_rules! observable {
            ($d($d item:item)*) => { $d(#[derive(Observable)] $d item)* };
        }
        #[path = "suite.rs"]
        mod thread_safe;

        macro_rules! observable {
            ($d($d item:item)*) => { $d(#[derive(Observable)] #[observable(local)] $d item)* };
        }
        #[allow(clippy::duplicate_mod)]
        #[path = "suite.rs"]
        mod local;
    };
}

/// The number in an environment variable, or `default` if that is not set.
pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// An ordered record of events. Its clones write to the same record, from any thread.
#[derive(Debug)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    /// An empty log.
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Records an event.
    pub fn push(&self, event: T) {
        self.0.lock().unwrap().push(event);
    }

    /// The events since the last call.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
