use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: std::time::Duration,
}

fn mistake(ada: &PersonRef) {
    ada.age_mut();
}

fn main() {}
