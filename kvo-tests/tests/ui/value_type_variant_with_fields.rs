use kvo_core::prelude::*;

#[derive(ValueType)]
enum Shape {
    Dot,
    Circle(f64),
}

fn main() {}
