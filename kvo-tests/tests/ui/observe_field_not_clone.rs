use kvo_core::prelude::*;

struct Socket;

#[derive(Observable)]
struct Person {
    socket: Socket,
}

fn mistake(ada: &PersonRef) {
    let _watch = ada.observe(key_path!(Person.socket), |_, _| {});
}

fn main() {}
