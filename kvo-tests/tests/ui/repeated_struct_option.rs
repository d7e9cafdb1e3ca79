use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(handle = Someone, handle = Somebody)]
struct Person {
    age: u32,
}

fn main() {}
