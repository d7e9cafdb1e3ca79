use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(skip)]
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.get(key_path!(Person.age));
}

fn main() {}
