//! The tests that hold for thread-safe and local objects alike.

mod allocations;
mod attributes;
mod classes;
mod lifetimes;
mod manual;
mod objects;
mod options;
mod reentrancy;
mod registration;

use kvo_core::prelude::*;
use kvo_tests::*;

observable! {
    #[derive(Default)]
    struct Person {
        name: Option<String>,
        age: i32,
        x: i32,
        #[observable(manual)]
        score: i32,
    }
}

fn person() -> PersonRef {
    PersonRef::new(Person::default())
}
