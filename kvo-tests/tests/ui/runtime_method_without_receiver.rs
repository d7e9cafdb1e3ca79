use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
}

fn main() {
    let _ = Category::new("Maths", Class::of::<Person>()).method("double", |n: u32| n * 2);
}
