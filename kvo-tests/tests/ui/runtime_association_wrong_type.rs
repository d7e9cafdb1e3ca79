use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
}

static RANK: AssociationKey<u32> = AssociationKey::new();

fn main() {
    PersonRef::new(Person { age: 1 }).set_associated(&RANK, "high");
}
