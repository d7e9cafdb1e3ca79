//! Thread identities, and the mailbox through which other threads hand a thread what only it may touch.

use crate::sync::thread_local;
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// Names a thread in four bytes. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ThreadId(NonZeroU32);

pub(crate) type Letter = Box<dyn FnOnce() + Send>;
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
struct Mailbox {
    letters: Vec<Letter>,
    /// Letters that only release something.
    returns: Vec<Letter>,
    waker: Option<Waker>,
}

impl Mailbox {
    fn is_empty(&self) -> bool {
        self.letters.is_empty() && self.returns.is_empty()
    }
}

/// One entry per running thread that has an id.
static MAILBOXES: Mutex<BTreeMap<ThreadId, Mailbox>> = Mutex::new(BTreeMap::new());

thread_local! {
    static CURRENT: Cell<Option<ThreadId>> = const { Cell::new(None) };
    static CLOSER: Closer = const { Closer };
}

/// Closes the mailbox when its thread ends, dropping the unread letters there.
struct Closer;

impl Drop for Closer {
    fn drop(&mut self) {
        let thread = ThreadId::current();
        let mailbox = MAILBOXES.lock().remove(&thread);
        mailbox.into_iter().flat_map(|mailbox| mailbox.returns).for_each(|release| release());
    }
}

impl ThreadId {
    #[inline]
    pub(crate) fn current() -> Self {
        CURRENT.with(Cell::get).unwrap_or_else(Self::assign)
    }

    #[inline]
    pub(crate) fn is_current(self) -> bool {
        CURRENT.with(Cell::get) == Some(self)
    }

    #[cold]
    fn assign() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let next = NEXT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |id| id.checked_add(1));
        let id = Self(next.ok().and_then(NonZeroU32::new).expect("kvo ran out of thread ids"));
        CURRENT.with(|current| current.set(Some(id)));
        if CLOSER.try_with(|_| ()).is_ok() {
            MAILBOXES.lock().insert(id, Mailbox::default());
        }
        id
    }

    /// Leaves `letter` for this thread and wakes it. Gives the letter back if the thread has ended.
    pub(crate) fn post(self, letter: Letter) -> Result<(), Letter> {
        self.post_in(|mailbox| &mut mailbox.letters, letter)
    }

    fn post_in(self, tray: fn(&mut Mailbox) -> &mut Vec<Letter>, letter: Letter) -> Result<(), Letter> {
        let mut mailboxes = MAILBOXES.lock();
        let Some(mailbox) = mailboxes.get_mut(&self) else { return Err(letter) };
        let waker = mailbox.waker.clone().filter(|_| mailbox.is_empty());
        tray(mailbox).push(letter);
        drop(mailboxes);
        waker.inspect(|wake| wake());
        Ok(())
    }

    /// Has this thread drop `value`. If the thread has ended, nobody may, and the value is leaked.
    #[cold]
    pub(crate) fn drop_there(self, value: impl Send + 'static) {
        mem::forget(self.send_back(Box::new(move || drop(value))));
    }

    /// As `post`, for a letter that only releases something. It is run even if the thread ends first.
    pub(crate) fn send_back(self, letter: Letter) -> Result<(), Letter> {
        self.post_in(|mailbox| &mut mailbox.returns, letter)
    }
}

/// Empties the current thread's mailbox.
pub(crate) fn collect() -> Vec<Letter> {
    take(|mailbox| {
        mailbox.returns.append(&mut mailbox.letters);
        mem::take(&mut mailbox.returns)
    })
}

/// Takes only what other threads left for the current one to drop.
pub(crate) fn collect_returns() -> Vec<Letter> {
    take(|mailbox| mem::take(&mut mailbox.returns))
}

fn take(letters: fn(&mut Mailbox) -> Vec<Letter>) -> Vec<Letter> {
    let thread = ThreadId::current();
    MAILBOXES.lock().get_mut(&thread).map(letters).unwrap_or_default()
}

/// Replaces the current thread's waker, and calls it if letters are waiting already.
pub(crate) fn set_waker(waker: Waker) {
    let thread = ThreadId::current();
    let mut mailboxes = MAILBOXES.lock();
    let Some(mailbox) = mailboxes.get_mut(&thread) else { return };
    let previous = mailbox.waker.replace(waker.clone());
    let waiting = !mailbox.is_empty();
    drop(mailboxes);
    drop(previous);
    if waiting {
        waker();
    }
}
