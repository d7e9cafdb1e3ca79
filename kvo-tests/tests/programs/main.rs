//! Random single-threaded programs that mix the features, checked against a model of the delivery guarantees.
//!
//! `KVO_PROGRAMS` sets their number, and `KVO_SEED` the first one's seed. A failure shows the shortest program that
//! failed, with everything that its observers heard and did.

/// Returns a fault unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err(format!($($message)*)),
        }
    };
}

mod expect;
mod model;
mod style;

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
