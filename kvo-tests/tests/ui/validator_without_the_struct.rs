use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    #[observable(validate = is_adult)]
    age: u32,
}

fn is_adult(age: &u32) -> Result<(), String> {
    if *age >= 18 { Ok(()) } else { Err("too young".into()) }
}

fn main() {}
