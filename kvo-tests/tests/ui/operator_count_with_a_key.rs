use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    name: String,
    age: u32,
}

#[derive(Observable)]
struct Team {
    name: String,
    members: Vec<PersonRef>,
}

fn main() {
    _ = key_path!(Team.members.@count.age);
}
