//! Bindings that form rings and other graphs.

use crate::bindings::{Percent, PercentRef};
use crate::models::*;
use crate::two_way::watch;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::fmt::Debug;
use std::thread;

fn join<T: Clone + PartialEq + Send + Sync>(a: &SlotRef<T>, b: &SlotRef<T>) {
    bind_two_way(a, key_path!(Slot<T>.value), b, key_path!(Slot<T>.value)).detach();
}

fn feed<T: Clone + Send + Sync>(source: &SlotRef<T>, target: &SlotRef<T>) {
    bind(source, key_path!(Slot<T>.value), target, key_path!(Slot<T>.value)).detach();
}

fn ring<T: Clone + Debug + PartialEq + Send + Sync>(value: T) -> ([SlotRef<T>; 3], Log<String>) {
    let (ring, log) = ([(); 3].map(|()| slot(value.clone())), Log::new());
    for (position, name) in ["a", "b", "c"].into_iter().enumerate() {
        join(&ring[position], &ring[(position + 1) % 3]);
        watch(&log, name, &ring[position]);
    }
    (ring, log)
}

/// The edges of a connected graph with rings in it.
fn edges(rng: &mut fastrand::Rng, nodes: usize) -> Vec<(usize, usize)> {
    let mut edges = Vec::from_iter((1..nodes).map(|node| (rng.usize(..node), node)));
    edges.extend((0..rng.usize(1..=nodes)).map(|_| (rng.usize(..nodes), rng.usize(..nodes))));
    rng.shuffle(&mut edges);
    edges
}

#[test]
fn the_later_of_two_writes_goes_round_a_ring() {
    let ([a, b, c], log) = ring(0);
    batch(|| (a.set_value(1), b.set_value(2)));
    assert_eq!(log.take(), ["a=1", "b=2", "a=2", "c=2"]);
    batch(|| (c.set_value(3), b.set_value(4), a.set_value(5)));
    assert_eq!(log.take(), ["c=3", "b=4", "a=5", "c=4", "c=5", "b=5"]);
}

#[test]
fn values_that_cannot_be_compared_go_round_once() {
    let ([a, b, _c], log) = ring((0.0, 0));
    batch(|| (a.set_value((f64::NAN, 1)), b.set_value((f64::NAN, 2))));
    assert_eq!(log.take(), ["a=(NaN, 1)", "b=(NaN, 2)", "a=(NaN, 2)", "c=(NaN, 2)"]);
}

#[test]
fn the_latest_write_reaches_every_end_of_any_graph() {
    #[derive(Observable)]
    #[observable(computed(mut alias: u32))]
    struct Cell {
        value: u32,
    }

    impl CellRef {
        fn alias(&self) -> u32 {
            self.value()
        }

        fn set_alias(&self, value: u32) {
            self.set_value(value);
        }
    }

    for seed in 0..600 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let cells = Vec::from_iter((0..rng.usize(2..9)).map(|_| CellRef::new(Cell { value: 0 })));
        let (value, alias) = (key_path!(Cell.value), key_path!(Cell.alias));
        // A one-way binding cannot see that its target is bound under an alias, so several could overwrite every copy.
        let (has_aliases, most_one_way) = if rng.bool() { (true, 1) } else { (false, 5) };
        for (a, b) in edges(&mut rng, cells.len()) {
            match rng.u8(..4) {
                0 if has_aliases => bind_two_way(&cells[a], alias, &cells[b], value),
                _ => bind_two_way(&cells[a], value, &cells[b], value),
            }
            .detach();
        }
        // Each leads to a later cell, because one-way bindings alone must not form a ring.
        for _ in 0..rng.u8(..=most_one_way) {
            let from = rng.usize(..cells.len() - 1);
            bind(&cells[from], value, &cells[rng.usize(from + 1..cells.len())], value).detach();
        }
        for round in 1..5 {
            let mut order = cells.clone();
            rng.shuffle(&mut order);
            let written = rng.u32(1..=cells.len() as u32);
            batch(|| (1..=written).zip(&order).for_each(|(n, cell)| cell.set_value(round * 10 + n)));
            let values = Vec::from_iter(cells.iter().map(CellRef::value));
            assert_eq!(values, vec![round * 10 + written; cells.len()], "seed {seed}");
        }
    }
}

#[test]
fn a_one_way_binding_gives_way_to_a_later_value_that_is_bound_two_ways() {
    let ([a, b, c], log) = ([0; 3].map(slot), Log::new());
    feed(&a, &b);
    join(&b, &c);
    [("a", &a), ("b", &b), ("c", &c)].into_iter().for_each(|(name, slot)| watch(&log, name, slot));
    batch(|| (a.set_value(1), b.set_value(2)));
    assert_eq!(log.take(), ["a=1", "b=2", "c=2"]);
    batch(|| (a.set_value(3), c.set_value(4)));
    assert_eq!(log.take(), ["a=3", "c=4", "b=4"]);
    batch(|| (b.set_value(5), a.set_value(6)));
    assert_eq!(log.take(), ["b=5", "a=6", "c=5", "b=6", "c=6"]);
}

#[test]
fn a_ring_with_one_way_bindings_in_it_agrees_on_the_latest_write_that_is_bound_two_ways() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut slots = Vec::from_iter((0..rng.usize(2..9)).map(|_| slot(0)));
        join(&slots[slots.len() - 1], &slots[0]);
        let mut joined = vec![slots[slots.len() - 1].clone(), slots[0].clone()];
        for pair in slots.windows(2) {
            if rng.bool() {
                feed(&pair[0], &pair[1]);
            } else {
                join(&pair[0], &pair[1]);
                joined.extend_from_slice(pair);
            }
        }
        for round in 1..5 {
            rng.shuffle(&mut slots);
            let written = rng.usize(1..=slots.len());
            batch(|| (1..=written).zip(&slots).for_each(|(n, slot)| slot.set_value(round * 10 + n)));
            let values = Vec::from_iter(slots.iter().map(SlotRef::value));
            let winner = if joined.contains(&slots[written - 1]) { round * 10 + written } else { values[0] };
            assert_eq!(values, vec![winner; slots.len()], "seed {seed}");
        }
    }
}

#[test]
fn a_value_that_cannot_be_compared_stops_in_a_ring_that_a_one_way_binding_closes() {
    let ([a, b], log) = ([(0.0, 0); 2].map(slot), Log::new());
    join(&a, &b);
    feed(&a, &b);
    watch(&log, "a", &a);
    b.set_value((f64::NAN, 1));
    assert_eq!(log.take(), ["a=(NaN, 1)"]);
}

#[test]
fn a_correction_of_the_source_replaces_what_a_one_way_binding_copied() {
    let ([a, far, farther, b, c], log) = ([0; 5].map(slot), Log::new());
    let _clamp = farther.hook(key_path!(Slot<i32>.value), |_, value, next| next(value.min(10)));
    [(&a, &far), (&far, &farther), (&a, &slot(0)), (&b, &c)].into_iter().for_each(|(x, y)| join(x, y));
    feed(&a, &b);
    watch(&log, "c", &c);
    batch(|| a.set_value(50));
    assert_eq!(log.take(), ["c=50", "c=10"]);
}

#[test]
fn a_computed_source_that_changes_twice_ends_at_its_second_value() {
    #[derive(Observable, Default)]
    #[observable(computed(sum: i32))]
    struct Terms {
        x: i32,
        y: i32,
    }

    impl TermsRef {
        fn sum(&self) -> i32 {
            self.x() + self.y()
        }
    }

    let (terms, [via, onward, b, c], log) = (TermsRef::new(Terms::default()), [0; 4].map(slot), Log::new());
    let value = key_path!(Slot<i32>.value);
    bind(&terms, key_path!(Terms.x), &via, value).detach();
    feed(&via, &onward);
    bind(&onward, value, &terms, key_path!(Terms.y)).detach();
    bind(&terms, key_path!(Terms.sum), &b, value).detach();
    join(&b, &c);
    watch(&log, "c", &c);
    batch(|| terms.set_x(1));
    terms.set_x(5);
    assert_eq!(log.take(), ["c=1", "c=2", "c=6", "c=10"]);
}

#[test]
fn any_graph_agrees_on_a_value_that_all_its_ends_accept() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let slots = Vec::from_iter((0..rng.usize(2..9)).map(|_| slot(0_u32)));
        let (strict, path) = (PercentRef::new(Percent { value: 0 }), key_path!(Slot<u32>.value));
        edges(&mut rng, slots.len()).into_iter().for_each(|(a, b)| join(&slots[a], &slots[b]));
        let mut any = || slots[rng.usize(..slots.len())].clone();
        (0..2).for_each(|_| bind_two_way(&strict, key_path!(Percent.value), &any(), path).detach());
        any().hook(path, |_, value, next| next(value & !1)).detach();
        let _clamp = any().observe(path, |slot, value| {
            if *value > 150 {
                slot.set_value(90);
            }
        });
        for _ in 0..5 {
            batch(|| (0..3).for_each(|_| slots[rng.usize(..slots.len())].set_value(rng.u32(..200))));
            let values = Vec::from_iter(slots.iter().map(SlotRef::value));
            assert_eq!(values, vec![strict.value(); slots.len()], "seed {seed}");
        }
    }
}

#[test]
fn writers_on_two_threads_leave_a_ring_in_agreement() {
    let ([a, b, c], _) = ring(0);
    for round in 1..=200 {
        thread::scope(|threads| {
            threads.spawn(|| (0..20).for_each(|n| a.set_value(round * 100 + n)));
            threads.spawn(|| (0..20).for_each(|n| b.set_value(-round * 100 - n)));
        });
        assert_eq!((a.value(), b.value(), i32::abs(a.value()) / 100), (c.value(), c.value(), round));
    }
}

#[test]
fn writers_of_one_end_are_never_overwritten_from_round_the_ring() {
    let (ring, _) = ring(0);
    thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| (0..2000).for_each(|_| ring[0].update_value(|value| *value += 1)));
        }
    });
    assert_eq!(ring.each_ref().map(SlotRef::value), [6000; 3]);
}
