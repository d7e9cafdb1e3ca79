//! Values that nest far deeper than any stack could recurse.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;

const DEPTH: usize = 100_000;

fn nest(core: impl Into<Value>, wrap: fn(Value) -> Value) -> Value {
    (0..DEPTH).fold(core.into(), |value, _| wrap(value))
}

fn in_list(value: Value) -> Value {
    Value::from([value])
}

fn in_map(value: Value) -> Value {
    Value::Map([("k".into(), value)].into_iter().collect())
}

fn is_too_deep<T>(result: Result<T, Error>) -> bool {
    result.is_err_and(|error| matches!(error.kind(), ErrorKind::TooLarge { limit: 128, .. }))
}

#[test]
fn a_deep_value_is_cloned_compared_printed_and_dropped() {
    for (wrap, open, close) in [(in_list as fn(_) -> _, "[", "]"), (in_map, "{\"k\": ", "}")] {
        let value = nest(1, wrap);
        assert_eq!(value.clone(), nest(1.0, wrap));
        assert_ne!(value, nest(2, wrap));
        assert_ne!(value, wrap(value.clone()));
        assert_eq!(value.to_string(), format!("{}..{}", open.repeat(128), close.repeat(128)));
        assert_eq!(format!("{value:?}").matches(open).count(), 128);
    }
}

#[test]
fn opaque_values_that_lie_in_one_another_are_dropped() {
    let core = std::sync::Arc::new(());
    drop(nest(Value::opaque(core.clone()), Value::opaque));
    assert_eq!(std::sync::Arc::strong_count(&core), 1);
}

#[test]
fn lists_compare_by_shape_as_well_as_by_leaves() {
    let (one, none) = (Value::from(1), Value::from_iter([0; 0]));
    assert_ne!(Value::from([none.clone(), one.clone()]), Value::from([in_list(one.clone())]));
    assert_ne!(in_list(none.clone()), in_map(none));
    assert_ne!(in_list(one.clone()), one);
}

#[test]
fn a_deep_value_is_stored_observed_and_undone() {
    let (p, log) = (person("p"), Log::new());
    let (writer, history) = (log.clone(), UndoManager::new(&p));
    let observer = move |_: &PersonRef, change: &Change<'_, Value>| {
        writer.push(change.new_value().is_some_and(|new| *new == nest(1, in_list)));
    };
    let _watch = p.add_observer_for_key_path("any.0", both(), observer).unwrap();
    p.set_value_for_key_path("any", in_list(nest(1, in_list))).unwrap();
    p.set_values_for_keys([("any.0", nest(2, in_map))]).unwrap();
    assert!(history.undo());
    assert_eq!(log.take(), [true, false, true]);

    p.set_any([nest(1, in_map), nest(1, in_map)].into());
    assert_eq!(show(&p, "any.@distinctUnionOfObjects.self").matches("..").count(), 1);
}

#[test]
fn an_object_at_the_bottom_is_followed() {
    let (p, inner, log) = (person("p"), person("q"), Log::new());
    let writer = log.clone();
    p.set_any(nest(inner.clone(), in_list));
    let _watch = p.observe_deep(move |_, change| writer.push(change.path()));
    inner.set_age(1);
    assert!(log.take() == [format!("any{}.age", ".0".repeat(DEPTH))]);
}

#[test]
fn what_would_have_to_recurse_is_refused() {
    struct Tree(Vec<Tree>);

    impl ValueType for Tree {
        fn to_value(&self) -> Value {
            self.0.to_value()
        }

        fn from_value(value: &Value) -> Result<Self, Error> {
            value.to().map(Self)
        }
    }

    let (p, deep) = (person("p"), nest(person("q"), in_list));
    p.set_any(deep.clone());
    assert!(is_too_deep(deep.to::<Tree>()));
    assert!(is_too_deep(p.value_for_key_path("any.age")));
    assert!(is_too_deep(p.set_value_for_key_path("any.age", 1)));
    assert_eq!(refusal(&p, "age", &deep), format!("Person.age: expected i32, found {}...", "[".repeat(60)));
    assert!(p.validate_value_for_key_path("grid", deep).is_err());
}
