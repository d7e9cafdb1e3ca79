use kvo_core::prelude::*;

struct Years(u32);

#[derive(Observable)]
struct Person {
    #[observable(distinct)]
    age: Years,
}

fn main() {}
