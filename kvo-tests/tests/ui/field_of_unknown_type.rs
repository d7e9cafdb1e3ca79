use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: Years,
}

fn main() {}
