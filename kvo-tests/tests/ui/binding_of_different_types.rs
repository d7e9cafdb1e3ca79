use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    let _binding = bind(ada, key_path!(Person.age), ada, key_path!(Person.name));
}

fn main() {}
