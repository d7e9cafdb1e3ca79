//! Passing one object's notices to a listener that lives in another.

use super::AnyListener;
use super::backlog::Job;
use super::delivery::{release, try_call};
use super::entry::{Call, Nobody, Role};
use super::jobs;
use super::listener::{Cx, Id, Listener, Site};
use super::subscription::{Subscription, Terms};
use super::table::Table;
use crate::dispatch::{self, Stage};
use crate::mailbox::ThreadId;
use crate::notice::{Head, Notice, Phase, Record, Topic, Wants};
use crate::pause;
use crate::raw::{AnyLabelled, AnyObject, Crossing, HasBooks, WeakObject};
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
    /// The thread-safe object that a local anchor stands in for.
    pub(super) subject: Option<WeakObject>,
}

impl Address {
    /// Has `subject` live for as long as notices wait for the listener's thread, because the callback is shown it.
    pub(crate) fn stand_in_for(&mut self, subject: &AnyObject) {
        self.subject = Some(subject.downgrade());
    }

    /// Has `source` forward `topic` to the listener, under `tag`.
    pub(crate) fn link(&self, source: &impl HasBooks, topic: Topic, wants: Wants, tag: u32) -> Subscription {
        let terms = |role| Terms { topic, wants, role, thunk: None, site: &self.site };
        match source.object().address() == self.host.address() {
            true => Subscription::add(source, &terms(Role::Relays(self.id, tag)), AnyListener::new(Nobody)),
            false => {
                Subscription::add(source, &terms(Role::Links), self.forwarder(source.object(), wants, tag))
            }
        }
    }

    /// Like [`link`](Self::link), for only the notices that `matter`.
    pub(crate) fn link_where(
        &self,
        source: &AnyObject,
        topic: Topic,
        wants: Wants,
        tag: u32,
        matter: impl Fn(&Notice<'_>) -> bool + Send + 'static,
    ) -> Subscription {
        struct Filter<F>(F, AnyListener);

        impl<F: Fn(&Notice<'_>) -> bool> Listener for Filter<F> {
            fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
                if self.0(notice) {
                    self.1.hear(cx, notice);
                }
            }

            fn follow_up(&mut self) {
                self.1.follow_up();
            }
        }

        let filter = AnyListener::new(Filter(matter, self.forwarder(source, wants, tag)));
        // Unlike the listener, the filter looks at the notice.
        let terms =
            Terms { topic, wants: wants | Wants::OLD, role: Role::Links, thunk: None, site: &self.site };
        Subscription::add(source, &terms, filter)
    }

    #[inline(always)]
    fn forwarder(&self, source: &AnyObject, wants: Wants, tag: u32) -> AnyListener {
        let values = !wants.only_rereads();
        let local = self.host.owner().is_some();
        assert!(
            local || !values || !source.is_local(),
            "a local object's values cannot go to a thread-safe listener"
        );
        let keep = self.anchored.then(|| self.host.upgrade()).flatten();
        let target = Target { host: self.host.clone(), _keep: keep, id: self.id, tag, values };
        match local && !source.is_local() {
            true => AnyListener::new(Arc::new(Remote {
                target,
                subject: self.subject.clone(),
                limit: if wants.has(Wants::EVERY) { usize::MAX } else { INBOX_LIMIT },
                inbox: Mutex::default(),
            })),
            false => AnyListener::new(target),
        }
    }
}

/// Forwards to a listener that can run on the writing thread.
struct Target {
    host: WeakObject,
    _keep: Option<AnyObject>,
    id: Id,
    tag: u32,
    /// Whether the listener looks at the values.
    values: bool,
}

/// Forwards from a thread-safe object to a local listener.
struct Remote {
    target: Target,
    subject: Option<WeakObject>,
    limit: usize,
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

const DEATH: Head = Head::new(Topic::DEALLOC, 0, Phase::Final);

impl Listener for Target {
    fn hear(&mut self, _: &Cx<'_>, notice: &Notice<'_>) {
        self.send(notice);
    }

    fn hear_plain(&mut self, _: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        self.values && self.shortcut(|turn, host| turn.pass_plain(host, self.id, self.tag, payload))
    }

    fn refresh(&mut self, _: &AnyObject, _: Id) -> bool {
        self.shortcut(|turn, host| turn.refresh(host, self.id))
    }

    fn follow_up(&mut self) {
        self.schedule_settle();
    }

    /// Always queues. An object can die inside a borrow or an observer, where the host's turn must not be taken:
    /// giving it back runs the jobs that other threads have left meanwhile.
    fn mourn(&mut self) {
        if let Some(host) = self.host.upgrade() {
            jobs::post_to(&host, Job::Forwarded(self.id, self.tag, Record::bare(DEATH)));
        }
    }
}

impl Listener for Arc<Remote> {
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        self.send(Some(cx.host), notice);
    }

    fn follow_up(&mut self) {
        if self.is_home() {
            self.collect();
            self.target.schedule_settle();
        }
    }

    fn mourn(&mut self) {
        self.send(None, &Notice::new(DEATH, &()));
    }
}

impl Target {
    #[inline(always)]
    fn shortcut(&self, offer: impl FnOnce(&mut Table, &AnyObject) -> bool) -> bool {
        let mut taken = true;
        self.host.visit(
            #[inline(always)]
            |host| {
                let Some(mut turn) = host.books().take_idle_turn() else { return taken = false };
                taken = offer(&mut turn, host);
                release(turn, host);
            },
        );
        taken
    }

    fn schedule_settle(&self) {
        self.host.upgrade().inspect(|host| jobs::schedule_settle(host, self.id, Stage::Settle));
    }

    /// Only tries for the host's turn, because this thread may have another.
    #[inline]
    fn send(&self, notice: &Notice<'_>) {
        let Some(host) = self.host.upgrade() else { return };
        if !try_call(&host, self.id, Call::Hear(self.tag, notice)) {
            let record = if self.values { notice.to_record() } else { Record::bare(notice.head) };
            jobs::post_to(&host, Job::Forwarded(self.id, self.tag, record));
        }
    }
}

impl Remote {
    fn is_home(&self) -> bool {
        self.target.host.owner().is_some_and(ThreadId::is_current)
    }

    fn subject(&self) -> Option<AnyObject> {
        self.subject.as_ref()?.upgrade()
    }

    /// `source` is `None` when it is being dropped.
    fn send(self: &Arc<Self>, source: Option<&AnyObject>, notice: &Notice<'_>) {
        let owner = self.target.host.owner().expect("a remote listener is local");
        if owner.is_current() {
            self.collect();
            self.target.send(notice);
            if pause::has_work() {
                self.subject().into_iter().for_each(dispatch::keep_until_delivered);
            }
            return;
        }
        // By the time that it was read, a prior notice would be untrue. The listener makes up its own.
        if notice.head.phase == Phase::Prior || self.inbox.lock().missed {
            return;
        }
        let record = source.filter(|_| self.target.values || notice.head.phase == Phase::Silent);
        let record = record.map(|source| Crossing::new(source, notice.to_record()));
        let mut inbox = self.inbox.lock();
        inbox.missed = record.is_none() || inbox.records.len() == self.limit;
        inbox.records.extend(record);
        let dropped = inbox.missed.then(|| mem::take(&mut inbox.records));
        let posted = mem::replace(&mut inbox.posted, true);
        drop((inbox, dropped));
        if !posted {
            let (remote, subject) = (self.clone(), self.subject());
            // If the thread has ended there is nobody to tell.
            _ = owner.post(Box::new(move || {
                remote.inbox.lock().posted = false;
                remote.collect();
                subject.into_iter().for_each(dispatch::keep_until_delivered);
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
        jobs.chain(missed.then_some(Job::Missed(id, tag))).for_each(|job| jobs::post_to(&host, job));
    }
}
