use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(skip, distinct)]
    age: u32,
}

fn main() {}
