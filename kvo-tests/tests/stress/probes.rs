//! Observers that check what they hear.

use std::cell::Cell;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::OnDrop;

/// Every object and callback owns a clone, so the clones that remain are leaks.
#[derive(Clone, Default)]
pub struct Census(Arc<()>);

impl Census {
    pub fn others(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

/// What the observers that are meant to panic throw.
pub struct Planned;

/// What one observer has made of its notifications.
#[derive(Clone)]
pub struct Seen<T> {
    state: Arc<Mutex<T>>,
    /// Held during a call. Apart from `state`, which checks read at any time.
    running: Arc<Mutex<()>>,
    _census: Census,
}

impl<T: Clone> Seen<T> {
    pub fn new(census: &Census, first: T) -> Self {
        Self { state: Arc::new(Mutex::new(first)), running: Arc::default(), _census: census.clone() }
    }

    /// Runs the body of an observer, which must be neither inside another nor beside itself.
    pub fn hear(&self, body: impl FnOnce(&mut T)) {
        thread_local!(static HEARING: Cell<bool> = const { Cell::new(false) });
        assert!(!HEARING.replace(true), "notifications are nested");
        let _done = OnDrop(|| HEARING.set(false));
        let _alone = self.running.try_lock().expect("an observer runs on one thread at a time");
        body(&mut self.state.lock().unwrap());
    }

    pub fn get(&self) -> T {
        self.state.lock().unwrap().clone()
    }
}

/// An observer, with a check of its state for when everything is at rest.
pub struct Probe {
    _observation: Observation,
    check: Box<dyn Fn() + Send + Sync>,
}

impl Probe {
    /// Checks that `seen` ends up as whatever `actual` then returns.
    pub fn new<T: Clone + Debug + PartialEq + Send + 'static>(
        name: &'static str,
        observation: Observation,
        seen: Seen<T>,
        actual: impl Fn() -> T + Send + Sync + 'static,
    ) -> Self {
        Self {
            _observation: observation,
            check: Box::new(move || assert_eq!(seen.get(), actual(), "{name}")),
        }
    }

    pub fn check(&self) {
        (self.check)();
    }
}

/// Checks that each old value is the previous new one.
fn follow<V: Clone + Debug + PartialEq>(last: &mut Option<V>, change: &Change<'_, V>, name: &str) {
    assert_eq!(change.is_initial(), last.is_none(), "{name}");
    if !change.is_prior() {
        assert_eq!(change.old_value(), last.as_ref(), "{name}");
        *last = change.new_value().cloned();
    }
}

fn everything() -> Options {
    Options::INITIAL | Options::OLD | Options::NEW
}

/// Hears every increment once, alone or merged by a batch.
pub fn counter(census: &Census, account: &AccountRef, prior: Options) -> Probe {
    let (seen, subject) = (Seen::new(census, None), account.clone());
    let heard = seen.clone();
    let observation =
        account.add_observer(key_path!(Account.count), everything() | prior, move |_, change| {
            heard.hear(|last| follow(last, change, "count"));
            assert!(change.is_prior() || change.old_value() < change.new_value(), "a change was repeated");
        });
    Probe::new("count", observation, seen, move || Some(subject.count()))
}

pub fn typed<P>(census: &Census, account: &AccountRef, path: P) -> Probe
where
    P: KeyPath<Root = AccountRef, Leaf: Clone, Value: Clone + Debug + PartialEq + Send>,
{
    let (seen, subject) = (Seen::new(census, None), account.clone());
    let heard = seen.clone();
    let observation = account.add_observer(path, everything(), move |_, change| {
        heard.hear(|last| follow(last, change, path.as_str()))
    });
    Probe::new(path.as_str(), observation, seen, move || Some(subject.get(path)))
}

pub fn by_string(census: &Census, account: &AccountRef, path: &'static str) -> Probe {
    let (seen, subject) = (Seen::new(census, None), account.clone());
    let heard = seen.clone();
    let observer =
        move |_: &AccountRef, change: &Change<'_, Value>| heard.hear(|last| follow(last, change, path));
    let observation = account.add_observer_for_key_path(path, everything(), observer).unwrap();
    Probe::new(path, observation, seen, move || subject.value_for_key_path(path).ok())
}

pub fn edits(census: &Census, account: &AccountRef) -> Probe {
    let (seen, subject) = (Seen::new(census, Vec::new()), account.clone());
    let heard = seen.clone();
    let observation =
        account.observe_edits(key_path!(Account.tags), move |_, edit| heard.hear(|tags| edit.apply_to(tags)));
    Probe::new("edits", observation, seen, move || subject.tags())
}

pub fn reaction(census: &Census, account: &AccountRef) -> Probe {
    let (seen, subject) = (Seen::new(census, None), account.clone());
    let read = move || subject.next().map(|next| (next.doubled(), subject.mode()));
    let (heard, reread) = (seen.clone(), read.clone());
    Probe::new("effect", effect(move || heard.hear(|last| *last = reread())), seen, read)
}

/// Must be made while nothing is writing, because patches start from the JSON of that moment.
pub fn patches(census: &Census, account: &AccountRef) -> Probe {
    let subject = account.clone();
    let json = move || serde_json::to_value(&subject).unwrap();
    let seen = Seen::new(census, json());
    let heard = seen.clone();
    let observation = account.observe_patches(move |_, patch| {
        let patch: json_patch::Patch = serde_json::from_value(serde_json::to_value(patch).unwrap()).unwrap();
        heard.hear(|document| json_patch::patch(document, &patch).unwrap());
    });
    Probe::new("patches", observation, seen, json)
}

/// One of all those that can be made at any time.
pub fn any(census: &Census, account: &AccountRef, rng: &mut fastrand::Rng) -> Probe {
    const PATHS: [&str; 6] =
        ["count", "next.next.count", "members.@sum.count", "members.0.note", "badge", "guest.mode"];
    match rng.u8(..14) {
        0 | 1 => counter(census, account, Options::empty()),
        2 => counter(census, account, Options::PRIOR),
        3 => typed(census, account, key_path!(Account.doubled)),
        4 => typed(census, account, key_path!(Account.next.count)),
        5 => typed(census, account, key_path!(Account.guest.note)),
        6 => typed(census, account, key_path!(Account.members.@sum.count)),
        7 => typed(census, account, key_path!(Account.tags.@max)),
        8 => typed(census, account, key_path!(Account.mode)),
        9 => typed(census, account, key_path!(Account.tags)),
        10 => edits(census, account),
        11 => reaction(census, account),
        _ => by_string(census, account, PATHS[rng.usize(..PATHS.len())]),
    }
}
