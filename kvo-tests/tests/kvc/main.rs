//! Key-value coding: reading, writing and observing by string.

mod aggregates;
mod bulk;
mod conversions;
mod depth;
mod elements;
mod field_types;
mod keys;
mod model;
mod observer_objects;
mod observing;
mod operators;
mod random;
mod refusals;
mod threads;
