use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(age: u32))]
struct Person {
    age: u32,
}

fn main() {}
