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

kvo_tests::suite_in_both_kinds!();
// rustfmt finds no module that a macro declares.
#[cfg(false)]
mod suite;
