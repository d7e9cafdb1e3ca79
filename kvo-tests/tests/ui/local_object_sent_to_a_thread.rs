use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(local)]
struct Person {
    age: u32,
}

fn spawn(_: impl FnOnce() + Send) {}

fn mistake(ada: PersonRef) {
    spawn(move || ada.set_age(1));
}

fn main() {}
