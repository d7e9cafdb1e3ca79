//! Patches into objects that another thread is writing.

use crate::model::*;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Mutex;
use std::thread;

/// Applies the operations, with `write` made on another thread after they have been worked out.
fn interrupted(root: &NodeRef, patch: Value, write: impl FnOnce() + Send + 'static) -> Result<(), Error> {
    let write = Mutex::new(Some(write));
    let _hook = root.hook(key_path!(Node.n), move |_, n, next| {
        write.lock().unwrap().take().into_iter().for_each(|write| thread::spawn(write).join().unwrap());
        next(n);
    });
    let mut patch = Vec::<Value>::deserialize(patch).unwrap();
    patch.push(json!({"op": "replace", "path": "/n", "value": 9}));
    apply(root, patch.into())
}

fn tagged(tags: &str) -> NodeRef {
    NodeRef::new(Node { tags: tags.chars().map(String::from).collect(), ..Node::default() })
}

#[test]
fn operations_apply_to_what_another_thread_has_just_written() {
    let cases = [
        (json!({"op": "add", "path": "/next/tags/-", "value": "z"}), "xabz"),
        (json!({"op": "move", "from": "/next/tags/0", "path": "/next/tags/1"}), "axb"),
        (json!({"op": "copy", "from": "/next/tags/1", "path": "/next/tags/0"}), "axab"),
    ];
    for (operation, expected) in cases {
        // With a hook, the list is set as a whole.
        for hooked in [false, true] {
            let (root, child) = (node(0), tagged("ab"));
            root.set_next(Some(child.clone()));
            let _hook = hooked.then(|| child.hook(key_path!(Node.tags), |_, tags, next| next(tags)));
            let written = child.clone();
            interrupted(&root, json!([operation]), move || written.tags_mut().insert(0, "x".into())).unwrap();
            assert_eq!((child.tags().concat().as_str(), root.n()), (expected, 9));
        }
    }
}

#[test]
fn a_test_that_no_longer_holds_refuses_the_patch() {
    let root = tagged("ab");
    root.set_next(Some(node(0)));
    let patch = json!([
        {"op": "replace", "path": "/next/n", "value": 1},
        {"op": "test", "path": "/tags/0", "value": "a"},
        {"op": "remove", "path": "/tags/0"},
    ]);
    let written = root.clone();
    let error = interrupted(&root, patch, move || written.tags_mut().insert(0, "x".into())).unwrap_err();
    assert_eq!(
        error.to_string(),
        "patch operation 1: a `Node` was written while the patch was being applied, and the test of `/tags/0` failed"
    );
    assert_eq!((root.tags().concat(), root.n(), root.next().unwrap().n()), ("xab".into(), 0, 0));
}

#[test]
fn a_move_between_objects_is_refused_only_if_what_it_read_has_changed() {
    let (from, to) = (tagged("ab"), tagged(""));
    let root = parent_of([from.clone(), to.clone()]);
    let patch = json!([{"op": "move", "from": "/list/0/tags/0", "path": "/list/1/tags/0"}]);
    let written = from.clone();
    let error = interrupted(&root, patch.clone(), move || written.tags_mut().insert(0, "x".into()));
    assert!(error.unwrap_err().to_string().ends_with("try again"));
    assert_eq!((from.tags().concat(), to.tags().concat(), root.n()), ("xab".into(), "".into(), 0));

    let written = from.clone();
    interrupted(&root, patch, move || written.set_n(1)).unwrap();
    assert_eq!((from.tags().concat(), to.tags().concat(), root.n()), ("ab".into(), "x".into(), 9));
}

#[test]
fn nothing_is_lost_between_patches_and_a_writer_that_borrows_the_parent() {
    let child = node(0);
    let root = parent_of([child.clone()]);
    let _whole = child.hook(key_path!(Node.tags), |_, tags, next| next(tags));
    let add = |path| json!({"op": "add", "path": path, "value": "patched"});
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                (0..100).for_each(|_| apply(&root, json!([add("/tags/-"), add("/list/0/tags/-")])).unwrap())
            });
        }
        for _ in 0..100 {
            root.with_list(|list| list[0].tags_mut().push("written".into()));
            root.tags_mut().push("written".into());
            thread::yield_now();
        }
    });
    assert_eq!((root.tags().len(), child.tags().len()), (300, 300));
}

#[test]
fn taking_back_a_refused_patch_spares_what_was_written_since() {
    #[derive(Observable, Serialize, Deserialize)]
    struct Picky {
        #[observable(validate = refuse_once_the_child_is_patched)]
        level: u8,
        child: NodeRef,
    }

    fn refuse_once_the_child_is_patched(Picky { child, .. }: &Picky, _: &u8) -> Result<(), &'static str> {
        if child.n() != 1 {
            return Ok(());
        }
        let write = || {
            child.set_n(2);
            child.tags_mut().insert(0, "x".into());
            child.map_mut().insert("theirs".into(), node(2));
        };
        thread::scope(|scope| _ = scope.spawn(write));
        Err("too late")
    }

    let child = tagged("ab");
    let root = PickyRef::new(Picky { level: 0, child: child.clone() });
    let add = |path, value| json!({"op": "add", "path": path, "value": value});
    let patch = json!([
        add("/level", json!(1)),
        add("/child/n", json!(1)),
        add("/child/next", json(&node(1))),
        add("/child/tags/1", json!("p")),
        add("/child/map/ours", json(&node(1))),
        add("/child/map/theirs", json(&node(1))),
    ]);
    assert!(root.apply_patch(&Patch::deserialize(patch).unwrap()).is_err());
    assert_eq!((root.level(), child.n(), child.next(), child.tags().concat()), (0, 2, None, "xab".into()));
    assert_eq!(json(&child.map()), json!({"theirs": node(2)}));
}
