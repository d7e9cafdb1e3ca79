//! The delivery guarantees under many schedules of the real engine. Run by `.ci/model-check`.
//!
//! Shuttle treats every atomic as sequentially consistent, so this checks the protocol and not its orderings.
#![cfg(kvo_model)]

mod atomic;
mod batches;
mod derived;
mod harness;
mod lifetime;
mod reversals;
mod spots;
mod writers;
