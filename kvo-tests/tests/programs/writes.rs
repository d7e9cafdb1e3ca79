//! The ways of writing.

use kvo_core::prelude::*;

use super::actions::throw;
use super::objects::*;
use super::world::{World, world};
use crate::model::{Key, Numbers, STORED, State};
use crate::style::Action;

/// A key, a value for it, and the object that this names if the key is a link.
type Entry = (Key, Numbers, Option<NodeRef>);

impl World {
    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    fn entry(&mut self, at: usize) -> Entry {
        let any = *self.rng.choice(&self.style.keys).expect("a style has keys");
        let key = self.choose_observed(Some(at)).map_or(any, |(_, key)| key);
        let is_link = matches!(key, Key::Next | Key::Peer);
        let target = self.rng.choice(self.live_nodes()).filter(|_| is_link && self.rng.u8(..6) > 0);
        let value = match key {
            Key::Next | Key::Peer => Vec::from_iter(target.as_ref().map(NodeRef::index)),
            _ if self.rng.u8(..10) == 0 => self.model.graph.state(at)[key].clone(),
            Key::Mode => vec![self.rng.usize(..3)],
            Key::Items => (0..self.rng.u8(..4)).map(|_| self.tick()).collect(),
            _ => vec![self.tick()],
        };
        (key, value, target)
    }

    fn plans_panic(&mut self) -> bool {
        self.style.actions.contains(&Action::Panic) && self.rng.u8(..6) == 0
    }

    /// Tells the model of a write to one key, and returns the value before it.
    fn expect_write(&mut self, at: usize, key: Key, value: Numbers) -> Numbers {
        // A write inside a prior observer comes after the one that is being announced.
        self.model.land_before(at, &[key]);
        let mut state = self.model.graph.state(at).clone();
        let old = std::mem::replace(&mut state[key], value.clone());
        if self.depth == 0 && old != value {
            self.model.decide((at, key), value);
            self.step.is_single = true;
        } else if key != Key::Mode || old != value {
            self.model.write(at, &[key], state);
            self.step.is_invisible |= self.depth == 0;
        }
        old
    }
}

pub fn write_key(node: &NodeRef, action: Action) {
    let at = node.index();
    let (key, value, target) = world(|world| world.entry(at));
    let frame = world(|world| {
        (key == Key::Next && target.is_some() && world.rng.u8(..3) == 0).then(|| world.frame.clone())
    });
    let (old, panics) = world(|world| {
        let at = if frame.is_some() { FRAME } else { at };
        world.note(format!("{action:?} {at}.{key:?} = {value:?}"));
        (world.expect_write(at, key, value.clone()), world.plans_panic())
    });
    let updated = |found: &dyn Readable| {
        let found = found.reading();
        world(|world| {
            world.check(|_| {
                ensure!(found == Some(old), "the closure was given {found:?}");
                Ok(())
            })
        });
        if panics {
            throw();
        }
    };
    let text = || value[0].to_string();
    if let Some(frame) = frame {
        return frame.set_node(target.expect("the frame's link is never empty"));
    }
    use std::mem::replace;
    match (action, key) {
        (Action::UpdateKey, Key::Value) => node.update_value(|slot| updated(&replace(slot, value[0]))),
        (Action::UpdateKey, Key::Mode) => node.update_mode(|slot| updated(&replace(slot, value[0]))),
        (Action::UpdateKey, Key::Text) => node.update_text(|slot| updated(&replace(slot, text()))),
        (Action::UpdateKey, Key::Items) => node.update_items(|slot| updated(&replace(slot, value))),
        (Action::UpdateKey, Key::Next) => node.update_next(|slot| *slot = target),
        (Action::SetByString, Key::Value) => node.set_value_for_key_path("value", value[0]).unwrap(),
        (Action::SetByString, Key::Mode) => node.set_value_for_key_path("mode", value[0]).unwrap(),
        (Action::SetByString, Key::Text) => node.set_value_for_key_path("text", text()).unwrap(),
        (Action::SetByString, Key::Items) => node.set_value_for_key_path("items", value).unwrap(),
        (Action::SetByString, Key::Next) => node.set_value_for_key_path("next", target).unwrap(),
        (_, Key::Value) => node.set_value(value[0]),
        (_, Key::Mode) => node.set_mode(value[0]),
        (_, Key::Text) => node.set_text(text()),
        (_, Key::Items) => node.set_items(value),
        (_, Key::Next) => node.set_next(target),
        _ => node.set_peer(weak(target)),
    }
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Push(usize),
    Pop,
    Insert(usize, usize),
    Remove(usize),
    Set(usize, usize),
    Move(usize, usize),
    Extend([usize; 2]),
    Clear,
    /// Keeps the even items, which may take several edits.
    Retain,
}

pub fn edit(node: &NodeRef) {
    let at = node.index();
    let call = world(|world| {
        world.model.land_before(at, &[Key::Items]);
        let old = world.model.graph.state(at)[Key::Items].clone();
        let (item, other) = (world.tick(), world.tick() + world.rng.usize(..2) * 1001);
        let call = match (world.rng.u8(..12), world.rng.choice(0..old.len()), world.rng.choice(0..old.len()))
        {
            (0, ..) => Call::Pop,
            (1, ..) => Call::Insert(world.rng.usize(..=old.len()), other),
            (2, Some(index), _) => Call::Remove(index),
            (3, Some(index), _) => Call::Set(index, item),
            (4, Some(from), Some(to)) => Call::Move(from, to),
            (5, ..) => Call::Extend([item, other]),
            (6, ..) => Call::Clear,
            (7, ..) => Call::Retain,
            _ => Call::Push(other),
        };
        let mut items = old.clone();
        match call {
            Call::Push(item) => items.push(item),
            Call::Pop => _ = items.pop(),
            Call::Insert(index, item) => items.insert(index, item),
            Call::Remove(index) => _ = items.remove(index),
            Call::Set(index, item) => items[index] = item,
            Call::Move(from, to) => {
                let item = items.remove(from);
                items.insert(to, item);
            }
            Call::Extend(more) => items.extend(more),
            Call::Clear => items.clear(),
            Call::Retain => items.retain(|item| item % 2 == 0),
        }
        world.note(format!("{call:?} on {at}.Items, giving {items:?}"));
        // A call that changes nothing is no write.
        if items != old {
            world.expect_write(at, Key::Items, items);
            world.step.is_single &= !matches!(call, Call::Retain);
        }
        call
    });
    let items = node.items_mut();
    match call {
        Call::Push(item) => items.push(item),
        Call::Pop => _ = items.pop(),
        Call::Insert(index, item) => items.insert(index, item),
        Call::Remove(index) => _ = items.remove(index),
        Call::Set(index, item) => _ = items.set(index, item),
        Call::Move(from, to) => items.move_item(from, to),
        Call::Extend(more) => items.extend(more),
        Call::Clear => items.clear(),
        Call::Retain => items.retain(|item| item % 2 == 0),
    }
}

pub fn write_whole(node: &NodeRef, action: Action) {
    let at = node.index();
    let (entries, panics) = world(|world| {
        let entries = Vec::from_iter((0..world.rng.u8(1..=3)).map(|_| world.entry(at)));
        let shown = Vec::from_iter(entries.iter().map(|(key, value, _)| (key, value)));
        world.note(format!("{action:?} {at} with {shown:?}"));
        let panics = action == Action::Update && world.plans_panic();

        // In a prior observer, `assign` gets a copy from before the announced write lands, and so takes that back.
        let copy = world.model.graph.state(at).clone();
        world.model.land_before(at, &STORED);
        let old = world.model.graph.state(at).clone();
        let mut new: State = if action == Action::Assign { copy } else { old.clone() };
        entries.iter().for_each(|(key, value, _)| new[*key] = value.clone());
        let keys = Vec::from_iter(STORED.into_iter().filter(|&key| old[key] != new[key]));
        match action {
            Action::WriteSilently => world.model.write_silently(at, new),
            _ if panics => {}
            _ => world.model.write(at, &keys, new),
        }
        (entries, panics)
    });
    let change = |node: &mut Node| {
        entries.into_iter().for_each(|(key, value, target)| node.store(key, &value, target));
        if panics {
            throw();
        }
    };
    match action {
        Action::WriteSilently => node.write_silently(change),
        Action::Update => node.update(change).unwrap(),
        _ => {
            let mut copy = node.read(Node::clone);
            change(&mut copy);
            node.assign(copy).unwrap();
        }
    }
}
