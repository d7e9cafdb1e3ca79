use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
}

#[derive(Observable)]
struct Robot {
    age: u32,
}

fn main() {
    PersonRef::new(Person { age: 1 }).upcast::<RobotRef>();
}
