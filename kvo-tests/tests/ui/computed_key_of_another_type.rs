use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(label: String))]
struct Person {
    age: u32,
}

impl PersonRef {
    fn label(&self) -> u32 {
        self.age()
    }
}

fn main() {}
