//! Passing one object's notices to a listener that lives in another.

use super::backlog::{self, Job};
use super::delivery::try_call;
use super::listener::{Id, Site};
use super::subscription::Subscription;
use super::table::{Body, Call};
use crate::notice::{Notice, Phase, Record, Topic, Wants};
use crate::raw::{AnyObject, Crossing, WeakObject};
use crate::sync::Mutex;
use std::mem;
use std::sync::Arc;

/// How many changes of one key wait for a local listener's thread. Past that, it reads the key afresh instead.
const INBOX_LIMIT: usize = 256;

/// Where a listener lives, so that it can be linked to other objects.
#[derive(Clone)]
pub(crate) struct Address {
    pub(super) host: WeakObject,
    pub(super) id: Id,
    pub(super) site: Site,
    /// The host is an anchor, which lives for as long as anything is linked to it.
    pub(super) anchored: bool,
}

impl Address {
    /// Has `source` forward `topic` to the listener, under `tag`.
    #[inline]
    pub(crate) fn link(&self, source: &AnyObject, topic: Topic, wants: Wants, tag: u32) -> Subscription {
        let body = if source.address() == self.host.address() {
            Body::Neighbour(self.id, tag)
        } else {
            let keep = self.anchored.then(|| self.host.upgrade()).flatten();
            let target = Target { host: self.host.clone(), _keep: keep, id: self.id, tag };
            let values = wants.has(Wants::NEW | Wants::OLD) || !wants.has(Wants::REREADS);
            assert!(
                !values || !source.is_local() || self.host.owner().is_some(),
                "a local object's values cannot go to a thread-safe listener"
            );
            Body::Forward(Box::new(match self.host.owner().is_some() && !source.is_local() {
                true => Forward::Remote(Arc::new(Remote { target, values, inbox: Mutex::default() })),
                false => Forward::Direct(target, values),
            }))
        };
        Subscription::add(source, topic, wants, self.site.clone(), body)
    }
}

pub(super) enum Forward {
    /// The flag says whether the listener looks at the values.
    Direct(Target, bool),
    /// From a thread-safe object to a local listener.
    Remote(Arc<Remote>),
}

pub(super) struct Target {
    host: WeakObject,
    _keep: Option<AnyObject>,
    id: Id,
    tag: u32,
}

pub(super) struct Remote {
    target: Target,
    values: bool,
    inbox: Mutex<Inbox>,
}

/// What other threads wrote, until the listener's thread collects it.
#[derive(Default)]
struct Inbox {
    records: Vec<Crossing<Record>>,
    /// Records were dropped, or never made.
    missed: bool,
    /// A letter that will empty this is in the thread's mailbox.
    posted: bool,
}

impl Forward {
    /// `source` is `None` when it is being dropped.
    #[inline]
    pub(super) fn send(&self, source: Option<&AnyObject>, notice: &Notice<'_>) {
        match self {
            Self::Direct(target, values) => target.send(notice, *values),
            Self::Remote(remote) => remote.send(source, notice),
        }
    }
}

impl Target {
    /// Only tries for the host's turn, because this thread may have another.
    #[inline]
    fn send(&self, notice: &Notice<'_>, values: bool) {
        let Some(host) = self.host.upgrade() else { return };
        if !try_call(&host, self.id, Call::Hear(self.tag, notice)) {
            let record = if values { notice.to_record() } else { Record::bare(notice.head) };
            backlog::post(&mut host.books(), &host, Job::Forwarded(self.id, self.tag, record));
        }
    }
}

impl Remote {
    fn send(self: &Arc<Self>, source: Option<&AnyObject>, notice: &Notice<'_>) {
        let owner = self.target.host.owner().expect("a remote listener is local");
        if owner.is_current() {
            self.collect();
            return self.target.send(notice, self.values);
        }
        // By the time that it was read, a prior notice would be untrue. The listener makes up its own.
        if notice.head.phase == Phase::Prior || self.inbox.lock().missed {
            return;
        }
        let record = source.filter(|_| self.values || notice.head.phase == Phase::Silent);
        let record = record.map(|source| Crossing::new(source, notice.to_record()));
        let mut inbox = self.inbox.lock();
        inbox.missed = record.is_none() || inbox.records.len() == INBOX_LIMIT;
        inbox.records.extend(record);
        let dropped = inbox.missed.then(|| mem::take(&mut inbox.records));
        let posted = mem::replace(&mut inbox.posted, true);
        drop((inbox, dropped));
        if !posted {
            let remote = self.clone();
            // If the thread has ended there is nobody to tell.
            _ = owner.post(Box::new(move || {
                remote.inbox.lock().posted = false;
                remote.collect();
            }));
        }
    }

    /// On the listener's thread, queues what is waiting.
    fn collect(&self) {
        let mut inbox = self.inbox.lock();
        let (records, missed) = (mem::take(&mut inbox.records), mem::take(&mut inbox.missed));
        drop(inbox);
        let Target { ref host, id, tag, .. } = self.target;
        let Some(host) = host.upgrade() else { return };
        let jobs = records.into_iter().map(|record| Job::Forwarded(id, tag, record.into_inner()));
        jobs.chain(missed.then_some(Job::Missed(id, tag)))
            .for_each(|job| backlog::post(&mut host.books(), &host, job));
    }
}
