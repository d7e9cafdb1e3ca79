use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    x: u32,
    set_x: bool,
}

fn main() {}
