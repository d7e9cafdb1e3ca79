//! The two stacks of steps, and the listener that fills them.

use super::step::{Reversal, Step, remember};
use super::{UndoState, UndoStateRef};
use crate::dispatch::{self, Stage, batch};
use crate::graph::Graph;
use crate::notice::{Notice, Origin};
use crate::observe::{Cx, Listener};
use crate::raw::{AnyObject, WeakObject};
use std::collections::VecDeque;
use std::mem;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Undo,
    Redo,
}

impl Direction {
    fn opposite(self) -> Self {
        match self {
            Self::Undo => Self::Redo,
            Self::Redo => Self::Undo,
        }
    }
}

#[derive(Default)]
struct Stacks {
    /// By direction. In each, the step to take next is at the back.
    steps: [VecDeque<Step>; 2],
    /// The changes of the write that is being delivered.
    open: Vec<Reversal>,
    /// The stack that has gained a step since the listener last settled.
    grown: Option<Direction>,
}

impl Stacks {
    fn steps(&mut self, direction: Direction) -> &mut VecDeque<Step> {
        &mut self.steps[direction as usize]
    }

    fn push(&mut self, direction: Direction, step: Step) {
        self.steps(direction).push_back(step);
        self.grown = Some(direction);
    }

    /// Makes a step of the open changes. Returns the steps that this displaces.
    fn close(&mut self, limit: usize) -> VecDeque<Step> {
        if self.open.is_empty() {
            return VecDeque::new();
        }
        let changes = mem::take(&mut self.open);
        self.push(Direction::Undo, Step { changes, ..Step::default() });
        let [undo, redo] = &mut self.steps;
        let mut displaced = mem::take(redo);
        displaced.extend(undo.drain(..undo.len().saturating_sub(limit)));
        displaced
    }
}

/// What a manager and its listener share.
#[derive(Clone)]
pub(super) struct History {
    /// Keeps the stacks. It is of the root's kind, so a local root's values never leave their thread.
    anchor: AnyObject,
    pub(super) state: UndoStateRef,
    /// Marks this history's own writes.
    origin: Origin,
    limit: usize,
}

impl History {
    pub(super) fn new(local: bool, limit: usize) -> Self {
        let state = UndoStateRef::new(UndoState { can_undo: false, can_redo: false });
        Self { anchor: AnyObject::anchor(local), state, origin: Origin::fresh(), limit }
    }

    /// `f` must hand out whatever it takes from the stacks, because dropping a step runs code of the user's.
    fn stacks<R>(&self, f: impl FnOnce(&mut Stacks) -> R) -> R {
        f(self.anchor.books().attachment())
    }

    /// Takes the next step in one direction, and leaves its inverse for the other.
    #[track_caller]
    pub(super) fn travel(&self, direction: Direction) -> bool {
        dispatch::refuse_if_halted();
        batch(|| {
            let travelled = self.anchor.info().gate.shut(&self.anchor, || {
                let (_, step) =
                    self.stacks(|stacks| (stacks.close(self.limit), stacks.steps(direction).pop_back()));
                let step = step?;
                let inverse = dispatch::with_origin(self.origin, || step.take());
                self.stacks(|stacks| stacks.push(direction.opposite(), inverse));
                Some(())
            });
            self.publish();
            travelled.is_some()
        })
    }

    pub(super) fn clear(&self) {
        batch(|| {
            self.stacks(mem::take);
            self.publish();
        });
    }

    /// Each flag is worked out under its own lock, so the last thread to write it sees the last change.
    fn publish(&self) {
        let has_steps = |direction: Direction| self.stacks(|stacks| !stacks.steps(direction).is_empty());
        self.state.update_can_undo(|can_undo| *can_undo = has_steps(Direction::Undo));
        self.state.update_can_redo(|can_redo| *can_redo = has_steps(Direction::Redo));
    }
}

pub(super) struct Recording {
    pub(super) graph: Graph,
    pub(super) history: History,
}

impl Listener for Recording {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        cx.schedule(Stage::Last);
        let changed = self.graph.hear(cx, notice).filter(|_| notice.head.origin != self.history.origin);
        let Some((object, key)) = changed else { return };
        let Some(undoing) = notice.payload.undoing() else { return };
        self.history.stacks(|stacks| stacks.open.push(Reversal { object: object.downgrade(), key, undoing }));
    }

    /// No step can be taken across a gap.
    fn missed(&mut self, cx: &Cx<'_>) {
        cx.schedule(Stage::Last);
        self.graph.missed(cx);
        self.history.clear();
    }

    fn settle(&mut self, _: &Cx<'_>) {
        let departed = self.graph.repair();
        let mut departed: Vec<_> =
            departed.iter().filter_map(WeakObject::upgrade).flat_map(|object| remember(&object)).collect();
        let (is_new_step, _) = self.history.stacks(|stacks| {
            let is_new_step = !stacks.open.is_empty();
            let displaced = stacks.close(self.history.limit);
            if let Some(step) = stacks.grown.take().and_then(|direction| stacks.steps(direction).back_mut()) {
                step.departed.append(&mut departed);
            }
            (is_new_step, displaced)
        });
        if is_new_step {
            self.history.publish();
        }
    }
}

/// The root or the manager has gone.
impl Drop for Recording {
    fn drop(&mut self) {
        self.history.clear();
    }
}
