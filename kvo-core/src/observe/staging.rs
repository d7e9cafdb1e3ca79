//! Landing a write that was kept from readers for the sake of its prior notice.

use crate::model::Data;
use crate::notice::Topic;
use crate::pause::Pause;
use crate::raw::{AnyObject, Writing};
use std::any::Any;

/// Lands the staged write if it is to `key`.
#[cold]
pub(super) fn land_into<T: ?Sized>(
    guard: &mut Writing<'_, T>,
    key: u32,
    slot: impl FnOnce(&mut T) -> &mut dyn Any,
) {
    let Some(staged) = guard.books().staged.take_if(|staged| staged.key == key) else { return };
    let wants = guard.books().wants(Topic::key(key));
    let payload = guard.lend_mut(|data| (staged.land)(slot(data), wants));
    let mut books = guard.books();
    books.restore_isa(guard.object());
    books.backlog.change(staged.seq).payload = payload;
}

#[inline(always)]
fn staged_key<T: ?Sized>(data: &Writing<'_, T>) -> Option<u32> {
    data.object().isa().is_notifying().then(|| Some(data.books().staged.as_ref()?.key))?
}

#[inline(always)]
pub(crate) fn has_staged<T>(data: &Writing<'_, T>) -> bool {
    staged_key(data).is_some()
}

/// Lands the staged write, if there is one, for a writer that is about to look at the whole struct.
#[inline]
pub(crate) fn land_staged(data: &mut Writing<'_, dyn Data>) {
    let Some(key) = staged_key(data) else { return };
    let storage = data.object().isa().key_at(key).storage().expect("only stored keys are staged");
    land_into(data, key, |data| storage.slot_mut(data));
}

pub(super) fn land_if_still_staged(object: &AnyObject, seq: u64) {
    let _pause = Pause::new();
    let mut data = object.lock::<true>("");
    if data.books().staged.as_ref().is_some_and(|staged| staged.seq == seq) {
        land_staged(&mut data);
    }
}
