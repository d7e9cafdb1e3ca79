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

    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let cells = Vec::from_iter((0..rng.usize(2..9)).map(|_| CellRef::new(Cell { value: 0 })));
        let (value, alias) = (key_path!(Cell.value), key_path!(Cell.alias));
        for (a, b) in edges(&mut rng, cells.len()) {
            match rng.u8(..4) {
                0 => bind_two_way(&cells[a], alias, &cells[b], value),
                _ => bind_two_way(&cells[a], value, &cells[b], value),
            }
            .detach();
        }
        // It may overwrite the latest value before that has been copied anywhere.
        let has_one_way = rng.bool();
        if has_one_way {
            bind(&cells[0], value, &cells[rng.usize(1..cells.len())], value).detach();
        }
        for round in 1..5 {
            let mut order = cells.clone();
            rng.shuffle(&mut order);
            let written = rng.u32(1..=cells.len() as u32);
            batch(|| (1..=written).zip(&order).for_each(|(n, cell)| cell.set_value(round * 10 + n)));
            let values = Vec::from_iter(cells.iter().map(CellRef::value));
            let winner = if has_one_way { values[0].max(round * 10) } else { round * 10 + written };
            assert_eq!(values, vec![winner; cells.len()], "seed {seed}");
        }
    }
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
