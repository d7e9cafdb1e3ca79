//! Random graphs under random writes, checked against a model that reads everything again.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;

use super::*;

observable! {
    #[derive(Clone, Default)]
    #[observable(computed(total: Option<i32>), computed(pick: Option<VertexRef>))]
    struct Vertex {
        value: i32,
        next: Option<VertexRef>,
        peer: WeakRef<VertexRef>,
        #[observable(skip)]
        _token: Arc<()>,
    }
}

impl VertexRef {
    fn total(&self) -> Option<i32> {
        let peer = self.get(key_path!(Vertex.peer.value)).unwrap_or(0);
        Some(self.next()?.value() + peer)
    }

    fn pick(&self) -> Option<VertexRef> {
        if self.value() % 2 == 0 { self.next() } else { self.peer().upgrade() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Value,
    Next,
    Peer,
    Pick,
    Total,
}

/// Stored keys, each with the index of its vertex.
type Keys = BTreeSet<(usize, Key)>;

/// The old and new values that an observer was given.
type Heard = Log<[Option<i32>; 2]>;

#[derive(Clone, Default)]
struct ModelVertex {
    value: i32,
    next: Option<usize>,
    peer: Option<usize>,
    dead: bool,
}

/// The value of `path` from vertex `at`, adding the stored keys that it takes to `reads`.
fn evaluate(model: &[ModelVertex], at: usize, path: &[Key], reads: &mut Keys) -> Option<i32> {
    let (key, rest) = (path[0], &path[1..]);
    if key <= Key::Peer {
        reads.insert((at, key));
    }
    match key {
        Key::Value => Some(model[at].value),
        Key::Next => evaluate(model, model[at].next?, rest, reads),
        Key::Peer => evaluate(model, model[at].peer?, rest, reads),
        Key::Pick => {
            let even = evaluate(model, at, &[Key::Value], reads)? % 2 == 0;
            let link = if even { Key::Next } else { Key::Peer };
            evaluate(model, at, &[&[link], rest].concat(), reads)
        }
        Key::Total => {
            let peer = evaluate(model, at, &[Key::Peer, Key::Value], reads).unwrap_or(0);
            Some(evaluate(model, at, &[Key::Next, Key::Value], reads)? + peer)
        }
    }
}

struct Watcher {
    root: usize,
    path: &'static [Key],
    heard: Heard,
    _observation: Box<dyn std::any::Any>,
}

impl Watcher {
    /// Observes a random path from `vertex`, or reads one in an effect.
    fn new(root: usize, vertex: &VertexRef, rng: &mut Rng) -> Self {
        use Key::*;
        let heard = Heard::new();
        let (log, with_priors, mut announced) = (heard.clone(), rng.bool(), None);
        let options = if with_priors { Options::PRIOR | old_and_new() } else { old_and_new() };
        macro_rules! observe {
            ($path:expr, $flatten:expr) => {
                vertex.add_observer($path, options, move |_, change| {
                    let [old, new] =
                        [change.old_value(), change.new_value()].map(|v| v.copied().map($flatten));
                    match new {
                        None => assert_eq!(announced.replace(old), None),
                        Some(new) => {
                            assert_eq!(announced.take(), with_priors.then_some(old));
                            log.push([old.unwrap(), new]);
                        }
                    }
                })
            };
        }
        let (path, observation): (&[Key], _) = match rng.u8(..10) {
            0 => (&[Value], observe!(key_path!(Vertex.value), Some)),
            1 => (&[Next, Value], observe!(key_path!(Vertex.next.value), Option::from)),
            2 => (&[Peer, Value], observe!(key_path!(Vertex.peer.value), Option::from)),
            3 => (&[Next, Next, Next, Value], observe!(key_path!(Vertex.next.next.next.value), Option::from)),
            4 => (&[Peer, Next, Peer, Value], observe!(key_path!(Vertex.peer.next.peer.value), Option::from)),
            5 => (&[Total], observe!(key_path!(Vertex.total), Option::from)),
            6 => (&[Next, Total], observe!(key_path!(Vertex.next.total), Option::flatten)),
            7 => (&[Pick, Pick, Value], observe!(key_path!(Vertex.pick.pick.value), Option::from)),
            8 => (&[Peer, Pick, Total], observe!(key_path!(Vertex.peer.pick.total), Option::flatten)),
            _ => {
                let (weak, mut last) = (vertex.downgrade(), None);
                let rerun = move || {
                    let new = weak.upgrade().and_then(|root| root.pick()?.total());
                    if let Some(old) = last.replace(new) {
                        log.push([old, new]);
                    }
                };
                (&[Pick, Total], effect(rerun))
            }
        };
        Self { root, path, heard, _observation: Box::new(observation) }
    }

    fn evaluate(&self, model: &[ModelVertex]) -> (Option<i32>, Keys) {
        let mut reads = Keys::new();
        (evaluate(model, self.root, self.path, &mut reads), reads)
    }
}

#[derive(Default)]
struct World {
    model: Vec<ModelVertex>,
    /// Every vertex made so far, in the model's order.
    vertices: Vec<WeakRef<VertexRef>>,
    /// The only handles outside the graph.
    held: Vec<(usize, VertexRef)>,
    watchers: Vec<Watcher>,
    /// The keys written in the current step.
    written: Keys,
    token: Arc<()>,
}

impl World {
    fn add_vertex(&mut self) {
        let vertex = VertexRef::new(Vertex { _token: self.token.clone(), ..Vertex::default() });
        self.vertices.push(vertex.downgrade());
        self.held.push((self.model.len(), vertex));
        self.model.push(ModelVertex::default());
    }

    fn write(&mut self, rng: &mut Rng) {
        let (at, vertex) = rng.choice(&self.held).unwrap().clone();
        let (to, target) = rng.choice(&self.held).filter(|_| rng.u8(..5) > 0).cloned().unzip();
        let (value, model) = (rng.i32(0..6), &mut self.model[at]);
        match rng.u8(..10) {
            0..3 => {
                vertex.set_value(value);
                model.value = value;
                self.written.insert((at, Key::Value));
            }
            3..6 => {
                vertex.set_next(target);
                model.next = to;
                self.written.insert((at, Key::Next));
            }
            6..8 => {
                vertex.set_peer(target.map(|target| target.downgrade()).unwrap_or_default());
                model.peer = to;
                self.written.insert((at, Key::Peer));
            }
            8 => {
                vertex.update(|v| (v.value, v.next) = (value, target)).unwrap();
                self.written.extend((model.value != value).then_some((at, Key::Value)));
                self.written.extend((model.next != to).then_some((at, Key::Next)));
                (model.value, model.next) = (value, to);
            }
            _ => {
                self.held.retain(|(index, _)| *index != at);
                self.add_vertex();
            }
        }
    }

    /// Lets the model's unowned vertices die as reference counting would, and says if any did.
    fn bury(&mut self) -> bool {
        let mut any = false;
        while let Some(at) = (0..self.model.len()).find(|&at| {
            !self.model[at].dead
                && self.held.iter().all(|(index, _)| *index != at)
                && self.model.iter().all(|vertex| vertex.next != Some(at))
        }) {
            any = true;
            self.model[at] = ModelVertex { dead: true, ..ModelVertex::default() };
            for (index, vertex) in self.model.iter_mut().enumerate() {
                if vertex.peer.take_if(|peer| *peer == at).is_some() {
                    self.written.insert((index, Key::Peer));
                }
            }
        }
        any
    }

    fn step(&mut self, rng: &mut Rng, context: &str) {
        let before = self.model.clone();
        self.written.clear();
        let mut unmerged = false;
        match rng.u8(..11) {
            0..2 => {
                let (root, vertex) = rng.choice(&self.held).unwrap();
                self.watchers.push(Watcher::new(*root, vertex, rng));
            }
            2 if !self.watchers.is_empty() => drop(self.watchers.remove(rng.usize(..self.watchers.len()))),
            3..5 => batch(|| (0..rng.u8(..6)).for_each(|_| self.write(rng))),
            5 => {
                unmerged = true;
                node("borrowed").read(|_| (0..rng.u8(..6)).for_each(|_| self.write(rng)));
            }
            _ => self.write(rng),
        }
        // A death is a change of its own, after the write that caused it.
        unmerged |= self.bury();
        self.watchers.retain(|watcher| !self.model[watcher.root].dead);

        let mut observed = BTreeSet::new();
        for watcher in &self.watchers {
            let context = format!("{context}, {:?} from {}", watcher.path, watcher.root);
            let (old, old_reads) = watcher.evaluate(&before);
            let (new, new_reads) = watcher.evaluate(&self.model);
            observed.extend(new_reads.into_iter().map(|(at, _)| at));
            let heard = watcher.heard.take();
            if old_reads.is_disjoint(&self.written) {
                assert!(heard.is_empty(), "{context}: {heard:?}");
            } else if unmerged {
                let last = heard.iter().try_fold(old, |last, [from, to]| (*from == last).then_some(*to));
                assert_eq!(last, Some(new), "{context}: {heard:?}");
            } else {
                assert_eq!(heard, [[old, new]], "{context}");
            }
        }
        for (at, vertex) in self.vertices.iter().enumerate() {
            let expected = (!self.model[at].dead).then(|| observed.contains(&at));
            let notifying = vertex.upgrade().map(|vertex| vertex.isa().is_notifying());
            assert_eq!(notifying, expected, "{context}, vertex {at}");
        }
    }
}

#[test]
fn observers_agree_with_a_naive_model_and_leave_nothing_behind() {
    for seed in 0..200 {
        let (mut world, mut rng) = (World::default(), Rng::with_seed(seed));
        (0..rng.u8(1..7)).for_each(|_| world.add_vertex());
        for step in 0..150 {
            world.step(&mut rng, &format!("seed {seed}, step {step}"));
        }
        world.watchers.clear();
        for vertex in world.vertices.iter().filter_map(WeakRef::upgrade) {
            assert_eq!((vertex.isa(), vertex.observers().len()), (vertex.class(), 0), "seed {seed}");
            vertex.set_next(None);
        }
        world.held.clear();
        assert_eq!(Arc::strong_count(&world.token), 1, "seed {seed}");
    }
}
