use crate::race;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Observable)]
struct Host {
    x: u8,
}

fn host() -> HostRef {
    HostRef::new(Host { x: 0 })
}

static NUMBER: AssociationKey<usize> = AssociationKey::new();
static OTHER: AssociationKey<usize> = AssociationKey::new();
static TOKEN: AssociationKey<Arc<()>> = AssociationKey::new();
static STRONG: AssociationKey<HostRef> = AssociationKey::new();
static WEAK: AssociationKey<WeakRef<HostRef>> = AssociationKey::new();

#[test]
fn a_value_belongs_to_one_key_and_one_object() {
    let (a, b) = (host(), host());
    let any = AnyObject::from(a.clone());
    a.set_associated(&NUMBER, 1);
    any.set_associated(&OTHER, 2);
    assert_eq!(
        [any.associated(&NUMBER), a.associated(&OTHER), b.associated(&NUMBER)],
        [Some(1), Some(2), None]
    );
    a.remove_associated(&NUMBER);
    assert_eq!([a.associated(&NUMBER), a.associated(&OTHER)], [None, Some(2)]);
    assert_eq!(a.isa(), Class::of::<Host>());
}

#[test]
fn a_value_is_dropped_when_replaced_or_removed_and_with_its_object() {
    let (host, token) = (host(), Arc::new(()));
    let count = || Arc::strong_count(&token) - 1;
    host.set_associated(&TOKEN, token.clone());
    host.set_associated(&TOKEN, token.clone());
    assert_eq!(count(), 1);
    host.remove_associated(&TOKEN);
    assert_eq!(count(), 0);
    host.set_associated(&TOKEN, token.clone());
    let _watch = host.observe(key_path!(Host.x), |_, _| {});
    drop(host);
    assert_eq!(count(), 0);
}

#[test]
fn a_strong_link_keeps_an_object_and_a_weak_one_does_not() {
    let (parent, child) = (host(), host());
    parent.set_associated(&STRONG, child.clone());
    child.set_associated(&WEAK, parent.downgrade());
    let weak_child = child.downgrade();
    drop(child);
    let child = weak_child.upgrade().unwrap();
    assert_eq!(child.associated(&WEAK).unwrap().upgrade().as_ref(), Some(&parent));
    drop(parent);
    assert_eq!(child.associated(&WEAK).unwrap().upgrade(), None);
    drop(child);
    assert_eq!(weak_child.upgrade(), None);
}

#[test]
fn a_long_chain_of_associations_drops_in_bounded_stack() {
    let (tail, token) = (host(), Arc::new(()));
    tail.set_associated(&TOKEN, token.clone());
    drop((0..50_000).fold(tail, |next, _| {
        let host = host();
        host.set_associated(&STRONG, next);
        host
    }));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_value_need_not_be_clone_and_its_drop_may_use_the_object() {
    struct Farewell(WeakRef<HostRef>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.0.upgrade().unwrap().set_associated(&NUMBER, 7);
        }
    }
    static FAREWELL: AssociationKey<Farewell> = AssociationKey::new();
    let host = host();
    host.set_associated(&FAREWELL, Farewell(host.downgrade()));
    let during = host.with_associated(&FAREWELL, |_| {
        host.remove_associated(&FAREWELL);
        host.associated(&NUMBER)
    });
    assert_eq!((during, host.associated(&NUMBER)), (Some(None), Some(7)));
}

#[test]
fn a_closure_that_borrows_the_object_can_use_its_associations() {
    let host = host();
    host.update_x(|_| host.set_associated(&NUMBER, 1));
    assert_eq!(host.read(|_| host.associated(&NUMBER)), Some(1));
}

#[test]
fn a_local_object_carries_values_that_are_not_send() {
    #[derive(Observable)]
    #[observable(local)]
    struct Widget {
        x: u8,
    }
    static SHARED: AssociationKey<Rc<u8>> = AssociationKey::new();
    let (widget, value) = (WidgetRef::new(Widget { x: 0 }), Rc::new(5));
    widget.set_associated(&SHARED, value.clone());
    assert_eq!(widget.associated(&SHARED), Some(Rc::new(5)));
    drop(widget);
    assert_eq!(Rc::strong_count(&value), 1);
}

#[test]
fn an_effect_depends_on_the_value_that_it_reads_even_while_there_is_none() {
    let (host, log) = (host(), Log::new());
    let (seen, read) = (log.clone(), host.clone());
    let _effect = effect(move || seen.push(read.associated(&NUMBER)));
    host.set_associated(&NUMBER, 1);
    host.set_associated(&OTHER, 2);
    host.remove_associated(&NUMBER);
    host.remove_associated(&NUMBER);
    assert_eq!(log.take(), [None, Some(1), None]);
}

#[test]
fn threads_that_race_to_set_the_first_values_lose_none() {
    static KEYS: [AssociationKey<usize>; 4] = [const { AssociationKey::new() }; 4];
    let hosts: Vec<_> = (0..500).map(|_| AnyObject::from(host())).collect();
    race(4, |thread| {
        for host in &hosts {
            host.set_associated(&NUMBER, 9);
            host.set_associated(&KEYS[thread], thread);
        }
    });
    for host in &hosts {
        assert_eq!(KEYS.each_ref().map(|key| host.associated(key)), [0, 1, 2, 3].map(Some));
        assert_eq!(host.associated(&NUMBER), Some(9));
    }
}
