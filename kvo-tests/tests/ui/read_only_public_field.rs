use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(read_only)]
    pub age: u32,
}

fn main() {}
