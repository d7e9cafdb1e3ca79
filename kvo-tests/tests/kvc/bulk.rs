//! Reading and writing several keys at once.

use crate::model::*;
use kvo_core::prelude::*;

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
    dict.heard(&[r#"Setting {}->{"a": 1, "b": 2}"#]);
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
fn a_late_refusal_restores_fields_without_their_custom_setters() {
    let second = MeterRef::new(Meter { reading: 0, limit: 0, next: None });
    let first = MeterRef::new(Meter { reading: 3, limit: 0, next: Some(second.clone()) });
    // With hooks, neither object's verdict is known before it is written.
    let hook = |meter: &MeterRef| meter.hook(key_path!(Meter.limit), |_, limit, next| next(limit));
    let _hooks = [&first, &second].map(hook);
    assert!(first.set_values_for_keys([("reading", 5), ("next.limit", 99)]).is_err());
    assert_eq!((first.reading(), second.limit()), (3, 0));
}
