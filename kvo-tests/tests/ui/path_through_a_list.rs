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
    ada.get(key_path!(Person.friends.name));
}

fn main() {}
