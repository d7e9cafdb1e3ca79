//! Writes that notify no user, but that paths still have to follow.

use super::batching::enqueue;
use crate::dispatch;
use crate::model::Data;
use crate::notice::{Head, Phase, Record, Topic, Wants};
use crate::raw::{Books, Writing};

/// Tells the listeners that follow links, and no user, that any key may be about to change.
pub(crate) fn note_silent_write(data: &Writing<'_, dyn Data>) {
    let object = data.object();
    if !object.isa().is_notifying() {
        return;
    }
    let mut books = data.books();
    books.seq += 1;
    books.silenced = books.seq;
    drop(books);
    for topic in object.isa().key_table().iter().map(|key| Topic::key(key.index())).chain([Topic::ANY_KEY]) {
        tell_followers(data.books(), topic);
    }
}

/// As [`note_silent_write`], for a write to one `manual` key. The caller must hold a `Flush`.
pub(crate) fn note_manual_write<V: ?Sized>(data: &Writing<'_, V>, key: u32) {
    if data.object().isa().is_notifying() {
        data.books().seq += 1;
        tell_followers(data.books(), Topic::key(key));
    }
}

fn tell_followers(mut books: Books<'_, '_>, topic: Topic) {
    if books.topic(topic).demand.all().has(Wants::SILENT) {
        let head = Head { origin: dispatch::origin(), ..Head::new(topic, books.seq, Phase::Silent) };
        enqueue(books, Record::bare(head));
    }
}
