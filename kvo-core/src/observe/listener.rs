//! What the engine calls.

use super::{Crowd, jobs, subscription};
use crate::dispatch::Stage;
use crate::mailbox::ThreadId;
use crate::notice::{Notice, Payload};
use crate::raw::{AnyLabelled, AnyObject, Flag, Kin};
use std::cell::Cell;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

/// Names an entry in one object's table. A slot's generation changes when it is freed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Id(pub(super) u64);

impl Id {
    pub(super) const NONE: Self = Self(u64::MAX);

    #[inline(always)]
    pub(super) fn new(slot: u32, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | u64::from(slot))
    }

    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    pub(super) fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Anything that hears of changes. It lives in one object, its host, and runs only under that object's turn.
pub(crate) trait Listener {
    /// Tells a listener behind a path's follower where it lives, before it starts, so that it can make links.
    fn place(&mut self, _address: &super::Address) {}

    /// Takes the value at registration, if one was asked for. Must not call the user's callback.
    fn start(&mut self, _value: Box<dyn Payload>) {}

    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>);

    /// A shortcut for `hear`, given only the `Swap` or `Edited` of a final notice that is its write's only one and is delivered
    /// on the spot. Returns false, having done nothing, to be given the whole notice instead.
    fn hear_plain(&mut self, _host: &AnyObject, _payload: AnyLabelled<'_>) -> bool {
        false
    }

    /// Has the `crowd` and then itself `hear_plain`.
    #[inline(always)]
    fn lead(&mut self, kin: Kin<Self>, crowd: Crowd<'_>) -> Option<usize>
    where
        Self: Sized,
    {
        let Crowd { host, payload, .. } = crowd;
        crowd.tell(self, kin, |listener| listener.hear_plain(host, payload))
    }

    /// As `hear_plain`, for a notice that a link forwards under `tag`.
    fn pass_plain(&mut self, _host: &AnyObject, _payload: AnyLabelled<'_>, _tag: u32) -> bool {
        false
    }

    /// A shortcut for `hear` and then `settle`: a key that it rereads has changed, and nothing else is waiting to be
    /// delivered. Returns false, having done nothing, to be told the long way.
    fn refresh(&mut self, _host: &AnyObject, _id: Id) -> bool {
        false
    }

    /// Notices forwarded under `cx.tag` were lost, so the sources must be read again.
    fn missed(&mut self, _cx: &Cx<'_>) {}

    /// Called after [`Cx::schedule`], and after a registration that asked for it.
    fn settle(&mut self, _cx: &Cx<'_>) {}

    /// If it forwards, has this thread see to the end whatever other threads sent through it.
    fn follow_up(&mut self) {}

    /// Its host, whose death it subscribed to, is being dropped.
    fn mourn(&mut self) {}
}

/// Where a listener is running.
#[derive(Clone, Copy)]
pub(crate) struct Cx<'a> {
    pub(crate) host: &'a AnyObject,
    /// The object to show to the user: the host, unless that is an anchor standing in for it.
    pub(crate) subject: &'a AnyObject,
    /// Which of the listener's sources forwarded the notice.
    pub(crate) tag: u32,
    pub(crate) id: Id,
    /// The thread that has a settle queued for this listener.
    pub(super) scheduled: Option<&'a Cell<Option<ThreadId>>>,
}

impl<'a> Cx<'a> {
    /// The tag of a notice that was not forwarded, and of a `missed` that concerns every source.
    pub(crate) const UNTAGGED: u32 = u32::MAX;

    #[inline(always)]
    pub(crate) fn new(host: &'a AnyObject, id: Id, tag: u32) -> Self {
        Self { host, subject: host, tag, id, scheduled: None }
    }

    #[inline]
    pub(crate) fn about(&self, subject: &'a AnyObject) -> Self {
        Self { subject, ..*self }
    }

    /// Has `settle` called once before the outermost write on this thread returns.
    #[inline]
    pub(crate) fn schedule(&self, stage: Stage) {
        let thread = Some(ThreadId::current());
        if self.scheduled.is_none_or(|scheduled| scheduled.replace(thread) != thread) {
            jobs::schedule_settle(self.host, self.id, stage);
        }
    }

    /// Removes the listener. It is dropped after the current call.
    #[inline(never)]
    pub(crate) fn stop(&self) {
        subscription::remove(self.host.books(), self.id);
    }

    /// False once the listener is removed. One that calls the user twice in a row checks in between.
    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        !self.host.info().desk.has(Flag::Mail) || self.host.books().is_live(self.id)
    }
}

/// The key path that an observer was added for, and the line that added it.
#[derive(Clone)]
pub(crate) struct Site {
    path: Text,
    location: &'static Location<'static>,
}

#[derive(Clone)]
enum Text {
    Static(&'static str),
    Shared(Arc<str>),
}

impl Site {
    #[inline]
    #[track_caller]
    pub(crate) fn new(path: &'static str) -> Self {
        Self { path: Text::Static(path), location: Location::caller() }
    }

    #[track_caller]
    pub(crate) fn by_string(path: &str) -> Self {
        Self { path: Text::Shared(path.into()), location: Location::caller() }
    }
}

/// One registration on an object, as listed by [`Handle::observers`](crate::Handle::observers).
///
/// It displays as `address.city (src/main.rs:12)`.
#[derive(Clone)]
pub struct ObserverInfo {
    pub(super) site: Site,
    pub(super) link: Option<&'static str>,
}

impl ObserverInfo {
    /// The key path as it was given, or a description such as `<effect>`.
    pub fn key_path(&self) -> &str {
        match &self.site.path {
            Text::Static(path) => path,
            Text::Shared(path) => path,
        }
    }

    /// The call that added the observer.
    pub fn location(&self) -> &'static Location<'static> {
        self.site.location
    }

    /// If this is one link of a path, computed key or effect, the key of this object that it depends on.
    pub fn link(&self) -> Option<&str> {
        self.link
    }
}

impl fmt::Display for ObserverInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(key) = self.link {
            write!(f, "{key}, for ")?;
        }
        write!(f, "{} ({}:{})", self.key_path(), self.location().file(), self.location().line())
    }
}

impl fmt::Debug for ObserverInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
