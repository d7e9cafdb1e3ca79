//! What programs and their observers do. Each action tells the model first, because observers run inside it.

use std::panic::resume_unwind;
use std::sync::Arc;

use kvo_core::prelude::*;
use kvo_tests::OnDrop;

use super::objects::*;
use super::observers::{Guard, Request, Ticket, add_to_frame, add_to_node};
use super::world::{WORLD, World, world};
use super::writes;
use crate::expect::{Expectation, Heard, Sort};
use crate::model::{Key, State};
use crate::style::Action;

/// How many actions one outermost action may grow to, which ends feedback loops.
const MOST_ACTIONS: usize = 10;

/// What the panics that a program means to cause throw.
pub struct Planned;

pub fn throw() -> ! {
    world(|world| {
        world.note("panic".into());
        world.step.panicked = true;
    });
    resume_unwind(Box::new(Planned))
}

/// The body of every observer: checks the call, and perhaps does something.
pub fn called(ticket: &Ticket, heard: Heard, stop: Option<&dyn Fn()>) {
    // Detached observers hear the objects being taken apart after the program.
    if WORLD.with_borrow(Option::is_none) {
        return;
    }
    let id = **ticket;
    let (was_in_observer, actions, stops) = world(|world| {
        world.catch_up();
        world.note(format!("  #{id} hears {heard:?}"));
        let is_first_run = world.model.observers[id].is_unstarted_effect();
        world.check(|world| world.hear(id, heard, !is_first_run));
        let acts = world.rng.f32() < world.style.liveliness;
        let stops = acts && world.style.actions.contains(&Action::Remove) && world.rng.u8(..8) == 0;
        let actions = if acts { world.rng.usize(1..=2) } else { 0 };
        (std::mem::replace(&mut world.in_observer, true), actions, stops)
    });
    let _leave = OnDrop(|| world(|world| world.in_observer = was_in_observer));
    if let Some(stop) = stop.filter(|_| stops) {
        world(|world| {
            world.note(format!("    stop #{id}"));
            world.model.observers[id].live = false;
        });
        stop();
    }
    act_inside(actions);
    world(|world| {
        world.catch_up();
        world.model.observers[id].finish_call();
    });
}

fn act_inside(actions: usize) {
    world(|world| world.depth += 1);
    let _leave = OnDrop(|| world(|world| world.depth -= 1));
    (0..actions).for_each(|_| act(None));
}

/// Takes the given action, or a random one.
pub fn act(action: Option<Action>) {
    let chosen = world(|world| {
        world.catch_up();
        world.step.actions += 1;
        let action = action.or(world.rng.choice(world.style.actions.iter().copied()));
        let node = world.choose_node();
        action.zip(node).filter(|_| world.step.actions <= MOST_ACTIONS && world.fault.is_none())
    });
    let Some((action, node)) = chosen else { return };
    match action {
        Action::Set | Action::SetByString | Action::UpdateKey => writes::write_key(&node, action),
        Action::Edit => writes::edit(&node),
        Action::Assign | Action::Update | Action::WriteSilently => writes::write_whole(&node, action),
        Action::Batch => batch(|| {
            drop(node);
            world(|world| world.model.begin_batch());
            let _end = OnDrop(|| world(|world| world.model.end_batch()));
            enclose("batch");
        }),
        Action::Borrow => {
            drop(node);
            NodeRef::blank(usize::MAX).read(|_| enclose("borrow"));
        }
        Action::Add => add(&node),
        Action::Remove => remove(),
        Action::Detach => detach(),
        Action::DropObject => {
            drop(node);
            drop(world(replace_node));
        }
        Action::Panic => {
            drop(node);
            throw()
        }
    }
}

fn enclose(name: &str) {
    act_inside(world(|world| {
        world.note(name.into());
        world.rng.usize(1..=4)
    }));
}

fn add(node: &NodeRef) {
    let Some((frame, path, request)) = world(|world| {
        if !world.has_room() || world.step.is_invisible {
            return None;
        }
        let World { rng, style, model, .. } = world;
        let (sort, options) = (*rng.choice(&style.sorts)?, *rng.choice(&style.options)?);
        let needs_list = matches!(sort, Sort::Edits | Sort::EditStream);
        let paths = style.paths.iter().filter(|(_, path)| !needs_list || path.ends_with(&[Key::Items]));
        let &(from_frame, path) = rng.choice(Vec::from_iter(paths))?;
        let (root, ticket) = (if from_frame { FRAME } else { node.index() }, Arc::new(model.observers.len()));
        let observer = Expectation::new(sort, root, path, options, &model.graph);
        let line = format!("add #{ticket}: {sort:?} of {root}.{path:?} with {:?}", observer.options);
        model.add(observer);
        world.note(line);
        world.tickets.push(ticket.clone());
        Some((from_frame.then(|| world.frame.clone()), path, Request { ticket, sort, options }))
    }) else {
        return;
    };
    let id = *request.ticket;
    // A panic on the way out of the registration drops the `Observation`.
    let _unless_kept =
        OnDrop(|| world(|world| world.model.observers[id].live &= world.guards.contains_key(&id)));
    let guard = match frame {
        Some(frame) => add_to_frame(&frame, path, request),
        None => add_to_node(node, path, request),
    };
    world(|world| world.guards.insert(id, guard));
}

fn remove() {
    let guard = world(|world| {
        let id = *world.rng.choice(world.guards.keys())?;
        world.note(format!("remove #{id}"));
        world.model.observers[id].live = false;
        world.guards.remove(&id)
    });
    drop(guard);
}

fn detach() {
    let guard = world(|world| {
        let (&id, guard) = world.rng.choice(&world.guards)?;
        // A detached effect would outlive the program.
        if matches!(guard, Guard::Stream(_)) || world.model.observers[id].sort == Sort::Effect {
            return None;
        }
        world.note(format!("detach #{id}"));
        world.guards.remove(&id)
    });
    if let Some(Guard::Observation(observation)) = guard {
        observation.detach();
    }
}

/// Makes a node, and returns the handle whose place it takes.
fn replace_node(world: &mut World) -> NodeRef {
    let (node, slot) = (NodeRef::blank(world.nodes.len()), world.rng.usize(..world.held.len()));
    world.note(format!("drop {}, make {}", world.held[slot].index(), node.index()));
    world.nodes.push(node.downgrade());
    world.model.graph.0.push(Some(State::default()));
    std::mem::replace(&mut world.held[slot], node)
}
