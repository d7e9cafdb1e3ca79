use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
    #[observable(rename = age)]
    years: u32,
}

fn main() {}
