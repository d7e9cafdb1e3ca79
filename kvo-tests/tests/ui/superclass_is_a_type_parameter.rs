use kvo_core::prelude::*;

#[derive(Observable)]
struct Tagged<B: Observable> {
    #[observable(superclass)]
    base: B,
}

fn main() {}
