//! `will_change` and `did_change`. They pair up by key and thread, innermost first.

use super::batching::enqueue;
use super::staging::land_staged;
use crate::class::Side;
use crate::dispatch;
use crate::mailbox::ThreadId;
use crate::model::Data;
use crate::notice::{Head, Payload, Phase, Record, Topic, Wants};
use crate::raw::{AnyObject, Writing};

#[derive(Default)]
struct Wills(Vec<Will>);

struct Will {
    thread: ThreadId,
    /// Its `seq` is that of the `will_change`, so observers added since are not told.
    record: Record,
}

fn snapshot(data: &Writing<'_, dyn Data>, key: u32, side: Side, wanted: bool) -> Box<dyn Payload> {
    let object = data.object();
    match object.isa().key_at(key).storage() {
        Some(storage) if wanted => data.lend(|data| storage.snapshot(object, data, side)),
        _ => Box::new(()),
    }
}

#[track_caller]
fn lock(object: &AnyObject, key: u32) -> Writing<'_, dyn Data> {
    dispatch::refuse_if_halted();
    let mut data = object.lock::<true>(object.isa().key_at(key).name());
    land_staged(&mut data);
    data
}

#[track_caller]
pub(crate) fn will_change(object: &AnyObject, key: u32) {
    let _flush = dispatch::Flush;
    let (data, topic) = (lock(object, key), Topic::key(key));
    data.books().seq += 1;
    let head = Head { origin: dispatch::origin(), ..Head::new(topic, data.books().seq, Phase::Prior) };
    let wants = data.books().wants(topic);
    let record = Record { head, payload: snapshot(&data, key, Side::Old, wants.has(Wants::OLD)) };
    if wants.has(Wants::SILENT) {
        enqueue(data.books(), Record::bare(Head { phase: Phase::Silent, manual: true, ..head }));
    }
    if wants.has(Wants::PRIOR) {
        data.books().trail(topic).announced = true;
        let prior = data.lend(|_| record.notice().to_record());
        enqueue(data.books(), prior);
    }
    data.books().caution(true);
    data.books().attachment::<Wills>().0.push(Will { thread: ThreadId::current(), record });
}

#[track_caller]
pub(crate) fn did_change(object: &AnyObject, key: u32) {
    let _flush = dispatch::Flush;
    // Declared before the lock, so dropped after it.
    let (mut will, mut new, _merged);
    let (data, topic) = (lock(object, key), Topic::key(key));
    let mut books = data.books();
    let wills = &mut books.attachment::<Wills>().0;
    let open = wills.iter().rposition(|will| will.thread.is_current() && will.record.head.topic == topic);
    let Some(open) = open else { return };
    will = wills.remove(open).record;
    books.caution(false);
    books.trail(topic).announced = false;
    let wants = books.wants(topic);
    // The setter ran in between and has notified by itself.
    if wants == Wants::NOTHING || books.trail(topic).notified > will.head.seq.max(books.silenced) {
        return;
    }
    drop(books);
    new = snapshot(&data, key, Side::New, wants.has(Wants::NEW) || object.isa().key_at(key).distinct);
    if !will.payload.absorb(&mut *new) && wants.has(Wants::NEW) {
        std::mem::swap(&mut will.payload, &mut new);
    }
    if !wants.has(Wants::PRIOR) && data.lend(|_| will.payload.is_void()) {
        return;
    }
    will.head = Head { phase: Phase::Final, manual: true, origin: dispatch::origin(), ..will.head };
    _merged = enqueue(data.books(), will);
}

#[track_caller]
pub(crate) fn changing<R>(object: &AnyObject, key: u32, f: impl FnOnce() -> R) -> R {
    struct Did<'a>(&'a AnyObject, u32);

    impl Drop for Did<'_> {
        fn drop(&mut self) {
            did_change(self.0, self.1);
        }
    }

    will_change(object, key);
    let did = Did(object, key);
    let result = f();
    drop(did);
    result
}
