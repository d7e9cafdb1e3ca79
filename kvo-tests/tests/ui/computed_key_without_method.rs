use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(label: String))]
struct Person {
    age: u32,
}

fn main() {}
