use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.age_mut();
}

fn main() {}
