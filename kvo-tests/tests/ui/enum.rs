use kvo_core::prelude::*;

#[derive(Observable)]
enum Mood {
    Calm,
    Cross,
}

fn main() {}
