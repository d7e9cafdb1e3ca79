//! The engine: who listens to an object, and how its changes reach them in order.
//!
//! An observed object has a [`Ledger`], which writers consult under the data lock, and a [`Table`] of listeners,
//! which belongs to whichever thread has the object's turn. The data lock is never held while a listener runs.

mod backlog;
mod batching;
mod bulk;
mod crowd;
mod delivery;
mod demand;
mod entry;
mod errand;
mod forward;
mod jobs;
mod ledger;
mod list;
mod listener;
mod manual;
mod publish;
mod reclass;
pub(crate) mod savepoint;
mod silent;
mod spot;
mod staging;
mod subscription;
mod table;
mod wait;

pub(crate) use bulk::Epoch;
pub(crate) use crowd::Crowd;
pub(crate) use delivery::dealloc;
pub(crate) use forward::Address;
pub(crate) use ledger::Ledger;
pub use listener::ObserverInfo;
pub(crate) use listener::{Cx, Id, Listener, Site};
pub(crate) use manual::{changing, did_change, will_change};
pub(crate) use publish::Plan;
pub(crate) use reclass::set_class;
pub(crate) use silent::{note_manual_write, note_silent_write};
pub(crate) use spot::{Aftermath, Spot};
pub(crate) use staging::{has_staged, land_staged};
pub use subscription::Observation;
pub(crate) use subscription::{Subscription, catch_up, observers};
pub(crate) use table::Table;

pub(crate) use crate::raw::AnyListener;
use crate::raw::{Desk, Gate};
use crate::sync::AtomicU64;

/// What an object allocates when it is first observed, hooked or given an attachment.
pub(crate) struct Info {
    pub(crate) desk: Desk,
    /// Keeps writers of a hooked object out while another thread's read-modify-write runs the hooks.
    pub(crate) gate: Gate,
    bell: wait::Bell,
    /// The [`Epoch`] that its latest bulk write began.
    bulk_written: AtomicU64,
}

impl Info {
    pub(crate) fn new() -> Self {
        Self {
            desk: Desk::new(),
            gate: Gate::new(),
            bell: wait::Bell::default(),
            bulk_written: AtomicU64::new(0),
        }
    }
}
