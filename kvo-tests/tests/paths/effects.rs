//! `effect`, `track` and `untracked`.

use std::cell::RefCell;
use std::rc::Rc;

use super::*;

/// An effect that logs what `read` makes of `node`.
fn logged<T: 'static>(node: &NodeRef, read: fn(&NodeRef) -> T) -> (Log<T>, impl Sized + use<T>) {
    let (node, log) = (node.clone(), Log::new());
    let seen = log.clone();
    (log, effect(move || seen.push(read(&node))))
}

#[test]
fn an_effect_runs_now_and_after_each_change_until_it_is_dropped() {
    let p = node("p");
    let (log, running) = logged(&p, |p| p.age() + p.age());
    assert_eq!(log.take(), [0]);
    p.set_age(1);
    p.set_x(1);
    p.set_age(2);
    drop(running);
    p.set_age(3);
    assert_eq!(log.take(), [2, 4]);
    assert!(!p.is_observed());
}

#[test]
fn an_effect_depends_on_what_its_last_run_read() {
    let [p, q, r] = nodes();
    p.link(&q);
    let (log, _running) = logged(&p, |p| p.next().unwrap().name());
    p.link(&r);
    q.rename("q2");
    r.rename("r2");
    assert_eq!(log.take(), ["q", "r", "r2"]);
    assert!(!q.is_observed());
}

#[test]
fn reading_the_whole_struct_depends_on_every_key() {
    let p = node("p");
    let (log, _running) = logged(&p, |p| p.read(|p| p.age + p.x));
    p.set_age(1);
    p.set_x(2);
    batch(|| {
        p.set_age(10);
        p.set_x(20);
    });
    assert_eq!(log.take(), [0, 1, 3, 30]);
}

#[test]
fn an_untracked_read_is_no_dependency() {
    let p = node("p");
    let (log, _running) = logged(&p, |p| untracked(|| p.x()) + p.age());
    p.set_x(10);
    p.set_age(1);
    assert_eq!(log.take(), [0, 11]);
}

#[test]
fn a_silent_write_does_not_run_an_effect() {
    let p = node("p");
    let (log, _running) = logged(&p, NodeRef::age);
    p.write_silently(|p| p.age = 1);
    p.set_age(2);
    assert_eq!(log.take(), [0, 2]);
}

#[test]
fn neither_writes_nor_what_their_observers_read_are_dependencies() {
    let p = node("p");
    let _a = p.observe(key_path!(Node.x), |p, _| drop(p.name()));
    let (log, _running) = logged(&p, |p| p.update_x(|x| *x += 1));
    p.rename("p2");
    p.set_x(7);
    assert_eq!((log.take().len(), p.x()), (1, 7));
}

#[test]
fn an_effect_that_writes_its_own_input_runs_until_it_settles() {
    let p = node("p");
    let (log, _running) = logged(&p, |p| {
        let age = p.age();
        if age < 3 {
            p.set_age(age + 1);
        }
        age
    });
    assert_eq!(log.take(), [0, 1, 2, 3]);
}

#[test]
fn an_effect_that_never_settles_panics_with_its_key() {
    watchdog(|| {
        let p = node("p");
        let message = panic_message(|| logged(&p, |p| p.set_age(p.age() + 1)));
        assert!(message.contains("Node.age"), "{message}");
        assert!(!p.is_observed());
    });
}

#[test]
fn an_effect_keeps_running_after_a_panic() {
    let p = node("p");
    let (log, _running) = logged(&p, |p| 6_i32.checked_div(p.age() + 1).expect("no ratio"));
    assert_eq!(panic_message(|| p.set_age(-1)), "no ratio");
    p.set_age(1);
    assert_eq!(log.take(), [6, 3]);
}

#[test]
fn an_effect_can_drop_itself() {
    let (p, log, own) = (node("p"), Log::new(), Log::new());
    let (source, seen, slot) = (p.clone(), log.clone(), own.clone());
    own.push(effect(move || {
        drop(slot.take());
        seen.push(source.age());
    }));
    p.set_age(1);
    p.set_age(2);
    assert_eq!((log.take(), p.is_observed()), (vec![0, 1], false));
}

#[test]
fn an_effect_made_by_another_has_its_own_dependencies() {
    let (p, log) = (node("p"), Log::new());
    let (source, seen, mut inner) = (p.clone(), log.clone(), None);
    let _outer = effect(move || {
        seen.push(format!("outer {}", source.age()));
        let (source, seen) = (source.clone(), seen.clone());
        drop(inner.replace(effect(move || seen.push(format!("inner {}", source.x())))));
    });
    p.set_x(1);
    p.set_age(2);
    assert_eq!(log.take(), ["outer 0", "inner 0", "inner 1", "outer 2", "inner 1"]);
}

#[test]
fn an_effect_need_not_be_send() {
    let (p, ages) = (node("p"), Rc::new(RefCell::new(Vec::new())));
    let (source, seen) = (p.clone(), ages.clone());
    let _running = effect(move || seen.borrow_mut().push(source.age()));
    p.set_age(1);
    assert_eq!(ages.take(), [0, 1]);
}

#[test]
fn a_detached_effect_hears_a_weak_input_die_and_is_then_released() {
    let (p, log, token) = (node("p"), Log::new(), std::sync::Arc::new(()));
    let (weak, seen, held) = (p.downgrade(), log.clone(), token.clone());
    effect(move || {
        drop(held.clone());
        seen.push(weak.upgrade().map(|p| p.age()));
    })
    .detach();
    p.set_age(1);
    drop(p);
    assert_eq!(log.take(), [Some(0), Some(1), None]);
    assert_eq!(std::sync::Arc::strong_count(&token), 1);
}

#[test]
fn track_returns_what_it_read_and_calls_back_once() {
    let ([p, q, _], log) = (nodes(), Log::new());
    let seen = log.clone();
    let (text, _tracking) = track(|| p.name() + &q.name(), move || seen.push("changed"));
    assert_eq!(text, "pq");
    p.set_age(1);
    assert_eq!(log.take(), NOTHING);
    q.rename("q2");
    p.rename("p2");
    assert_eq!(log.take(), ["changed"]);
    assert_eq!([&p, &q].map(NodeRef::is_observed), [false; 2]);
}

#[test]
fn track_hears_a_write_made_after_the_read_in_the_same_frame() {
    let (p, log) = (node("p"), Log::new());
    let seen = log.clone();
    let ((), _tracking) = track(|| p.set_age(p.age() + 1), move || seen.push("changed"));
    assert_eq!(log.take(), ["changed"]);
}

#[test]
fn dropping_the_observation_cancels_track() {
    let p = node("p");
    drop(track(|| p.age(), || panic!("cancelled")));
    assert!(!p.is_observed());
    p.set_age(1);
}
