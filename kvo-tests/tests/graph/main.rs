//! Whole graphs of objects: serde, deep observation, patches and undo.

mod deep;
mod model;
mod random;
mod serial;
mod undo;
