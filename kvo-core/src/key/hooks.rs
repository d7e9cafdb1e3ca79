//! Hooks around setters. They run outside the data lock, so they may do anything.

use crate::class::{Class, ClassHook};
use crate::model::{Observable, Reference, handle_of, object_of};
use crate::notice::CopyFn;
use crate::raw::{AnyObject, Lent, SyncIf, View, WeakObject, Writing, discard};
use crate::sync::thread_local;
use crate::{Error, dispatch};
use smallvec::SmallVec;
use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

/// How deep hooks may call hooked setters.
const MAX_NESTING: u32 = 128;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

type Call<V> = dyn Fn(&AnyObject, V, &dyn Fn(V));

/// `F` is `Call<V>`, with `Send + Sync` for a class.
struct Around<V, F: ?Sized> {
    copy: CopyFn<V>,
    call: Box<F>,
}

type ForObject<V> = Around<V, Call<V>>;
type ForClass<V> = Around<V, dyn Fn(&AnyObject, V, &dyn Fn(V)) + Send + Sync>;

/// One object's hooks, oldest first.
#[derive(Default)]
struct ObjectHooks(Vec<(u32, Arc<dyn Any>)>);

fn open<V: 'static>(hook: &dyn Any) -> (CopyFn<V>, &Call<V>) {
    match hook.downcast_ref::<ForObject<V>>() {
        Some(hook) => (hook.copy, &*hook.call),
        None => hook
            .downcast_ref::<ForClass<V>>()
            .map(|hook| (hook.copy, &*hook.call as _))
            .expect("a hook has its key's type"),
    }
}

type Chain = SmallVec<[Arc<dyn Any>; 2]>;

/// Adds the key's hooks, outermost first: the object's, then each class's from the most derived; the latest first.
fn gather(object: &AnyObject, key: u32, chain: &mut Chain) {
    if object.has_own_hooks() {
        of_key(&object.books().attachment::<ObjectHooks>().0, key).for_each(|hook| chain.push(hook));
    }
    for class in object.isa().nominal().lineage().take_while(|class| class.is_hooked()) {
        of_key(&class.hooks().read(), key).for_each(|hook| chain.push(hook));
    }
}

fn of_key<A: ?Sized>(hooks: &[(u32, Arc<A>)], key: u32) -> impl Iterator<Item = Arc<A>> {
    hooks.iter().rev().filter(move |hook| hook.0 == key).map(|hook| hook.1.clone())
}

/// How to copy the key's value, if it has a hook.
#[inline(always)]
pub(super) fn copy_if_hooked<V: 'static>(object: &AnyObject, key: u32) -> Option<CopyFn<V>> {
    #[inline(never)]
    fn find<V: 'static>(object: &AnyObject, key: u32) -> Option<CopyFn<V>> {
        let mut chain = Chain::new();
        gather(object, key, &mut chain);
        chain.first().map(|hook| open(&**hook).0)
    }
    object.is_hooked().then(|| find(object, key)).flatten()
}

/// Passes `value` through the key's hooks to `store`. Returns the first error of `store`.
pub(super) fn around<V: 'static>(
    object: &AnyObject,
    key: u32,
    value: V,
    store: impl Fn(V) -> Result<(), Error>,
) -> Result<(), Error> {
    struct Nested(u32);

    impl Drop for Nested {
        fn drop(&mut self) {
            NESTING.with(|nesting| nesting.set(self.0));
        }
    }

    fn call<V: 'static>(chain: &[Arc<dyn Any>], object: &AnyObject, value: V, last: &dyn Fn(V)) {
        match chain.split_first() {
            Some((hook, rest)) => open(&**hook).1(object, value, &|value| call(rest, object, value, last)),
            None => last(value),
        }
    }

    let nested = Nested(NESTING.with(|nesting| nesting.replace(nesting.get() + 1)));
    let class = object.isa().nominal();
    assert!(
        nested.0 < MAX_NESTING,
        "hooks keep setting `{class}.{}`; a hook stores by calling `next`",
        class.key_at(key).name()
    );
    let refusal = Cell::new(None);
    let mut chain = Chain::new();
    gather(object, key, &mut chain);
    call(&chain, object, value, &|value| {
        if let Err(error) = store(value) {
            refusal.set(refusal.take().or(Some(error)));
        }
    });
    refusal.into_inner().map_or(Ok(()), Err)
}

/// Locks an object for writing, after any read-modify-write that is running its hooks.
#[inline(always)]
#[track_caller]
pub(crate) fn write<'a, T: Observable>(view: View<'a, T>, key: &str) -> Writing<'a, T> {
    let data = view.write(key);
    if view.object().is_gated() { relock(data, || view.write(key)) } else { data }
}

/// Gives up the data lock of a gated object, and takes it again once the gate lets this thread through.
#[inline(never)]
#[track_caller]
pub(super) fn relock<'a, T: ?Sized>(
    data: Writing<'a, T>,
    lock: impl FnOnce() -> Writing<'a, T>,
) -> Writing<'a, T> {
    let object = data.object();
    drop(data);
    object.info().gate.shut(object, lock)
}

/// If `hooked`, runs `f` as one write with other threads' writes kept out, though the data lock is free.
///
/// The flag goes up before `f` first takes the data lock, and writers test it under that lock. So each of them comes
/// before `f` reads or after it has finished, whatever hooks are added or removed meanwhile.
#[track_caller]
pub(crate) fn exclusive<R>(object: &AnyObject, hooked: bool, f: impl FnOnce() -> R) -> R {
    struct Ungate<'a>(&'a AnyObject);

    impl Drop for Ungate<'_> {
        fn drop(&mut self) {
            self.0.set_gated(false);
        }
    }

    if !hooked {
        return f();
    }
    dispatch::flushing(|| {
        object.info().gate.shut(object, || {
            let _outermost = (!object.is_gated()).then(|| Ungate(object));
            object.set_gated(true);
            f()
        })
    })
}

pub(crate) fn for_class<H: Reference, V: Clone + 'static>(
    key: u32,
    f: impl Fn(&H, V, &dyn Fn(V)) + Send + Sync + 'static,
) -> ClassHook {
    let call = move |object: &AnyObject, value, next: &dyn Fn(V)| {
        f(&handle_of(object.clone()).expect("a hook runs on instances of its class"), value, next)
    };
    (key, Arc::new(ForClass::<V> { copy: V::clone, call: Box::new(call) }))
}

/// A hook around a setter. Dropping it removes the hook. It does not keep the object alive.
#[must_use = "dropping a `Hook` removes it; call `detach` to keep it"]
pub struct Hook {
    /// `None` once detached.
    place: Option<Place>,
    /// The hook's allocation, which is unique while it is installed.
    address: usize,
}

enum Place {
    Object(WeakObject),
    Class(&'static Class),
}

impl Hook {
    pub(crate) fn on_object<H, V, F>(handle: &H, key: u32, f: F) -> Self
    where
        H: Reference,
        V: Clone + 'static,
        F: Fn(&H, V, &dyn Fn(V)) + SyncIf<H::Kind> + 'static,
    {
        let (object, lent) = (object_of(handle), Lent::new(handle));
        let call = move |object: &AnyObject, value, next: &dyn Fn(V)| f(lent.get(object), value, next);
        let hook: Arc<dyn Any> = Arc::new(ForObject::<V> { copy: V::clone, call: Box::new(call) });
        let address = Arc::as_ptr(&hook).addr();
        let mut books = object.books();
        books.attachment::<ObjectHooks>().0.push((key, hook));
        object.set_hooked(true);
        Self { place: Some(Place::Object(object.downgrade())), address }
    }

    pub(crate) fn on_class(class: &'static Class, hook: ClassHook) -> Self {
        let address = Arc::as_ptr(&hook.1).addr();
        class.edit_hooks(|hooks| hooks.push(hook));
        Self { place: Some(Place::Class(class)), address }
    }

    /// Keeps the hook for as long as its object or class lives.
    pub fn detach(mut self) {
        self.place = None;
    }
}

fn take_hook<A: ?Sized>(hooks: &mut Vec<(u32, Arc<A>)>, address: usize) -> Option<(u32, Arc<A>)> {
    let position = hooks.iter().rposition(|hook| Arc::as_ptr(&hook.1).addr() == address)?;
    Some(hooks.remove(position))
}

impl Drop for Hook {
    fn drop(&mut self) {
        let address = self.address;
        match self.place.take() {
            Some(Place::Class(class)) => {
                let mut removed = class.edit_hooks(|hooks| take_hook(hooks, address));
                discard(&mut removed);
            }
            Some(Place::Object(weak)) => weak.release_from(move |object, _| {
                let mut books = object.books();
                let hooks = &mut books.attachment::<ObjectHooks>().0;
                let mut removed = take_hook(hooks, address);
                object.set_hooked(!hooks.is_empty());
                drop(books);
                discard(&mut removed);
            }),
            None => {}
        }
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").finish_non_exhaustive()
    }
}
