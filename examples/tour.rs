//! Watches the runtime swap a view's class as observers come and go.

use kvo_core::prelude::*;

#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "the fields are only printed")]
struct Rect {
    width: u32,
    height: u32,
}

#[derive(Observable)]
struct View {
    frame: Rect,
    bounds: Rect,
}

fn describe(when: &str, view: &ViewRef) {
    let isa = view.isa();
    println!("{when}");
    println!("  class:      {}", view.class());
    println!("  real class: {isa}");
    println!("  superclass: {}", isa.superclass().map_or("none", Class::name));
    println!("  methods:    {}", isa.method_names().join(", "));
}

fn watch(view: &ViewRef, path: impl KeyPath<Root = ViewRef, Value = Rect>) -> Observation {
    view.add_observer(path, Options::OLD | Options::NEW, move |_, change| {
        if let (Some(old), Some(new)) = (change.old_value(), change.new_value()) {
            println!("  -> {} changed from {old:?} to {new:?}", path.as_str());
        }
    })
}

fn main() {
    let empty = Rect { width: 0, height: 0 };
    let view = ViewRef::new(View { frame: empty, bounds: empty });
    describe("Before anyone observes", &view);

    let frame = watch(&view, key_path!(View.frame));
    describe("Observing `frame`", &view);
    let subclass = view.isa();
    view.set_frame(Rect { width: 640, height: 480 });
    view.update_frame(|frame| frame.width = 800);

    drop(frame);
    describe("After removing the observer", &view);
    view.set_frame(empty);

    let _bounds = watch(&view, key_path!(View.bounds));
    describe("Observing `bounds`", &view);
    println!("  the same subclass as before: {}", view.isa() == subclass);
    view.set_bounds(Rect { width: 320, height: 240 });
}
