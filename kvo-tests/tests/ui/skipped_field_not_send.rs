use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(skip)]
    cache: std::cell::Cell<u32>,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.set_age(ada.age() + 1);
}

fn main() {}
