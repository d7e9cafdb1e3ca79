//! The edits that each map and set method makes.

use crate::model::*;
use kvo_core::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, DefaultHasher};

#[test]
fn a_map_reports_an_insert_then_an_update_then_a_removal() {
    let shelf = shelf("");
    let (log, prices) = (edits(&shelf, key_path!(Shelf.prices)), shelf.prices_mut());
    let key = || "tea".to_string();
    assert_eq!([prices.insert(key(), 1), prices.insert(key(), 2)], [None, Some(1)]);
    assert_eq!(prices.update("tea", |price| std::mem::replace(price, 3)), Some(2));
    assert_eq!((prices.len(), prices.remove("tea"), prices.is_empty()), (1, Some(3), true));
    let heard = log.take();
    assert!(heard.iter().all(|edit| edit.key() == Some(&key())));
    assert_eq!(
        heard,
        [
            MapEdit::Insert { key: key(), value: 1 },
            MapEdit::Update { key: key(), old: 1, new: 2 },
            MapEdit::Update { key: key(), old: 2, new: 3 },
            MapEdit::Remove { key: key(), value: 3 },
        ]
    );
}

#[test]
fn a_missing_entry_is_updated_from_its_default_in_one_insertion() {
    let shelf = shelf("");
    let log = edits(&shelf, key_path!(Shelf.ranks));
    for _ in 0..2 {
        shelf.ranks_mut().update_or_insert(7, 10, |rank| *rank += 1);
    }
    assert_eq!(
        log.take(),
        [MapEdit::Insert { key: 7, value: 11 }, MapEdit::Update { key: 7, old: 11, new: 12 }]
    );
}

#[test]
fn a_bulk_call_is_one_write_with_an_edit_for_each_entry() {
    let shelf = shelf("");
    let (log, whole) = (edits(&shelf, key_path!(Shelf.ranks)), changes(&shelf, key_path!(Shelf.ranks)));
    shelf.ranks_mut().extend([(1, 10), (2, 20), (1, 11)]);
    shelf.ranks_mut().clear();
    assert_eq!(
        log.take(),
        [
            MapEdit::Insert { key: 1, value: 10 },
            MapEdit::Insert { key: 2, value: 20 },
            MapEdit::Update { key: 1, old: 10, new: 11 },
            MapEdit::Remove { key: 1, value: 11 },
            MapEdit::Remove { key: 2, value: 20 },
        ]
    );
    let full = BTreeMap::from([(1, 11), (2, 20)]);
    assert_eq!(whole.take(), [(BTreeMap::new(), full.clone()), (full, BTreeMap::new())]);
}

#[test]
fn a_map_update_that_panics_still_reports_what_it_changed() {
    let shelf = shelf("");
    let log = edits(&shelf, key_path!(Shelf.ranks));
    let halfway = |rank: &mut u32| {
        *rank += 1;
        panic!("halfway")
    };
    assert_eq!(panic_of(|| shelf.ranks_mut().update_or_insert(1, 0, halfway)), "halfway");
    assert_eq!(panic_of(|| shelf.ranks_mut().update(&1, halfway)), "halfway");
    assert_eq!(
        log.take(),
        [MapEdit::Insert { key: 1, value: 1 }, MapEdit::Update { key: 1, old: 1, new: 2 }]
    );
    assert_eq!(shelf.ranks(), [(1, 2)].into());
}

#[test]
fn a_map_call_that_finds_nothing_notifies_nobody() {
    let shelf = shelf("");
    let (log, ranks) = (changes(&shelf, key_path!(Shelf.ranks)), shelf.ranks_mut());
    assert_eq!((ranks.remove(&1), ranks.update(&1, |_| ()), ranks.pop_first()), (None, None, None));
    ranks.extend([]);
    ranks.retain(|_, _| false);
    ranks.clear();
    assert_eq!(log.take(), []);
}

#[test]
fn a_map_may_have_any_hasher() {
    #[derive(Observable)]
    struct Index {
        words: HashMap<u8, u8, BuildHasherDefault<DefaultHasher>>,
    }
    let index = IndexRef::new(Index { words: HashMap::default() });
    let log = changes(&index, key_path!(Index.words.@sum));
    index.words_mut().insert(1, 5);
    assert_eq!(log.take(), [(0, 5)]);
}

#[test]
fn a_union_names_only_real_additions() {
    let shelf = shelf("");
    let log = edits(&shelf, key_path!(Shelf.tags));
    shelf.tags_mut().extend([3, 4, 4, 5]);
    assert_eq!([shelf.tags_mut().insert(3), shelf.tags_mut().insert(6)], [false, true]);
    shelf.tags_mut().extend([1, 2]);
    assert_eq!(log.take(), [SetEdit::Insert { items: [4, 5].into() }, SetEdit::Insert { items: [6].into() }]);
}

#[test]
fn a_difference_or_intersection_names_only_real_removals() {
    let (minus, intersected) = (shelf(""), shelf(""));
    let logs = [&minus, &intersected].map(|shelf| edits(shelf, key_path!(Shelf.tags)));
    minus.tags_mut().remove_all([1, 9]);
    minus.tags_mut().remove_all([9]);
    assert!(!minus.tags_mut().remove(&9));
    intersected.tags_mut().retain(|tag| [2, 9].contains(tag));
    assert_eq!(logs[0].take(), [SetEdit::Remove { items: [1].into() }]);
    assert_eq!(logs[1].take(), [SetEdit::Remove { items: [1, 3].into() }]);
}

#[test]
fn assigning_a_whole_set_is_a_setting() {
    let shelf = shelf("");
    let (log, whole) = (edits(&shelf, key_path!(Shelf.tags)), changes(&shelf, key_path!(Shelf.tags)));
    shelf.set_tags([3, 5].into());
    assert_eq!(log.take(), [SetEdit::Reset { items: vec![3, 5] }]);
    assert_eq!(whole.take(), [(BTreeSet::from([1, 2, 3]), BTreeSet::from([3, 5]))]);
}

#[test]
fn a_set_is_searched_by_a_borrowed_form() {
    let shelf = shelf("");
    let (log, labels) = (edits(&shelf, key_path!(Shelf.labels)), shelf.labels_mut());
    labels.insert("new".into());
    assert_eq!((labels.len(), labels.take("new"), labels.is_empty()), (1, Some("new".into()), true));
    let items = Items::from(["new".to_string()]);
    assert_eq!(log.take(), [SetEdit::Insert { items: items.clone() }, SetEdit::Remove { items }]);
}
