use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(handle = Person)]
struct Person {
    age: u32,
}

fn main() {}
