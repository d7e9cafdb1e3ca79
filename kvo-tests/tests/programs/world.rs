//! One program's objects beside their model, and the checks that compare the two.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use kvo_core::prelude::*;

use super::objects::*;
use super::observers::{Guard, Ticket};
use crate::expect::{Heard, Moment, Sort, Verdict};
use crate::model::{Key, Model, Place, State};
use crate::style::Style;

thread_local! {
    /// Here the callbacks of thread-safe objects can reach it, and own no object.
    pub static WORLD: RefCell<Option<World>> = const { RefCell::new(None) };
}

/// `f` must not write, register or drop anything, because that would call observers.
pub fn world<R>(f: impl FnOnce(&mut World) -> R) -> R {
    WORLD.with_borrow_mut(|world| f(world.as_mut().expect("a program is running")))
}

pub struct World {
    pub rng: Rng,
    pub style: Style,
    pub model: Model,
    pub frame: FrameRef,
    /// By index in the model.
    pub nodes: Vec<WeakRef<NodeRef>>,
    /// The only handles to nodes outside the graph.
    pub held: Vec<NodeRef>,
    pub tickets: Vec<Ticket>,
    pub guards: BTreeMap<usize, Guard>,
    /// The last number that was written, so that the next is unique.
    pub clock: usize,
    /// How many observers, batches and borrows the program is inside.
    pub depth: usize,
    pub in_observer: bool,
    pub step: Progress,
    pub trace: Vec<String>,
    /// The first one. Checks do not panic, because a planned panic could hide that.
    pub fault: Option<String>,
}

/// What has happened since everything was last at rest.
#[derive(Default)]
pub struct Progress {
    pub actions: usize,
    pub panicked: bool,
    /// The outermost write is one that a prior observer must not find in the object.
    pub is_single: bool,
    /// The outermost write stores what was there, so nothing shows when it lands.
    pub is_invisible: bool,
    /// The key, write and observer of each call for a stored key.
    calls: Vec<(Place, u32, usize)>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let style = Style::new(&mut rng);
        let held = Vec::from_iter((1..=style.nodes).map(NodeRef::blank));
        let nodes = [WeakRef::new()].into_iter().chain(held.iter().map(Handle::downgrade)).collect();
        let (frame, mut model) = (FrameRef::new(Frame { node: held[0].clone() }), Model::default());
        model.graph.0.resize(style.nodes + 1, Some(State::default()));
        model.graph.state(FRAME)[Key::Next] = vec![1];
        let (tickets, guards, step, trace, fault) = Default::default();
        let (clock, depth, in_observer) = (0, 0, false);
        Self {
            rng,
            style,
            model,
            frame,
            nodes,
            held,
            tickets,
            guards,
            clock,
            depth,
            in_observer,
            step,
            trace,
            fault,
        }
    }

    pub fn note(&mut self, line: String) {
        if self.fault.is_none() {
            self.trace.push("    ".repeat(self.depth) + &line);
        }
    }

    pub fn check(&mut self, check: impl FnOnce(&mut Self) -> Verdict) {
        if self.fault.is_none() {
            self.fault = check(self).err();
        }
    }

    pub fn live_nodes(&self) -> Vec<NodeRef> {
        self.nodes.iter().filter_map(WeakRef::upgrade).collect()
    }

    pub fn has_room(&self) -> bool {
        let count = self.model.observers.iter().filter(|observer| observer.live).count();
        count < self.style.most_observers + usize::from(self.depth > 0)
    }

    /// Usually a stored key that somebody depends on, so that most actions matter.
    pub fn choose_observed(&mut self, at: Option<usize>) -> Option<Place> {
        let Model { observers, graph, .. } = &self.model;
        let reads =
            observers.iter().filter(|observer| observer.live).flat_map(|observer| observer.reads(graph));
        let fits =
            |place: &Place| place.0 != FRAME && place.1 != Key::Life && at.is_none_or(|at| at == place.0);
        self.rng.choice(Vec::from_iter(reads.filter(fits))).filter(|_| self.rng.u8(..4) > 0)
    }

    pub fn choose_node(&mut self) -> Option<NodeRef> {
        let observed = self.choose_observed(None).and_then(|(at, _)| self.nodes[at].upgrade());
        observed.or_else(|| self.rng.choice(self.live_nodes()))
    }

    fn real_state(&self, at: usize) -> Option<State> {
        if at != FRAME {
            return Some(self.nodes[at].upgrade()?.read(Node::state));
        }
        let mut state = State::default();
        state[Key::Next] = vec![self.frame.node().index()];
        Some(state)
    }

    /// Tells the model the two things whose moment the engine may choose: landings and deaths.
    pub fn catch_up(&mut self) {
        if let Some(pending) = &self.model.pending {
            let (at, key) = pending.place;
            let is_gone = |target: &usize| key == Key::Peer && self.nodes[*target].upgrade().is_none();
            let value = Vec::from_iter(pending.value.iter().copied().filter(|target| !is_gone(target)));
            if self.real_state(at).is_none_or(|state| state[key] == value) {
                self.model.land();
            }
        }
        let has_died = |&at: &usize| self.model.graph.0[at].is_some() && self.nodes[at].upgrade().is_none();
        let dead = Vec::from_iter((FRAME + 1..self.nodes.len()).filter(has_died));
        if !dead.is_empty() {
            self.note(format!("({dead:?} gone)"));
            self.model.bury(&dead);
        }
    }

    fn compare(&self) -> Verdict {
        for (at, mut expected) in self.model.graph.0.iter().cloned().enumerate() {
            if let Some(state) = &mut expected {
                state[Key::Peer].retain(|&peer| self.model.graph.0[peer].is_some());
            }
            let real = self.real_state(at);
            ensure!(real == expected, "object {at} is {real:?}, not {expected:?}");
        }
        Ok(())
    }

    /// Checks one call of an observer. An effect's first run is not a notification.
    pub fn hear(&mut self, id: usize, heard: Heard, is_notification: bool) -> Verdict {
        let moment = if let Heard::Change(moment, ..) = heard { Some(moment) } else { None };
        if is_notification {
            ensure!(!self.in_observer && self.depth == 0, "notified inside an observer, batch or borrow");
            let may_precede =
                moment == Some(Moment::Prior) || matches!(heard, Heard::Edit(ListEdit::Reset { .. }));
            ensure!(may_precede || self.model.pending.is_none(), "notified before the write landed");
        }
        self.compare()?;
        let observer = &mut self.model.observers[id];
        ensure!(observer.live, "called after its removal");
        observer.hear(heard, &self.model.graph)?;

        let Some(place) = observer.own_key().filter(|_| observer.sort != Sort::AddLocalObserver) else {
            return Ok(());
        };
        if moment == Some(Moment::Prior) && self.step.is_single && self.step.actions == 1 {
            ensure!(self.model.pending.is_some(), "the write landed before its prior notice");
        }
        if let Some(write) = observer.last_write().filter(|_| moment == Some(Moment::Final)) {
            let previous = self.step.calls.iter().rfind(|call| call.0 == place);
            ensure!(previous.is_none_or(|call| (call.1, call.2) < (write, id)), "called out of order");
            self.step.calls.push((place, write, id));
        }
        Ok(())
    }

    /// Checks everything, once an outermost action has returned.
    pub fn rest(&mut self) -> Verdict {
        self.step = Progress::default();
        self.catch_up();
        self.compare()?;
        ensure!(self.model.pending.is_none(), "the write never landed");
        self.read_streams()?;

        let mut read = Vec::new();
        for (id, observer) in self.model.observers.iter_mut().enumerate() {
            if observer.live {
                observer.rest(&self.model.graph).map_err(|fault| format!("#{id}: {fault}"))?;
                read.push(observer.root);
                read.extend(observer.reads(&self.model.graph).into_iter().map(|(at, _)| at));
            } else {
                ensure!(Arc::strong_count(&self.tickets[id]) == 1, "#{id} has ended, but was not dropped");
            }
        }
        for node in self.live_nodes() {
            let at = node.index();
            let is_linked = self.model.graph.0.iter().flatten().any(|state| state[Key::Next] == [at]);
            ensure!(is_linked || self.held.contains(&node), "{at} has leaked");
            ensure!(read.contains(&at) || !node.isa().is_notifying(), "{at} is still in its notifying class");
        }
        Ok(())
    }

    fn read_streams(&mut self) -> Verdict {
        for (id, guard) in &mut self.guards {
            let (Guard::Stream(reader), observer) = (guard, &mut self.model.observers[*id]) else { continue };
            let (items, has_ended) = reader.drain()?;
            ensure!(has_ended != observer.live, "#{id} must end exactly when its object does");
            for heard in items {
                self.trace.push(format!("  #{id} yields {heard:?}"));
                observer.hear(heard, &self.model.graph)?;
            }
        }
        self.guards.retain(|id, guard| !matches!(guard, Guard::Stream(_)) || self.model.observers[*id].live);
        Ok(())
    }
}
