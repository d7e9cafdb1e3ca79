use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(load = || {})]
struct Holder<T> {
    held: T,
}

fn main() {}
