//! Patches into a graph.

use crate::model::*;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Observable, Serialize, Deserialize)]
struct Span {
    #[observable(validate = |span: &Span, lo: &i32| if *lo <= span.hi { Ok(()) } else { Err("lo > hi") })]
    lo: i32,
    #[observable(set = |_, hi: i32| hi.min(100))]
    hi: i32,
    #[observable(skip)]
    version: u8,
    inner: Vec<SpanRef>,
}

fn span(inner: Vec<SpanRef>) -> SpanRef {
    SpanRef::new(Span { lo: 0, hi: 5, version: 0, inner })
}

#[test]
fn only_the_patched_keys_notify_and_objects_keep_their_identity() {
    let (a, b) = (node(1), node(2));
    let root = parent_of([a.clone(), b.clone()]);
    a.set_parent(root.downgrade());
    let (log, writer) = logs();
    let _watch = root.observe_deep(move |_, change| writer.push(change.path()));
    apply(&root, json!([replace("/list/0/n", 5)])).unwrap();
    assert_eq!((log.take(), a.n(), a.parent()), (vec!["list.0.n".into()], 5, root.downgrade()));

    let patch = json!([
        {"op": "move", "from": "/list/1", "path": "/list/0/next"},
        {"op": "add", "path": "/list/0/next/tags/-", "value": "moved"},
        {"op": "copy", "from": "/list/0/next", "path": "/list/-"},
        {"op": "test", "path": "/list/1/n", "value": 2.0},
    ]);
    apply(&root, patch).unwrap();
    assert_eq!((a.next(), b.tags()), (Some(b.clone()), vec!["moved".into()]));
    assert_eq!((&root.list()[0], json(&root.list()[1])), (&a, json(&b)));
    assert_ne!(root.list()[1], b);
}

#[test]
fn values_pass_through_hooks_setters_and_validators_together() {
    let root = span(vec![]);
    let _hook = root.hook(key_path!(Span.lo), |_, lo, next| next(lo + 1));
    apply(&root, json!([replace("/lo", 10), replace("/hi", 500)])).unwrap();
    assert_eq!((root.lo(), root.hi()), (11, 100));
}

#[test]
fn a_refusal_by_one_object_leaves_all_unchanged_and_notifies_nobody() {
    let root = span(vec![span(vec![]), span(vec![])]);
    let (before, (log, writer)) = (json(&root), logs());
    let _watch = root.observe_deep(move |_, change| writer.push(change.path()));
    for bad in ["/lo", "/inner/0/lo", "/inner/1/lo"] {
        let good = ["/hi", "/inner/0/hi", "/inner/1/hi"].map(|path| replace(path, 6));
        let error = apply(&root, good.into_iter().chain([replace(bad, 7)]).collect()).unwrap_err();
        assert_eq!(error.to_string(), "Span.lo: invalid value: lo > hi");
    }
    assert_eq!((json(&root), log.take()), (before, vec![]));
}

#[test]
fn a_write_between_the_check_and_the_store_is_refused_and_rolled_back() {
    let root = span(vec![span(vec![]), span(vec![])]);
    let [first, second] = <[_; 2]>::try_from(root.inner()).unwrap();
    let _hook = root.hook(key_path!(Span.hi), |root, hi, next| {
        root.inner()[1].set_hi(1);
        next(hi);
    });
    let patch = json!([replace("/inner/0/lo", 3), replace("/inner/1/lo", 3), replace("/hi", 9)]);
    assert!(matches!(apply(&root, patch).unwrap_err().kind(), ErrorKind::Invalid(_)));
    assert_eq!([first.lo(), second.lo(), root.hi()], [0, 0, 5]);
}

#[test]
fn nobody_hears_of_an_object_that_another_ones_validator_refuses() {
    #[derive(Observable, Serialize, Deserialize)]
    struct Cap {
        #[observable(validate = |cap: &Cap, max: &i32| if cap.node.n() <= *max { Ok(()) } else { Err("over") })]
        max: i32,
        node: NodeRef,
    }

    let cap = CapRef::new(Cap { max: 9, node: node(0) });
    let (mut receiver, history, (log, writer)) = (Receiver::new(&cap), UndoManager::new(&cap), logs());
    let _watch = cap.observe_deep(move |_, change| writer.push(change.path()));
    let add = |path, value| json!({"op": "add", "path": path, "value": value});
    let (tag, child) = (add("/node/tags/-", json!("t")), add("/node/list/0", json(&node(1))));
    assert!(apply(&cap, json!([replace("/node/n", 5), tag, child, replace("/max", 3)])).is_err());
    assert_eq!((log.take(), receiver.take(), history.can_undo()), (vec![], vec![], false));
}

#[test]
fn a_bad_patch_is_an_error_that_names_the_cause() {
    let root = span(vec![span(vec![])]);
    let before = json(&root);
    let unfit = |reason| format!("the patched document does not fit: Span: {reason}");
    let second = |reason| format!("patch operation 1: {reason}");
    let new_span = json!({"lo": 9, "hi": 0, "version": 0, "inner": []});
    let cases = [
        (replace("/inner/1/lo", 1), second("the document has no place `/inner/1/lo`")),
        (replace("/inner/00/lo", 1), second("the document has no place `/inner/00/lo`")),
        (replace("lo", 1), second("`lo` is not a JSON pointer")),
        (replace("/~2", 1), second("`/~2` is not a JSON pointer")),
        (json!({"op": "test", "path": "/hi", "value": 5}), second("the test of `/hi` failed")),
        (json!({"op": "remove", "path": ""}), second("the root cannot be removed")),
        (
            json!({"op": "move", "from": "/inner", "path": "/inner/0"}),
            second("a value cannot be moved into itself"),
        ),
        (replace("/lo", "x"), unfit("invalid type: string \"x\", expected i32")),
        (json!({"op": "remove", "path": "/lo"}), unfit("missing field `lo`")),
        (json!({"op": "add", "path": "/low", "value": 1}), unfit("it has no member `low`")),
        (json!({"op": "move", "from": "/inner/0", "path": "/lo"}), unfit("invalid type: map, expected i32")),
        (replace("/version", 1), unfit("the patch changes a field that is not a key")),
        (replace("/inner/0", new_span), unfit("Span.lo: invalid value: lo > hi")),
    ];
    for (operation, message) in cases {
        assert_eq!(apply(&root, json!([replace("/hi", 6), operation])).unwrap_err().to_string(), message);
    }
    assert_eq!(json(&root), before);
}

#[test]
fn an_object_cannot_be_moved_into_a_string() {
    let root = parent_of([node(1)]);
    let error = apply(&root, json!([{"op": "move", "from": "/list/0", "path": "/tags/0"}])).unwrap_err();
    assert!(error.to_string().ends_with("invalid type: map, expected a string"), "{error}");
}

#[test]
fn a_move_through_a_shared_object_makes_no_cycle() {
    let shared = node(1);
    let root = parent_of([shared.clone(), shared.clone()]);
    apply(&root, json!([{"op": "move", "from": "/list/1", "path": "/list/0/next"}])).unwrap();
    assert_eq!((root.list(), json(&shared.next())), (vec![shared.clone()], json(&node(1))));
}

#[test]
fn a_patch_past_a_limit_is_refused() {
    let (root, before) = (node(0), json(&node(0)));
    let refusal = |patch| apply(&root, patch).unwrap_err().to_string();
    let too_deep = "more than 128 levels of JSON in a patch";
    assert_eq!(refusal(json!([replace(&"/next".repeat(100_000), 1)])), too_deep);
    assert_eq!(refusal(json!([replace("/next", chain(200).0)])), too_deep);
    assert_eq!(refusal(vec![json!({"op": "copy", "from": "", "path": "/next"}); 200].into()), too_deep);
    let doubling = vec![json!({"op": "copy", "from": "", "path": "/list/-"}); 60];
    assert_eq!(refusal(doubling.into()), "more than 1000000 values copied or moved by a patch");
    assert_eq!(json(&root), before);
    apply(&root, json!([replace("/next", chain(127).0)])).unwrap();
}

#[test]
fn a_struct_that_checks_a_collection_sees_all_of_it() {
    fn at_least_two<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<NodeRef>, D::Error> {
        let nodes = Vec::deserialize(deserializer)?;
        if nodes.len() < 2 { Err(serde::de::Error::custom("too few")) } else { Ok(nodes) }
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Line {
        #[serde(deserialize_with = "at_least_two")]
        points: Vec<NodeRef>,
    }

    let point = node(0);
    let line = LineRef::new(Line { points: vec![point.clone(), node(1)] });
    apply(&line, json!([replace("/points/0/n", 7)])).unwrap();
    assert_eq!(point.n(), 7);
    assert!(apply(&line, json!([{"op": "remove", "path": "/points/0"}])).is_err());
}

#[test]
fn a_patch_is_one_step_of_undo() {
    let root = parent_of([node(1)]);
    let (history, before) = (UndoManager::new(&root), json(&root));
    apply(&root, json!([replace("/n", 1), replace("/list/0/n", 2)])).unwrap();
    assert_eq!((history.undo(), history.can_undo(), json(&root)), (true, false, before));
}
