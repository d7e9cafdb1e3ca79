use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(validate)]
    age: u32,
}

fn main() {}
