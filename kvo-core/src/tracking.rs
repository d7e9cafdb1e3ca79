//! Recording which keys a closure reads, and staying subscribed to exactly those.

use crate::notice::{Topic, Wants};
use crate::observe::{Address, Subscription};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::mem::{self, ManuallyDrop};

/// Up to this many dependencies are searched rather than indexed.
const SEARCHED: usize = 16;

thread_local! {
    /// Apart from `CURRENT`, so that an ordinary read tests one flag.
    static TRACKING: Cell<bool> = const { Cell::new(false) };
    /// Empty outside `Dependencies::track`, so it needs no destructor.
    static CURRENT: RefCell<ManuallyDrop<Option<Box<Reads>>>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Every read of a key passes through here, before it takes the data lock.
#[inline(always)]
pub(crate) fn note_read(object: &AnyObject, topic: Topic) {
    #[inline(never)]
    fn record(object: &AnyObject, topic: Topic) {
        CURRENT.with(|current| current.borrow_mut().as_mut().map(|reads| reads.record(object, topic)));
    }
    if TRACKING.with(Cell::get) {
        record(object, topic);
    }
}

/// Restores whether reads are tracked.
struct Restore(bool);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        TRACKING.with(|tracking| tracking.set(self.0));
    }
}

/// Runs `f` without making what it reads a dependency of the enclosing effect or computed key.
pub fn untracked<R>(f: impl FnOnce() -> R) -> R {
    let _restore = Restore(TRACKING.with(|tracking| tracking.replace(false)));
    f()
}

/// The keys that one evaluation read. Each forwards its changes to one listener, under one tag.
pub(crate) struct Dependencies(Option<Box<Reads>>);

struct Reads {
    listener: Address,
    wants: Wants,
    tag: u32,
    /// In the order of the last evaluation, so that the next usually only compares.
    links: Vec<(Source, Subscription)>,
    /// How many of `links` this evaluation has read.
    seen: usize,
    /// Positions in `links`. Empty while that is short.
    index: HashMap<Source, usize>,
}

/// An object's address, which its subscription keeps unique, and a topic.
type Source = (usize, Topic);

impl Dependencies {
    /// `wants` is for asking for prior and silent notices too. None carries values.
    pub(crate) fn new(listener: Address, wants: Wants, tag: u32) -> Self {
        let wants = wants | Wants::CHANGES | Wants::REREADS;
        Self(Some(Box::new(Reads {
            listener,
            wants,
            tag,
            links: Vec::new(),
            seen: 0,
            index: HashMap::new(),
        })))
    }

    pub(crate) fn listener(&self) -> &Address {
        &self.0.as_ref().expect("present outside `track`").listener
    }

    /// Runs `f`, and depends on what it read. After a panic, on that and on what was read before.
    /// Deliveries must be paused.
    #[inline]
    pub(crate) fn track<R>(&mut self, f: impl FnOnce() -> R) -> R {
        struct Scope<'a>(&'a mut Dependencies, #[expect(dead_code, reason = "kept to be dropped")] Restore);

        impl Drop for Scope<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.swap_with_current();
            }
        }

        self.0.iter_mut().for_each(|reads| reads.seen = 0);
        self.swap_with_current();
        let scope = Scope(self, Restore(TRACKING.with(|tracking| tracking.replace(true))));
        let result = f();
        drop(scope);
        self.0
            .iter_mut()
            .filter(|reads| reads.seen < reads.links.len())
            .for_each(|reads| reads.drop_unread());
        result
    }

    #[inline]
    fn swap_with_current(&mut self) {
        CURRENT.with(|current| mem::swap(&mut **current.borrow_mut(), &mut self.0));
    }
}

impl Reads {
    #[inline]
    fn record(&mut self, object: &AnyObject, topic: Topic) {
        let source = (object.address(), topic);
        if self.links.get(self.seen).is_some_and(|(expected, _)| *expected == source) {
            self.seen += 1;
        } else {
            self.record_unexpected(object, source);
        }
    }

    #[inline(never)]
    fn record_unexpected(&mut self, object: &AnyObject, source: Source) {
        if self.index.is_empty() && self.links.len() > SEARCHED {
            self.index.extend(self.links.iter().enumerate().map(|(position, link)| (link.0, position)));
        }
        let known = match self.index.is_empty() {
            true => self.links.iter().position(|link| link.0 == source),
            false => self.index.get(&source).copied(),
        };
        let position = known.unwrap_or_else(|| {
            self.links.push((source, self.listener.link(object, source.1, self.wants, self.tag)));
            self.links.len() - 1
        });
        if position >= self.seen {
            self.links.swap(position, self.seen);
            if !self.index.is_empty() {
                self.index.extend([(self.links[position].0, position), (source, self.seen)]);
            }
            self.seen += 1;
        }
    }

    fn drop_unread(&mut self) {
        for (source, _) in self.links.drain(self.seen..) {
            if !self.index.is_empty() {
                self.index.remove(&source);
            }
        }
    }
}
