//! The edits that each list method makes.

use crate::model::*;
use kvo_core::prelude::*;

fn letters(shelf: &ShelfRef) -> String {
    shelf.items().into_iter().collect()
}

#[test]
fn insertions_name_their_index_and_items() {
    let shelf = shelf("abc");
    let log = edits(&shelf, key_path!(Shelf.items));
    shelf.items_mut().insert(1, 'x');
    shelf.items_mut().push('y');
    shelf.items_mut().extend("pq".chars());
    shelf.items_mut().extend_from_slice(&['r']);
    shelf.items_mut().resize(10, '.');
    assert_eq!(
        log.take(),
        [insert(1, "x"), insert(4, "y"), insert(5, "pq"), insert(7, "r"), insert(8, "..")]
    );
    assert_eq!((letters(&shelf).as_str(), shelf.items_mut().len()), ("axbcypqr..", 10));
}

#[test]
fn removals_carry_and_return_what_left() {
    let shelf = shelf("abcdefgh");
    let (log, items) = (edits(&shelf, key_path!(Shelf.items)), shelf.items_mut());
    assert_eq!((items.remove(0), items.pop(), items.drain(1..=2)), ('a', Some('h'), vec!['c', 'd']));
    items.truncate(3);
    items.clear();
    assert_eq!(
        log.take(),
        [remove(0, "a"), remove(6, "h"), remove(1, "cd"), remove(3, "g"), remove(0, "bef")]
    );
    assert!(items.is_empty());
}

#[test]
fn replacements_carry_both_sides() {
    let shelf = shelf("abcd");
    let (log, items) = (edits(&shelf, key_path!(Shelf.items)), shelf.items_mut());
    assert_eq!(items.set(1, 'z'), 'b');
    assert_eq!(items.update(0, |item| std::mem::replace(item, 'A')), 'a');
    assert_eq!(items.splice(1..3, "123".chars()), ['z', 'c']);
    assert_eq!(log.take(), [replace(1, "b", "z"), replace(0, "a", "A"), replace(1, "zc", "123")]);
    assert_eq!(items.swap_remove(0), 'A');
    assert_eq!(log.take(), [remove(4, "d"), replace(0, "A", "d")]);
    assert_eq!(letters(&shelf), "d123");
}

#[test]
fn reordering_names_only_the_part_that_moved() {
    let shelf = shelf("adcbe");
    let (log, items) = (edits(&shelf, key_path!(Shelf.items)), shelf.items_mut());
    items.sort();
    items.move_item(0, 3);
    items.swap(0, 4);
    items.reverse();
    let moved = ListEdit::Move { from: 0, to: 3 };
    let swapped = [replace(0, "b", "e"), replace(4, "e", "b")];
    assert_eq!(
        log.take(),
        [&[replace(1, "dcb", "bcd"), moved][..], &swapped, &[replace(0, "ecdab", "badce")]].concat()
    );
}

#[test]
fn sorting_keeps_equal_elements_in_order() {
    let shelf = shelf("bBaA");
    shelf.items_mut().sort_by_key(char::to_ascii_lowercase);
    assert_eq!(letters(&shelf), "aAbB");
}

#[test]
fn a_queue_is_edited_at_both_ends() {
    let shelf = shelf("bc");
    let (log, queue) = (edits(&shelf, key_path!(Shelf.queue)), shelf.queue_mut());
    queue.push_front('a');
    queue.push_back('d');
    assert_eq!(
        [queue.pop_front(), queue.pop_back(), queue.remove(1), queue.remove(1)],
        [Some('a'), Some('d'), Some('c'), None]
    );
    assert_eq!(log.take(), [insert(0, "a"), insert(3, "d"), remove(0, "a"), remove(2, "d"), remove(1, "c")]);
}

#[test]
fn a_scattered_removal_uses_the_positions_before_it() {
    let shelf = shelf("xaybcc");
    let log = edits(&shelf, key_path!(Shelf.items));
    shelf.items_mut().retain(|item| !"ac".contains(*item));
    assert_eq!(log.take(), [remove(4, "cc"), remove(1, "a")]);
    assert_eq!(letters(&shelf), "xyb");
}

#[test]
fn a_removal_in_very_many_runs_is_one_replacement() {
    let shelf = shelf(&"ab".repeat(100));
    let log = edits(&shelf, key_path!(Shelf.items));
    shelf.items_mut().retain(|item| *item == 'a');
    assert_eq!(log.take(), [replace(1, &"ab".repeat(100)[1..], &"a".repeat(99))]);
}

#[test]
fn a_call_that_changes_nothing_notifies_nobody() {
    let shelf = shelf("abc");
    let (log, items) = (changes(&shelf, key_path!(Shelf.items)), shelf.items_mut());
    items.extend([]);
    items.truncate(3);
    items.resize(3, 'x');
    items.drain(1..1);
    items.retain(|_| true);
    items.dedup();
    items.sort();
    items.swap(1, 1);
    items.move_item(2, 2);
    assert_eq!(log.take(), []);

    shelf.set_items(Vec::new());
    log.take();
    items.clear();
    items.reverse();
    assert_eq!((items.pop(), log.take()), (None, vec![]));
}

#[test]
fn a_bad_index_panics_and_leaves_the_key_working() {
    let shelf = shelf("abc");
    let (log, items) = (edits(&shelf, key_path!(Shelf.items)), shelf.items_mut());
    let out_of_bounds = "index 3 is out of bounds for a list of length 3";
    assert_eq!(panic_of(|| items.remove(3)), out_of_bounds);
    assert_eq!(panic_of(|| items.swap_remove(3)), out_of_bounds);
    assert_eq!(panic_of(|| items.set(3, 'x')), out_of_bounds);
    assert_eq!(panic_of(|| items.update(3, |_| ())), out_of_bounds);
    assert_eq!(panic_of(|| items.swap(0, 3)), out_of_bounds);
    assert_eq!(panic_of(|| items.move_item(3, 0)), out_of_bounds);
    assert_eq!(panic_of(|| items.insert(4, 'x')), "cannot insert at index 4 of a list of length 3");
    assert_eq!(panic_of(|| items.drain(2..=3)), "range 2..4 is not within a list of length 3");
    items.push('d');
    assert_eq!((log.take(), letters(&shelf)), (vec![insert(3, "d")], "abcd".into()));
}

#[test]
fn an_update_that_panics_still_reports_what_it_changed() {
    let shelf = shelf("abc");
    let log = edits(&shelf, key_path!(Shelf.items));
    let halfway = |item: &mut char| {
        *item = 'x';
        panic!("halfway")
    };
    assert_eq!(panic_of(|| shelf.items_mut().update(1, halfway)), "halfway");
    assert_eq!((log.take(), letters(&shelf)), (vec![replace(1, "b", "x")], "axc".into()));
}

#[test]
fn a_predicate_or_comparison_that_panics_changes_nothing() {
    let shelf = shelf("cba");
    let log = edits(&shelf, key_path!(Shelf.items));
    let not_a = |item: &char| if *item == 'a' { panic!("an a") } else { *item };
    assert_eq!(panic_of(|| shelf.items_mut().retain(|item| not_a(item) == 'b')), "an a");
    assert_eq!(panic_of(|| shelf.items_mut().sort_by_key(not_a)), "an a");
    assert_eq!((log.take(), letters(&shelf)), (vec![], "cba".into()));
}

#[test]
fn an_iterator_argument_may_read_the_list() {
    let shelf = shelf("ab");
    shelf.items_mut().extend((0..2).map(|index| shelf.items()[index]));
    assert_eq!(letters(&shelf), "abab");
}

#[test]
fn an_update_that_reads_its_own_object_panics_naming_the_key() {
    let shelf = shelf("ab");
    let message = panic_of(|| shelf.items_mut().update(0, |_| shelf.title()));
    assert!(message.contains("title"), "{message}");
    shelf.items_mut().push('c');
    assert_eq!(letters(&shelf), "abc");
}

#[test]
fn mapped_rows_are_made_only_for_elements_that_enter() {
    #[derive(Debug, PartialEq)]
    struct Row(char, u32);

    let (mut rows, mut made) = (vec![Row('?', 0)], 0);
    let edits = [
        ListEdit::Reset { items: "abc".chars().collect() },
        insert(1, "xy"),
        ListEdit::Move { from: 0, to: 4 },
        remove(1, "y"),
        replace(1, "b", "pq"),
        ListEdit::Move { from: 3, to: 0 },
    ];
    for edit in edits {
        edit.apply_mapped(&mut rows, |letter| {
            made += 1;
            Row(*letter, made)
        });
    }
    assert_eq!(rows, [Row('c', 3), Row('x', 4), Row('p', 6), Row('q', 7), Row('a', 1)]);
}
