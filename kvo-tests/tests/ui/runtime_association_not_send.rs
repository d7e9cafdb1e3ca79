use kvo_core::prelude::*;

#[derive(Observable)]
struct Person {
    age: u32,
}

static CACHE: AssociationKey<std::rc::Rc<u32>> = AssociationKey::new();

fn main() {
    PersonRef::new(Person { age: 1 }).set_associated(&CACHE, 1.into());
}
