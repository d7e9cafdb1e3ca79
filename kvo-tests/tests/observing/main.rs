//! Observing an object's own stored keys.

mod kinds;

kvo_tests::suite_in_both_kinds!();
// rustfmt finds no module that a macro declares.
#[cfg(false)]
mod suite;
