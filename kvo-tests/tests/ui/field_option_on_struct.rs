use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(distinct)]
struct Person {
    age: u32,
}

fn main() {}
