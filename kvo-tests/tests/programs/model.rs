//! The objects as plain data, and which observers each write concerns.

use std::ops::{Index, IndexMut};

use crate::expect::{Expectation, Sort, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Value,
    /// `distinct`.
    Mode,
    Text,
    Items,
    Next,
    /// Weak.
    Peer,
    /// Computed: a diamond over `Value`, `Next` and `Peer`.
    Total,
    /// Computed and `distinct`. What it reads depends on `Mode`.
    Parity,
    /// Computed: `Next` or `Peer`, depending on `Mode`.
    Pick,
    /// What upgrading a weak link reads.
    Life,
}

pub const STORED: [Key; 6] = [Key::Value, Key::Mode, Key::Text, Key::Items, Key::Next, Key::Peer];

/// The value of any key: one number, a list's items, or the index of the object that a link holds, if any.
pub type Numbers = Vec<usize>;

/// The value of a path, which is `None` if a link on the way is empty.
pub type Reading = Option<Numbers>;

/// A key of the object with this index.
pub type Place = (usize, Key);

#[derive(Clone, Debug, PartialEq)]
pub struct State(pub [Numbers; STORED.len()]);

impl Default for State {
    fn default() -> Self {
        Self([vec![0], vec![0], vec![0], vec![], vec![], vec![]])
    }
}

impl Index<Key> for State {
    type Output = Numbers;

    fn index(&self, key: Key) -> &Numbers {
        &self.0[key as usize]
    }
}

impl IndexMut<Key> for State {
    fn index_mut(&mut self, key: Key) -> &mut Numbers {
        &mut self.0[key as usize]
    }
}

/// Every object made so far, or `None` for one that has been dropped.
#[derive(Clone, Default)]
pub struct Graph(pub Vec<Option<State>>);

impl Graph {
    pub fn state(&mut self, at: usize) -> &mut State {
        self.0[at].as_mut().expect("a live object")
    }

    /// The value of a path, and the places that it takes to find it.
    pub fn read(&self, root: usize, path: &[Key]) -> (Reading, Vec<Place>) {
        let mut reads = Vec::new();
        (self.follow(root, path, &mut reads), reads)
    }

    fn follow(&self, root: usize, path: &[Key], reads: &mut Vec<Place>) -> Reading {
        path.iter().try_fold(vec![root], |link, &key| self.key(*link.first()?, key, reads))
    }

    fn key(&self, at: usize, key: Key, reads: &mut Vec<Place>) -> Reading {
        use Key::*;
        let state = self.0[at].as_ref()?;
        let mut number = |path: &[Key]| self.follow(at, path, reads).map_or(0, |numbers| numbers[0]);
        match key {
            Total => Some(vec![number(&[Value]) + number(&[Next, Value]) + number(&[Peer, Value])]),
            Parity => Some(vec![if number(&[Mode]) == 0 { number(&[Value]) } else { number(&[Text]) } % 2]),
            Pick => {
                let link = if number(&[Mode]) == 0 { Next } else { Peer };
                self.key(at, link, reads)
            }
            Peer => {
                let peer = state[Peer].first().copied().filter(|&peer| self.0[peer].is_some());
                reads.push((at, Peer));
                reads.extend(peer.map(|peer| (peer, Life)));
                Some(Vec::from_iter(peer))
            }
            _ => {
                reads.push((at, key));
                Some(state[key].clone())
            }
        }
    }
}

/// A write that is decided, but that a prior observer may not find in the object yet.
pub struct Pending {
    pub place: Place,
    pub value: Numbers,
    write: u32,
}

#[derive(Default)]
pub struct Model {
    pub graph: Graph,
    pub observers: Vec<Expectation>,
    pub pending: Option<Pending>,
    /// The number of the latest write. A batch is one write.
    writes: u32,
    batches: u32,
}

impl Model {
    pub fn begin_batch(&mut self) {
        self.number();
        self.batches += 1;
    }

    pub fn end_batch(&mut self) {
        self.batches -= 1;
    }

    fn number(&mut self) -> u32 {
        self.writes += u32::from(self.batches == 0);
        self.writes
    }

    /// Decides an outermost write of one key, which lands later.
    pub fn decide(&mut self, place: Place, value: Numbers) {
        let (write, before) = (self.number(), self.graph.clone());
        self.change(write, &[place], |graph| graph.state(place.0)[place.1] = value.clone());
        (self.graph, self.pending) = (before, Some(Pending { place, value, write }));
    }

    /// Adds an observer. The pending write counts for it from now, as it does for the others.
    pub fn add(&mut self, mut observer: Expectation) {
        let reads = observer.reads(&self.graph);
        if let Some(Pending { place, value, write }) = &self.pending
            && let Some(position) = reads.iter().position(|read| read == place)
        {
            let mut landed = self.graph.clone();
            landed.state(place.0)[place.1] = value.clone();
            let [old, new] = [&self.graph, &landed].map(|graph| graph.read(observer.root, observer.path).0);
            observer.owe(Step { write: *write, old, new }, position, reads.len());
        }
        self.observers.push(observer);
    }

    pub fn land(&mut self) {
        if let Some(Pending { place, value, write }) = self.pending.take() {
            self.change(write, &[place], |graph| graph.state(place.0)[place.1] = value);
        }
    }

    /// Lands the pending write if it is to one of these keys, which are about to be written.
    pub fn land_before(&mut self, at: usize, keys: &[Key]) {
        if self
            .pending
            .as_ref()
            .is_some_and(|pending| pending.place.0 == at && keys.contains(&pending.place.1))
        {
            self.land();
        }
    }

    pub fn write(&mut self, at: usize, keys: &[Key], state: State) {
        let (write, places) = (self.number(), Vec::from_iter(keys.iter().map(|&key| (at, key))));
        self.change(write, &places, |graph| *graph.state(at) = state);
    }

    pub fn write_silently(&mut self, at: usize, state: State) {
        for observer in self.observers.iter_mut().filter(|observer| observer.live) {
            if observer.reads(&self.graph).iter().any(|place| place.0 == at) {
                observer.open_gap();
                observer.allow_repeat();
            }
        }
        *self.graph.state(at) = state;
    }

    /// These objects have been dropped, in any order.
    pub fn bury(&mut self, dead: &[usize]) {
        let (write, places) = (self.number(), Vec::from_iter(dead.iter().map(|&at| (at, Key::Life))));
        self.change(write, &places, |graph| dead.iter().for_each(|&at| graph.0[at] = None));
        let rooted =
            |observer: &&mut Expectation| dead.contains(&observer.root) && observer.sort != Sort::Effect;
        self.observers.iter_mut().filter(rooted).for_each(|observer| observer.live = false);
    }

    fn change(&mut self, write: u32, places: &[Place], change: impl FnOnce(&mut Graph)) {
        let mut touched = Vec::new();
        for observer in self.observers.iter_mut().filter(|observer| observer.live) {
            let reads = observer.reads(&self.graph);
            if let Some(first) = reads.iter().position(|place| places.contains(place)) {
                let old = self.graph.read(observer.root, observer.path).0;
                touched.push((observer, old, first, reads.len()));
            }
        }
        change(&mut self.graph);
        for (observer, old, position, count) in touched {
            let new = self.graph.read(observer.root, observer.path).0;
            observer.owe(Step { write, old, new }, position, count);
        }
    }
}
