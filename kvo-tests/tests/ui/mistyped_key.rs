use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    let _watch = ada.observe(key_path!(Person.nmae), |_, _| {});
}

fn main() {}
