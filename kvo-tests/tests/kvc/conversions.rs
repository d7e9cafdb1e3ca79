//! Converting values and text, and validating them.

use crate::model::*;
use kvo_core::prelude::*;

#[derive(Observable, Default, Clone, Debug, PartialEq)]
struct Form {
    int: i32,
    byte: u8,
    huge: u128,
    single: f32,
    double: f64,
    flag: bool,
    initial: char,
    text: String,
    limit: Option<u16>,
}

#[test]
fn lossy_and_ill_typed_writes_change_nothing() {
    let form = FormRef::new(Form::default());
    let refused: [(&str, Value, &str); 16] = [
        ("int", 3.9.into(), "i32 cannot hold 3.9 exactly"),
        ("int", (-3.9).into(), "i32 cannot hold -3.9 exactly"),
        ("int", f64::NAN.into(), "i32 cannot hold NaN exactly"),
        ("int", true.into(), "expected i32, found true"),
        ("int", "42".into(), "expected i32, found \"42\""),
        ("int", [1].into(), "expected i32, found [1]"),
        ("int", Value::Null, "expected i32, found null"),
        ("int", person("p").into(), "expected i32, found an object of class Person"),
        ("byte", 300.into(), "u8 cannot hold 300 exactly"),
        ("byte", (-1).into(), "u8 cannot hold -1 exactly"),
        ("single", 16_777_217.into(), "f32 cannot hold 16777217 exactly"),
        ("double", u64::MAX.into(), "f64 cannot hold 18446744073709551615 exactly"),
        ("flag", 1.into(), "expected bool, found 1"),
        ("initial", "ab".into(), "expected char, found \"ab\""),
        ("text", 7.into(), "expected String, found 7"),
        ("limit", (-1).into(), "u16 cannot hold -1 exactly"),
    ];
    for (key, value, reason) in refused {
        assert_eq!(refusal(&form, key, value), format!("Form.{key}: {reason}"));
    }
    assert!(matches!(
        form.set_value_for_key_path("single", 1e39).unwrap_err().kind(),
        ErrorKind::Lossy { .. }
    ));
    assert_eq!(form.read(Form::clone), Form::default());
}

#[test]
fn numbers_convert_when_nothing_is_lost() {
    let form = FormRef::new(Form { limit: Some(1), ..Form::default() });
    let values: [(_, Value); 5] = [
        ("int", 3.0.into()),
        ("huge", u128::MAX.into()),
        ("single", 0.1.into()),
        ("double", 2.into()),
        ("limit", Value::Null),
    ];
    form.set_values_for_keys(values).unwrap();
    assert_eq!(
        form.read(Form::clone),
        Form { int: 3, huge: u128::MAX, single: 0.1, double: 2.0, ..Form::default() }
    );
    assert_eq!(form.value_for_key_path("huge").unwrap().to::<u128>().unwrap(), u128::MAX);
}

#[test]
fn numbers_compare_by_value() {
    assert_eq!([Value::from(2_u8), Value::from(0.5_f32)], [Value::from(2.0), Value::from(0.5)]);
    assert_ne!(Value::from(i64::MAX), Value::from(i64::MAX as f64));
    assert_ne!(Value::from(i128::MAX), Value::from(i128::MAX as f64));
    assert_ne!(Value::from(1), Value::from(true));
}

#[test]
fn form_text_is_parsed_by_the_keys_type() {
    let form = FormRef::new(Form { limit: Some(1), ..Form::default() });
    let typed = [
        ("int", " -7 "),
        ("single", "0.1"),
        ("flag", "On"),
        ("text", " 7 "),
        ("limit", ""),
        ("initial", "é"),
    ];
    for (key, text) in typed {
        form.set_text_for_key_path(key, text).unwrap();
    }
    let expected =
        Form { int: -7, single: 0.1, flag: true, text: " 7 ".into(), initial: 'é', ..Form::default() };
    let refused = |key, text| form.set_text_for_key_path(key, text).unwrap_err().to_string();
    assert_eq!(refused("int", "1.5"), "Form.int: expected i32, found \"1.5\"");
    assert_eq!(refused("byte", "256"), "Form.byte: u8 cannot hold \"256\" exactly");
    assert_eq!(refused("double", "1e400"), "Form.double: f64 cannot hold \"1e400\" exactly");
    assert_eq!(refused("flag", "maybe"), "Form.flag: expected bool, found \"maybe\"");
    assert_eq!(form.read(Form::clone), expected);
}

#[test]
fn an_error_quotes_only_the_start_of_a_long_value() {
    let form = FormRef::new(Form::default());
    assert_eq!(
        refusal(&form, "int", "é".repeat(1000)),
        format!("Form.int: expected i32, found \"{}...", "é".repeat(30))
    );
}

#[test]
fn validating_never_stores_and_writing_always_validates() {
    let p = person("p");
    let height = watch(&p, "height", both());
    let validated = |path, value: Value| match p.validate_value_for_key_path(path, value) {
        Ok(value) => value.to_string(),
        Err(error) => error.to_string(),
    };
    assert_eq!(validated("height", 200.into()), "150");
    assert_eq!(validated("height", (-1).into()), "Person.height: invalid value: negative");
    assert_eq!(validated("name", "x".into()), "x");
    assert_eq!(validated("label", "x".into()), "Person.label: this can be read, but not written");
    assert_eq!(validated("items.0", "x".into()), "x");
    assert_eq!(validated("items.3", "x".into()), "Person.items: no such element in a list of 3");
    assert_eq!(refusal(&p, "height", -1), "Person.height: invalid value: negative");
    assert_eq!([show(&p, "height"), show(&p, "name"), show(&p, "items.0")], ["0", "p", "a"]);
    p.set_value_for_key_path("height", 200).unwrap();
    height.heard(&["Setting 0->150"]);
}
