use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(months: u32))]
struct Person {
    age: u32,
}

impl PersonRef {
    fn months(&self) -> u32 {
        self.age() * 12
    }
}

fn main() {
    let _ = Class::of::<Person>().hook(key_path!(Person.months), |_, _, _| {});
}
