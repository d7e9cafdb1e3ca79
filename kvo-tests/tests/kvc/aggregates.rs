//! Observing the `@` operators.

use crate::model::*;
use kvo_core::prelude::*;
use std::cell::Cell;

#[test]
fn a_count_is_set_by_every_edit() {
    let p = person("p");
    let count = watch(&p, "items.@count", both());
    p.items_mut().push("d".into());
    p.items_mut().set(0, "z".into());
    count.heard(&["Setting 3->4", "Setting 4->4"]);
}

#[test]
fn a_sum_follows_members_joining_changing_and_leaving() {
    let (p, q, twice) = (person("p"), person("q"), aged(1));
    let sum = watch(&p, "next.friends.@sum.age", both() | Options::INITIAL);
    p.set_next(Some(q.clone()));
    q.friends_mut().extend([twice.clone(), twice.clone()]);
    twice.set_age(5);
    batch(|| {
        q.friends_mut().push(aged(100));
        twice.set_age(6);
    });
    q.friends_mut().remove(0);
    p.set_next(None);
    twice.set_age(7);
    let steps = ["->null", "null->0", "0->2", "2->10", "10->112", "112->106", "106->null"];
    sum.heard(&steps.map(|step| format!("Setting {step}")).each_ref().map(String::as_str));
    assert_eq!(twice.isa(), twice.class());
}

#[test]
fn operators_over_plain_values_and_nested_ones_are_observed() {
    let (p, q) = (person("p"), person("q"));
    p.set_friends(vec![q.clone()]);
    let least = watch(&p, "tags.@min.self", both());
    let nested = watch(&p, "friends.@max.friends.@sum.age", both());
    let union = watch(&p, "friends.@unionOfArrays.friends.age", both());
    p.tags_mut().remove(&1);
    q.friends_mut().push(aged(4));
    least.heard(&["Setting 1->2"]);
    nested.heard(&["Setting 0->4"]);
    union.heard(&["Setting []->[4]"]);
}

thread_local! {
    static READS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Observable)]
#[observable(local, computed(counted: f64))]
struct Sample {
    value: f64,
}

impl SampleRef {
    fn counted(&self) -> f64 {
        READS.set(READS.get() + 1);
        self.value()
    }
}

#[derive(Observable)]
#[observable(local)]
struct Series {
    samples: Vec<SampleRef>,
}

#[test]
fn a_change_reads_only_the_member_concerned_and_leaves_no_drift() {
    let samples: Vec<_> = (0..500).map(|_| SampleRef::new(Sample { value: 1.0 })).collect();
    let series = SeriesRef::new(Series { samples: samples.clone() });
    let sum = watch(&series, "samples.@sum.counted", Options::NEW);
    READS.set(0);
    samples[7].set_value(f64::INFINITY);
    samples[7].set_value(0.5);
    series.samples_mut().pop();
    sum.heard(&["Setting ->inf", "Setting ->499.5", "Setting ->498.5"]);
    assert_eq!(READS.get(), 2);
}

#[test]
fn an_operator_after_a_gathered_collection_is_observed_as_it_is_read() {
    let (p, friend) = (person("p"), person("friend"));
    friend.set_grid(vec![vec![1, 2]]);
    p.set_friends(vec![friend.clone()]);
    let sum = watch(&p, "friends.grid.@sum.0.1", Options::INITIAL | Options::NEW);
    friend.set_grid(vec![vec![3, 4]]);
    p.set_friends(Vec::new());
    assert_eq!(p.value_for_key_path("friends.grid.@sum.0.1").unwrap(), Value::from(0));
    sum.heard(&["Setting ->2", "Setting ->4", "Setting ->0"]);
}

#[test]
fn an_overflowing_sum_converts_to_the_error_that_reading_it_gives() {
    #[derive(Observable)]
    struct Account {
        entries: Vec<i128>,
        below: Vec<AccountRef>,
    }

    let inner = AccountRef::new(Account { entries: vec![i128::MIN], below: vec![] });
    let outer = AccountRef::new(Account { entries: vec![], below: vec![inner.clone()] });
    for path in ["below.0.entries.@sum.self", "below.entries.0.@sum.self", "below.@max.entries.@sum.self"] {
        let heard = kvo_tests::Log::new();
        let log = heard.clone();
        let _watch = outer.add_observer_for_key_path(path, Options::NEW, move |_, change| {
            let sum = change.new_value().unwrap().to::<Option<i128>>();
            log.push(sum.map_err(|error| error.to_string()));
        });
        inner.entries_mut().push(-1);
        assert!(matches!(outer.value_for_key_path(path).unwrap_err().kind(), ErrorKind::Overflow));
        inner.entries_mut().pop();
        assert_eq!(heard.take(), [Err("the sum overflows".into()), Ok(Some(i128::MIN))], "{path}");
    }
}
