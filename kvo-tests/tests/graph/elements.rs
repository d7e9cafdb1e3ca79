//! Patches that change single elements of a collection.

use crate::model::*;
use kvo_core::Edit;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

#[derive(Clone, Default, Observable, Serialize, Deserialize)]
struct Sheet {
    #[observable(validate = |_, rows: &Vec<Vec<u32>>| if rows.len() == 13 { Err("unlucky") } else { Ok(()) })]
    rows: Vec<Vec<u32>>,
    queue: VecDeque<Vec<u32>>,
    cells: BTreeMap<u32, Vec<u32>>,
    marks: BTreeSet<String>,
}

fn sheet(len: u32) -> SheetRef {
    let rows = || (0..len).map(|row| vec![row]);
    SheetRef::new(Sheet {
        rows: rows().collect(),
        queue: rows().collect(),
        cells: (0..).zip(rows()).collect(),
        marks: (0..len).map(|row| row.to_string()).collect(),
    })
}

fn add(path: &str, value: impl Serialize) -> Value {
    json!({"op": "add", "path": path, "value": value})
}

#[test]
fn each_changed_element_is_one_edit() {
    let (sheet, (rows, row_writer), (cells, cell_writer)) = (sheet(4), logs(), logs());
    let _rows = sheet.observe_edits(key_path!(Sheet.rows), move |_, edit| row_writer.push(edit.clone()));
    let _cells = sheet.observe_edits(key_path!(Sheet.cells), move |_, edit| cell_writer.push(edit.clone()));
    _ = (rows.take(), cells.take());
    let patch = json!([
        add("/rows/-", [9]),
        {"op": "remove", "path": "/rows/0"},
        add("/rows/1/-", 5),
        {"op": "replace", "path": "/rows/0", "value": [1]},
        {"op": "move", "from": "/cells/1", "path": "/cells/7"},
        add("/cells/2", [8]),
    ]);
    apply(&sheet, patch).unwrap();
    let row_edits = [
        ListEdit::Remove { index: 0, items: [vec![0]].into() },
        ListEdit::Replace { index: 1, old: [vec![2]].into(), new: [vec![2, 5]].into() },
        ListEdit::Insert { index: 3, items: [vec![9]].into() },
    ];
    let cell_edits = [
        MapEdit::Remove { key: 1, value: vec![1] },
        MapEdit::Update { key: 2, old: vec![2], new: vec![8] },
        MapEdit::Insert { key: 7, value: vec![1] },
    ];
    assert_eq!((rows.take(), cells.take()), (row_edits.into(), cell_edits.into()));

    apply(&sheet, json!([{"op": "replace", "path": "/rows/2", "value": [3]}])).unwrap();
    assert_eq!(rows.take(), []);
}

#[test]
fn an_edit_costs_the_same_in_a_collection_of_any_size() {
    let allocations = |len| {
        let sheet = sheet(len);
        let _history = UndoManager::new(&sheet);
        let patch = json!([
            {"op": "test", "path": "/rows/3/0", "value": 3},
            {"op": "replace", "path": "/rows/3/0", "value": 4},
            {"op": "remove", "path": "/queue/0"},
            add("/queue/-", [1]),
            add("/cells/5", [1]),
            {"op": "replace", "path": "/marks/7", "value": "x"},
        ]);
        allocation_counter::measure(|| apply(&sheet, patch).unwrap()).count_total
    };
    let (small, large) = (allocations(20), allocations(20_000));
    assert!(large <= small + 20, "{small} allocations, and then {large}");
}

#[test]
fn a_refused_edit_changes_nothing() {
    let (sheet, (log, writer)) = (sheet(12), logs());
    let (before, _watch) = (json(&sheet), sheet.observe_any_key(move |_, key| writer.push(key.to_string())));
    let error = apply(&sheet, json!([add("/cells/0", [1]), add("/rows/0", [1])])).unwrap_err();
    assert_eq!(error.to_string(), "Sheet.rows: invalid value: unlucky");
    assert_eq!((json(&sheet), log.take()), (before, vec![]));
}

#[test]
fn a_hook_and_a_custom_deserializer_see_the_whole_collection() {
    fn at_most_two<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        Some(Vec::deserialize(deserializer)?)
            .filter(|all| all.len() <= 2)
            .ok_or(serde::de::Error::custom("too many"))
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Pair {
        #[serde(deserialize_with = "at_most_two")]
        items: Vec<u8>,
    }

    let pair = PairRef::new(Pair { items: vec![1, 2] });
    assert!(apply(&pair, json!([add("/items/-", 3)])).unwrap_err().to_string().ends_with("too many"));

    let sheet = sheet(2);
    let _hook = sheet.hook(key_path!(Sheet.rows), |_, rows, next| next(rows.into_iter().rev().collect()));
    apply(&sheet, json!([add("/rows/-", [2])])).unwrap();
    assert_eq!(sheet.rows(), [[2], [1], [0]]);
}

#[test]
fn an_edit_of_a_shared_object_through_each_of_its_paths_is_made_once() {
    let shared = node(1);
    let root = parent_of([shared.clone(), shared.clone()]);
    apply(&root, json!([add("/list/0/tags/0", "x"), add("/list/1/tags/0", "x")])).unwrap();
    assert_eq!(shared.tags(), ["x"]);
}

#[test]
fn paths_to_a_shared_object_must_agree() {
    let (shared, (log, writer)) = (node(1), logs());
    let root = parent_of([shared.clone(), shared.clone()]);
    let _watch = shared.observe_any_key(move |_, key| writer.push(key.to_string()));
    let error = apply(&root, json!([add("/list/0/n", 2), add("/list/1/n", 3)])).unwrap_err();
    assert!(error.to_string().ends_with("Node: two paths to one object disagree about `n`"), "{error}");
    assert!(apply(&root, json!([add("/list/0/tags/0", "x"), add("/list/1/tags/0", "y")])).is_err());
    assert_eq!(log.take(), [""; 0]);
    apply(&root, json!([add("/list/0/n", 2), add("/list/1/tags/0", "y")])).unwrap();
    assert_eq!((shared.n(), shared.tags()), (2, vec!["y".into()]));
}

#[test]
fn a_set_is_patched_by_position() {
    let (sheet, (log, writer)) = (sheet(3), logs());
    let _marks = sheet.observe_edits(key_path!(Sheet.marks), move |_, edit| writer.push(edit.clone()));
    log.take();
    let patch = json!([
        {"op": "remove", "path": "/marks/0"},
        add("/marks/-", "x"),
        add("/marks/0", "2"),
        {"op": "move", "from": "/marks/1", "path": "/marks/-"},
    ]);
    apply(&sheet, patch).unwrap();
    assert_eq!(Vec::from_iter(sheet.marks()), ["1", "2", "x"]);
    let [gone, new] = ["0", "x"].map(|mark| [mark.to_string()].into());
    assert_eq!(log.take(), [SetEdit::Remove { items: gone }, SetEdit::Insert { items: new }]);
}

#[test]
fn a_set_takes_any_number_of_edits() {
    let sheet = sheet(300);
    apply(&sheet, (1..300).map(|_| json!({"op": "remove", "path": "/marks/1"})).collect()).unwrap();
    assert_eq!(Vec::from_iter(sheet.marks()), ["0"]);
}

#[test]
fn an_entry_with_a_key_of_any_textual_type_is_one_edit() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueType, Serialize, Deserialize)]
    enum Day {
        Mon,
        #[serde(rename = "Sun")]
        Tue,
        #[serde(rename = "Tue")]
        Sun,
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Week {
        hours: BTreeMap<Day, u8>,
    }

    let (week, (log, writer)) = (WeekRef::new(Week { hours: BTreeMap::new() }), logs());
    let _hours = week.observe_edits(key_path!(Week.hours), move |_, edit| writer.push(edit.kind()));
    log.take();
    apply(&week, json!([add("/hours/Mon", 1)])).unwrap();
    apply(&week, json!([add("/hours/Sun", 2)])).unwrap();
    assert_eq!(week.hours(), [(Day::Mon, 1), (Day::Tue, 2)].into());
    assert_eq!(log.take(), [ChangeKind::Insertion, ChangeKind::Setting]);
}

#[test]
fn a_manual_collection_is_edited_in_silence() {
    #[derive(Observable, Serialize, Deserialize)]
    struct Log {
        #[observable(manual)]
        lines: Vec<u8>,
    }

    let (log, (heard, writer)) = (LogRef::new(Log { lines: vec![1] }), logs());
    let _lines = log.observe(key_path!(Log.lines), move |_, lines| writer.push(lines.clone()));
    apply(&log, json!([add("/lines/-", 2)])).unwrap();
    log.changing(key_path!(Log.lines), || apply(&log, json!([add("/lines/-", 3)])).unwrap());
    assert_eq!(heard.take(), [[1, 2, 3]]);
}

#[test]
fn very_many_edits_still_apply() {
    let sheet = sheet(1);
    apply(&sheet, (1..3_000).map(|row| add("/rows/-", [row])).collect()).unwrap();
    assert!(sheet.rows().into_iter().flatten().eq(0..3_000));
}

#[test]
fn random_patches_give_what_the_json_patch_crate_gives() {
    for seed in 0..400 {
        let (mut random, sheet) = (fastrand::Rng::with_seed(seed), sheet(4));
        let (mut expected, mut operations, mut receiver) = (json(&sheet), Vec::new(), Receiver::new(&sheet));
        for value in 10..18 {
            let inside = if random.u8(..4) == 0 { "/0" } else { "" };
            let mut path =
                || format!("/{}/{}{inside}", ["rows", "queue", "cells"][random.usize(..3)], random.u8(..6));
            let (path, from, value) =
                (path(), path(), if inside.is_empty() { json!([value]) } else { json!(value) });
            let op = ["add", "remove", "replace", "move", "copy"][random.usize(..5)];
            let operation = match random.u8(..20) {
                0 => json!({"op": "test", "path": "/rows", "value": expected["rows"]}),
                _ => json!({"op": op, "path": path, "from": from, "value": value}),
            };
            let patch = json_patch::Patch::deserialize(json!([operation])).unwrap();
            let mut patched = expected.clone();
            if json_patch::patch(&mut patched, &patch).is_ok() {
                expected = patched;
                operations.push(operation);
            } else {
                assert!(
                    apply(&sheet, operations.iter().cloned().chain([operation]).collect()).is_err(),
                    "seed {seed}"
                );
            }
        }
        apply(&sheet, operations.into()).unwrap();
        receiver.take();
        assert_eq!(json(&sheet), expected, "seed {seed}");
    }
}
