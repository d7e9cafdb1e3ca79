//! Reading the `@` operators.

use crate::model::*;
use kvo_core::prelude::*;

#[derive(Observable)]
struct Record {
    v: Option<i64>,
}

#[derive(Observable, Default)]
struct Sheet {
    rows: Vec<RecordRef>,
    pages: Vec<Vec<RecordRef>>,
}

fn records(values: &[Option<i64>]) -> Vec<RecordRef> {
    values.iter().map(|&v| RecordRef::new(Record { v })).collect()
}

fn read<const N: usize>(values: &[Option<i64>], paths: [&str; N]) -> [String; N] {
    let sheet = SheetRef::new(Sheet { rows: records(values), ..Sheet::default() });
    paths.map(|path| show(&sheet, &format!("rows.{path}")))
}

fn on(values: impl Into<Value>, path: &str) -> String {
    show(&PersonRef::new(Person { any: values.into(), ..Person::default() }), &format!("any.{path}"))
}

const NUMERIC: [&str; 5] = ["@count", "@sum.v", "@avg.v", "@min.v", "@max.v"];

#[test]
fn numeric_operators_and_unions() {
    let values = [3, 1, 3, 2].map(Some);
    assert_eq!(read(&values, NUMERIC), ["4", "9", "2.25", "1", "3"]);
    let paths = ["@count.nope", "@unionOfObjects.v", "@distinctUnionOfObjects.v"];
    assert_eq!(read(&values, paths), ["4", "[3, 1, 3, 2]", "[3, 1, 2]"]);
    let pages = vec![records(&[Some(1), Some(2)]), vec![], records(&[Some(2), None, Some(3)])];
    let sheet = SheetRef::new(Sheet { pages, ..Sheet::default() });
    assert_eq!(show(&sheet, "pages.@unionOfArrays.v"), "[1, 2, 2, 3]");
    assert_eq!(show(&sheet, "pages.@distinctUnionOfArrays.v"), "[1, 2, 3]");
}

#[test]
fn operators_on_no_elements() {
    assert_eq!(read(&[], NUMERIC), ["0", "0", "null", "null", "null"]);
    let unions =
        ["@unionOfObjects.v", "@distinctUnionOfObjects.v", "@unionOfArrays.v", "@distinctUnionOfArrays.v"];
    assert_eq!(read(&[], unions), ["[]"; 4]);
    assert_eq!(read(&[], ["@sum.w"]), ["Record.w: no such key"]);
    assert_eq!(
        show(&person("p"), "friends.@sum.name"),
        "Person.@sum: expected numbers, found Option<String>"
    );
}

#[test]
fn operators_skip_nulls() {
    let values = [Some(1), None, Some(5)];
    assert_eq!(read(&values, NUMERIC), ["3", "6", "3", "1", "5"]);
    assert_eq!(read(&values, ["@unionOfObjects.v", "@each.v"]), ["[1, 5]", "[1, null, 5]"]);
    assert_eq!(read(&[None, None], NUMERIC), ["2", "0", "null", "null", "null"]);
    assert_eq!(on([Some(1), None], "@sum.self"), "1");
}

#[test]
fn sums_are_exact_and_overflow_is_an_error() {
    assert_eq!(on([0.1, 0.2], "@sum.self"), (0.1 + 0.2).to_string());
    assert_eq!(on([1e100, 1.0, -1e100], "@sum.self"), "1");
    assert_eq!(on([i64::MAX, 1, -2], "@sum.self"), (i64::MAX - 1).to_string());
    assert_eq!(on([Value::from(1), Value::from(0.5)], "@sum.self"), "1.5");
    assert_eq!(on([i128::MIN, -1], "@sum.self"), "Person.@sum: the sum overflows");
    assert_eq!(on([u128::MAX, 1], "@sum.self"), "Person.@sum: the sum overflows");
}

#[test]
fn extremes_compare_values_of_one_sort() {
    assert_eq!(on(["pear", "apple"], "@min.self"), "apple");
    assert_eq!(on([f64::NAN, 1.0], "@max.self"), "1");
    let near = [Value::from((1_i64 << 53) as f64), Value::from((1_i64 << 53) + 1)];
    assert_eq!(on(near, "@max.self"), "9007199254740993");
    assert_eq!(
        on([Value::from("pear"), Value::from(1)], "@max.self"),
        "Person.@max: expected all numbers, all strings or all bools, found 1"
    );
}

#[test]
fn misused_operators_are_errors() {
    assert_eq!(on([1], "@foo.v"), "Person.@foo: no such key");
    assert_eq!(on([1], "@coutn"), "Person.@coutn: no such key; did you mean `@count`?");
    assert_eq!(on([1], "@sum"), "Person.@sum: not a key path: this operator needs a key after it, or `self`");
    assert_eq!(on([1], "@unionOfArrays.self"), "Person.@unionOfArrays: expected lists, found 1");
    assert_eq!(
        on([Value::opaque(1)], "@distinctUnionOfObjects.self"),
        "Person.@distinctUnionOfObjects: expected values that can be compared, found <i32>"
    );
}

#[test]
fn operators_nest_and_work_on_every_collection() {
    let (p, q, r) = (person("p"), person("q"), person("r"));
    q.set_friends(vec![aged(1), aged(2)]);
    r.set_friends(vec![aged(10)]);
    p.set_friends(vec![q, r]);
    p.set_dict([("a".into(), 1), ("b".into(), 4)].into());
    let paths = [
        "friends.@sum.friends.@count",
        "friends.@max.friends.@avg.age",
        "friends.@unionOfArrays.friends.age",
        "friends.friends.age",
        "friends.age.@count",
        "tags.@sum.self",
        "dict.@avg.self",
    ];
    assert_eq!(
        paths.map(|path| show(&p, path)),
        ["3", "10", "[1, 2, 10]", "[[1, 2], [10]]", "2", "6", "2.5"]
    );
}
