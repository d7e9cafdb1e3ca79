use kvo_core::prelude::*;

#[derive(Observable)]
struct Address {
    city: String,
}

#[derive(Observable)]
struct Person {
    age: u32,
    address: AddressRef,
    friends: Vec<PersonRef>,
}

fn mistake(ada: &PersonRef) {
    ada.get(key_path!(Person.age.digits));
}

fn main() {}
