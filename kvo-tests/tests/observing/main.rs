//! Observing an object's own stored keys.

mod kinds;

/// Declares the suite's structs: thread-safe here, and local when the suite is loaded again below.
macro_rules! observable {
    ($($item:item)*) => { $(#[derive(Observable)] $item)* };
}
#[path = "suite.rs"]
mod thread_safe;

macro_rules! observable {
    ($($item:item)*) => { $(#[derive(Observable)] #[observable(local)] $item)* };
}
#[allow(clippy::duplicate_mod)]
#[path = "suite.rs"]
mod local;
