use kvo_core::prelude::*;

#[derive(Observable)]
struct Address {
    city: String,
}

#[derive(Observable)]
struct Person {
    name: String,
    address: AddressRef,
    friends: Vec<PersonRef>,
}

fn mistake(ada: &PersonRef) {
    _ = ada.set(key_path!(Person.address.city), 36);
}

fn main() {}
