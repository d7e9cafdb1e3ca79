//! Whole graphs of objects: serde, deep observation, patches and undo.

mod apply;
mod deep;
mod elements;
mod flattened;
mod forms;
mod model;
mod patches;
mod races;
mod random;
mod rewrites;
mod serial;
mod sets;
mod undo;
mod wrappers;
