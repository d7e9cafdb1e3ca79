//! The form that each kind of field takes.

use crate::model::*;
use kvo_core::prelude::*;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Id(u32);

#[derive(Default)]
struct Socket;

#[derive(Clone, Debug, Default, PartialEq)]
struct Point(i32, i32);

impl ValueType for Point {
    fn to_value(&self) -> Value {
        BTreeMap::from([("x", self.0), ("y", self.1)]).to_value()
    }

    fn from_value(value: &Value) -> Result<Self, Error> {
        let parts: BTreeMap<String, i32> = value.to()?;
        match (parts.get("x"), parts.get("y"), parts.len()) {
            (Some(&x), Some(&y), 2) => Ok(Self(x, y)),
            _ => Err(ErrorKind::Invalid("a point has x and y".into()).into()),
        }
    }
}

#[derive(Observable, Default)]
struct Mixed {
    wait: Duration,
    id: Option<Id>,
    ids: VecDeque<Id>,
    by_number: HashMap<u32, Id>,
    by_id: HashMap<Id, PersonRef>,
    path: PathBuf,
    origin: Point,
    socket: Socket,
}

#[test]
fn other_clone_types_travel_as_opaque_values() {
    let mixed = MixedRef::new(Mixed::default());
    mixed.set_value_for_key_path("wait", Value::opaque(Duration::from_secs(2))).unwrap();
    mixed.set_value_for_key_path("id", Value::opaque(Some(Id(1)))).unwrap();
    mixed.set_value_for_key_path("ids", [Id(1), Id(2)].map(Value::opaque)).unwrap();
    mixed.set_value_for_key_path("by_number.7", Value::opaque(Id(7))).unwrap();
    mixed.set_text_for_key_path("path", "/etc").unwrap();
    let id = |path| *mixed.value_for_key_path(path).unwrap().as_opaque::<Id>().unwrap();
    assert_eq!([id("id"), id("ids.1"), id("by_number.7")], [Id(1), Id(2), Id(7)]);
    assert_eq!(
        [show(&mixed, "wait"), show(&mixed, "ids.@count"), show(&mixed, "path")],
        ["<Duration>", "2", "/etc"]
    );
    assert_eq!(refusal(&mixed, "wait", Value::opaque(Id(1))), "Mixed.wait: expected Duration, found <Id>");
    assert_eq!(show(&mixed, "by_number.x"), "Mixed.x: expected u32, found \"x\"");
}

#[test]
fn operators_reach_the_values_of_a_map_with_opaque_keys() {
    let mixed =
        MixedRef::new(Mixed { by_id: [(Id(1), aged(3)), (Id(2), aged(4))].into(), ..Mixed::default() });
    assert_eq!([show(&mixed, "by_id.@count"), show(&mixed, "by_id.@sum.age")], ["2", "7"]);
}

#[test]
fn paths_lead_into_a_type_that_converts_to_a_map() {
    let mixed = MixedRef::new(Mixed::default());
    let x = watch(&mixed, "origin.x", both());
    mixed.set_value_for_key_path("origin.x", 3).unwrap();
    mixed.set_value_for_key_path("origin.y", 4).unwrap();
    assert_eq!(refusal(&mixed, "origin.z", 5), "Mixed.origin: invalid value: a point has x and y");
    assert_eq!(mixed.origin(), Point(3, 4));
    x.heard(&["Setting 0->3"]);
}

#[test]
fn a_field_that_cannot_be_copied_can_only_be_watched() {
    let mixed = MixedRef::new(Mixed::default());
    let not_clone = |error: Error| matches!(error.kind(), ErrorKind::NotClone { .. });
    assert!(not_clone(mixed.value_for_key_path("socket").unwrap_err()));
    assert!(not_clone(mixed.set_value_for_key_path("socket", Value::opaque(Socket)).unwrap_err()));
    assert!(not_clone(mixed.add_observer_for_key_path("socket", Options::NEW, |_, _| {}).unwrap_err()));
    let described = mixed.key_descriptions().pop().unwrap();
    assert_eq!((described.name, described.readable, described.writable), ("socket", false, false));
    let socket = watch(&mixed, "socket", Options::INITIAL);
    mixed.set_socket(Socket);
    socket.heard(&["Setting ->", "Setting ->"]);
}

#[derive(Observable)]
#[observable(local)]
struct Cell<T: 'static> {
    value: T,
}

#[test]
fn a_type_parameter_is_recognised_when_it_is_a_common_type() {
    let cell = CellRef::new(Cell { value: vec![1_u8] });
    let value = watch(&cell, "value", both());
    cell.set_value_for_key_path("value.0", 2).unwrap();
    value.heard(&["Replacement 0..1 [1]->[2]"]);
}
