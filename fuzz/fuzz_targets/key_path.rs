//! Reads, writes and observes by string.
#![no_main]

use arbitrary::Arbitrary;
use kvo_core::prelude::*;
use kvo_fuzz::{Node, NodeRef, Word, join, tree};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Arbitrary, Debug)]
enum Input {
    Null,
    Bool(bool),
    Small(i8),
    Int(i128),
    Float(f64),
    Text(Word),
    Object(u8),
    List(Vec<Input>),
    Map(Vec<(Word, Input)>),
}

impl Input {
    fn value(&self, nodes: &[NodeRef]) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Small(int) => (*int).into(),
            Self::Int(int) => (*int).into(),
            Self::Float(float) => (*float).into(),
            Self::Text(word) => word.0.as_str().into(),
            Self::Object(index) => nodes[usize::from(*index) % nodes.len()].clone().into(),
            Self::List(items) => items.iter().map(|item| item.value(nodes)).collect(),
            Self::Map(all) => {
                Value::Map(all.iter().map(|(key, item)| (key.0.clone(), item.value(nodes))).collect())
            }
        }
    }
}

#[derive(Arbitrary, Debug)]
enum Action {
    Observe,
    Set(Input),
    SetText(Word),
    SetWith(Input, Vec<Word>, Input),
}

/// An observer, and the value that it last heard unless that was an edit.
struct Watch(
    String,
    Rc<RefCell<Option<String>>>,
    #[expect(dead_code, reason = "kept to be dropped")] Observation,
);

fn watch(root: &NodeRef, path: String) -> Result<Watch, Error> {
    let last = Rc::new(RefCell::new(None));
    let (heard, options) = (last.clone(), Options::INITIAL | Options::OLD | Options::NEW);
    let observation = root.add_local_observer_for_key_path(&path, options, move |_, change| {
        heard.replace(
            change.new_value().filter(|_| change.kind() == ChangeKind::Setting).map(Value::to_string),
        );
    })?;
    Ok(Watch(path, last, observation))
}

libfuzzer_sys::fuzz_target!(|actions: Vec<(Vec<Word>, Action)>| {
    let (nodes, mut watches) = (tree(), Vec::new());
    let (root, writes) = (&nodes[0], Rc::new(Cell::new(0)));
    let counter = writes.clone();
    let everything = nodes.clone();
    let _writes = effect(move || {
        everything.iter().for_each(|node| node.read(|_| {}));
        counter.set(counter.get() + 1);
    });
    for (path, action) in actions.iter().take(8) {
        let (path, before) = (join(path, "."), writes.get());
        let read = root.value_for_key_path(&path);
        let written = match action {
            Action::Observe => {
                let observed = watch(root, path);
                assert_eq!(observed.is_ok(), read.is_ok());
                observed.map(|watch| watches.push(watch))
            }
            Action::Set(value) => {
                let validated = root.validate_value_for_key_path(&path, value.value(&nodes));
                assert_eq!(writes.get(), before, "validating wrote");
                root.set_value_for_key_path(&path, value.value(&nodes))
                    .inspect(|()| assert!(validated.is_ok()))
            }
            Action::SetText(text) => root.set_text_for_key_path(&path, &text.0),
            Action::SetWith(value, other, second) => root
                .set_values_for_keys([(path, value.value(&nodes)), (join(other, "."), second.value(&nodes))]),
        };
        if let Err(error) = written {
            assert_eq!(writes.get(), before, "wrote in spite of: {error}");
        }
        for Watch(path, last, _) in &watches {
            if let (Some(last), Ok(fresh)) = (&*last.borrow(), root.value_for_key_path(path)) {
                assert_eq!(*last, fresh.to_string(), "{path}");
            }
        }
    }
    drop(watches);
    // The writes may have made strong cycles.
    nodes.iter().for_each(|node| node.write_silently(|node| *node = Node::default()));
});
