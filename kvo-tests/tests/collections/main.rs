//! Observable collections, and the `@` operators over them.

mod aggregates;
mod cost;
mod lists;
mod maps_and_sets;
mod model;
mod observers;
mod operators;
mod random_aggregates;
mod random_edits;
