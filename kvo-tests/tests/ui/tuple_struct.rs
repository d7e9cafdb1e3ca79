use kvo_core::prelude::*;

#[derive(Observable)]
struct Point(f32, f32);

fn mistake() {
    PointRef::new(Point(0.0, 0.0));
}

fn main() {}
