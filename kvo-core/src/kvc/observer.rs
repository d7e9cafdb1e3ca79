//! Observers in Cocoa's shape: an object with one method, registered weakly.

use super::observe::observe;
use super::path::Path;
use crate::change::{Change, Options};
use crate::model::{Reference, object_of};
use crate::observe::{Site, Subscription};
use crate::raw::{Confined, Kind};
use crate::value::Value;
use crate::{AnyObject, Error, ErrorKind, WeakRef};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{self, Arc};

/// An object that is told of changes, as Cocoa's `observeValueForKeyPath:ofObject:change:context:` is.
///
/// Implement it for a handle, or for a type that lives in an `Arc` or an `Rc`, and register it with
/// [`add_observer_object`](crate::KeyValueCoding::add_observer_object). Unlike a closure, one observer with
/// several registrations can be called on several threads at once.
///
/// ```
/// # use kvo_core::prelude::*;
/// use std::{cell::RefCell, rc::Rc};
///
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// #[derive(Default)]
/// struct Audit(RefCell<Vec<String>>);
///
/// impl Observer for Audit {
///     fn observe_value(&self, key_path: &str, _: &AnyObject, change: &Change<'_, Value>, context: usize) {
///         self.0.borrow_mut().push(format!("{context}: {key_path} = {}", change.new_value().unwrap()));
///     }
/// }
///
/// let (ada, audit) = (PersonRef::new(Person { age: 35 }), Rc::new(Audit::default()));
/// ada.add_observer_object(&audit, "age", Options::NEW, 7)?;
/// ada.set_age(36);
/// ada.remove_observer(&audit, "age", Some(7))?;
/// ada.set_age(37);
/// assert_eq!(*audit.0.borrow(), ["7: age = 36"]);
/// # Ok::<(), Error>(())
/// ```
pub trait Observer: 'static {
    /// Called with the path and the context that it was registered with, and the object that it was registered on.
    fn observe_value(&self, key_path: &str, object: &AnyObject, change: &Change<'_, Value>, context: usize);
}

/// A counted pointer to an [`Observer`]: a handle, an `Arc` or an `Rc`.
///
/// An `Rc` or a local handle is called only on its own thread, like a
/// [local observer](crate::Handle::add_local_observer).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a counted pointer to an `Observer`",
    note = "pass a handle that implements `Observer`, an `Rc` of an observer, or an `Arc` of one that is `Send + Sync`"
)]
pub trait ObserverRef: sealed::Pointer {}

impl<P: sealed::Pointer> ObserverRef for P {}

mod sealed {
    use super::{AnyObject, Observer};

    pub trait Pointer: Sized {
        /// `Send + Sync`, unless `LOCAL`.
        type Weak: Clone + 'static;
        const LOCAL: bool;

        fn weak(&self) -> Self::Weak;
        fn upgrade(weak: &Self::Weak) -> Option<Self>;
        fn observer(&self) -> &(impl Observer + ?Sized);
        fn address(&self) -> usize;

        /// True only if it is certain. Runs no destructor.
        fn is_gone(_: &Self::Weak) -> bool {
            false
        }

        /// The observer as an object, whose drop can be watched.
        fn object(&self) -> Option<&AnyObject> {
            None
        }
    }
}

macro_rules! counted {
    ($pointer:ident, $weak:ty, local: $local:literal, $($bounds:tt)*) => {
        impl<O: ?Sized + $($bounds)*> sealed::Pointer for $pointer<O> {
            type Weak = $weak;
            const LOCAL: bool = $local;

            fn weak(&self) -> $weak {
                Self::downgrade(self)
            }

            fn upgrade(weak: &$weak) -> Option<Self> {
                weak.upgrade()
            }

            fn observer(&self) -> &(impl Observer + ?Sized) {
                &**self
            }

            fn address(&self) -> usize {
                Self::as_ptr(self).addr()
            }

            fn is_gone(weak: &$weak) -> bool {
                weak.strong_count() == 0
            }
        }
    };
}

counted!(Arc, sync::Weak<O>, local: false, Observer + Send + Sync);
counted!(Rc, std::rc::Weak<O>, local: true, Observer);

impl<H: Reference + Observer> sealed::Pointer for H {
    type Weak = WeakRef<H>;
    const LOCAL: bool = H::Kind::LOCAL;

    fn weak(&self) -> WeakRef<H> {
        WeakRef::to(self)
    }

    fn upgrade(weak: &WeakRef<H>) -> Option<H> {
        weak.upgrade()
    }

    fn observer(&self) -> &(impl Observer + ?Sized) {
        self
    }

    fn address(&self) -> usize {
        object_of(self).address()
    }

    fn object(&self) -> Option<&AnyObject> {
        Some(object_of(self))
    }
}

/// One object's registrations, oldest first, by observer and path.
#[derive(Default)]
struct Registry {
    registrations: HashMap<(usize, Arc<str>), Vec<Registration>>,
    /// How many more may be added before the ended ones are swept out.
    until_sweep: usize,
}

struct Registration {
    context: usize,
    /// While it is false, the listener's weak pointer keeps the observer's address unique.
    has_ended: Box<dyn Fn() -> bool + Send>,
    _subscription: Subscription,
}

fn registry(object: &AnyObject) -> Arc<Mutex<Registry>> {
    object.books().attachment::<Arc<Mutex<Registry>>>().clone()
}

impl Registry {
    /// Takes out the ended registrations, often enough to bound them and seldom enough to cost constant time.
    fn sweep(&mut self) -> Vec<Registration> {
        let mut ended = Vec::new();
        if self.until_sweep > 0 {
            self.until_sweep -= 1;
            return ended;
        }
        self.registrations.retain(|_, all| {
            ended.extend(all.extract_if(.., |registration| (registration.has_ended)()));
            !all.is_empty()
        });
        self.until_sweep = self.registrations.values().map(Vec::len).sum();
        ended
    }
}

#[track_caller]
pub(super) fn add<P: ObserverRef + 'static>(
    object: &AnyObject,
    observer: &P,
    path: &str,
    options: Options,
    context: usize,
) -> Result<(), Error> {
    let path: Arc<str> = Path::parse(path)?.as_str().into();
    let (token, place) =
        observer.object().map(|own| Subscription::token(own, Site::by_string(&path))).unzip();
    // The callback owns the token, so its count tells whether the listener still exists.
    let token = Arc::new(token);
    let listener = Arc::downgrade(&token);
    let (weak, text) = (observer.weak(), path.clone());
    let probe = Confined::new(weak.clone());
    let callback = Box::new(move |change: &Change<'_, Value>| {
        let _owned = &token;
        match P::upgrade(&weak) {
            Some(pointer) => pointer.observer().observe_value(&text, change.cx.subject, change, context),
            None => change.stop_observing(),
        }
    });
    // The initial notice waits for the registration to be complete, so that it can remove it.
    crate::dispatch::deferring(|| {
        let subscription = observe(object, &path, options, P::LOCAL, callback)?;
        if let Some((own, place)) = observer.object().zip(place) {
            subscription.end_with(own, place);
        }
        let has_ended = Box::new(move || listener.strong_count() == 0 || probe.get().is_some_and(P::is_gone));
        let shared = registry(object);
        let mut registry = shared.lock();
        let ended = registry.sweep();
        let registration = Registration { context, has_ended, _subscription: subscription };
        registry.registrations.entry((observer.address(), path)).or_default().push(registration);
        drop((registry, ended));
        Ok(())
    })
}

pub(super) fn remove(
    object: &AnyObject,
    observer: &impl ObserverRef,
    path: &str,
    context: Option<usize>,
) -> Result<(), Error> {
    let key = (observer.address(), Path::parse(path)?.as_str().into());
    let refusal = |kind| Error::from(kind).at(object.class().name(), path);
    if !object.is_reachable() {
        return Err(refusal(ErrorKind::WrongThread));
    }
    let shared = registry(object);
    let removed = shared.lock().registrations.get_mut(&key).and_then(|all| {
        let fits = |r: &Registration| context.is_none_or(|context| context == r.context) && !(r.has_ended)();
        all.iter().rposition(fits).map(|position| all.remove(position))
    });
    removed.map(drop).ok_or_else(|| refusal(ErrorKind::NotObserving))
}
