//! Observing across a graph: key paths, computed keys, effects, batches and bulk writes.

kvo_tests::suite_in_both_kinds!();
// rustfmt finds no module that a macro declares.
#[cfg(false)]
mod suite;
