//! One observer for everything that a root reaches.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

const NOTHING: [&str; 0] = [];

type Observer<H> = Box<dyn FnMut(&H, &DeepChange<'_>) + Send>;

fn paths<H: Handle>(root: &H) -> (Log<String>, Observation)
where
    Observer<H>: kvo_core::SendIf<H::Kind>,
{
    let (log, writer) = logs();
    let f: Observer<H> = Box::new(move |_, change| writer.push(change.path()));
    (log, root.observe_deep(f))
}

#[test]
fn each_change_is_told_with_its_path() {
    let (root, a, b, c) = (node(0), node(1), node(2), node(3));
    let (log, _watch) = paths(&root);
    root.set_next(Some(a.clone()));
    a.list_mut().extend([node(9), b.clone()]);
    b.map_mut().insert("tea".into(), c.clone());
    c.tags_mut().push("x".into());
    assert_eq!(log.take(), ["next", "next.list", "next.list.1.map", "next.list.1.map.tea.tags"]);
}

#[test]
fn a_change_says_what_happened_and_where() {
    let (root, child) = (node(0), node(1));
    root.map_mut().insert("a.b".into(), child.clone());
    let (log, writer) = logs();
    let _watch = root.observe_deep(move |_, change| {
        writer.push((
            change.segments(),
            change.object().clone(),
            change.key(),
            change.kind(),
            change.indexes(),
        ));
    });
    child.tags_mut().push("x".into());
    batch(|| (0..2).for_each(|_| child.tags_mut().push("y".into())));
    let told = |kind, indexes| {
        (["map", "a.b", "tags"].map(String::from).to_vec(), child.clone().into(), "tags", kind, indexes)
    };
    assert_eq!(log.take(), [told(ChangeKind::Insertion, Some(0..1)), told(ChangeKind::Setting, None)]);
}

#[test]
fn paths_follow_moves_and_are_those_at_the_end_of_a_batch() {
    let (a, b) = (node(1), node(2));
    let root = parent_of([a.clone(), b.clone()]);
    let (log, _watch) = paths(&root);
    batch(|| {
        a.set_n(5);
        root.list_mut().insert(0, node(3));
    });
    batch(|| {
        b.set_n(6);
        a.set_next(Some(root.list_mut().remove(2)));
    });
    assert_eq!(log.take(), ["list.1.n", "list", "list.1.next.n", "list", "list.1.next"]);
}

#[test]
fn a_shared_child_is_told_once_and_a_back_link_is_ignored() {
    let (shared, outside) = (node(1), node(2));
    let root = parent_of([parent_of([shared.clone()]), parent_of([shared.clone()])]);
    shared.set_parent(outside.downgrade());
    let (log, _watch) = paths(&root);
    shared.set_n(2);
    outside.set_n(3);
    root.list()[0].list_mut().clear();
    shared.set_n(3);
    assert_eq!(log.take(), ["list.0.list.0.n", "list.0.list", "list.1.list.0.n"]);
}

#[test]
fn a_detached_cycle_is_let_go() {
    let (a, b) = (node(1), node(2));
    let root = parent_of([a.clone()]);
    a.set_next(Some(b.clone()));
    b.set_list(vec![a.clone(), root.clone()]);
    let (log, _watch) = paths(&root);
    b.set_n(3);
    root.list_mut().clear();
    b.set_list(vec![]);
    assert_eq!(log.take(), ["list.0.next.n", "list"]);
    assert_eq!([&root, &a, &b].map(is_observed), [true, false, false]);
}

#[test]
fn the_observer_holds_nothing_alive_and_leaves_nothing_behind() {
    let child = node(1);
    let root = parent_of([child.clone()]);
    drop(paths(&root));
    assert_eq!([&root, &child].map(is_observed), [false, false]);
    let (_, watch) = paths(&root);
    drop(root);
    assert_eq!((watch.is_active(), is_observed(&child)), (false, false));
}

#[test]
fn private_fields_of_a_public_struct_stay_private() {
    #[derive(Observable)]
    pub struct Vault {
        pub label: u8,
        pin: u8,
        inner: NodeRef,
    }

    let vault = VaultRef::new(Vault { label: 0, pin: 0, inner: node(0) });
    let (log, _watch) = paths(&vault);
    vault.set_pin(1);
    vault.inner().set_n(1);
    vault.set_label(1);
    assert_eq!(log.take(), ["label"]);
}

#[test]
fn sets_and_nested_collections_are_followed() {
    #[derive(Observable)]
    struct Grid {
        rows: Vec<Vec<NodeRef>>,
        picked: HashSet<NodeRef>,
    }

    let (cell, member) = (node(1), node(2));
    let grid = GridRef::new(Grid { rows: vec![vec![node(0), cell.clone()]], picked: HashSet::new() });
    let (log, _watch) = paths(&grid);
    grid.rows_mut().insert(0, vec![]);
    cell.set_n(2);
    grid.picked_mut().insert(member.clone());
    member.set_n(3);
    grid.picked_mut().remove(&member);
    member.set_n(4);
    assert_eq!(log.take(), ["rows", "rows.1.1.n", "picked", "picked.n", "picked"]);
}

#[test]
fn a_silent_write_is_followed_but_not_told() {
    let (root, child) = (node(0), node(1));
    let (log, _watch) = paths(&root);
    root.write_silently(|root| root.list.push(child.clone()));
    assert_eq!(log.take(), NOTHING);
    child.set_n(2);
    assert_eq!(log.take(), ["list.0.n"]);
}

#[test]
fn the_observer_may_write_and_may_panic() {
    let root = parent_of([node(1)]);
    let (log, writer) = logs();
    let _watch = root.observe_deep(move |root, change| {
        writer.push(change.path());
        match change.key() {
            "tags" => panic!("tags"),
            "n" => root.list_mut().clear(),
            _ => {}
        }
    });
    let write = || {
        root.tags_mut().push("x".into());
        root.list()[0].set_n(2);
    };
    assert!(catch_unwind(AssertUnwindSafe(|| batch(write))).is_err());
    assert_eq!(log.take(), ["tags", "list.0.n", "list"]);
}

#[test]
fn a_local_root_hears_other_threads_when_it_runs_what_is_pending() {
    #[derive(Observable)]
    #[observable(local)]
    struct Window {
        document: NodeRef,
    }

    let (document, child) = (node(0), node(1));
    let window = WindowRef::new(Window { document: document.clone() });
    let (log, _watch) = paths(&window);
    let push = |count| {
        thread::scope(|s| drop(s.spawn(|| (0..count).for_each(|n| document.list_mut().insert(0, node(n))))))
    };
    document.list_mut().push(child.clone());
    push(1);
    assert_eq!(log.take(), ["document.list"]);
    run_pending();
    assert_eq!(log.take(), ["document.list"]);
    push(1000);
    run_pending();
    child.set_n(2);
    assert_eq!(log.take().last().unwrap(), "document.list.1001.n");
}

#[test]
fn a_very_long_chain_is_followed_and_let_go() {
    let (head, tail) = chain(100_000);
    let (log, _watch) = paths(&head);
    tail.set_n(1);
    assert_eq!(log.take(), ["next.".repeat(99_999) + "n"]);
    head.set_next(None);
    assert!(!is_observed(&tail));
}

#[test]
fn threads_that_rewire_and_write_leave_every_path_right() {
    let pool: Vec<_> = (0..8).map(node).collect();
    let root = node(0);
    let (log, _watch) = paths(&root);
    thread::scope(|scope| {
        for (seed, half) in (0..).zip(pool.chunks(4)) {
            let root = &root;
            scope.spawn(move || {
                let mut rng = fastrand::Rng::with_seed(seed);
                for _ in 0..300 {
                    let child = &half[rng.usize(..4)];
                    root.list_mut().retain(|other| other != child);
                    child.list_mut().insert(0, node(0));
                    root.list_mut().insert(0, child.clone());
                    child.list_mut().truncate(3);
                }
            });
        }
    });
    log.take();
    for (index, child) in root.list().iter().enumerate() {
        child.list()[2].set_n(1);
        assert_eq!(log.take(), [format!("list.{index}.list.2.n")]);
    }
}

#[test]
fn writes_that_race_with_the_registration_do_not_make_every_field_look_changed() {
    /// Has another thread write to the logged objects the first time that a graph looks into it.
    #[derive(Clone)]
    struct Interrupt(Log<NodeRef>);

    impl ValueType for Interrupt {
        fn to_value(&self) -> Value {
            for written in self.0.take() {
                let write = move || (written.set_n(1), written.set_next(Some(node(2))));
                thread::spawn(write).join().unwrap();
            }
            Value::Null
        }

        fn from_value(_: &Value) -> Result<Self, Error> {
            Err(ErrorKind::ReadOnly.into())
        }
    }

    #[derive(Observable)]
    struct Trap {
        interrupt: Interrupt,
    }

    #[derive(Observable)]
    struct Root {
        early: NodeRef,
        late: TrapRef,
    }

    let (early, (victims, trigger)) = (node(0), logs());
    victims.push(early.clone());
    let late = TrapRef::new(Trap { interrupt: Interrupt(trigger) });
    let root = RootRef::new(Root { early: early.clone(), late });
    let (log, _watch) = paths(&root);
    assert_eq!(log.take(), ["early.next"]);
    early.next().unwrap().set_n(3);
    assert_eq!(log.take(), ["early.next.n"]);
}
