//! Reading and writing several keys at once.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn a_bulk_write_is_one_batch() {
    let p = person("p");
    let [name, age, label] = ["name", "age", "label"].map(|key| watch(&p, key, both()));
    p.set_values_for_keys([("name", Value::Null), ("age", 3.into()), ("age", 4.into())]).unwrap();
    name.heard(&["Setting p->null"]);
    age.heard(&["Setting 0->4"]);
    label.heard(&["Setting p (0)-> (4)"]);
    let values = p.values_for_keys(["name", "age"]).unwrap();
    assert_eq!(values, [("name".into(), Value::Null), ("age".into(), 4.into())].into());
    assert!(p.values_for_keys(["name", "nope"]).is_err());
}

#[test]
fn a_refused_bulk_write_changes_nothing_and_notifies_nobody() {
    let (p, q) = (person("p"), person("q"));
    p.set_next(Some(q.clone()));
    let watches = ["age", "next.age", "dict"].map(|path| watch(&p, path, both()));
    let last: [(&str, Value); 7] = [
        ("nope", 1.into()),
        ("label", "x".into()),
        ("name", 1.into()),
        ("height", (-1).into()),
        ("next.height", (-1).into()),
        ("months", 13.into()),
        ("items.9", "x".into()),
    ];
    for refused in last {
        let accepted = ["age", "next.age", "dict.k"].map(|path| (path, Value::from(1)));
        assert!(p.set_values_for_keys(accepted.into_iter().chain([refused])).is_err());
        assert_eq!((p.age(), q.age(), p.dict().len()), (0, 0, 0));
        watches.iter().for_each(|watch| watch.heard(&[]));
    }
}

#[test]
fn a_late_refusal_undoes_the_setters_before_it() {
    let (p, q) = (person("p"), person("q"));
    p.set_next(Some(q));
    assert!(p.set_values_for_keys([("months", 24), ("next.months", 13)]).is_err());
    assert_eq!(p.age(), 0);
}

#[test]
fn parts_of_one_key_are_written_together() {
    let p = person("p");
    let dict = watch(&p, "dict", both());
    p.set_values_for_keys([("dict.a", 1), ("dict.b", 2), ("height", 200), ("months", 12)]).unwrap();
    dict.heard(&[r#"Insertion ->{"a": 1}"#, r#"Insertion ->{"b": 2}"#]);
    assert_eq!((p.height(), p.age()), (150, 1));
}

#[derive(Observable)]
struct Span {
    #[observable(validate = |span: &Span, lo: &u32| if *lo <= span.hi { Ok(()) } else { Err("lo > hi") })]
    lo: u32,
    hi: u32,
}

#[test]
fn validators_see_the_final_state() {
    let span = SpanRef::new(Span { lo: 0, hi: 5 });
    assert_eq!(refusal(&span, "lo", 10), "Span.lo: invalid value: lo > hi");
    span.set_values_for_keys([("lo", 10), ("hi", 20)]).unwrap();
    assert!(span.set_values_for_keys([("lo", 15), ("hi", 12)]).is_err());
    assert_eq!((span.lo(), span.hi()), (10, 20));
}

#[derive(Observable)]
struct Meter {
    #[observable(set = |_, reading: u32| reading * 2)]
    reading: u32,
    #[observable(validate = |_: &Meter, limit: &u32| if *limit < 10 { Ok(()) } else { Err("too high") })]
    limit: u32,
    next: Option<MeterRef>,
}

#[test]
fn a_refusal_by_a_hooked_object_is_heard_by_nobody() {
    let second = MeterRef::new(Meter { reading: 0, limit: 0, next: None });
    let first = MeterRef::new(Meter { reading: 3, limit: 0, next: Some(second.clone()) });
    let hook = |meter: &MeterRef| meter.hook(key_path!(Meter.limit), |_, limit, next| next(limit));
    let _hooks = [&first, &second].map(hook);
    let reading = watch(&first, "reading", both() | Options::PRIOR);
    assert!(first.set_values_for_keys([("reading", 5), ("next.limit", 99)]).is_err());
    assert_eq!((first.reading(), second.limit()), (3, 0));
    reading.heard(&[]);
}

#[test]
fn a_value_that_a_hook_spoils_is_refused_before_any_setter_runs() {
    let p = person("p");
    let _hook = p.hook(key_path!(Person.height), |_, height, next| next(-height));
    let watches = ["age", "months", "height"].map(|path| watch(&p, path, both()));
    assert!(p.set_values_for_keys([("months", 24), ("height", 1)]).is_err());
    watches.iter().for_each(|watch| watch.heard(&[]));
}

#[test]
fn each_hook_runs_once() {
    let (p, q, log) = (person("p"), person("q"), Log::new());
    p.set_next(Some(q.clone()));
    let (ages, dicts) = (log.clone(), log.clone());
    let _age =
        q.hook(key_path!(Person.age), move |_, age, next| (ages.push(age.to_string()), next(age + 1)).1);
    let _dict = p.hook(key_path!(Person.dict), move |_, dict, _| dicts.push(format!("{dict:?}")));
    let (age, dict) = (watch(&q, "age", both()), watch(&p, "dict", both()));
    p.set_values_for_keys([("dict.k", 1), ("next.age", 5)]).unwrap();
    assert_eq!(log.take(), [r#"{"k": 1}"#, "5"]);
    age.heard(&["Setting 0->6"]);
    dict.heard(&[]);
}

#[test]
fn a_part_is_written_into_what_a_setter_left() {
    #[derive(Observable)]
    #[observable(computed(mut first: u8))]
    struct Pair {
        both: Vec<u8>,
    }

    impl PairRef {
        fn first(&self) -> u8 {
            self.both()[0]
        }

        fn set_first(&self, first: u8) {
            assert_ne!(first, 9);
            self.both_mut().set(0, first);
        }
    }

    let pair = PairRef::new(Pair { both: vec![0, 0] });
    let _hook = pair.hook(key_path!(Pair.both), |_, both, next| next(both));
    let heard = watch(&pair, "both", both());
    pair.set_values_for_keys([("both.1", 2), ("first", 1)]).unwrap();
    heard.heard(&["Setting [0, 0]->[1, 2]"]);

    let panicking = || pair.set_values_for_keys([("first", 5), ("first", 9)]);
    assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
    assert_eq!(pair.both(), [1, 2]);
}

#[test]
fn each_changed_element_is_one_edit() {
    let p = person("p");
    p.set_grid(vec![vec![1], vec![2, 3]]);
    p.set_dict([("gone".into(), 1), ("same".into(), 2)].into());
    let [items, grid, dict] = ["items", "grid", "dict"].map(|path| watch(&p, path, both()));
    let writes: [(&str, Value); 8] = [
        ("items.2", "z".into()),
        ("items.0", "a".into()),
        ("grid.1.0", 8.into()),
        ("grid.01.1", 9.into()),
        ("dict.gone", Value::Null),
        ("dict.same", 2.into()),
        ("dict.brief", 3.into()),
        ("dict.brief", Value::Null),
    ];
    p.set_values_for_keys(writes).unwrap();
    items.heard(&[r#"Replacement 2..3 ["c"]->["z"]"#]);
    grid.heard(&["Replacement 1..2 [[2, 3]]->[[8, 9]]"]);
    dict.heard(&[r#"Removal {"gone": 1}->"#]);

    p.set_values_for_keys([("items", Value::from(["x", "y"])), ("items.1", "z".into())]).unwrap();
    items.heard(&[r#"Setting ["a", "b", "z"]->["x", "z"]"#]);
}

#[derive(Observable)]
struct Sheet {
    #[observable(validate = |_, rows: &Vec<String>| if rows[0] == rows[1] { Err("twins") } else { Ok(()) })]
    rows: Vec<String>,
    cells: HashMap<u32, String>,
}

fn sheet(len: u32) -> SheetRef {
    let rows = || (0..len).map(|row| row.to_string());
    SheetRef::new(Sheet { rows: rows().collect(), cells: (0..).zip(rows()).collect() })
}

#[test]
fn a_validator_sees_all_the_elements_changed_and_nobody_hears_of_a_refusal() {
    let sheet = sheet(2);
    let [rows, cells] = ["rows", "cells"].map(|path| watch(&sheet, path, both()));
    assert!(sheet.validate_value_for_key_path("rows.0", "1").is_err());
    assert!(sheet.set_values_for_keys([("cells.7", "x"), ("rows.0", "1")]).is_err());
    sheet.validate_value_for_key_path("cells.7", "x").unwrap();
    sheet.set_values_for_keys([("rows.0", "1"), ("rows.1", "0")]).unwrap();
    rows.heard(&[r#"Replacement 0..1 ["0"]->["1"]"#, r#"Replacement 1..2 ["1"]->["0"]"#]);
    cells.heard(&[]);
    assert_eq!(sheet.cells().len(), 2);
}

#[test]
fn an_element_costs_the_same_in_a_collection_of_any_size() {
    let allocations = |len| {
        let sheet = sheet(len);
        let _watches = ["rows", "cells.3"].map(|path| watch(&sheet, path, both()));
        let write = || {
            sheet.validate_value_for_key_path("rows.3", "x").unwrap();
            sheet.validate_value_for_key_path("cells.3", "x").unwrap();
            sheet.set_values_for_keys([("rows.3", "x"), ("cells.3", "x")]).unwrap();
        };
        allocation_counter::measure(write).count_total
    };
    let (small, large) = (allocations(20), allocations(20_000));
    assert!(large <= small + 20, "{small} allocations, and then {large}");
}
