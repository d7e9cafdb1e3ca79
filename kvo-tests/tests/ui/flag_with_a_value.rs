use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(manual = true)]
    age: u32,
}

fn main() {}
