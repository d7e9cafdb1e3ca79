use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(debug, handle = Someone)]
struct Person {
    age: u32,
}

fn mistake(ada: &Someone) {
    ada.set_age(1);
}

fn main() {}
