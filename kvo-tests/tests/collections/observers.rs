//! How edits reach each kind of observer.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Logs each change as `prior Removal 0..1 abc -`, with a dash for what it does not carry.
fn describe(shelf: &ShelfRef, options: Options) -> Log<String> {
    let log = Log::new();
    let writer = log.clone();
    let observation = shelf.add_observer(key_path!(Shelf.items), options, move |_, change| {
        let text = |items: Option<&Vec<char>>| items.map_or("-".into(), String::from_iter);
        let indexes = change.indexes().map_or("-".into(), |range| format!("{range:?}"));
        let (prior, kind) = (if change.is_prior() { "prior " } else { "" }, change.kind());
        writer.push(format!(
            "{prior}{kind:?} {indexes} {} {}",
            text(change.old_value()),
            text(change.new_value())
        ));
    });
    observation.detach();
    log
}

#[test]
fn kind_and_indexes_arrive_with_no_options() {
    let shelf = shelf("abc");
    let log = describe(&shelf, Options::empty());
    shelf.items_mut().insert(1, 'x');
    shelf.items_mut().drain(2..);
    shelf.items_mut().set(1, 'z');
    shelf.items_mut().move_item(1, 0);
    assert_eq!(
        log.take(),
        ["Insertion 1..2 - -", "Removal 2..4 - -", "Replacement 1..2 - -", "Replacement 0..2 - -"]
    );
}

#[test]
fn every_option_works_with_edits() {
    let shelf = shelf("abc");
    let log = describe(&shelf, Options::OLD | Options::NEW | Options::INITIAL | Options::PRIOR);
    shelf.items_mut().push('d');
    shelf.items_mut().remove(0);
    assert_eq!(
        log.take(),
        [
            "Setting - - abc",
            "prior Insertion 3..4 abc -",
            "Insertion 3..4 abc abcd",
            "prior Removal 0..1 abcd -",
            "Removal 0..1 abcd bcd",
        ]
    );
}

#[test]
fn several_edits_in_one_write_or_batch_are_one_change() {
    let shelf = shelf("abc");
    let (log, edits) = (describe(&shelf, Options::OLD | Options::NEW), edits(&shelf, key_path!(Shelf.items)));
    shelf.items_mut().retain(|item| *item == 'b');
    batch(|| "xy".chars().for_each(|item| shelf.items_mut().push(item)));
    assert_eq!(log.take(), ["Setting - abc b", "Setting - b bxy"]);
    assert_eq!(edits.take(), [remove(2, "c"), remove(0, "a"), insert(1, "x"), insert(2, "y")]);
}

#[test]
fn a_silent_edit_is_unheard_and_shows_in_the_next_old_value() {
    let shelf = shelf("abc");
    let log = describe(&shelf, Options::OLD | Options::NEW);
    shelf.write_silently(|shelf| shelf.items.push('s'));
    assert_eq!(log.take(), [""; 0]);
    shelf.set_items(vec!['k']);
    assert_eq!(log.take(), ["Setting - abcs k"]);
}

#[test]
fn a_mirror_is_reset_before_the_first_edit_after_a_silent_write() {
    let shelf = shelf("a");
    let log = edits(&shelf, key_path!(Shelf.items));
    shelf.write_silently(|shelf| shelf.items.push('s'));
    shelf.items_mut().push('t');
    assert_eq!(log.take(), [ListEdit::Reset { items: vec!['a', 's'] }, insert(2, "t")]);
}

#[test]
fn a_computed_key_over_a_list_is_set_not_edited() {
    let shelf = shelf("abc");
    let log = Log::new();
    let writer = log.clone();
    let _size = shelf.add_observer(key_path!(Shelf.size), Options::OLD | Options::NEW, move |_, change| {
        writer.push((
            change.kind(),
            change.indexes(),
            change.old_value().copied(),
            change.new_value().copied(),
        ));
    });
    shelf.items_mut().push('d');
    assert_eq!(log.take(), [(ChangeKind::Setting, None, Some(3), Some(4))]);
}

#[test]
fn edits_survive_at_the_end_of_a_path() {
    let (root, first) = (shelf(""), shelf("abc"));
    root.set_next(Some(first.clone()));
    let log = edits(&root, key_path!(Shelf.next.items));
    first.items_mut().push('d');
    root.set_next(Some(shelf("x")));
    first.items_mut().push('e');
    root.set_next(None);
    assert_eq!(
        log.take(),
        [insert(3, "d"), ListEdit::Reset { items: vec!['x'] }, ListEdit::Reset { items: vec![] }]
    );
}

#[test]
fn a_mirror_needs_no_type_annotation() {
    let shelf = shelf("ab");
    let log = Log::new();
    let (writer, mut mirror) = (log.clone(), Vec::new());
    let _edits = shelf.observe_edits(key_path!(Shelf.queue), move |_, edit| {
        edit.apply_to(&mut mirror);
        writer.push(String::from_iter(&mirror));
    });
    shelf.queue_mut().push_front('c');
    assert_eq!(log.take(), ["ab", "cab"]);
}

#[test]
fn an_edit_made_by_an_observer_is_heard_after_the_one_that_caused_it() {
    let shelf = shelf("");
    let _echo = shelf.observe_edits(key_path!(Shelf.items), |shelf, edit| {
        if *edit == insert(0, "a") {
            shelf.items_mut().push('b');
        }
    });
    let log = edits(&shelf, key_path!(Shelf.items));
    shelf.items_mut().push('a');
    assert_eq!(log.take(), [insert(0, "a"), insert(1, "b")]);
}

#[test]
fn a_rows_observer_stays_with_its_row_when_the_list_is_reordered() {
    let (team, rows) = team([70, 80, 90]);
    let logs = rows.each_ref().map(|row| changes(row, key_path!(Person.age)));
    team.members_mut().reverse();
    team.members()[2].set_age(71);
    assert_eq!(logs.map(|log| log.take()), [vec![(70, 71)], vec![], vec![]]);
}

#[test]
fn a_refused_edit_is_undone_and_unheard() {
    #[derive(Observable)]
    struct Hand {
        #[observable(validate = |_, cards| ascending(cards))]
        cards: Vec<char>,
    }
    fn ascending(cards: &[char]) -> Result<(), &'static str> {
        if cards.len() > 2 && cards.is_sorted() { Ok(()) } else { Err("too few, or out of order") }
    }
    let hand = HandRef::new(Hand { cards: vec!['a', 'b', 'c'] });
    let (log, cards) = (edits(&hand, key_path!(Hand.cards)), hand.cards_mut());
    let refused =
        [cards.push('a'), cards.move_item(0, 2), cards.swap(0, 1), cards.retain(|card| *card == 'b')];
    assert!(
        refused.iter().all(|result| result.as_ref().is_err_and(|e| e.to_string().contains("out of order")))
    );
    cards.push('d').unwrap();
    assert_eq!(cards.remove(0).unwrap(), 'a');
    assert_eq!((log.take(), hand.cards()), (vec![insert(3, "d"), remove(0, "a")], vec!['b', 'c', 'd']));
}

#[test]
fn what_an_edit_removes_is_dropped_outside_the_lock() {
    #[derive(Clone)]
    struct Reporter(WeakRef<BinRef>, Log<usize>);
    impl Drop for Reporter {
        fn drop(&mut self) {
            self.0.upgrade().inspect(|bin| self.1.push(bin.list_mut().len() + bin.map_mut().len()));
        }
    }
    #[derive(Observable, Default)]
    struct Bin {
        list: Vec<Reporter>,
        map: BTreeMap<u8, Reporter>,
    }
    let (bin, log) = (BinRef::new(Bin::default()), Log::new());
    let reporter = || Reporter(bin.downgrade(), log.clone());
    bin.list_mut().extend([reporter(), reporter(), reporter()]);
    bin.list_mut().truncate(2);
    bin.list_mut().resize(1, reporter());
    bin.list_mut().retain(|_| false);
    assert_eq!(log.take(), [2, 1, 1, 0]);
    bin.map_mut().extend([(1, reporter()), (2, reporter()), (1, reporter())]);
    bin.map_mut().retain(|key, _| *key == 1);
    bin.map_mut().clear();
    assert_eq!(log.take(), [2, 1, 0]);
}

#[test]
fn a_mirror_keeps_up_with_several_threads() {
    let (shelf, mirror) = (shelf(""), Arc::new(Mutex::new(Vec::new())));
    let shared = mirror.clone();
    let _edits = shelf
        .observe_edits(key_path!(Shelf.items), move |_, edit| edit.apply_to(&mut *shared.lock().unwrap()));
    std::thread::scope(|scope| {
        for letter in ['a', 'b', 'c'] {
            let shelf = &shelf;
            scope.spawn(move || {
                for _ in 0..200 {
                    shelf.items_mut().extend([letter, '-']);
                    shelf.items_mut().swap_remove(0);
                }
            });
        }
    });
    assert_eq!((shelf.items().len(), shelf.items()), (600, mirror.lock().unwrap().clone()));
}
