//! The primitives that threads share in the engine, named in one place so that `--cfg kvo_model` can replace them.

#[cfg_attr(not(kvo_model), path = "native.rs")]
#[cfg_attr(kvo_model, path = "model.rs")]
mod primitives;

pub(crate) use primitives::*;
