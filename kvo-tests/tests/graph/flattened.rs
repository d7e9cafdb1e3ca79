//! Patches into objects whose members serde writes among their holder's.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::{NOTHING, watch};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

#[derive(Observable, Serialize, Deserialize)]
struct Page {
    title: String,
    other: Option<NodeRef>,
    #[serde(flatten)]
    base: NodeRef,
}

fn page(base: &NodeRef) -> PageRef {
    PageRef::new(Page { title: String::new(), other: None, base: base.clone() })
}

#[test]
fn a_flattened_object_is_written_into() {
    let child = node(1);
    let base = parent_of([child.clone()]);
    base.set_parent(child.downgrade());
    let (page, (log, writer)) = (page(&base), logs());
    let n = watch!(base, key_path!(Node.n));
    let _deep = page.observe_deep(move |_, change| writer.push(change.path()));
    let add = json!({"op": "add", "path": "/list/-", "value": node(2)});
    apply(&page, json!([replace("/n", 7), replace("/title", "t"), replace("/list/0/n", 3), add])).unwrap();
    assert_eq!(log.take(), ["base.list.0.n", "base.n", "base.list", "title"]);
    assert_eq!(
        (n.take(), page.base(), base.parent()),
        (vec!["0->7".into()], base.clone(), child.downgrade())
    );
    assert_eq!((&base.list()[0], base.list().len()), (&child, 2));
}

#[derive(Observable, Serialize, Deserialize)]
struct Dial {
    #[observable(set = |_, level: i32| level.min(10))]
    #[observable(validate = |_: &Dial, level: &i32| if (0..=10).contains(level) { Ok(()) } else { Err("off") })]
    level: i32,
}

#[derive(Observable, Serialize, Deserialize)]
struct Panel {
    #[serde(flatten)]
    dial: Option<DialRef>,
}

#[derive(Observable, Serialize, Deserialize)]
struct Rack {
    spares: Vec<PanelRef>,
    #[serde(flatten)]
    panel: PanelRef,
}

#[test]
fn its_own_setters_and_validators_decide_at_any_depth() {
    let dial = DialRef::new(Dial { level: 1 });
    let panel = PanelRef::new(Panel { dial: Some(dial.clone()) });
    let rack = RackRef::new(Rack { spares: vec![], panel });
    let level = watch!(dial, key_path!(Dial.level));
    let error = apply(&rack, json!([replace("/level", -1)])).unwrap_err();
    assert_eq!((error.to_string(), level.take()), ("Dial.level: invalid value: off".into(), vec![]));
    apply(&rack, json!([replace("/level", 50)])).unwrap();
    assert_eq!(level.take(), ["1->10"]);

    let spare = json!([{"op": "add", "path": "/spares/-", "value": {"level": -1}}]);
    assert!(apply(&rack, spare).unwrap_err().to_string().ends_with("invalid value: off"));
    assert_eq!(level.take(), NOTHING);
}

#[test]
fn a_flattened_map_gets_only_the_members_that_the_object_leaves() {
    #[derive(Observable, Serialize, Deserialize)]
    struct Open {
        #[serde(flatten)]
        dial: DialRef,
        #[serde(flatten)]
        extra: BTreeMap<String, i32>,
    }

    let open = OpenRef::new(Open { dial: DialRef::new(Dial { level: 1 }), extra: BTreeMap::new() });
    apply(&open, json!([replace("/level", 2), {"op": "add", "path": "/more", "value": 3}])).unwrap();
    assert_eq!((open.dial().level(), open.extra()), (2, [("more".into(), 3)].into()));
}

#[test]
fn an_optional_one_comes_and_goes_only_by_good_patches() {
    let panel = PanelRef::new(Panel { dial: None });
    let add = |level| apply(&panel, json!([{"op": "add", "path": "/level", "value": level}]));
    assert!(add(-1).is_err() && panel.dial().is_none());
    add(1).unwrap();
    let error = apply(&panel, json!([replace("/level", "high")])).unwrap_err();
    assert!(error.to_string().ends_with("Panel: the members of `dial` do not fit its type"), "{error}");
    assert_eq!(json(&panel), json!({"level": 1}));
    apply(&panel, json!([{"op": "remove", "path": "/level"}])).unwrap();
    assert_eq!(panel.dial(), None);
}

#[test]
fn a_shared_one_is_neither_given_two_values_nor_moved_into_itself() {
    let base = node(0);
    let page = page(&base);
    page.set_other(Some(base.clone()));
    let error = apply(&page, json!([replace("/n", 1), replace("/other/n", 2)])).unwrap_err();
    assert!(error.to_string().ends_with("two paths to one object disagree about `n`"), "{error}");
    apply(&page, json!([{"op": "move", "from": "/other", "path": "/next"}])).unwrap();
    assert_eq!((page.other(), json(&base.next())), (None, json(&node(0))));
}

#[test]
fn each_of_the_two_gets_its_operations_again_if_another_thread_writes_it() {
    let base = node(0);
    let page = page(&base);
    let written = Mutex::new(Some(page.clone()));
    let _hook = page.hook(key_path!(Page.title), move |_, title, next| {
        if let Some(page) = written.lock().unwrap().take() {
            let write = move || (page.base().tags_mut().push("theirs".into()), page.set_other(Some(node(4))));
            thread::spawn(write).join().unwrap();
        }
        next(title);
    });
    let add = json!({"op": "add", "path": "/tags/-", "value": "ours"});
    apply(&page, json!([add, replace("/title", "t"), replace("/other", node(5))])).unwrap();
    assert_eq!((base.tags(), page.title()), (vec!["theirs".into(), "ours".into()], "t".into()));
    assert_eq!(json(&page)["other"]["n"], Value::from(5));
}
