//! The classes and helpers that the tests share.

use kvo_core::prelude::*;
use kvo_tests::Log;
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Observable, Default)]
#[observable(computed(label: String), computed(mut months: i32))]
pub struct Person {
    pub name: Option<String>,
    pub age: i32,
    #[observable(set = |_: &Person, height: i32| height.min(150))]
    #[observable(validate = |_: &Person, height: &i32| if *height < 0 { Err("negative") } else { Ok(()) })]
    pub height: i32,
    pub next: Option<PersonRef>,
    pub partner: WeakRef<PersonRef>,
    pub items: Vec<String>,
    pub tags: BTreeSet<u32>,
    pub dict: BTreeMap<String, i32>,
    pub friends: Vec<PersonRef>,
    pub club: HashSet<PersonRef>,
    pub grid: Vec<Vec<i32>>,
    pub any: Value,
}

impl PersonRef {
    pub fn label(&self) -> String {
        format!("{} ({})", self.name().unwrap_or_default(), self.age())
    }

    pub fn months(&self) -> i32 {
        self.age().wrapping_mul(12)
    }

    pub fn set_months(&self, months: i32) -> Result<(), Error> {
        if months % 12 != 0 {
            return Err(ErrorKind::Invalid("not whole years".into()).into());
        }
        self.set_age(months / 12);
        Ok(())
    }
}

pub fn person(name: &str) -> PersonRef {
    let items = ["a", "b", "c"].map(String::from).into();
    PersonRef::new(Person { name: Some(name.into()), items, tags: [1, 2, 3].into(), ..Person::default() })
}

pub fn aged(age: i32) -> PersonRef {
    PersonRef::new(Person { age, ..Person::default() })
}

pub fn both() -> Options {
    Options::OLD | Options::NEW
}

/// `Setting 1->2`, `prior Removal 0..1 ["a"]->`, and so on.
pub fn describe(change: &Change<'_, Value>) -> String {
    let side = |value: Option<&Value>| value.map(Value::to_string).unwrap_or_default();
    let moment = if change.is_prior() { "prior " } else { "" };
    let indexes = change.indexes().map(|range| format!("{range:?} ")).unwrap_or_default();
    format!("{moment}{:?} {indexes}{}->{}", change.kind(), side(change.old_value()), side(change.new_value()))
}

pub struct Watch {
    log: Log<String>,
    _observation: Observation,
}

impl Watch {
    /// Asserts the notifications since the last call.
    #[track_caller]
    pub fn heard(&self, expected: &[&str]) {
        assert_eq!(self.log.take(), expected);
    }
}

pub fn watch(object: &impl Handle, path: &str, options: Options) -> Watch {
    let log = Log::new();
    let writer = log.clone();
    let observer = move |_: &AnyObject, change: &Change<'_, Value>| writer.push(describe(change));
    Watch {
        log,
        _observation: object.as_object().add_observer_for_key_path(path, options, observer).unwrap(),
    }
}

/// The value at a path as text, or the error.
pub fn show(object: &impl KeyValueCoding, path: &str) -> String {
    object.value_for_key_path(path).map_or_else(|error| error.to_string(), |value| value.to_string())
}

/// Why a write is refused.
#[track_caller]
pub fn refusal(object: &impl KeyValueCoding, path: &str, value: impl Into<Value>) -> String {
    object.set_value_for_key_path(path, value).unwrap_err().to_string()
}
