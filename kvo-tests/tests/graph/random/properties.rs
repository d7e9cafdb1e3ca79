// Included once for each kind of `Item`.

use crate::model::{Receiver, is_observed, json, logs};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;

const SEEDS: u64 = 12;
const STEPS: usize = 50;

struct World {
    rng: Rng,
    /// The first is the root.
    items: Vec<ItemRef>,
    /// Otherwise an item holds only later ones.
    cycles: bool,
}

impl World {
    fn new(seed: u64, cycles: bool) -> Self {
        let items = (0..6).map(|id| ItemRef::new(Item { id, ..Item::default() })).collect();
        let mut world = Self { rng: Rng::with_seed(seed), items, cycles };
        (0..10).for_each(|_| world.write());
        world
    }

    fn root(&self) -> ItemRef {
        self.items[0].clone()
    }

    /// One write or one batch.
    fn step(&mut self) {
        match self.rng.usize(..6) {
            count @ 2..=4 => batch(|| (0..count).for_each(|_| self.write())),
            _ => self.write(),
        }
    }

    fn write(&mut self) {
        let (rng, last) = (&mut self.rng, self.items.len() - 1);
        let owner = rng.usize(..last).min(rng.usize(..last));
        let child = self.items[rng.usize(if self.cycles { 0 } else { owner + 1 }..=last)].clone();
        let (item, n) = (&self.items[owner], rng.u8(..4));
        let len = item.with_list(Vec::len);
        match rng.usize(..18) {
            0 => child.update_n(|n| *n = n.wrapping_add(1)),
            1 => item.numbers_mut().push(n),
            2 => item.numbers_mut().retain(|&other| other > n),
            3 => item.set_next(rng.bool().then_some(child)),
            4 | 5 if len < 4 => item.list_mut().insert(rng.usize(..=len), child),
            4..=6 if len > 0 => _ = item.list_mut().remove(rng.usize(..len)),
            7 if len > 0 => item.list_mut().move_item(rng.usize(..len), rng.usize(..len)),
            8 if len > 0 => _ = item.list_mut().set(rng.usize(..len), child),
            9 => item.update_list(|list| rng.shuffle(list)),
            10 => _ = item.map_mut().insert(n % 2, child),
            11 => _ = item.map_mut().remove(&(n % 2)),
            12 => _ = item.set_mut().insert(n),
            13 => _ = item.set_mut().remove(&n),
            14 => item.rows_mut().push_front(vec![child; usize::from(n % 3)]),
            15 => item.rows_mut().truncate(usize::from(n % 2)),
            16 => item.list_mut().reverse(),
            _ => item.update(|item| (item.n, item.list) = (n, vec![child])).unwrap(),
        }
    }

    fn is_reachable(&self, wanted: &ItemRef) -> bool {
        let mut found = vec![self.root()];
        for index in 0..self.items.len() {
            let Some(item) = found.get(index).map(|item| item.read(Item::clone)) else { break };
            let rows = item.rows.into_iter().flatten();
            for child in item.list.into_iter().chain(item.next).chain(item.map.into_values()).chain(rows) {
                if !found.contains(&child) {
                    found.push(child);
                }
            }
        }
        found.contains(wanted)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.items.iter().for_each(|item| item.write_silently(|item| *item = Item::default()));
    }
}

fn child_at(item: &ItemRef, path: &[String]) -> ItemRef {
    let index = |position: usize| path[position].parse::<usize>().unwrap();
    match path[0].as_str() {
        "next" => child_at(&item.next().unwrap(), &path[1..]),
        "list" => child_at(&item.list()[index(1)], &path[2..]),
        "map" => child_at(&item.map()[&path[1].parse().unwrap()], &path[2..]),
        "rows" => child_at(&item.rows()[index(1)][index(2)], &path[3..]),
        _ => item.clone(),
    }
}

#[test]
fn deep_observation_hears_exactly_the_reachable_objects_under_true_paths() {
    for seed in 0..SEEDS {
        let mut world = World::new(seed, true);
        let (log, writer) = logs();
        let _watch = world.root().observe_deep(move |_, change| writer.push(change.segments()));
        for _ in 0..STEPS {
            world.step();
            for item in &world.items {
                log.take();
                item.set_n(1);
                let told: Vec<_> = log.take().iter().map(|path| child_at(&world.root(), path)).collect();
                let expected = Vec::from_iter(world.is_reachable(item).then(|| item.clone()));
                assert_eq!((is_observed(item), told), (!expected.is_empty(), expected), "seed {seed}");
            }
        }
    }
}

#[test]
fn undoing_restores_each_earlier_state_and_redoing_each_later_one() {
    for seed in 0..SEEDS {
        let mut world = World::new(seed, false);
        let (root, history) = (world.root(), UndoManager::new(&world.root()));
        let (heard, writer) = logs();
        let _watch = root.observe_deep(move |_, _| writer.push(()));
        let (mut states, mut position) = (vec![json(&root)], 0);
        for _ in 0..STEPS * 2 {
            match world.rng.usize(..8) {
                0 | 1 => position -= usize::from(history.undo()),
                2 => position += usize::from(history.redo()),
                _ => {
                    heard.take();
                    world.step();
                    if !heard.take().is_empty() {
                        position += 1;
                        states.splice(position.., [json(&root)]);
                    }
                }
            }
            assert_eq!(json(&root), states[position], "seed {seed}");
            assert_eq!((history.can_undo(), history.can_redo()), (position > 0, position + 1 < states.len()));
        }
        for state in states[..position].iter().rev() {
            assert_eq!((history.undo(), &json(&root)), (true, state), "seed {seed}");
        }
        for state in &states[1..] {
            assert_eq!((history.redo(), &json(&root)), (true, state), "seed {seed}");
        }
    }
}

#[test]
fn patches_replay_to_the_serialized_root_and_keep_a_replica_in_step() {
    for seed in 0..SEEDS {
        let mut world = World::new(seed, false);
        let mut receiver = Receiver::new(&world.root());
        let replica: ItemRef = serde_json::from_value(json(&world.root())).unwrap();
        let mut of_replica = Receiver::new(&replica);
        for _ in 0..STEPS {
            world.step();
            let patches = receiver.take();
            assert!(patches.len() <= 1, "seed {seed}");
            patches.iter().for_each(|patch| replica.apply_patch(patch).unwrap());
            assert_eq!(json(&replica), json(&world.root()), "seed {seed}");
            assert!(of_replica.take().len() <= patches.len(), "seed {seed}");
        }
        assert!(world.items.iter().all(|item| is_observed(item) == world.is_reachable(item)), "seed {seed}");
    }
}

fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    let escape = |name: &String| name.replace('~', "~0").replace('/', "~1");
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (segment, below) in items.chain(value.as_object().into_iter().flatten().map(|(k, v)| (escape(k), v)))
    {
        pointers(below, format!("{pointer}/{segment}"), all);
    }
    all.push(pointer);
}

#[test]
fn any_patch_does_what_the_json_patch_crate_does_or_changes_nothing() {
    let mut applied = 0;
    for seed in 0..SEEDS * 8 {
        let mut world = World::new(seed, false);
        (0..20).for_each(|_| world.write());
        let root: ItemRef = serde_json::from_value(json(&world.root())).unwrap();
        let (before, mut paths, rng) = (json(&root), Vec::new(), &mut world.rng);
        pointers(&before, String::new(), &mut paths);
        let pick = |rng: &mut Rng| {
            rng.choice(&paths).unwrap().clone()
                + rng.choice(["", "", "", "", "/0", "/0", "/-", "/01"]).unwrap()
        };
        for _ in 0..20 {
            let patch = Value::from_iter((0..rng.usize(1..3)).map(|_| {
                let op = rng.choice(["add", "remove", "replace", "move", "move", "copy", "test"]);
                serde_json::json!({"op": op, "path": pick(rng), "from": pick(rng), "value": before.pointer(&pick(rng))})
            }));
            let (previous, mut expected) = (json(&root), json(&root));
            let expected =
                json_patch::patch_unsafe(&mut expected, &json_patch::Patch::deserialize(&patch).unwrap())
                    .ok()
                    .and_then(|()| Item::deserialize(&expected).ok());
            match root.apply_patch(&Patch::deserialize(&patch).unwrap()) {
                Ok(()) => {
                    applied += 1;
                    assert_eq!(Some(json(&root)), expected.as_ref().map(json), "seed {seed}: {patch}");
                }
                Err(error) => {
                    assert_eq!(json(&root), previous, "seed {seed}: {patch}");
                    // serde passes over the members that it does not know.
                    let stricter =
                        ["has no member", "cannot be removed"].iter().any(|s| error.to_string().contains(s));
                    assert!(expected.is_none() || stricter, "seed {seed}: {patch}: {error}");
                }
            }
        }
    }
    assert!(applied > 100, "only {applied} patches applied");
}
