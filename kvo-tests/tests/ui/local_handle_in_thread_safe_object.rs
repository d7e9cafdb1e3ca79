use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(local)]
struct Window {
    title: String,
}

#[derive(Observable)]
struct Person {
    window: WindowRef,
}

fn main() {}
