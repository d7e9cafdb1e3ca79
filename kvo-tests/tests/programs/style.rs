//! Which features one program uses.
//!
//! Most use only a few. A program that used them all would seldom leave a key with one or two plain observers and
//! nothing else going on, which is when the engine takes its shortcuts.

use fastrand::Rng;
use kvo_core::Options;

use crate::expect::Sort;
use crate::model::Key::{self, *};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Set,
    SetByString,
    UpdateKey,
    Edit,
    Assign,
    Update,
    WriteSilently,
    Batch,
    Borrow,
    Add,
    Remove,
    Detach,
    DropObject,
    Panic,
}

/// The paths that are observed, each with whether it starts at the frame, whose link is never empty.
const PATHS: [(bool, &[Key]); 22] = [
    (false, &[Value]),
    (false, &[Mode]),
    (false, &[Text]),
    (false, &[Items]),
    (false, &[Total]),
    (false, &[Parity]),
    (false, &[Next, Value]),
    (false, &[Next, Mode]),
    (false, &[Next, Items]),
    (false, &[Next, Total]),
    (false, &[Peer, Value]),
    (false, &[Peer, Items]),
    (false, &[Pick, Value]),
    (false, &[Next, Next, Value]),
    (false, &[Peer, Next, Text]),
    (false, &[Next, Peer, Parity]),
    (true, &[Next, Value]),
    (true, &[Next, Mode]),
    (true, &[Next, Text]),
    (true, &[Next, Items]),
    (true, &[Next, Total]),
    (true, &[Next, Next, Value]),
];

pub struct Style {
    pub nodes: usize,
    /// Observers, batches and borrows may add one more.
    pub most_observers: usize,
    /// The chance that an observer does something when it is called.
    pub liveliness: f32,
    pub actions: Vec<Action>,
    pub sorts: Vec<Sort>,
    pub options: Vec<Options>,
    pub paths: Vec<(bool, &'static [Key])>,
    /// The keys that the paths may read.
    pub keys: Vec<Key>,
}

impl Style {
    pub fn new(rng: &mut Rng) -> Self {
        use {Action::*, Sort::*};
        let ways = [SetByString, UpdateKey, Edit, Assign, Update, WriteSilently, Batch, Borrow];
        let mut actions = [&ways[..], &[Batch, Add, Remove, Remove, Detach, DropObject, Panic]].concat();
        let share = [0.15, 0.4, 0.4, 1.0][rng.usize(..4)];
        actions.retain(|_| rng.f32() < share);
        actions.extend([Set, Set, Add]);

        let callbacks =
            [Observe, Observe, AddObserver, AddObserver, AddLocalObserver, ByString, Edits, Effect];
        let sorts = some(rng, &[&callbacks[..], &[ValueStream, ChangeStream, EditStream]].concat());
        let options = Vec::from_iter((0..16).map(|bits| {
            let all = [Options::NEW, Options::OLD, Options::INITIAL, Options::PRIOR].into_iter().enumerate();
            all.filter(|(bit, _)| bits >> bit & 1 == 1)
                .fold(Options::empty(), |all, (_, option)| all | option)
        }));

        let choice = if rng.u8(..3) == 0 { &PATHS[..4] } else { &PATHS };
        let mut paths = some(rng, choice);
        if sorts.iter().any(|sort| matches!(sort, Edits | EditStream)) {
            paths.extend(
                rng.choice(Vec::from_iter(choice.iter().filter(|(_, path)| path.ends_with(&[Items])))),
            );
        }
        let mut keys = vec![Value];
        for key in paths.iter().flat_map(|(_, path)| *path) {
            keys.extend_from_slice(match key {
                Total => &[Value, Next, Peer],
                Parity => &[Mode, Value, Text],
                Pick => &[Mode, Next, Peer],
                Items => &[Items, Items],
                key => std::slice::from_ref(key),
            });
        }
        if keys.contains(&Items) {
            actions.extend([Edit, Edit]);
        }
        Self {
            nodes: rng.usize(1..=4),
            most_observers: [1, 2, 2, 2, 3, 4, 8][rng.usize(..7)],
            liveliness: [0.0, 0.3, 0.3, 0.6, 0.9][rng.usize(..5)],
            options: some(rng, &options),
            actions,
            sorts,
            paths,
            keys,
        }
    }
}

/// One, two, a few or all of the choices.
fn some<T: Copy>(rng: &mut Rng, all: &[T]) -> Vec<T> {
    let count = [1, 1, 2, 4, all.len()][rng.usize(..5)];
    rng.choose_multiple(all.iter().copied(), count)
}
