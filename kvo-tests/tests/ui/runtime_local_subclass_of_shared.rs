use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
}

#[derive(Observable)]
#[observable(local)]
struct Student {
    #[observable(superclass)]
    person: Person,
}

fn main() {}
