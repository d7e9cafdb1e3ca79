//! Seeded property tests.

use crate::model::*;
use fastrand::Rng;
use kvo_core::prelude::*;
use kvo_tests::Log;

const SEGMENTS: &str = "name age height next partner items tags dict friends club grid any label months self 0 1 2 k \
    99999999999999999999999 @count @each @sum @avg @min @max @unionOfObjects @distinctUnionOfObjects @unionOfArrays \
    @distinctUnionOfArrays friends friends next any grid @ é -1 +1";

fn path(rng: &mut Rng) -> String {
    let known: Vec<_> = SEGMENTS.split(' ').collect();
    let count = 1 + rng.usize(..3) * rng.usize(..3);
    let segment = |_| match rng.u8(..20) {
        0 => (0..rng.usize(..4)).map(|_| rng.char(..)).collect(),
        _ => known[rng.usize(..known.len())].to_string(),
    };
    (0..count).map(segment).collect::<Vec<String>>().join(".")
}

fn value(rng: &mut Rng, people: &[PersonRef], depth: u8) -> Value {
    match rng.u8(..if depth < 2 { 10 } else { 8 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i128(..).into(),
        3 => f64::from_bits(rng.u64(..)).into(),
        4 => path(rng).into(),
        5 => Value::opaque(rng.u128(..)),
        6 => people[rng.usize(..people.len())].clone().into(),
        7 => rng.i8(..).into(),
        8 => (0..rng.usize(..3)).map(|_| value(rng, people, depth + 1)).collect(),
        _ => Value::Map((0..rng.usize(..3)).map(|_| ("k".into(), value(rng, people, depth + 1))).collect()),
    }
}

fn crowd() -> Vec<PersonRef> {
    let people: Vec<_> = ["p", "q", "r"].map(person).into();
    for (position, p) in people.iter().enumerate() {
        p.set_friends(people[position..].into());
        p.set_next(people.get(position + 1).cloned());
        p.set_grid(vec![vec![1, 2], vec![]]);
    }
    people
}

/// Breaks the strong cycles.
fn disband(people: &[PersonRef]) {
    people.iter().for_each(|p| p.assign(Person::default()).unwrap());
}

#[test]
fn no_string_or_value_panics_and_a_refusal_changes_nothing() {
    let (mut reads, mut writes) = (0, 0);
    for seed in 0..10 {
        let (rng, people, mut observations) = (&mut Rng::with_seed(seed), crowd(), Vec::new());
        let changes = Log::new();
        for p in &people {
            let changes = changes.clone();
            observations.push(p.observe_any_key(move |_, key| changes.push(key)));
        }
        for _ in 0..1000 {
            let (p, path, value) = (&people[rng.usize(..3)], path(rng), value(rng, &people, 0));
            let read = p.value_for_key_path(&path);
            let observed = p.add_observer_for_key_path(&path, both() | Options::PRIOR, |_, _| {});
            assert_eq!(read.is_ok(), observed.is_ok(), "seed {seed}: {path}");
            observations.extend(observed.ok().filter(|_| rng.u8(..8) == 0));
            let validated = p.validate_value_for_key_path(&path, &value);
            assert_eq!(changes.take().len(), 0, "seed {seed}: {path}");
            let written = match rng.u8(..4) {
                0 => p.set_text_for_key_path(&path, &value.to_string()),
                1 => p.set_values_for_keys([(&path, &value)]),
                _ => {
                    p.set_value_for_key_path(&path, &value).inspect(|()| assert!(validated.is_ok(), "{path}"))
                }
            };
            assert!(changes.take().is_empty() || written.is_ok(), "seed {seed}: {path}");
            (reads, writes) = (reads + usize::from(read.is_ok()), writes + usize::from(written.is_ok()));
        }
        disband(&people);
    }
    assert!(reads > 500 && writes > 100, "only {reads} reads and {writes} writes were accepted");
}

/// Replays a change in Cocoa's form.
fn replay(mirror: &mut Value, change: &Change<'_, Value>) {
    let list = |value: Option<&Value>| value.map_or(Vec::new(), |value| value.to::<Vec<Value>>().unwrap());
    match (change.indexes(), mirror) {
        (Some(range), Value::List(items)) => {
            let old = list(change.old_value());
            let removed = items.splice(range.start..range.start + old.len(), list(change.new_value()));
            assert_eq!(removed.collect::<Vec<_>>(), old);
        }
        (_, mirror) => {
            assert!(change.old_value().is_none_or(|old| old == mirror));
            *mirror = change.new_value().unwrap().clone();
        }
    }
}

#[test]
fn an_observed_path_always_equals_a_fresh_read() {
    let paths = "friends next.friends friends.1 friends.1.age friends.0.friends friends.0.friends.@sum.age friends.age \
        friends.@sum.age next.friends.@avg.next.age friends.@max.friends.@count friends.@min.label dict.k \
        dict.@sum.self next.dict.k friends.@distinctUnionOfObjects.age partner.friends.2.months";
    for seed in 0..12 {
        let (rng, people) = (&mut Rng::with_seed(seed), crowd());
        let watch = |path| {
            let mirror = std::sync::Arc::new(std::sync::Mutex::new(Value::Null));
            let shared = mirror.clone();
            let observer =
                move |_: &PersonRef, change: &Change<'_, Value>| replay(&mut shared.lock().unwrap(), change);
            (
                path,
                mirror,
                people[0].add_observer_for_key_path(path, both() | Options::INITIAL, observer).unwrap(),
            )
        };
        let watches: Vec<_> = paths.split(' ').map(watch).collect();
        for step in 0..100 {
            match rng.bool() {
                true => mutate(rng, &people),
                false => batch(|| (0..3).for_each(|_| mutate(rng, &people))),
            }
            for (path, mirror, _) in &watches {
                let fresh = people[0].value_for_key_path(path).unwrap();
                assert_eq!(*mirror.lock().unwrap(), fresh, "seed {seed}, step {step}: {path}");
            }
        }
        drop(watches);
        assert!(people.iter().all(|p| !p.isa().is_notifying()));
        disband(&people);
    }
}

fn mutate(rng: &mut Rng, people: &[PersonRef]) {
    let (p, other) = (&people[rng.usize(..3)], people[rng.usize(..3)].clone());
    let len = p.friends_mut().len();
    match rng.u8(..9) {
        0 => p.set_next(Some(other).filter(|_| rng.bool())),
        1 => p.set_partner(other.downgrade()),
        2 => p.friends_mut().insert(rng.usize(..=len), other),
        3 if len > 0 => drop(p.friends_mut().remove(rng.usize(..len))),
        4 if len > 0 => p.friends_mut().move_item(rng.usize(..len), rng.usize(..len)),
        5 => p.set_friends(people[rng.usize(..=3)..].into()),
        6 => p
            .set_value_for_key_path(["dict.k", "dict.j"][rng.usize(..2)], rng.bool().then(|| rng.i8(..)))
            .unwrap(),
        _ => p.set_age(rng.i32(0..5)),
    }
}
