//! Handles inside tuples, arrays and pointers.

use crate::model::*;
use kvo_core::Value;
use kvo_core::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone)]
struct Unknown(#[expect(dead_code, reason = "only held")] NodeRef);

type Linked = (NodeRef, WeakRef<NodeRef>);

#[derive(Observable)]
struct Holder {
    boxed: Box<NodeRef>,
    pair: (String, NodeRef),
    array: [Option<NodeRef>; 2],
    slice: Arc<[NodeRef]>,
    rows: Vec<(u8, Vec<NodeRef>)>,
    nested: Option<Box<[Linked; 1]>>,
    map: BTreeMap<String, (NodeRef,)>,
    edges: HashMap<(u8, NodeRef), f32>,
    set: HashSet<(NodeRef, bool)>,
    unknown: Unknown,
    beside_unknown: (Duration, NodeRef),
    plain: Vec<Vec<(u8, u8)>>,
}

fn holder() -> (HolderRef, [NodeRef; 12]) {
    let nodes = [0; 12].map(node);
    let [a, b, c, d, e, f, g, h, i, weak, j, k] = nodes.clone();
    let holder = HolderRef::new(Holder {
        boxed: Box::new(a),
        pair: ("b".into(), b),
        array: [None, Some(c)],
        slice: [d].into(),
        rows: vec![(0, vec![]), (1, vec![e])],
        nested: Some(Box::new([(f, weak.downgrade())])),
        map: [("tea".into(), (g,))].into(),
        edges: [((0, h), 0.0)].into(),
        set: [(i, true)].into(),
        unknown: Unknown(j),
        beside_unknown: (Duration::ZERO, k),
        plain: vec![vec![(1, 2)]],
    });
    (holder, nodes)
}

#[test]
fn deep_observation_finds_them() {
    let ((holder, nodes), (log, writer)) = (holder(), logs());
    let _watch = holder.observe_deep(move |_, change| writer.push(change.path()));
    nodes.iter().for_each(|node| node.set_n(1));
    let paths =
        "boxed.n pair.1.n array.1.n slice.0.n rows.1.1.0.n nested.0.0.n map.tea.0.n edges.1.n set.0.n";
    assert_eq!(log.take().join(" "), paths);
}

#[test]
fn they_are_followed_as_they_come_and_go() {
    let ((holder, nodes), (log, writer), new) = (holder(), logs(), node(0));
    let _watch = holder.observe_deep(move |_, change| writer.push(change.path()));
    holder.rows_mut().remove(0);
    holder.rows_mut().push((2, vec![new.clone()]));
    holder.update_pair(|pair| pair.1 = node(0));
    holder.map_mut().clear();
    [&nodes[4], &new, &nodes[1], &nodes[6]].into_iter().for_each(|node| node.set_n(1));
    assert_eq!(log.take(), ["rows", "rows", "pair", "map", "rows.0.1.0.n", "rows.1.1.0.n"]);
}

#[test]
fn undo_finds_them() {
    let (holder, nodes) = holder();
    let history = UndoManager::new(&holder);
    batch(|| nodes.iter().for_each(|node| node.set_n(1)));
    assert!(history.undo());
    assert_eq!(nodes.each_ref().map(NodeRef::n), [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
}

#[test]
fn strings_still_carry_them_as_opaque_values() {
    let (holder, nodes) = holder();
    holder.set_value_for_key_path("pair", Value::opaque((String::new(), nodes[0].clone()))).unwrap();
    let pair = holder.value_for_key_path("pair").unwrap();
    assert_eq!(pair.as_opaque::<(String, NodeRef)>().unwrap().1, nodes[0]);
    let row = holder.value_for_key_path("plain.0").unwrap();
    assert_eq!(row.as_opaque::<Vec<(u8, u8)>>().unwrap(), &[(1, 2)]);
}
