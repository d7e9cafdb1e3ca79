use kvo_core::prelude::*;

struct Socket;

#[derive(Observable)]
struct Person {
    socket: Socket,
}

fn mistake(ada: &PersonRef) {
    ada.socket();
}

fn main() {}
