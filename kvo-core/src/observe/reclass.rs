//! Moving an object to another class without disturbing its listeners.

use crate::class::Class;
use crate::notice::{Topic, Wants};
use crate::raw::AnyObject;

/// `class` is nominal, and has the object's struct. Returns the class that the object had.
pub(crate) fn set_class(object: &AnyObject, mut class: &'static Class) -> &'static Class {
    let mut books = object.books();
    let old = object.isa();
    if old.is_notifying() {
        // As for a first listener: the thunks go in before the swap, and both under the data lock.
        class = class.notifying();
        let keys = class.key_table().iter().map(|key| key.index());
        let staged = books.staged.as_ref().map(|staged| staged.key);
        keys.filter(|&key| staged == Some(key) || books.wants(Topic::key(key)) != Wants::NOTHING)
            .for_each(|key| class.install(key, None));
    }
    object.set_isa(class);
    old.nominal()
}
