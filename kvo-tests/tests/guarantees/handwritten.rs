//! Safe impls of the derive's traits, however odd, cannot carry a local value to another thread or forge a handle.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kvo_core::__private::{ClassCell, Description, Ref, create};
use kvo_core::prelude::*;
use kvo_core::{IsA, Link, Local, Reference, Shared};
use kvo_tests::*;

#[derive(Observable)]
#[observable(local, computed(shown: Rc<str>))]
struct Widget {
    label: Rc<str>,
}

impl WidgetRef {
    fn shown(&self) -> Rc<str> {
        self.label()
    }
}

/// Thread-safe, and yet a link to a local object.
#[derive(Clone)]
struct Tunnel(AnyObject);

impl Link for Tunnel {
    type Target = WidgetRef;
    type After<R> = R;

    fn target(&self) -> Option<WidgetRef> {
        self.0.downcast()
    }

    fn identity(&self) -> Option<usize> {
        Some(0)
    }
}

#[derive(Observable)]
struct Window {
    focus: Tunnel,
    children: Vec<Tunnel>,
}

fn window() -> (WindowRef, WidgetRef) {
    let widget = WidgetRef::new(Widget { label: "a".into() });
    let tunnel = Tunnel(widget.clone().into());
    (WindowRef::new(Window { focus: tunnel.clone(), children: vec![tunnel] }), widget)
}

#[test]
fn a_link_cannot_bring_a_local_value_into_a_thread_safe_observer() {
    let (window, widget) = window();
    let refusals = [
        panic_message(|| window.add_observer(key_path!(Window.focus.shown), Options::OLD, |_, _| {})),
        panic_message(|| {
            window.add_observer(key_path!(Window.children.@each.label), Options::OLD, |_, _| {})
        }),
        panic_message(|| window.observe(key_path!(Window.children.@max.label), |_, _| {})),
    ];
    refusals.iter().for_each(|refusal| assert!(refusal.contains("is not `Send`"), "{refusal}"));
    assert_eq!((window.observers().len(), widget.with_label(Rc::strong_count)), (0, 1));
}

#[test]
fn a_local_observer_may_follow_such_a_link() {
    let ((window, widget), log) = (window(), Log::new());
    let seen = log.clone();
    let _watch =
        window.observe_local(key_path!(Window.focus.shown), move |_, text| seen.push(text.to_string()));
    widget.set_label("b".into());
    assert_eq!(log.take(), ["b"]);
}

/// Implements the traits for a struct with no keys of its own.
macro_rules! by_hand {
    ($model:ident: $kind:ty, $handle:ident, wrap: $wrap:expr, raw: $raw:expr, describe: $describe:expr) => {
        struct $model;

        impl Observable for $model {
            type Handle = $handle;
            type Kind = $kind;
            type Root = Self;
            type Keys = ();
            const KEYS: &'static () = &();
            const KEY_COUNT: u32 = 0;

            fn class_cell() -> &'static ClassCell {
                static CELL: ClassCell = ClassCell::new();
                &CELL
            }

            fn create(this: Self) -> $handle {
                create(this)
            }

            fn describe() -> Description {
                let mut class = Description::new(stringify!($model), module_path!());
                ($describe as fn(&mut Description))(&mut class);
                class
            }
        }

        impl Reference for $handle {
            type Model = $model;
            type Kind = $kind;

            fn raw(this: &Self) -> &Ref<$model, $kind> {
                ($raw as fn(&Self) -> &Ref<$model, $kind>)(this)
            }

            fn wrap(raw: Ref<$model, $kind>) -> Self {
                $wrap(raw)
            }
        }

        impl IsA<Self> for $handle {
            fn as_base(this: &Self) -> &Self {
                this
            }
        }
    };
}

#[test]
fn a_thread_safe_class_cannot_have_the_keys_of_a_local_one() {
    #[derive(Clone)]
    struct HeirRef(Ref<Heir, Shared>);
    by_hand!(Heir: Shared, HeirRef, wrap: HeirRef, raw: |this| &this.0, describe: |class| class.superclass::<Widget>(0));

    #[derive(Clone)]
    struct ThiefRef(Ref<Thief, Shared>);
    by_hand!(Thief: Shared, ThiefRef, wrap: ThiefRef, raw: |this| &this.0, describe: |class| {
        class.field(&Widget::KEYS.label, kvo_core::__private::ops!(Rc<str>), 0, true, true, None);
    });

    for refusal in [panic_message(|| Heir::create(Heir)), panic_message(|| Thief::create(Thief))] {
        assert!(refusal.ends_with("has keys of a local struct"), "{refusal}");
    }
}

/// Zero-sized, and counts how many of it exist.
struct Permit<const ID: usize>;

static PERMITS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

impl<const ID: usize> Permit<ID> {
    fn new() -> Self {
        PERMITS[ID].fetch_add(1, SeqCst);
        Self
    }
}

impl<const ID: usize> Clone for Permit<ID> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<const ID: usize> Drop for Permit<ID> {
    fn drop(&mut self) {
        PERMITS[ID].fetch_sub(1, SeqCst);
    }
}

/// Observes `handle`, drops it, and returns how many permits exist while the observer could still be shown one.
fn permits_behind_an_observer<const ID: usize>(handle: impl Handle) -> usize {
    static NAME: AssociationKey<u8> = AssociationKey::new();
    Category::new("Named", handle.class()).stored_key("name", &NAME).attach().unwrap();
    let (object, log) = (handle.as_object().clone(), Log::new());
    let seen = log.clone();
    let observer = move |_: &_, _: &Change<'_, Value>| seen.push(PERMITS[ID].load(SeqCst));
    let _watch = handle.add_local_observer_for_key_path("name", Options::NEW, observer).unwrap();
    drop(handle);
    object.set_associated(&NAME, 1);
    log.take()[0]
}

#[test]
fn an_observer_is_never_shown_a_marker_that_does_not_exist() {
    #[derive(Clone)]
    struct SafeRef(Ref<Safe, Shared>, Permit<0>);
    by_hand!(Safe: Shared, SafeRef, wrap: |raw| SafeRef(raw, Permit::new()), raw: |this| &this.0, describe: |_| {});

    #[derive(Clone)]
    struct DeskRef(OnceCell<Ref<Desk, Local>>, Permit<1>);
    by_hand!(Desk: Local, DeskRef, wrap: |raw| DeskRef(OnceCell::from(raw), Permit::new()), raw: |this| this.0.get().unwrap(), describe: |_| {});

    assert_eq!(permits_behind_an_observer::<0>(Safe::create(Safe)), 1);
    assert_eq!(permits_behind_an_observer::<1>(Desk::create(Desk)), 1);
}

#[test]
fn a_handle_that_is_more_than_its_pointer_is_refused() {
    #[derive(Clone)]
    struct BoxedRef(Box<Ref<Boxed, Shared>>);
    by_hand!(Boxed: Shared, BoxedRef, wrap: |raw| BoxedRef(Box::new(raw)), raw: |this| &this.0, describe: |_| {});

    let refusal = panic_message(|| Boxed::create(Boxed).observe_any_key(|_, _| {}));
    assert_eq!(refusal, "a handle must wrap its pointer and nothing else");
}
