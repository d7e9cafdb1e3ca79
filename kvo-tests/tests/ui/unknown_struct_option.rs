use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(single_thread)]
struct Person {
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.set_age(ada.age() + 1);
}

fn main() {}
