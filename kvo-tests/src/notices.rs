//! Notifications as text, so that a test can compare a whole sequence at a glance.

use std::fmt::Debug;

use kvo_core::prelude::*;

use crate::Log;

/// What a log holds when nobody was notified.
pub const NOTHING: [&str; 0] = [];

/// The options that ask for both values.
pub fn old_and_new() -> Options {
    Options::OLD | Options::NEW
}

/// Writes a change as `old->new`, after `initial` or `prior` if it is one.
///
/// An absent value is `_`, and strings lose their quotes.
pub fn describe<V: Debug>(change: &Change<'_, V>) -> String {
    let show = |value: Option<&V>| value.map_or("_".into(), |v| format!("{v:?}").replace('"', ""));
    let initial = if change.is_initial() { "initial " } else { "" };
    let prior = if change.is_prior() { "prior " } else { "" };
    let (old, new) = (show(change.old_value()), show(change.new_value()));
    format!("{initial}{prior}{old}->{new}")
}

/// An observer that logs each change as [`describe`] writes it.
pub fn record<H, V: Debug>(log: &Log<String>) -> impl FnMut(&H, &Change<'_, V>) + Send + use<H, V> {
    let log = log.clone();
    move |_, change| log.push(describe(change))
}

/// Like [`record`], with `name` in front, for observers that share a log.
pub fn record_as<H, V: Debug>(
    name: &'static str,
    log: &Log<String>,
) -> impl FnMut(&H, &Change<'_, V>) + Send + use<H, V> {
    let log = log.clone();
    move |_, change| log.push(format!("{name} {}", describe(change)))
}

/// Observes a key path for the rest of the object's life and returns the log of its changes.
///
/// The options default to `OLD | NEW`.
#[macro_export]
macro_rules! watch {
    ($object:expr, $path:expr) => {
        $crate::watch!($object, $path, $crate::old_and_new())
    };
    ($object:expr, $path:expr, $options:expr) => {{
        let log = $crate::Log::new();
        $object.add_observer($path, $options, $crate::record(&log)).detach();
        log
    }};
}
