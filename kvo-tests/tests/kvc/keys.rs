//! Looking keys up, and following links.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;

#[test]
fn keys_are_read_and_written_through_links() {
    let (p, q) = (person("p"), person("q"));
    p.set_value_for_key_path("next", q.clone()).unwrap();
    q.set_value_for_key_path("partner", p.clone()).unwrap();
    let name = watch(&q, "name", both());
    p.set_value_for_key_path("next.name", "q2").unwrap();
    p.set_value_for_key_path("next.partner.months", 24).unwrap();
    name.heard(&["Setting q->q2"]);
    assert_eq!([show(&p, "next.name"), show(&p, "next.partner.label")], ["q2", "p (2)"]);
    assert_eq!(p.value_for_key_path("next").unwrap().to::<PersonRef>().unwrap(), q);
}

#[test]
fn an_erased_object_has_the_same_methods() {
    let p = person("p");
    let any = AnyObject::from(p.clone());
    any.set_value_for_key_path("age", 3).unwrap();
    assert_eq!((show(&any, "age"), any.downcast::<PersonRef>()), ("3".into(), Some(p)));
}

#[test]
fn an_unknown_key_names_its_class_and_a_near_miss() {
    let p = person("p");
    let error = p.value_for_key_path("nmae").unwrap_err();
    assert_eq!((error.class(), error.segment()), (Some("Person"), Some("nmae")));
    assert!(matches!(error.kind(), ErrorKind::UnknownKey { suggestion: Some(name) } if name == "name"));
    assert_eq!(refusal(&p, "Age", 1), "Person.Age: no such key; did you mean `age`?");
    assert_eq!(refusal(&p, "nope", 1), "Person.nope: no such key");
    assert_eq!(refusal(&p, "label", "x"), "Person.label: this can be read, but not written");
    assert_eq!(
        show(&p, "age.x"),
        "Person.x: expected an object or a collection before this segment, found 0"
    );
}

#[test]
fn an_empty_link_reads_as_null_but_hides_no_mistake() {
    let p = person("p");
    assert_eq!([show(&p, "next.name"), show(&p, "partner.friends.@count")], ["null", "null"]);
    for path in ["next.nope", "partner.next.nope", "friends.nope", "friends.0.nope", "friends.next.0.nope"] {
        assert_eq!(show(&p, path), "Person.nope: no such key", "{path}");
    }
    assert_eq!(refusal(&p, "next.name", "x"), "Person.next: the path leads through an empty link");
    assert_eq!(refusal(&p, "next.nope", "x"), "Person.nope: no such key");
}

#[test]
fn malformed_and_oversized_paths_are_refused() {
    let p = person("p");
    for path in ["", ".", "age.", ".age", "next..age"] {
        assert!(matches!(p.value_for_key_path(path).unwrap_err().kind(), ErrorKind::BadPath(_)), "{path}");
    }
    assert_eq!(show(&p, &("next.".repeat(63) + "age")), "null");
    assert_eq!(show(&p, &("next.".repeat(64) + "age")), "more than 64 segments in a key path");
    assert_eq!(refusal(&p, &"x".repeat(4097), 1), "more than 4096 bytes in a key path");
}

#[test]
fn a_path_is_checked_even_if_its_links_can_be_followed() {
    let p = aged(1);
    p.set_next(Some(p.clone()));
    for path in ["next.", "next..age", "next.next.age."] {
        assert_eq!(show(&p, path), "not a key path: it has an empty segment", "{path}");
        assert_eq!(refusal(&p, path, 2), "not a key path: it has an empty segment", "{path}");
    }
    assert_eq!(show(&p, &("next.".repeat(63) + "age")), "1");
    assert_eq!(show(&p, &("next.".repeat(64) + "age")), "more than 64 segments in a key path");
    assert_eq!(refusal(&p, &("next.".repeat(64) + "age"), 2), "more than 64 segments in a key path");
    p.set_next(None);
}

#[test]
fn a_path_that_multiplies_through_a_cycle_is_cut_off() {
    let p = PersonRef::new(Person { name: Some("x".repeat(1 << 20)), ..Person::default() });
    p.set_friends(vec![p.clone(); 2]);
    let error = p.value_for_key_path(&("friends.".repeat(40) + "name")).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TooLarge { limit: 5_000_000, .. }));
    p.set_friends(Vec::new());
}

mod bank {
    use kvo_core::prelude::*;

    #[derive(Observable, Default)]
    pub struct Account {
        pub r#type: String,
        #[observable(read_only)]
        limits: Vec<u32>,
        secret: u32,
    }
}

#[test]
fn private_fields_stay_out_of_reach() {
    let account = bank::AccountRef::new(bank::Account::default());
    assert_eq!([show(&account, "type"), show(&account, "limits")], ["", "[]"]);
    assert_eq!(show(&account, "secret"), "Account.secret: no such key");
    assert_eq!(show(&account, "secrets"), "Account.secrets: no such key");
    assert_eq!(refusal(&account, "secret", 1), "Account.secret: no such key");
    assert!(account.add_observer_for_key_path("secret", Options::NEW, |_, _| {}).is_err());
    for path in ["limits", "limits.0"] {
        assert_eq!(refusal(&account, path, 1), "Account.limits: this can be read, but not written");
    }
    let keys = account.key_descriptions();
    let keys: Vec<_> = keys.iter().map(|key| (key.name, &*key.type_name, key.writable)).collect();
    assert_eq!(keys, [("type", "String", true), ("limits", "Vec<u32>", false)]);
}

#[derive(Observable, Default)]
struct Shape {
    sides: u32,
}

#[derive(Observable, Default)]
struct Circle {
    #[observable(superclass)]
    shape: Shape,
    radius: f64,
}

#[derive(Observable)]
struct Canvas {
    top: Option<ShapeRef>,
    all: Vec<ShapeRef>,
}

#[test]
fn a_present_object_is_asked_by_its_real_class() {
    let circle: ShapeRef = CircleRef::new(Circle::default()).upcast();
    let canvas = CanvasRef::new(Canvas { top: Some(circle.clone()), all: vec![circle] });
    let radius = watch(&canvas, "top.radius", both());
    canvas.set_values_for_keys([("top.radius", 2), ("top.sides", 1)]).unwrap();
    assert_eq!([show(&canvas, "all.@sum.radius"), show(&canvas, "all.sides")], ["2", "[1]"]);
    canvas.set_top(Some(ShapeRef::new(Shape::default())));
    radius.heard(&["Setting 0->2", "Setting 2->null"]);
    assert_eq!(show(&canvas, "top.radius"), "Shape.radius: no such key");
}

#[derive(Observable, Default)]
struct Bag {
    size: u32,
    extras: std::collections::HashMap<String, Value>,
    inner: Option<BagRef>,
}

#[test]
fn undefined_key_handlers_come_after_the_keys() {
    Class::of::<Bag>().on_undefined_get(|bag, key| {
        key.starts_with("x_").then(|| bag.value_for_key_path(&format!("extras.{key}")).unwrap())
    });
    Class::of::<Bag>().on_undefined_set(|bag, key, value| match key.starts_with("x_") {
        true => bag.set_value_for_key_path(&format!("extras.{key}"), value).map(|()| true),
        false => Ok(false),
    });
    let bag = BagRef::new(Bag::default());
    let colour = watch(&bag, "x_colour", both());
    bag.set_value_for_key_path("x_colour", "red").unwrap();
    colour.heard(&["Setting null->red"]);
    bag.set_value_for_key_path("size", 2).unwrap();
    assert_eq!([show(&bag, "extras"), show(&bag, "inner.x_y")], [r#"{"x_colour": "red"}"#, "null"]);
    assert_eq!(show(&bag, "sise"), "Bag.sise: no such key; did you mean `size`?");
    assert_eq!(refusal(&bag, "sise", 1), "Bag.sise: no such key; did you mean `size`?");
}

#[test]
fn a_write_by_string_passes_through_hooks() {
    let (p, log) = (person("p"), Log::new());
    let seen = log.clone();
    let _hook = p.hook(key_path!(Person.age), move |_, age, next| {
        seen.push(age);
        next(age + 1);
    });
    p.set_value_for_key_path("age", 1).unwrap();
    p.set_text_for_key_path("age", "5").unwrap();
    p.set_values_for_keys([("age", 10)]).unwrap();
    assert_eq!((log.take(), p.age()), (vec![1, 5, 10], 11));
}

#[test]
fn reads_by_string_are_tracked_and_writes_are_not() {
    let (p, log) = (person("p"), Log::new());
    let (object, seen) = (p.clone(), log.clone());
    let _effect = effect(move || {
        seen.push(show(&object, "age"));
        object.set_value_for_key_path("dict.runs", 1).unwrap();
    });
    p.set_age(1);
    p.dict_mut().clear();
    assert_eq!(log.take(), ["0", "1"]);
}

#[test]
fn numbers_are_read_and_written_without_allocating() {
    let p = person("p");
    p.set_next(Some(person("q")));
    p.set_friends(vec![aged(0)]);
    let round_trip = || {
        for path in ["age", "next.age", "friends.0.age"] {
            p.set_value_for_key_path(path, 3).unwrap();
            assert_eq!(p.value_for_key_path(path).unwrap(), 3.into());
        }
    };
    round_trip();
    assert_eq!(allocation_counter::measure(round_trip).count_total, 0);
}

#[derive(Observable, Default)]
struct Names {
    abc: u8,
    abcdefg: u8,
    same_start_1_same_end: u8,
    same_start_2_same_end: u8,
}

#[test]
fn names_that_differ_in_one_letter_are_told_apart() {
    let names = NamesRef::new(Names::default());
    for (value, key) in Class::of::<Names>().keys().into_iter().enumerate() {
        names.set_value_for_key_path(key, value).unwrap();
        for position in 0..key.len() {
            assert!(
                names.value_for_key_path(&format!("{}X{}", &key[..position], &key[position + 1..])).is_err()
            );
        }
    }
    assert_eq!(
        names.read(|n| [n.abc, n.abcdefg, n.same_start_1_same_end, n.same_start_2_same_end]),
        [0, 1, 2, 3]
    );
}
