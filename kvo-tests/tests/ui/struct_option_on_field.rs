use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(local)]
    age: u32,
}

fn main() {}
