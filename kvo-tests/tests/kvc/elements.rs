//! Indexes, map keys, and keys mapped over a collection.

use crate::model::*;
use kvo_core::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn an_entry_is_written_removed_and_observed_alone() {
    let p = person("p");
    let (entry, all) = (watch(&p, "dict.k", both()), watch(&p, "dict", both()));
    p.dict_mut().insert("k".into(), 1);
    p.set_value_for_key_path("dict.k", 2).unwrap();
    p.set_text_for_key_path("dict.j", "1").unwrap();
    p.set_value_for_key_path("dict.k", Value::Null).unwrap();
    p.set_value_for_key_path("dict.k", Value::Null).unwrap();
    entry.heard(&["Setting null->1", "Setting 1->2", "Setting 2->null"]);
    all.heard(&[
        r#"Insertion ->{"k": 1}"#,
        r#"Replacement {"k": 1}->{"k": 2}"#,
        r#"Insertion ->{"j": 1}"#,
        r#"Removal {"k": 2}->"#,
    ]);
    assert_eq!(show(&p, "dict.k"), "null");
}

#[test]
fn writing_an_element_is_one_edit() {
    let p = person("p");
    p.set_grid(vec![vec![1], vec![2, 3]]);
    let (items, grid) = (watch(&p, "items", both()), watch(&p, "grid", both()));
    p.set_value_for_key_path("items.1", "x").unwrap();
    p.set_value_for_key_path("grid.1.0", 9).unwrap();
    assert_eq!(refusal(&p, "items.3", "x"), "Person.items: no such element in a list of 3");
    assert_eq!(refusal(&p, "items.0", 1), "Person.items: expected String, found 1");
    assert_eq!(refusal(&p, "grid.1.2", 1), "Person.2: no such element in a list of 2");
    assert_eq!(refusal(&p, "items.@count", 1), "Person.@count: this can be read, but not written");
    assert_eq!(refusal(&p, "tags.0", 1), "Person.0: not a key path: a set has no indexes");
    items.heard(&[r#"Replacement 1..2 ["b"]->["x"]"#]);
    grid.heard(&["Replacement 1..2 [[2, 3]]->[[9, 3]]"]);
}

#[test]
fn a_path_through_an_index_follows_whoever_is_there() {
    let (p, first) = (person("p"), aged(1));
    p.set_friends(vec![first.clone()]);
    let age = watch(&p, "friends.0.age", both());
    first.set_age(1);
    p.friends_mut().push(aged(2));
    p.friends_mut().set(1, aged(3));
    age.heard(&["Setting 1->1"]);
    p.friends_mut().remove(0);
    first.set_age(9);
    p.set_friends(Vec::new());
    p.set_friends(Vec::new());
    p.friends_mut().push(aged(4));
    age.heard(&["Setting 1->3", "Setting 3->null", "Setting null->4"]);
    assert_eq!(first.isa(), first.class());
}

#[test]
fn edits_that_leave_an_element_as_it_was_are_silent() {
    let p = person("p");
    p.set_grid(vec![vec![1, 2]]);
    let (absent, inner) = (watch(&p, "items.5", both()), watch(&p, "grid.0.1", both() | Options::PRIOR));
    p.items_mut().push("d".into());
    p.set_value_for_key_path("grid.0.0", 5).unwrap();
    p.set_value_for_key_path("grid.0.1", 6).unwrap();
    absent.heard(&[]);
    inner.heard(&["prior Setting 2->", "Setting 2->6"]);
}

static COPIES: AtomicUsize = AtomicUsize::new(0);

struct Row;

impl Clone for Row {
    fn clone(&self) -> Self {
        COPIES.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

#[derive(Observable)]
struct Table {
    rows: Vec<Row>,
}

#[test]
fn an_element_costs_no_copy_of_its_collection() {
    let table = TableRef::new(Table { rows: (0..1000).map(|_| Row).collect() });
    let (row, count) = (watch(&table, "rows.5", Options::NEW), watch(&table, "rows.@count", Options::NEW));
    table.rows_mut().push(Row);
    table.set_value_for_key_path("rows.6", Value::opaque(Row)).unwrap();
    row.heard(&[]);
    table.set_value_for_key_path("rows.5", Value::opaque(Row)).unwrap();
    row.heard(&["Setting -><Row>"]);
    count.heard(&["Setting ->1001"; 3]);
    assert!(COPIES.load(Ordering::Relaxed) < 30);
}

#[test]
fn a_key_maps_over_a_list_and_over_a_set() {
    let (owner, p, q, r) = (person("o"), person("p"), person("q"), aged(0));
    assert_eq!(show(&owner, "friends.name"), "[]");
    owner.set_friends(vec![p.clone(), r.clone(), q.clone(), p.clone()]);
    owner.set_club([p.clone(), r.clone(), q.clone(), person("p")].into());
    assert_eq!(show(&owner, "friends.name"), r#"["p", null, "q", "p"]"#);
    let mut names: Vec<String> = owner.value_for_key_path("club.name").unwrap().to().unwrap();
    names.sort();
    assert_eq!(names, ["p", "q"]);
    assert_eq!(
        [show(&owner, "friends.name.2"), show(&owner, "friends.@each.items.0")],
        ["q", r#"["a", null, "a", "a"]"#]
    );
    owner.set_value_for_key_path("friends.age", 7).unwrap();
    assert_eq!([p.age(), q.age(), r.age()], [7; 3]);
}

#[test]
fn a_mapped_write_is_all_or_nothing() {
    let (owner, p, q) = (person("o"), person("p"), person("q"));
    assert_eq!(refusal(&owner, "friends.age", "x"), "Person.age: expected i32, found \"x\"");
    p.set_next(Some(aged(1)));
    owner.set_friends(vec![p.clone(), q]);
    assert_eq!(refusal(&owner, "friends.next.age", 2), "Person.next: the path leads through an empty link");
    assert_eq!(show(&p, "next.age"), "1");
}

#[test]
fn a_write_past_a_mapped_key_blames_what_follows_the_key() {
    let owner = person("o");
    owner.set_friends(vec![aged(1)]);
    assert_eq!(refusal(&owner, "friends.age.0", 2), "Person.0: this can be read, but not written");
    assert_eq!(show(&owner, "friends.age.0"), "1");
}

#[test]
fn a_mapped_key_is_observed_as_the_list_of_values() {
    let (p, friend) = (person("p"), aged(1));
    p.set_friends(vec![friend.clone()]);
    let ages = watch(&p, "friends.age", both());
    friend.set_age(2);
    p.friends_mut().push(aged(3));
    p.set_value_for_key_path("friends.age", 7).unwrap();
    p.friends_mut().remove(0);
    friend.set_age(0);
    ages.heard(&["Setting [1]->[2]", "Setting [2]->[2, 3]", "Setting [2, 3]->[7, 7]", "Setting [7, 7]->[7]"]);
}
