use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: std::rc::Rc<str>,
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.set_age(ada.age() + 1);
}

fn main() {}
