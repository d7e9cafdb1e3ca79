use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(label))]
struct Person {
    age: u32,
}

fn main() {}
