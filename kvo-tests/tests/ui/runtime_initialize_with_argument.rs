use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(initialize = prepare)]
struct Person {
    age: u32,
}

fn prepare(_: &Person) {}

fn main() {}
