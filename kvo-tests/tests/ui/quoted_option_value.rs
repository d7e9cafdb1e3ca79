use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(rename = "years")]
    age: u32,
}

fn mistake(ada: &PersonRef) {
    ada.set_years(1);
}

fn main() {}
