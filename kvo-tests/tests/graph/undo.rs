//! Undo and redo.

use crate::model::*;
use kvo_core::prelude::*;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

#[test]
fn each_write_or_batch_is_one_step() {
    let root = parent_of([node(1)]);
    let (history, child) = (UndoManager::new(&root), root.list()[0].clone());
    root.set_n(1);
    batch(|| {
        child.set_n(2);
        root.set_n(3);
    });
    let state = |moved| (moved, root.n(), child.n());
    let undone = [(); 3].map(|()| state(history.undo()));
    assert_eq!(undone, [(true, 1, 1), (true, 0, 1), (false, 0, 1)]);
    let redone = [(); 3].map(|()| state(history.redo()));
    assert_eq!(redone, [(true, 1, 1), (true, 3, 2), (false, 3, 2)]);
}

#[test]
fn a_step_includes_what_observers_and_effects_wrote() {
    let (double, triple) = (node(0), node(0));
    let root = parent_of([double.clone(), triple.clone()]);
    let _double = root.observe(key_path!(Node.n), |root, n| root.list()[0].set_n(n * 2));
    let (source, target) = (root.clone(), triple.clone());
    let _triple = effect(move || target.set_n(source.n() * 3));
    let history = UndoManager::new(&root);
    root.set_n(1);
    assert!(history.undo());
    assert_eq!(([root.n(), double.n(), triple.n()], history.can_undo()), ([0, 0, 0], false));
    assert!(history.redo());
    assert_eq!([root.n(), double.n(), triple.n()], [1, 2, 3]);
}

#[test]
fn can_undo_and_can_redo_are_observable() {
    let root = node(0);
    let history = UndoManager::new(&root);
    let ((log, writer), state) = (logs(), history.state().clone());
    let _menu = effect(move || writer.push((state.can_undo(), state.can_redo())));
    root.set_n(1);
    root.set_n(2);
    history.undo();
    history.undo();
    root.set_n(3);
    history.clear();
    let (no, yes) = (false, true);
    assert_eq!(log.take(), [(no, no), (yes, no), (yes, yes), (no, yes), (yes, no), (no, no)]);
}

#[test]
fn observers_hear_an_undone_edit_as_an_edit() {
    let root = node(0);
    let history = UndoManager::new(&root);
    root.tags_mut().push("a".into());
    let ((edits, edit_writer), (values, value_writer)) = (logs(), logs());
    let _edits = root.observe_edits(key_path!(Node.tags), move |_, edit| edit_writer.push(edit.clone()));
    let _values = root.observe(key_path!(Node.tags), move |_, tags| value_writer.push(tags.len()));
    edits.take();
    history.undo();
    history.redo();
    let items = || ["a".to_string()].into();
    let expected =
        [ListEdit::Remove { index: 0, items: items() }, ListEdit::Insert { index: 0, items: items() }];
    assert_eq!((edits.take(), values.take()), (expected.to_vec(), vec![0, 1]));
}

#[test]
fn a_removed_object_returns_as_itself_and_as_it_was() {
    let (child, archive) = (node(1), node(0));
    let root = parent_of([child.clone(), archive.clone()]);
    let (history, first) = (UndoManager::new(&root), json(&root));
    root.list_mut().remove(0);
    child.set_n(2);
    archive.list_mut().push(child.clone());
    let last = json(&root);
    assert_eq!([(); 3].map(|()| history.undo()), [true, true, false]);
    assert_eq!((json(&root), &root.list()[0]), (first, &child));
    while history.redo() {}
    assert_eq!(json(&root), last);
}

#[test]
fn the_history_is_bounded_and_frees_what_it_forgets() {
    let root = parent_of([node(1)]);
    let (history, child) = (UndoManager::with_limit(&root, 2), root.list()[0].downgrade());
    root.list_mut().clear();
    root.set_n(1);
    assert!(child.upgrade().is_some());
    root.set_n(2);
    assert_eq!(child.upgrade(), None);
    assert_eq!(([(); 3].map(|()| history.undo()), root.n()), ([true, true, false], 0));
}

#[test]
fn the_root_is_held_weakly() {
    let root = node(0);
    let (history, weak) = (UndoManager::new(&root), root.downgrade());
    root.set_n(1);
    drop(root);
    assert_eq!((weak.upgrade(), history.can_undo(), history.undo()), (None, false, false));
}

#[test]
fn undo_works_inside_an_observer_or_a_batch() {
    let (root, button) = (node(0), node(0));
    let history = Arc::new(UndoManager::new(&root));
    (1..=3).for_each(|n| root.set_n(n));
    let clicked = history.clone();
    let _click = button.observe(key_path!(Node.n), move |_, _| assert!(clicked.undo()));
    button.set_n(1);
    assert_eq!(root.n(), 2);
    batch(|| while history.undo() {});
    assert_eq!((root.n(), history.can_undo()), (0, false));
    assert_eq!([(); 4].map(|()| (history.redo(), root.n())), [(true, 1), (true, 2), (true, 3), (false, 3)]);
}

#[test]
fn private_validated_manual_and_transformed_fields_are_put_back_exactly() {
    #[derive(Clone, Observable)]
    pub struct Span {
        #[observable(validate = |span: &Span, lo: &i32| if *lo <= span.hi { Ok(()) } else { Err("lo > hi") })]
        lo: i32,
        hi: i32,
        #[observable(set = |_, n| n * 2)]
        doubled: i32,
        #[observable(manual)]
        manual: i32,
    }

    let span = SpanRef::new(Span { lo: 10, hi: 20, doubled: 1, manual: 0 });
    let history = UndoManager::new(&span);
    let (log, writer) = logs();
    let _watch = span.observe(key_path!(Span.manual), move |_, n| writer.push(*n));
    span.update(|span| (span.lo, span.hi, span.doubled) = (0, 5, 2)).unwrap();
    span.changing(key_path!(Span.manual), || span.set_manual(1));
    let state = || span.read(|span| [span.lo, span.hi, span.doubled, span.manual]);
    while history.undo() {}
    assert_eq!(state(), [10, 20, 1, 0]);
    while history.redo() {}
    assert_eq!((state(), log.take()), ([0, 5, 4, 1], vec![1, 0, 1]));
}

#[test]
fn an_edit_that_a_silent_write_displaced_is_passed_over() {
    let root = node(0);
    let history = UndoManager::new(&root);
    root.set_n(1);
    root.tags_mut().push("a".into());
    root.write_silently(|root| root.tags.clear());
    while history.undo() {}
    assert_eq!(json(&root), json(&node(0)));
}

#[test]
fn an_undone_edit_names_the_items_that_it_really_removes() {
    #[derive(Default, Observable)]
    struct Bag {
        list: Vec<u8>,
        map: std::collections::BTreeMap<u8, u8>,
        set: std::collections::BTreeSet<u8>,
    }

    let (bag, (log, writer)) = (BagRef::new(Bag::default()), logs());
    let history = UndoManager::new(&bag);
    batch(|| {
        bag.list_mut().push(1);
        bag.map_mut().insert(0, 1);
        bag.set_mut().extend([1, 2]);
    });
    let [lists, maps, sets] = [(); 3].map(|()| writer.clone());
    let _watches = [
        bag.observe_edits(key_path!(Bag.list), move |_, edit| lists.push(format!("{edit:?}"))),
        bag.observe_edits(key_path!(Bag.map), move |_, edit| maps.push(format!("{edit:?}"))),
        bag.observe_edits(key_path!(Bag.set), move |_, edit| sets.push(format!("{edit:?}"))),
    ];
    log.take();
    // The history has not heard of these writes when it undoes the earlier ones.
    batch(|| {
        bag.list_mut().set(0, 7);
        bag.map_mut().insert(0, 7);
        bag.set_mut().remove(&1);
        history.undo();
    });
    let edits = [
        "Replace { index: 0, old: [1], new: [7] }",
        "Remove { index: 0, items: [7] }",
        "Update { key: 0, old: 1, new: 7 }",
        "Remove { key: 0, value: 7 }",
        "Remove { items: [1] }",
        "Remove { items: [2] }",
    ];
    assert_eq!(log.take(), edits);
}

#[test]
fn a_local_graph_may_hold_values_that_are_not_send() {
    #[derive(Observable)]
    #[observable(local)]
    struct Sheet {
        text: Rc<str>,
        shared: NodeRef,
    }

    let sheet = SheetRef::new(Sheet { text: "a".into(), shared: node(0) });
    let history = UndoManager::new(&sheet);
    sheet.set_text("b".into());
    sheet.shared().set_n(1);
    while history.undo() {}
    assert_eq!((&*sheet.text(), sheet.shared().n()), ("a", 0));
}

#[test]
fn what_several_threads_wrote_is_undone_in_order() {
    let root = parent_of([node(0)]);
    let (history, first) = (UndoManager::with_limit(&root, usize::MAX), json(&root));
    thread::scope(|scope| {
        for thread in 0..3 {
            let (root, child) = (&root, root.list()[0].clone());
            scope.spawn(move || {
                for n in 0..300 {
                    child.tags_mut().insert(0, format!("{thread} {n}"));
                    batch(|| (root.set_n(n), child.tags_mut().truncate(5)));
                }
            });
        }
    });
    let last = json(&root);
    while history.undo() {}
    assert_eq!(json(&root), first);
    while history.redo() {}
    assert_eq!(json(&root), last);
}

#[derive(Observable)]
#[observable(local)]
struct Window {
    title: u8,
    document: NodeRef,
}

#[test]
fn a_key_that_another_thread_keeps_setting_waits_with_one_old_value() {
    let (document, first) = (node(0), node(1));
    document.set_next(Some(first.clone()));
    let window = WindowRef::new(Window { title: 0, document: document.clone() });
    let history = UndoManager::new(&window);
    let replace = |n| {
        document.set_next(Some(node(n)));
        document.next().unwrap().downgrade()
    };
    for round in [100, 200] {
        let nodes =
            thread::scope(|scope| scope.spawn(|| Vec::from_iter((round..round + 100).map(replace))).join());
        let alive = Vec::from_iter(nodes.unwrap().iter().filter_map(|node| Some(node.upgrade()?.n())));
        assert_eq!(alive, [round + 99]);
        run_pending();
    }
    document.next().unwrap().set_n(7);
    let state = |moved| (moved, document.next().unwrap().n());
    assert_eq!([(); 4].map(|()| state(history.undo())), [(true, 299), (true, 199), (true, 1), (false, 1)]);
    assert_eq!([(); 3].map(|()| state(history.redo())), [(true, 199), (true, 299), (true, 7)]);
}

#[test]
fn any_mix_of_settings_and_edits_from_another_thread_is_undone_and_redone() {
    for seed in 0..100 {
        let (mut rng, document) = (fastrand::Rng::with_seed(seed), parent_of([node(0)]));
        let window = WindowRef::new(Window { title: 0, document: document.clone() });
        let (history, first) = (UndoManager::new(&window), json(&document));
        let mut write = || match rng.u8(..4) {
            0 => document.set_list(vec![node(rng.i32(..)), node(rng.i32(..))]),
            1 => document.list_mut().push(node(rng.i32(..))),
            2 => document.list_mut().truncate(1),
            _ => document.set_n(rng.i32(..)),
        };
        for round in 0..6 {
            thread::scope(|scope| _ = scope.spawn(|| (0..5).for_each(|_| write())));
            if round % 2 == 0 { write() } else { _ = run_pending() }
        }
        let last = json(&document);
        while history.undo() {}
        assert_eq!(json(&document), first, "seed {seed}");
        while history.redo() {}
        assert_eq!(json(&document), last, "seed {seed}");
    }
}

#[test]
fn a_local_root_keeps_its_history_however_far_it_falls_behind() {
    let document = node(0);
    let window = WindowRef::new(Window { title: 0, document: document.clone() });
    let history = UndoManager::new(&window);
    window.set_title(1);
    let import = || (0..1000).for_each(|n| document.list_mut().push(node(n)));
    thread::scope(|scope| _ = scope.spawn(import));
    run_pending();
    let last = json(&document);
    while history.undo() {}
    assert_eq!((window.title(), document.list()), (0, vec![]));
    while history.redo() {}
    assert_eq!((window.title(), json(&document)), (1, last));
}
