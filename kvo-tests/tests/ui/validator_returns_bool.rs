use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(validate = is_adult)]
    age: u32,
}

fn is_adult(_: &Person, age: &u32) -> bool {
    *age >= 18
}

fn main() {}
