use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    let seen = std::rc::Rc::new(std::cell::Cell::new(0));
    let _watch = ada.observe(key_path!(Person.age), move |_, age| seen.set(*age));
}

fn main() {}
