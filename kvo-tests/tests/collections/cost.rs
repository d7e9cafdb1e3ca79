//! An edit costs what the edit costs: the work is counted at two sizes, and must not depend on the size.

use kvo_core::prelude::*;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet, VecDeque};

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    static COMPARISONS: Cell<usize> = const { Cell::new(0) };
    static READS: Cell<usize> = const { Cell::new(0) };
}

#[derive(PartialEq, Eq, Hash)]
struct Counted(usize);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0.partial_cmp(&other.0)
    }
}

#[derive(Observable)]
#[observable(computed(metered: usize))]
struct Row {
    value: usize,
}

impl RowRef {
    fn metered(&self) -> usize {
        READS.set(READS.get() + 1);
        self.value()
    }
}

#[derive(Observable)]
struct Store {
    list: Vec<Counted>,
    queue: VecDeque<Counted>,
    map: BTreeMap<usize, Counted>,
    set: HashSet<Counted>,
    rows: Vec<RowRef>,
}

#[derive(Observable)]
struct Outer {
    store: StoreRef,
}

fn store(size: usize) -> StoreRef {
    let items = || (0..size).map(Counted);
    StoreRef::new(Store {
        list: items().collect(),
        queue: items().collect(),
        map: (0..).zip(items()).collect(),
        set: items().collect(),
        rows: (0..size).map(|value| RowRef::new(Row { value })).collect(),
    })
}

fn edit(store: &StoreRef) {
    store.list_mut().push(Counted(0));
    store.list_mut().update(1, |item| item.0 += 1);
    store.list_mut().move_item(0, 5);
    store.list_mut().swap_remove(2);
    store.queue_mut().push_front(Counted(0));
    store.queue_mut().pop_back();
    store.map_mut().update(&3, |item| item.0 += 1);
    store.map_mut().remove(&4);
    store.set_mut().insert(Counted(usize::MAX));
}

/// The clones that [`edit`] makes under the observers of `observe`, alone and in a batch, whatever the size.
fn clones<O>(observe: impl Fn(&StoreRef) -> O) -> [usize; 2] {
    let [small, large] = [10, 1000].map(|size| {
        [edit, |store: &StoreRef| batch(|| edit(store))].map(|edit| {
            let store = store(size);
            let _observers = observe(&store);
            CLONES.take();
            edit(&store);
            CLONES.take()
        })
    });
    assert_eq!(small, large);
    small
}

#[test]
fn an_unobserved_edit_copies_nothing() {
    assert_eq!(clones(|_| ()), [0, 0]);
}

#[test]
fn an_edit_observer_costs_one_copy_of_each_element_named() {
    // One pushed, two for the update, none for the move, and three for the removal with its replacement.
    assert_eq!(clones(|store| store.observe_edits(key_path!(Store.list), |_, _| ())), [6, 6]);
}

#[test]
fn observers_of_the_whole_value_never_copy_the_collection() {
    for options in [Options::empty(), Options::NEW, Options::OLD | Options::NEW | Options::PRIOR] {
        let clones = clones(|store| {
            [
                store.add_observer(key_path!(Store.list), options, |_, _| ()),
                store.add_observer(key_path!(Store.queue), options, |_, _| ()),
                store.add_observer(key_path!(Store.map), options, |_, _| ()),
                store.add_observer(key_path!(Store.set), options, |_, _| ()),
            ]
        });
        assert!(clones.iter().all(|&clones| clones < 100), "{clones:?}");
    }
}

#[test]
fn paths_and_operators_never_copy_the_collection() {
    let clones = clones(|store| {
        let outer = OuterRef::new(Outer { store: store.clone() });
        outer.observe(key_path!(Outer.store.list), |_, _| ()).detach();
        outer.observe(key_path!(Outer.store.queue.@count), |_, _| ()).detach();
        outer.observe(key_path!(Outer.store.map.@max), |_, _| ()).detach();
        outer
    });
    assert!(clones.iter().all(|&clones| clones < 100), "{clones:?}");
}

#[test]
fn a_sum_reads_only_the_members_concerned() {
    let store = store(1000);
    let _sum = store.observe(key_path!(Store.rows.@sum.metered), |_, _| ());
    assert_eq!(READS.take(), 1000);
    store.rows()[500].set_value(0);
    store.rows_mut().push(RowRef::new(Row { value: 1 }));
    store.rows_mut().remove(0);
    store.rows_mut().move_item(0, 900);
    assert_eq!(READS.take(), 2);
}

#[test]
fn losing_the_greatest_takes_a_logarithmic_number_of_comparisons() {
    let store = store(10_000);
    let _max = store.observe(key_path!(Store.list.@max), |_, max| assert_eq!(max.as_ref().unwrap().0, 9998));
    COMPARISONS.take();
    store.list_mut().pop();
    assert!((1..100).contains(&COMPARISONS.take()));
}

#[test]
fn an_observed_push_or_pop_allocates_nothing() {
    let store = store(10);
    let _edits = store.observe_edits(key_path!(Store.list), |_, _| ());
    let _whole = store.observe(key_path!(Store.list), |_, _| ());
    let work = || {
        store.list_mut().push(Counted(1));
        store.list_mut().pop();
    };
    // The list and its mirror grow once.
    work();
    assert_eq!(allocation_counter::measure(work).count_total, 0);
}
