use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable]
    age: u32,
}

fn main() {}
