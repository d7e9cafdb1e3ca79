//! The primitives that threads share in the engine, named in one place so that `--cfg kvo_model` can replace them.
//!
//! They are for objects and threads. Classes and statics outlive a run of the model, so they use the ordinary ones.

#[cfg_attr(not(kvo_model), path = "native.rs")]
#[cfg_attr(kvo_model, path = "model.rs")]
mod primitives;

pub(crate) use primitives::*;
