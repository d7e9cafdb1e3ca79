use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.get(key_path!(Person));
}

fn main() {}
