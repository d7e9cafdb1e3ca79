//! Recording which keys a closure reads, and staying subscribed to exactly those.

use crate::hint::{rarely, unlikely};
use crate::notice::{Notice, Topic, Wants};
use crate::observe::savepoint::Moment;
use crate::observe::{Address, Epoch, Subscription};
use crate::raw::{AnyObject, Scoped, with_local};
use crate::sync::thread_local;
use std::cell::RefCell;
use std::collections::HashMap;

/// Up to this many dependencies are searched rather than indexed.
const SEARCHED: usize = 16;
/// Bounds the wait for a consistent evaluation. Writers mostly wait for it, so a few attempts are enough.
const ATTEMPTS: u32 = 64;

thread_local! {
    static CURRENT: Scoped<RefCell<Reads>> = const { Scoped::new() };
}

/// Every read of a key passes through here. That of a stored key does so inside `lend`, so that a new dependency
/// hears exactly the writes that the read does not see.
#[inline(always)]
pub(crate) fn note_read(object: &AnyObject, topic: Topic) {
    #[inline(never)]
    fn record(object: &AnyObject, topic: Topic) {
        with_local(&CURRENT, |current| {
            current.get(|reads| reads.map(|reads| reads.borrow_mut().record(object, topic)))
        });
    }
    if unlikely(!note_expected_read(object, topic)) {
        record(object, topic);
    }
}

/// As [`note_read`] where that has no link to make, so it needs no lock. Otherwise it may return false instead.
#[inline(always)]
pub(crate) fn note_expected_read(object: &AnyObject, topic: Topic) -> bool {
    #[inline(never)]
    fn record(object: &AnyObject, topic: Topic, reads: &RefCell<Reads>) -> bool {
        reads.borrow_mut().record_expected((object.address(), topic))
    }
    with_local(&CURRENT, |current| {
        current.get(|reads| {
            let Some(reads) = reads else { return true };
            rarely();
            record(object, topic, reads)
        })
    })
}

/// Like [`note_read`], for a reader to whom only some changes matter. It depends on them while it keeps the link.
pub(crate) fn link_where(
    object: &AnyObject,
    topic: Topic,
    matters: impl Fn(&Notice<'_>) -> bool + Send + 'static,
) -> Option<Subscription> {
    let link = |reads: &Reads| reads.listener.link_where(object, topic, reads.wants, reads.tag, matters);
    with_local(&CURRENT, |current| current.get(|reads| reads.map(|reads| link(&reads.borrow()))))
}

/// Whether what is read now becomes a dependency of something.
#[inline]
pub(crate) fn is_tracking() -> bool {
    with_local(&CURRENT, |current| current.get(|reads| reads.is_some()))
}

/// Runs `f` without making what it reads a dependency of the enclosing effect or computed key.
pub fn untracked<R>(f: impl FnOnce() -> R) -> R {
    with_local(&CURRENT, |current| current.set(None, f))
}

/// The keys that one evaluation read. Each forwards its changes to one listener, under one tag.
pub(crate) struct Dependencies(RefCell<Reads>);

struct Reads {
    listener: Address,
    wants: Wants,
    tag: u32,
    /// In the order of the last evaluation, so that the next usually only compares.
    links: Vec<(Source, Subscription)>,
    /// How many of `links` this evaluation has read.
    seen: usize,
    /// Positions in `links`. `None` while that is short.
    index: Option<Box<Index>>,
}

/// An object's address, which its subscription keeps unique, and a topic.
type Source = (usize, Topic);
type Index = HashMap<Source, usize>;

impl Dependencies {
    /// `wants` is for asking for prior and silent notices too. None carries values.
    pub(crate) fn new(listener: Address, wants: Wants, tag: u32) -> Self {
        let wants = wants | Wants::CHANGES | Wants::REREADS;
        Self(RefCell::new(Reads { listener, wants, tag, links: Vec::new(), seen: 0, index: None }))
    }

    #[inline]
    pub(crate) fn listener(&mut self) -> &Address {
        &self.0.get_mut().listener
    }

    /// Runs `f`, and depends on what it read. After a panic, on that and on what was read before.
    /// Deliveries must be paused.
    #[inline(always)]
    pub(crate) fn track<R>(&mut self, f: impl FnOnce() -> R) -> R {
        self.0.get_mut().seen = 0;
        let result = self.reread(
            #[inline(always)]
            || {
                with_local(
                    &CURRENT,
                    #[inline(always)]
                    |current| current.set(Some(&self.0), f),
                )
            },
        );
        let reads = self.0.get_mut();
        if unlikely(reads.seen < reads.links.len()) {
            reads.drop_unread();
        }
        result
    }

    /// Runs `f`, which reads these keys. If it may have seen a value that is taken back, the listener will be told,
    /// also after a panic. Deliveries must be paused.
    #[inline(always)]
    pub(crate) fn reread<R>(&self, f: impl FnOnce() -> R) -> R {
        struct Witness<'a>(Moment, &'a RefCell<Reads>);

        impl Drop for Witness<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                #[cold]
                #[inline(never)]
                fn report(began: Moment, reads: &RefCell<Reads>) {
                    let Reads { listener, tag, links, .. } = &*reads.borrow();
                    began.bear_witness(listener, *tag, links.iter().filter_map(|(_, link)| link.object()));
                }
                if unlikely(self.0.is_in_doubt()) {
                    report(self.0, self.1);
                }
            }
        }

        let _witness = Witness(Moment::now(), &self.0);
        f()
    }

    /// As [`track`](Self::track), but runs `f` again if it may have seen half of another thread's atomic write.
    #[inline(always)]
    pub(crate) fn evaluate<R>(&mut self, mut f: impl FnMut() -> R) -> R {
        let mut attempts = 1;
        loop {
            let began = Epoch::now();
            let result = self.track(&mut f);
            if !unlikely(began != Epoch::now()) || attempts == ATTEMPTS || !self.written_since(began) {
                return result;
            }
            attempts += 1;
        }
    }

    #[cold]
    fn written_since(&mut self, epoch: Epoch) -> bool {
        let mut sources = self.0.get_mut().links.iter().filter_map(|(_, link)| link.object());
        sources.any(|source| epoch.precedes_write_to(&source))
    }
}

impl Reads {
    #[inline(always)]
    fn record_expected(&mut self, source: Source) -> bool {
        if unlikely(self.links.get(self.seen).is_none_or(|(next, _)| *next != source)) {
            return false;
        }
        self.seen += 1;
        true
    }

    fn record(&mut self, object: &AnyObject, topic: Topic) {
        let source = (object.address(), topic);
        if self.index.is_none() && self.links.len() > SEARCHED {
            self.index = Some(Box::new(self.links.iter().map(|link| link.0).zip(0..).collect()));
        }
        let known = match &self.index {
            None => self.links.iter().position(|link| link.0 == source),
            Some(index) => index.get(&source).copied(),
        };
        let position = known.unwrap_or_else(|| {
            self.links.push((source, self.listener.link(object, source.1, self.wants, self.tag)));
            self.links.len() - 1
        });
        if position >= self.seen {
            self.links.swap(position, self.seen);
            if let Some(index) = &mut self.index {
                index.extend([(self.links[position].0, position), (source, self.seen)]);
            }
            self.seen += 1;
        }
    }

    fn drop_unread(&mut self) {
        if let Some(index) = &mut self.index {
            self.links[self.seen..].iter().for_each(|(source, _)| _ = index.remove(source));
        }
        self.links.truncate(self.seen);
    }
}
