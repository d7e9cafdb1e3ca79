use kvo_core::prelude::*;

// The callback lends out `object` without keeping it alive, so only the engine may call it.
fn mistake<O: KeyValueCoding>(object: &O, change: &Change<'_, Value>) {
    (O::adapt(object, |_, _| {}).0)(change);
}

fn main() {}
