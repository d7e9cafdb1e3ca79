//! Patches out of a graph.

use crate::model::*;
use kvo_core::prelude::*;
use serde::Serialize;
use serde_json::json;
use std::cell::Cell;
use std::collections::HashMap;
use std::thread;

#[test]
fn a_write_or_batch_is_one_patch_of_what_it_changed() {
    let child = node(1);
    let root = parent_of([node(0), child.clone()]);
    let mut receiver = Receiver::new(&root);
    child.set_n(2);
    child.set_n(2);
    root.list_mut().move_item(1, 0);
    batch(|| {
        child.tags_mut().push("x".into());
        root.map_mut().insert("a/b".into(), node(3));
        root.list_mut().remove(1);
    });
    let expected = json!([
        [{"op": "replace", "path": "/list/1/n", "value": 2}],
        [{"op": "move", "from": "/list/1", "path": "/list/0"}],
        [
            {"op": "add", "path": "/map/a~1b", "value": node(3)},
            {"op": "remove", "path": "/list/1"},
            {"op": "add", "path": "/list/0/tags/0", "value": "x"},
        ],
    ]);
    assert_eq!(json(&receiver.take()), expected);
}

#[test]
fn a_shared_child_is_patched_wherever_it_appears() {
    let child = node(1);
    let mut receiver = Receiver::new(&parent_of([child.clone(), child.clone()]));
    child.set_n(2);
    let replace = |path| json!({"op": "replace", "path": path, "value": 2});
    assert_eq!(json(&receiver.take()), json!([[replace("/list/0/n"), replace("/list/1/n")]]));
}

#[test]
fn a_silent_write_arrives_with_the_next_patch() {
    let (root, child) = (node(0), node(1));
    let mut receiver = Receiver::new(&root);
    root.write_silently(|root| root.next = Some(child.clone()));
    child.set_n(2);
    assert_eq!(receiver.take().iter().map(|patch| patch.len()).collect::<Vec<_>>(), [2]);
    (0..2000).for_each(|n| root.write_silently(|root| root.n = n));
    child.set_n(3);
    assert_eq!(json(&receiver.take()), json!([[{"op": "replace", "path": "", "value": root}]]));
}

#[test]
fn a_cycle_gives_an_error_until_it_is_broken() {
    let child = node(1);
    let root = parent_of([child.clone()]);
    let mut receiver = Receiver::new(&root);
    child.set_next(Some(root.clone()));
    child.set_next(None);
    let patches = receiver.take();
    assert!(patches[0].error().unwrap().contains("strong cycle"));
    assert_eq!(json(&patches), json!([[], [{"op": "replace", "path": "", "value": root}]]));
}

#[test]
fn the_deepest_document_is_patched_and_a_deeper_one_is_an_error() {
    let (head, tail) = chain(256);
    let mut receiver = Receiver::new(&head);
    tail.set_n(1);
    tail.set_next(Some(node(0)));
    tail.set_next(None);
    let errors: Vec<_> = receiver.take().iter().map(|patch| patch.error().map(String::from)).collect();
    assert_eq!(errors, [None, Some("objects are nested more than 256 deep".into()), None]);
}

#[test]
fn the_cost_is_that_of_the_change_in_both_directions() {
    thread_local!(static SERIALIZED: Cell<usize> = const { Cell::new(0) });

    #[derive(Clone, PartialEq, serde::Deserialize)]
    struct Counted(u8);

    impl Serialize for Counted {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            SERIALIZED.set(SERIALIZED.get() + 1);
            self.0.serialize(serializer)
        }
    }

    #[derive(Observable, Serialize, serde::Deserialize)]
    struct Big {
        title: u8,
        rows: Vec<(Counted, NodeRef)>,
        by_id: HashMap<u32, Counted>,
        #[serde(serialize_with = "Vec::serialize")]
        adapted: Vec<Counted>,
    }

    let big = BigRef::new(Big {
        title: 0,
        rows: (0..1000).map(|n| (Counted(0), node(n))).collect(),
        by_id: (0..1000).map(|id| (id, Counted(0))).collect(),
        adapted: vec![Counted(0); 1000],
    });
    let (mut receiver, child) = (Receiver::new(&big), big.rows()[500].1.clone());
    let cost = |write: &dyn Fn()| {
        SERIALIZED.set(0);
        write();
        SERIALIZED.get()
    };
    assert_eq!(cost(&|| big.set_title(1)), 0);
    assert_eq!(cost(&|| big.rows_mut().insert(3, (Counted(1), node(0)))), 1);
    assert_eq!(cost(&|| _ = big.by_id_mut().insert(7, Counted(1))), 1);
    assert_eq!(cost(&|| child.set_n(0)), 0);
    assert_eq!(cost(&|| big.adapted_mut().clear()), 0);
    let patch =
        serde_json::from_value(json!([{"op": "replace", "path": "/rows/501/1/n", "value": 9}])).unwrap();
    assert_eq!((cost(&|| big.apply_patch(&patch).unwrap()), child.n()), (1, 9));
    assert_eq!(receiver.take().len(), 6);
}

fn write_at_random(seed: u64, pool: &[NodeRef]) {
    let mut rng = fastrand::Rng::with_seed(seed);
    for n in 0..400 {
        let owner = rng.usize(..pool.len() - 1);
        let (item, child) = (&pool[owner], pool[rng.usize(owner + 1..pool.len())].clone());
        match rng.usize(..6) {
            0 => child.set_n(n),
            1 => item.list_mut().insert(0, child),
            2 => item.list_mut().truncate(1),
            3 => batch(|| (child.tags_mut().insert(0, n.to_string()), item.set_next(Some(child.clone()))).0),
            4 => child.tags_mut().truncate(2),
            _ => item.update_list(|list| list.clear()),
        }
    }
}

#[test]
fn patches_replay_to_the_right_document_under_concurrent_writers() {
    let pool: Vec<_> = (0..4).map(node).collect();
    let mut receiver = Receiver::new(&pool[0]);
    for round in 0..5 {
        let pool = &pool;
        thread::scope(|scope| {
            (0..3).for_each(|n| _ = scope.spawn(move || write_at_random(round * 3 + n, pool)))
        });
        assert!(receiver.take().iter().all(|patch| patch.error().is_none()));
    }
}

#[test]
fn a_local_root_catches_up_with_another_thread() {
    #[derive(Observable, Serialize)]
    #[observable(local)]
    struct Window {
        document: NodeRef,
    }

    let pool: Vec<_> = (0..3).map(node).collect();
    let mut receiver = Receiver::new(&WindowRef::new(Window { document: pool[0].clone() }));
    for writes in [1, 5] {
        thread::scope(|scope| _ = scope.spawn(|| (0..writes).for_each(|seed| write_at_random(seed, &pool))));
        run_pending();
        assert!(!receiver.take().is_empty());
    }
}

#[test]
fn an_object_that_joins_between_will_and_did_has_that_change_patched() {
    #[derive(Observable, Serialize)]
    struct Meter {
        #[observable(manual)]
        reading: u32,
    }

    #[derive(Observable, Serialize)]
    struct House {
        meters: Vec<MeterRef>,
    }

    let (house, meter) = (HouseRef::new(House { meters: vec![] }), MeterRef::new(Meter { reading: 0 }));
    let mut receiver = Receiver::new(&house);
    meter.changing(key_path!(Meter.reading), || {
        house.meters_mut().push(meter.clone());
        meter.set_reading(1);
    });
    let expected = json!([
        [{"op": "add", "path": "/meters/0", "value": {"reading": 0}}],
        [{"op": "replace", "path": "/meters/0/reading", "value": 1}],
    ]);
    assert_eq!(json(&receiver.take()), expected);
}
