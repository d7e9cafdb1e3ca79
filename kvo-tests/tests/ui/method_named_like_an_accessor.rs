use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

impl PersonRef {
    fn set_age(&self, _: u32) {}
}

fn main() {}
