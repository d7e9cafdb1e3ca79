use kvo_core::prelude::*;

struct Person {
    age: u32,
}

fn mistake() {
    let _path = key_path!(Person.age);
}

fn main() {}
