//! Applies patches to a tree of objects, and the same ones to its JSON with the `json-patch` crate.
#![no_main]

use arbitrary::Arbitrary;
use kvo_core::prelude::*;
use kvo_fuzz::{NodeRef, Word, join, tree};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

#[derive(Arbitrary, Debug)]
enum Input {
    Null,
    Bool(bool),
    Small(i8),
    Large(u64),
    Float(f64),
    Text(Word),
    List(Vec<Input>),
    Map(Vec<(Word, Input)>),
}

impl Input {
    fn json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => json!(flag),
            Self::Small(int) => json!(int),
            Self::Large(int) => json!(int),
            Self::Float(float) => json!(float),
            Self::Text(word) => json!(word.0),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Map(all) => all.iter().map(|(key, item)| (key.0.clone(), item.json())).collect(),
        }
    }
}

#[derive(Arbitrary, Debug)]
enum Action {
    Add(Input),
    Replace(Input),
    Test(Input),
    Remove,
    CopyFrom(Vec<Word>),
    MoveFrom(Vec<Word>),
}

fn pointer(words: &[Word]) -> String {
    if words.is_empty() { String::new() } else { format!("/{}", join(words, "/")) }
}

fn operation((path, action): &(Vec<Word>, Action)) -> Value {
    let path = pointer(path);
    match action {
        Action::Add(value) => json!({"op": "add", "path": path, "value": value.json()}),
        Action::Replace(value) => json!({"op": "replace", "path": path, "value": value.json()}),
        Action::Test(value) => json!({"op": "test", "path": path, "value": value.json()}),
        Action::Remove => json!({"op": "remove", "path": path}),
        Action::CopyFrom(from) => json!({"op": "copy", "path": path, "from": pointer(from)}),
        Action::MoveFrom(from) => json!({"op": "move", "path": path, "from": pointer(from)}),
    }
}

fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn patched(mut document: Value, patch: &Value) -> Option<Value> {
    // The version that rolls back has a panic of its own.
    json_patch::patch_unsafe(&mut document, &json_patch::Patch::deserialize(patch).ok()?)
        .ok()
        .map(|()| document)
}

libfuzzer_sys::fuzz_target!(|patches: [Vec<(Vec<Word>, Action)>; 2]| {
    let [root, ..] = tree();
    let replica = Arc::new(Mutex::new(to_json(&root)));
    let receiver = replica.clone();
    let _watch = root.observe_patches(move |_, patch| {
        let mut document = receiver.lock().unwrap();
        *document = patched(document.take(), &to_json(patch)).expect("an observed patch applies");
    });
    let stay = json!({"op": "move", "path": "", "from": ""});
    for patch in &patches {
        // Each copy can double the document.
        let (patch, before): (Value, _) = (patch.iter().take(6).map(operation).collect(), to_json(&root));
        let result = root.apply_patch(&Patch::deserialize(&patch).unwrap());
        let (after, expected) = (to_json(&root), patched(before.clone(), &patch));
        let revived = expected.as_ref().and_then(|expected| NodeRef::deserialize(expected).ok());
        let revived = revived.as_ref().map(to_json);
        match result {
            // Only here is `1` equal to `1.0` in a test, as the standard says.
            Ok(()) if expected.is_none() && patch.to_string().contains(r#""op":"test""#) => {}
            // And only here may the root be moved to where it is.
            Ok(()) if expected.is_none() && patch.as_array().unwrap().contains(&stay) => {}
            Ok(()) => assert_eq!(Some(&after), revived.as_ref(), "{patch}"),
            Err(error) => {
                assert_eq!(after, before, "{patch}: {error}");
                let is_limit = matches!(error.kind(), ErrorKind::TooLarge { .. });
                assert!(is_limit || revived.is_none() || revived != expected, "{patch}: {error}");
            }
        }
        assert_eq!(*replica.lock().unwrap(), after, "{patch}");
    }
});
