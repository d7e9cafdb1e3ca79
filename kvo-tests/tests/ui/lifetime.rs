use kvo_core::prelude::*;

#[derive(Observable)]
struct Person<'a> {
    name: &'a str,
}

fn mistake(ada: &PersonRef) {
    ada.set_name("Ada");
}

fn main() {}
