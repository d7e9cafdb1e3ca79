//! What a thread does while it has an object's turn. Deliveries are paused throughout.

use super::entry::Call;
use super::listener::Id;
use super::{Info, jobs};
use crate::dispatch::{self, guarded};
use crate::notice::{Head, Notice, Payload, Phase, Topic};
use crate::pause;
use crate::raw::{AnyObject, Flag, Turn};
use std::mem;

/// Gives a notice to the listeners of its key, and then to those of any key.
pub(super) fn broadcast(turn: &mut Turn<'_>, object: &AnyObject, notice: &Notice<'_>) {
    walk(turn, object, notice.head.topic, 0, notice);
    if turn.has_any_key() && notice.head.topic != Topic::ANY_KEY {
        walk(turn, object, Topic::ANY_KEY, 0, notice);
    }
}

/// Gives a notice to one topic's listeners from a position on, but to none that are added meanwhile.
#[inline(always)]
pub(super) fn walk(turn: &mut Turn<'_>, object: &AnyObject, topic: Topic, from: usize, notice: &Notice<'_>) {
    for position in from..turn.begin_walk(topic) {
        open_mail(turn, object);
        turn.tell(object, topic, position, notice);
    }
    turn.end_walk(topic);
    open_mail(turn, object);
}

/// As [`walk`] and [`release`], for a write that is delivered on the spot and so has no number.
///
/// If the remaining listeners only reread and nothing else is waiting, all inputs have landed, so each settles at once.
#[inline(never)]
pub(super) fn finish<'a>(
    mut turn: Turn<'a>,
    object: &'a AnyObject,
    topic: Topic,
    from: usize,
    payload: &dyn Payload,
) {
    #[inline(never)]
    fn tell<'a>(mut turn: Turn<'a>, object: &'a AnyObject, topic: Topic, from: usize, payload: &dyn Payload) {
        walk(&mut turn, object, topic, from, &Notice::new(Head::new(topic, u64::MAX, Phase::Final), payload));
        release(turn, object);
    }
    let desk = turn.desk();
    match turn.refresh_from(object, topic, from, || pause::has_work() | desk.has(Flag::Mail)) {
        None => release(turn, object),
        Some(from) => tell(turn, object, topic, from, payload),
    }
}

/// Applies the additions and removals that were asked for while the turn was taken.
#[inline(always)]
pub(super) fn open_mail(turn: &mut Turn<'_>, object: &AnyObject) {
    #[cold]
    fn open(turn: &mut Turn<'_>, object: &AnyObject) {
        let mut books = object.books();
        books.lower(Flag::Mail);
        let mail = mem::take(&mut books.mail);
        drop(books);
        for mail in mail {
            let displaced = turn.apply(mail);
            guarded(|| drop(displaced));
        }
    }
    while turn.has(Flag::Mail) {
        open(turn, object);
    }
}

/// Gives the turn back, first finishing whatever was left to its holder.
#[inline(always)]
pub(super) fn release<'a>(turn: Turn<'a>, object: &'a AnyObject) {
    if let Err(turn) = turn.try_release() {
        jobs::hand_over(turn, object);
    }
}

/// Calls one listener now if its host is idle. Otherwise returns false.
#[inline(always)]
pub(super) fn try_call(host: &AnyObject, id: Id, call: Call<'_>) -> bool {
    let Some(mut turn) = host.books().take_idle_turn() else { return false };
    turn.call(host, id, call);
    release(turn, host);
    true
}

/// The notifying class's `dealloc`: tells the paths that reach the object weakly, and releases its listeners.
pub(crate) fn dealloc(info: Box<Info>, drop_struct: &mut dyn FnMut()) {
    dispatch::deferring(|| {
        let (mut ledger, mut table) = info.desk.into_parts();
        ledger.mail.drain(..).for_each(|mail| drop(table.apply(mail)));
        table.mourn();
        drop((table, ledger));
        drop_struct();
    });
}
