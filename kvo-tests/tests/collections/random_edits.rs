//! Random edits do what the std collections do, and replay to the same contents, forwards and backwards.

use crate::model::*;
use fastrand::Rng;
use kvo_core::prelude::*;
use kvo_core::{Collection, Edit};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

/// Runs `step` on a plain model and on a shelf, alone and in batches, checking every kind of observer each time.
fn check<C, P>(path: P, step: fn(&mut Rng, &ShelfRef, &mut C))
where
    C: Collection<Edit: Send> + Default + PartialEq + Debug + Send,
    P: KeyPath<Root = ShelfRef, Leaf = C, Value = C>,
{
    for seed in 0..20 {
        let (mut rng, shelf) = (Rng::with_seed(seed), ShelfRef::new(Shelf::default()));
        let (mut model, mut mirror) = (C::default(), C::default());
        let logs = (seed > 1).then(|| (edits(&shelf, path), changes(&shelf, path)));
        if seed > 1 && seed % 2 == 0 {
            shelf.add_observer(path, Options::PRIOR, |_, _| ()).detach();
        }
        for _ in 0..150 {
            let before = model.clone();
            match rng.u8(..4) {
                0 => batch(|| (0..3).for_each(|_| step(&mut rng, &shelf, &mut model))),
                _ => step(&mut rng, &shelf, &mut model),
            }
            assert_eq!(shelf.get(path), model, "seed {seed}");
            let Some((edits, changes)) = logs.as_ref().map(|logs| (logs.0.take(), logs.1.take())) else {
                continue;
            };
            edits.iter().for_each(|edit| mirror.apply(edit));
            assert_eq!(mirror, model, "seed {seed}");
            let mut undone = mirror.clone();
            edits.iter().rev().for_each(|edit| undone.apply(&edit.inverse()));
            assert_eq!(undone, before, "seed {seed}");
            assert_eq!(
                changes,
                Vec::from_iter((!edits.is_empty()).then(|| (before, model.clone()))),
                "seed {seed}"
            );
        }
    }
}

/// One call on `$list`, an editor, and the same on `$model`, a `Vec`.
macro_rules! list_step {
    ($rng:ident, $list:expr, $model:ident) => {{
        let (list, item, len) = ($list, $rng.lowercase(), $model.len());
        let (a, b) = ($rng.usize(..=len), $rng.usize(..=len));
        let most = if $rng.u8(..8) == 0 { 200 } else { 5 };
        let items = Vec::from_iter((0..$rng.usize(..most)).map(|_| $rng.lowercase()));
        let (range, inside) = (a.min(b)..a.max(b), a < len && b < len);
        match $rng.u8(..14) {
            0 => _ = (list.push(item), $model.push(item)),
            1 => assert_eq!(list.pop(), $model.pop()),
            2 => _ = (list.insert(a, item), $model.insert(a, item)),
            3 => assert_eq!(
                list.splice(range.clone(), items.clone()),
                Vec::from_iter($model.splice(range, items))
            ),
            4 => assert_eq!(list.drain(range.clone()), Vec::from_iter($model.drain(range))),
            5 => _ = (list.resize(a + 2, item), $model.resize(a + 2, item)),
            6 => _ = (list.retain(|other| *other < item), $model.retain(|other| *other < item)),
            7 => _ = (list.dedup(), $model.dedup()),
            8 => _ = (list.sort_by_key(|c| *c < item), $model.sort_by_key(|c| *c < item)),
            9 => _ = (list.reverse(), $model.reverse()),
            10 if inside => assert_eq!(list.set(a, item), std::mem::replace(&mut $model[a], item)),
            11 if inside => _ = (list.swap(a, b), $model.swap(a, b)),
            12 if inside => {
                list.move_item(a, b);
                let item = $model.remove(a);
                $model.insert(b, item);
            }
            _ => _ = (list.extend(items.clone()), $model.extend(items)),
        }
    }};
}

#[test]
fn a_vec_replays() {
    check(key_path!(Shelf.items), |rng, shelf, model: &mut Vec<char>| {
        if !model.is_empty() && rng.u8(..8) == 0 {
            let index = rng.usize(..model.len());
            return assert_eq!(shelf.items_mut().swap_remove(index), model.swap_remove(index));
        }
        list_step!(rng, shelf.items_mut(), model);
    });
}

#[test]
fn a_deque_replays() {
    check(key_path!(Shelf.queue), |rng, shelf, model| {
        if rng.u8(..4) == 0 {
            shelf.queue_mut().push_front('<');
            return model.push_front('<');
        }
        let mut plain = Vec::from(std::mem::take(model));
        list_step!(rng, shelf.queue_mut(), plain);
        *model = plain.into();
    });
}

#[test]
fn a_btree_map_replays() {
    check(key_path!(Shelf.ranks), |rng, shelf, model: &mut BTreeMap<u8, u32>| {
        let (map, key, value) = (shelf.ranks_mut(), rng.u8(..12), rng.u32(..100));
        let entries = [(); 4].map(|()| (rng.u8(..12), rng.u32(..100)));
        match rng.u8(..10) {
            0 => assert_eq!(map.insert(key, value), model.insert(key, value)),
            1 => assert_eq!(map.remove(&key), model.remove(&key)),
            2 => assert_eq!(map.update(&key, |old| *old += 1), model.get_mut(&key).map(|old| *old += 1)),
            3 => _ = (map.update_or_insert(key, 5, |old| *old += 1), *model.entry(key).or_insert(5) += 1),
            4 => _ = (map.retain(|_, other| *other < value), model.retain(|_, other| *other < value)),
            5 => assert_eq!(map.pop_first(), model.pop_first()),
            6 => assert_eq!(map.pop_last(), model.pop_last()),
            7 => assert_eq!(map.drain(), Vec::from_iter(std::mem::take(model))),
            _ => _ = (map.extend(entries), model.extend(entries)),
        }
    });
}

#[test]
fn a_hash_map_replays() {
    check(key_path!(Shelf.prices), |rng, shelf, model| {
        let (map, key, value) = (shelf.prices_mut(), rng.u8(..12).to_string(), rng.u32(..100));
        match rng.u8(..12) {
            0 | 1 => assert_eq!(map.remove(&key), model.remove(&key)),
            2 => _ = (map.retain(|_, other| *other < value), model.retain(|_, other| *other < value)),
            3 => _ = (map.clear(), model.clear()),
            _ => assert_eq!(map.insert(key.clone(), value), model.insert(key, value)),
        }
    });
}

#[test]
fn a_btree_set_replays() {
    check(key_path!(Shelf.tags), |rng, shelf, model: &mut BTreeSet<u8>| {
        let (set, item, items) = (shelf.tags_mut(), rng.u8(..12), [(); 4].map(|()| rng.u8(..12)));
        match rng.u8(..10) {
            0 => assert_eq!(set.insert(item), model.insert(item)),
            1 => assert_eq!(set.remove(&item), model.remove(&item)),
            2 => _ = (set.remove_all(items), model.retain(|other| !items.contains(other))),
            3 => _ = (set.retain(|other| *other < item), model.retain(|other| *other < item)),
            4 => assert_eq!(set.pop_first(), model.pop_first()),
            5 => assert_eq!(set.pop_last(), model.pop_last()),
            6 => assert_eq!(set.drain(), Vec::from_iter(std::mem::take(model))),
            _ => _ = (set.extend(items), model.extend(items)),
        }
    });
}

#[test]
fn a_hash_set_replays() {
    check(key_path!(Shelf.labels), |rng, shelf, model| {
        let (set, item) = (shelf.labels_mut(), rng.u8(..12).to_string());
        match rng.u8(..12) {
            0 | 1 => assert_eq!(set.take(&item), model.take(&item)),
            2 => _ = (set.retain(|other| *other < item), model.retain(|other| *other < item)),
            3 => _ = (set.clear(), model.clear()),
            _ => assert_eq!(set.insert(item.clone()), model.insert(item)),
        }
    });
}
