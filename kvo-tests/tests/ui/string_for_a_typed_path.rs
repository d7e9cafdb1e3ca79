use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    let _watch = ada.observe("age", |_, _| {});
}

fn main() {}
