//! Keys that categories add, and keeping their observers on whichever key has the name.

use super::AssociationKey;
use crate::class::{Class, Closures, Getter, KeyInfo, Putter, Tripwire};
use crate::notice::Topic;
use crate::raw::AnyObject;
use crate::tracking::{is_tracking, note_read};
use crate::value::Codec;
use crate::{Error, ErrorKind, observe};
use std::any::type_name;
use std::ptr;

impl KeyInfo {
    /// The index of a key that is in no class's key table.
    const DYNAMIC: u32 = u32::MAX;

    /// A key for a category to add. Only strings reach it.
    ///
    /// It is observed like a computed key: through whatever `get` reads. `V` may be [`Value`](crate::Value) itself.
    pub(super) fn dynamic<V>(
        name: &str,
        codec: &'static Codec<V>,
        get: Getter<V>,
        set: Option<Putter<V>>,
    ) -> Self {
        Self {
            name: String::leak(name.into()),
            setter_name: set.as_ref().map(|_| format!("set_{name}")),
            index: Self::DYNAMIC,
            type_name: type_name::<V>(),
            ty: Some(codec),
            exposed: true,
            writable: set.is_some(),
            distinct: false,
            json: None,
            editing: None,
            layout: None,
            storage: None,
            home: None,
            copying: Default::default(),
            access: Some(Box::new(Closures { codec, get, set, same: None })),
            tripwire: Some(Tripwire::new()),
        }
    }

    /// The key that goes by this one's name on `object`, with whatever is being tracked depending on that.
    #[inline]
    pub(crate) fn current(&'static self, object: &AnyObject) -> &'static KeyInfo {
        let mut key = self;
        while let Some(tripwire) = &key.tripwire {
            let anchor = tripwire.anchor();
            note_read(&anchor, Topic::DEALLOC);
            if is_tracking() {
                REKEYED.with(object, |()| {});
            }
            // Looked up again, in case the wire was tripped before it was noted.
            match object.class().key_named(key.name) {
                Some(later) if !ptr::eq(later, key) => key = later,
                _ => break,
            }
        }
        key
    }
}

/// Never set. It is touched when its object moves to a class whose dynamic keys differ.
static REKEYED: AssociationKey<()> = AssociationKey::new();

impl AnyObject {
    /// Moves the object into a class that was [built](crate::ClassBuilder) for its struct, or back.
    ///
    /// Its observers, hooks and associated values stay. A notifying class stands for the class that it was built for.
    ///
    /// # Errors
    ///
    /// [`WrongClass`](ErrorKind::WrongClass) if instances of `class` hold another struct, and
    /// [`WrongThread`](ErrorKind::WrongThread) for a local object of another thread.
    pub fn set_class(&self, class: &'static Class) -> Result<(), Error> {
        if !self.is_reachable() {
            return Err(ErrorKind::WrongThread.into());
        }
        if class.shape().type_id != self.isa().shape().type_id {
            return Err(class.mismatch(&format!("a class with exactly the fields of `{}`", self.class())));
        }
        let old = observe::set_class(self, class.nominal());
        let keys = |class: &'static Class| class.named_keys().into_iter().map(ptr::from_ref);
        if keys(old).ne(keys(class.nominal())) {
            REKEYED.touch(self);
        }
        Ok(())
    }
}
