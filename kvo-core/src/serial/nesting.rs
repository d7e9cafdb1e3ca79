//! Refusing objects that contain themselves, or lie too deep inside one another.

use crate::raw::AnyObject;
use crate::sync::thread_local;
use std::cell::{Cell, RefCell};

/// How many objects may lie inside one another. serde recurses, so this is what protects the stack.
const MAX_NESTING: usize = 256;

thread_local! {
    /// How many objects this thread is in the middle of serializing or deserializing.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Their addresses, outermost first. One that is being deserialized has none yet.
    static OPEN: RefCell<[Option<usize>; MAX_NESTING]> = const { RefCell::new([None; MAX_NESTING]) };
}

/// One object that is being serialized or deserialized. Dropping it also closes those inside it.
pub(crate) struct Level(usize);

impl Level {
    /// The error says why this object cannot lie inside the open ones.
    pub(crate) fn enter(object: Option<&AnyObject>) -> Result<Self, String> {
        let depth = DEPTH.with(Cell::get);
        OPEN.with(|open| {
            let open = &mut *open.borrow_mut();
            if let Some(object) = object.filter(|object| open[..depth].contains(&Some(object.address()))) {
                let class = object.class();
                return Err(format!(
                    "a `{class}` contains itself through a strong cycle; \
                     make the back link a `WeakRef`, or mark it `#[serde(skip)]`"
                ));
            }
            if depth == MAX_NESTING {
                return Err(format!("objects are nested more than {MAX_NESTING} deep"));
            }
            open[depth] = object.map(AnyObject::address);
            DEPTH.with(|current| current.set(depth + 1));
            Ok(Self(depth))
        })
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.with(|current| current.set(current.get().min(self.0)));
    }
}
