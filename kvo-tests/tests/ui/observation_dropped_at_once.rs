use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

#[deny(unused_must_use)]
fn mistake(ada: &PersonRef) {
    ada.observe(key_path!(Person.age), |_, _| {});
}

fn main() {}
