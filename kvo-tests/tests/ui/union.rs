use kvo_core::prelude::*;

#[derive(Observable)]
union Bits {
    int: u32,
    float: f32,
}

fn main() {}
