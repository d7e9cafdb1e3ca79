use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(set = clamp)]
    age: u32,
}

fn clamp(_: &Person, age: u8) -> u8 {
    age.min(150)
}

fn main() {}
