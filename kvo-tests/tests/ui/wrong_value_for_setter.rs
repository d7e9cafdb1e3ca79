use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.set_age("36");
}

fn main() {}
