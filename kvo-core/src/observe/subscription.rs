//! Adding and removing listeners, and swapping the isa with the first and the last.

use super::AnyListener;
use super::backlog::Job;
use super::entry::{Nobody, Role};
use super::forward::Address;
use super::jobs;
use super::listener::{Id, Listener, ObserverInfo, Site};
use super::table::Mail;
use crate::class::{Side, Thunk};
use crate::dispatch;
use crate::hint::unlikely;
use crate::notice::{Notice, Topic, Wants};
use crate::raw::{AnyObject, Books, Flag, HasBooks, WeakObject, discard};
use crate::sync::thread_local;
use std::cell::RefCell;
use std::fmt;

thread_local! {
    /// A twin of each subscription in one of this thread's local anchors. Other objects keep those alive, and nobody
    /// could drop their listeners once the thread has ended.
    static ENDS_WITH_THREAD: RefCell<Vec<Subscription>> = const { RefCell::new(Vec::new()) };
}

/// What a listener is added for.
pub(super) struct Terms<'a> {
    pub(super) topic: Topic,
    pub(super) wants: Wants,
    pub(super) role: Role,
    /// For a caller who may know a better thunk for the key than the derive did.
    pub(super) thunk: Option<&'a dyn Thunk>,
    pub(super) site: &'a Site,
}

/// An entry in an object's table, removed on drop.
pub(crate) struct Subscription {
    /// `None` once detached.
    object: Option<WeakObject>,
    id: Id,
}

impl Subscription {
    #[inline(never)]
    pub(super) fn add(source: &impl HasBooks, terms: &Terms<'_>, listener: AnyListener) -> Self {
        Self::add_inline(source, terms, listener)
    }

    #[inline(always)]
    fn add_inline(source: &impl HasBooks, terms: &Terms<'_>, listener: AnyListener) -> Self {
        let Terms { topic, wants, role, thunk, site } = *terms;
        let mut books = source.open_books();
        let object = books.object();
        // The thunk goes in before the swap, and both under the data lock, so no racing write goes unheard.
        let class = object.isa().notifying();
        match topic.key_index() {
            Some(index) => class.install(index, thunk),
            None if unlikely(topic == Topic::ANY_KEY) => class.install_all(),
            None => {}
        }
        object.set_isa(class);
        let ticket = books.register(topic, wants, role, site);
        let weak = books.spare.take().unwrap_or_else(|| object.downgrade());
        match books.free_table() {
            Some(table) => table.seat(ticket, listener),
            None => post(&mut books, Mail::Add(ticket, listener)),
        }
        Self { object: Some(weak), id: ticket.id }
    }

    /// Holds a place for a listener that comes later.
    fn awaiting(host: &AnyObject, site: &Site) -> Self {
        let terms =
            Terms { topic: Topic::NONE, wants: Wants::NOTHING, role: Role::Awaits(false), thunk: None, site };
        Self::add(host, &terms, AnyListener::new(Nobody))
    }

    /// Adds a listener of all the object's own keys.
    pub(crate) fn to_any_key(object: &AnyObject, site: &Site, listener: AnyListener) -> Self {
        let (topic, wants) = (Topic::ANY_KEY, Wants::CHANGES);
        Self::add(object, &Terms { topic, wants, role: Role::Listens, thunk: None, site }, listener)
    }

    /// Adds a listener of one of the object's own keys. For `thunk`, see [`Terms`].
    #[inline(never)]
    pub(crate) fn new(
        object: &AnyObject,
        key: u32,
        thunk: Option<&dyn Thunk>,
        wants: Wants,
        site: &Site,
        listener: AnyListener,
    ) -> Self {
        Self::add_inline(
            object,
            &Terms { topic: Topic::key(key), wants, role: Role::Listens, thunk, site },
            listener,
        )
    }

    /// Adds a listener of one stored key, which `start`s with the key's value and then settles. No write falls
    /// between that value and the first notice.
    #[track_caller]
    pub(crate) fn starting(
        object: &AnyObject,
        key: u32,
        thunk: Option<&dyn Thunk>,
        wants: Wants,
        site: &Site,
        mut listener: AnyListener,
    ) -> Self {
        // The snapshot may need the thunk to copy the value.
        object.isa().notifying().install(key, thunk);
        let key = object.isa().key_at(key);
        let storage = key.storage().expect("only a stored key is listened to directly");
        dispatch::deferring(|| {
            object.lock::<false>(key.name()).lend(|data| {
                let values = wants.has(Wants::NEW);
                listener.start(if values { storage.snapshot(object, data, Side::New) } else { Box::new(()) });
                let subscription = Self::new(object, key.index(), None, wants, site, listener);
                jobs::post_to(object, Job::Begin(subscription.id));
                subscription
            })
        })
    }

    /// Adds a listener that hears other objects, or several keys, through the links that it makes from its address.
    /// It settles once after it is built.
    pub(crate) fn linked<L: Listener + 'static>(
        host: &AnyObject,
        site: Site,
        build: impl FnOnce(Address) -> L,
    ) -> Self {
        dispatch::deferring(|| {
            let subscription = Self::awaiting(host, &site);
            let (id, anchored) = (subscription.id, host.isa().nominal().superclass().is_none());
            let listener = build(Address { host: host.downgrade(), id, site, anchored, subject: None });
            send(host.books(), Mail::Fill(id, AnyListener::new(listener)));
            jobs::post_to(host, Job::Begin(id));
            if anchored && host.is_local() {
                subscription.end_with_thread();
            }
            subscription
        })
    }

    fn end_with_thread(&self) {
        _ = ENDS_WITH_THREAD.try_with(|twins| {
            let mut twins = twins.borrow_mut();
            if twins.len() == twins.capacity() {
                twins.retain(|twin| twin.object.as_ref().and_then(WeakObject::upgrade).is_some());
                // Room for as many again, so that sweeping takes constant time per subscription.
                let live = twins.len();
                twins.reserve(live);
            }
            twins.push(Self { object: self.object.clone(), id: self.id });
        });
    }

    /// Marks a place on `target` from which another subscription can be [ended](Self::end_with). That one's listener
    /// should own the token, so that nothing stays on `target` after the listener has gone.
    pub(crate) fn token(target: &AnyObject, site: Site) -> (Self, Id) {
        let token = Self::awaiting(target, &site);
        let id = token.id;
        (token, id)
    }

    /// Ends this subscription when `target`, on which `token` was made, is dropped.
    pub(crate) fn end_with(&self, target: &AnyObject, token: Id) {
        struct Keeper(#[expect(dead_code, reason = "kept to be dropped")] Subscription);

        impl Listener for Keeper {
            fn hear(&mut self, _: &super::Cx<'_>, _: &Notice<'_>) {}
        }

        let twin = Self { object: self.object.clone(), id: self.id };
        send(target.books(), Mail::Fill(token, AnyListener::new(Keeper(twin))));
    }

    pub(crate) fn object(&self) -> Option<AnyObject> {
        self.object.as_ref()?.upgrade()
    }

    /// The address of the object, which stays unique while this exists.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.object.as_ref().map_or(0, WeakObject::address)
    }
}

impl Drop for Subscription {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn end(object: WeakObject, id: Id) {
            object.release_from(
                #[inline(always)]
                move |object, weak| {
                    let mut books = object.books();
                    books.spare.get_or_insert(weak);
                    remove(books, id);
                },
            );
        }
        if let Some(object) = self.object.take() {
            end(object, self.id);
        }
    }
}

#[inline(always)]
pub(super) fn remove(mut books: Books<'_, '_>, id: Id) {
    let object = books.object();
    let Some(wants) = books.unregister(id) else { return };
    books.restore_isa(object);
    let Some(table) = books.free_table() else { return send(books, Mail::Remove(id, wants)) };
    let listener = &mut None;
    table.remove(id, wants, listener);
    drop(books);
    // Its closure may own the next observation of a long chain.
    discard(listener);
}

/// Has the table changed before anybody next looks at it.
#[cold]
fn post(books: &mut Books<'_, '_>, mail: Mail) {
    books.mail.push(mail);
    books.raise(Flag::Mail);
}

/// Changes the table now if the turn is free, and otherwise before its holder's next call.
#[inline(never)]
fn send(mut books: Books<'_, '_>, mail: Mail) {
    let displaced = if let Some(table) = books.free_table() {
        Vec::from_iter(table.apply(mail))
    } else {
        post(&mut books, mail);
        // With the flag up, the holder cannot let go without the books. But it may have done so just now.
        let Some(mut turn) = books.take_turn() else { return };
        books.lower(Flag::Mail);
        let displaced = books.mail.drain(..).filter_map(|mail| turn.apply(mail)).collect();
        books.return_turn(turn);
        displaced
    };
    drop(books);
    discard(&mut Some(displaced));
}

/// The last write that a reader who holds the data lock can see. A batch will not merge later ones into it.
pub(crate) fn catch_up(object: &AnyObject) -> u64 {
    let mut books = object.books();
    books.topic(Topic::ANY_KEY).joined = books.seq;
    books.staged.as_ref().map_or(books.seq, |staged| staged.seq - 1)
}

pub(crate) fn observers(object: &AnyObject) -> Vec<ObserverInfo> {
    object.existing_info().map_or_else(Vec::new, |_| object.books().describe(object))
}

/// A registered observer. Dropping it removes the observer.
///
/// It does not keep the object alive, and is inert once the object has gone. After the drop, only a call that
/// another thread has already begun may still run. It can be sent anywhere; that of a local observer, dropped on
/// another thread, takes effect when the observer's own thread calls [`run_pending`](crate::run_pending).
#[must_use = "dropping an `Observation` removes the observer; call `detach` to keep it for the object's life"]
pub struct Observation(pub(crate) Subscription);

impl Observation {
    /// Keeps the observer until its object is dropped, or until it stops itself.
    pub fn detach(mut self) {
        self.0.object = None;
    }

    /// Whether the observer is still registered, as far as this thread can tell.
    pub fn is_active(&self) -> bool {
        self.0.object().is_some_and(|object| object.books().is_live(self.0.id))
    }
}

impl fmt::Debug for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observation").finish_non_exhaustive()
    }
}
