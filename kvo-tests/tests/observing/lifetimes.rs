//! Who keeps what alive, and when it is released.

use std::sync::Arc;

use super::*;

observable! {
    #[derive(Default)]
    struct Rect { width: i32, height: i32, area: i32, token: Arc<()> }
}

#[test]
fn an_observation_does_not_keep_its_object_alive() {
    let (p, token) = (person(), Arc::new(()));
    let (weak, held) = (p.downgrade(), token.clone());
    let a = p.observe(key_path!(Person.age), move |_, _| drop(held.clone()));
    drop(p);
    assert_eq!((weak.upgrade(), Arc::strong_count(&token)), (None, 1));
    drop(a);
}

#[test]
fn removing_an_observer_releases_its_closure_at_once() {
    let (p, token) = (person(), Arc::new(()));
    let _other = p.observe(key_path!(Person.age), |_, _| {});
    let held = token.clone();
    drop(p.observe(key_path!(Person.age), move |_, _| drop(held.clone())));
    assert_eq!(Arc::strong_count(&token), 1);

    let held = token.clone();
    let _stopped = p.add_observer(key_path!(Person.age), Options::empty(), move |_, change| {
        drop(held.clone());
        change.stop_observing();
    });
    p.set_age(1);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn an_object_that_observes_itself_through_the_argument_is_dropped() {
    let rect = RectRef::new(Rect::default());
    let token = rect.token();
    rect.observe(key_path!(Rect.width), |r, width| r.set_area(width * r.height())).detach();
    rect.observe(key_path!(Rect.height), |r, height| r.set_area(r.width() * height)).detach();
    rect.set_width(2);
    rect.set_height(3);
    assert_eq!(rect.area(), 6);
    drop(rect);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn an_old_value_is_released_when_the_write_returns() {
    let rect = RectRef::new(Rect::default());
    let token = rect.token();
    let _a = rect.add_observer(key_path!(Rect.token), old_and_new(), |_, _| {});
    rect.set_token(token.clone());
    rect.set_token(Arc::new(()));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_queued_change_is_delivered_although_the_last_handle_is_gone() {
    let (p, q, owner) = (person(), person(), Log::new());
    let (log, weak) = (watch!(q, key_path!(Person.age)), q.downgrade());
    owner.push(q);
    let _a = p.observe(key_path!(Person.age), move |_, age| {
        owner.take().into_iter().for_each(|q| q.set_age(*age));
    });
    p.set_age(1);
    assert_eq!(log.take(), ["0->1"]);
    assert_eq!(weak.upgrade(), None);
}

#[test]
fn a_closure_may_use_the_object_as_it_is_dropped() {
    watchdog(|| {
        let p = person();
        let log = watch!(p, key_path!(Person.x));
        let inner = p.observe(key_path!(Person.age), |_, _| {});
        let object = p.clone();
        let held = (inner, OnDrop(move || object.set_x(1)));
        drop(p.observe(key_path!(Person.age), move |_, _| {
            let _held = &held;
        }));
        assert_eq!(log.take(), ["0->1"]);
        assert_eq!(p.observers().len(), 1);
    });
}

/// Reads the object that held it as it is dropped.
struct Tenant(WeakRef<HouseRef>, Log<u32>);

impl Drop for Tenant {
    fn drop(&mut self) {
        self.1.push(self.0.upgrade().map_or(0, |house| house.number()));
    }
}

observable! {
    struct House { number: u32, tenant: Option<Tenant> }
}

#[test]
fn a_replaced_value_may_use_the_object_as_it_is_dropped() {
    watchdog(|| {
        let (house, log) = (HouseRef::new(House { number: 7, tenant: None }), Log::new());
        let move_in = || house.set_tenant(Some(Tenant(house.downgrade(), log.clone())));
        move_in();
        move_in();
        house.add_observer(key_path!(House.tenant), Options::empty(), |_, _| {}).detach();
        move_in();
        drop(house);
        assert_eq!(log.take(), [7, 7, 0]);
    });
}

#[test]
fn observe_with_hands_over_the_target() {
    let (source, target) = (person(), person());
    let expected = source.clone();
    let a = source.observe_with(&target, key_path!(Person.age), move |target, source, age| {
        assert_eq!(*source, expected);
        target.set_x(*age);
    });
    source.set_age(1);
    drop(a);
    source.set_age(2);
    assert_eq!(target.x(), 1);
    assert_eq!((source.observers().len(), target.observers().len()), (0, 0));
}

#[test]
fn observe_with_ends_when_its_target_does() {
    let (source, target, token) = (person(), person(), Arc::new(()));
    let (weak, held) = (target.downgrade(), token.clone());
    source.observe_with(&target, key_path!(Person.age), move |_, _, _| panic!("called: {held:?}")).detach();
    drop(target);
    assert_eq!((weak.upgrade(), Arc::strong_count(&token)), (None, 1));
    assert!(!source.isa().is_notifying());
    source.set_age(1);
}

#[test]
fn observe_with_leaves_nothing_on_the_target_when_the_source_goes() {
    let (source, target) = (person(), person());
    source.observe_with(&target, key_path!(Person.age), |_, _, _| {}).detach();
    drop(source);
    assert_eq!((target.observers().len(), target.isa().is_notifying()), (0, false));
}

#[test]
fn an_object_can_be_its_own_target() {
    let p = person();
    let weak = p.downgrade();
    p.observe_with(&p, key_path!(Person.age), |target, _, age| target.set_x(*age)).detach();
    p.set_age(1);
    assert_eq!(p.x(), 1);
    drop(p);
    assert_eq!(weak.upgrade(), None);
}
