use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(distinct, distinct)]
    age: u32,
}

fn main() {}
