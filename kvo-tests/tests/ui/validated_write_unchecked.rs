use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(validate = |_, age| u8::try_from(*age).map(drop))]
    age: u32,
}

#[deny(unused_must_use)]
fn mistake(ada: &PersonRef) {
    ada.set_age(300);
}

fn main() {}
