//! Key paths through weak handles.

use super::*;

#[test]
fn a_path_turns_to_none_when_its_weak_link_dies_and_recovers() {
    let [p, q, r] = nodes();
    let log = watch!(p, key_path!(Node.peer.name));
    p.set_peer(q.downgrade());
    q.rename("q2");
    drop(q);
    assert_eq!(log.take(), ["None->Some(q)", "Some(q)->Some(q2)", "Some(q2)->None"]);
    assert_eq!(p.get(key_path!(Node.peer.name)), None);
    assert!(matches!(p.set(key_path!(Node.peer.age), 1).unwrap_err().kind(), ErrorKind::NilLink));
    p.set_peer(r.downgrade());
    assert_eq!(log.take(), ["None->Some(r)"]);
}

#[test]
fn a_death_in_the_middle_releases_the_rest_of_the_path() {
    let [p, q, r] = nodes();
    p.set_peer(q.downgrade());
    q.link(&r);
    let log = watch!(p, key_path!(Node.peer.next.name), Options::PRIOR | old_and_new());
    drop(q);
    r.rename("r2");
    assert_eq!(log.take(), ["prior Some(r)->_", "Some(r)->None"]);
    assert!(!r.is_observed());
}

#[test]
fn the_death_of_an_object_that_left_the_path_goes_unheard() {
    let [p, q, r] = nodes();
    p.set_peer(q.downgrade());
    let log = watch!(p, key_path!(Node.peer.name));
    p.set_peer(r.downgrade());
    drop(q);
    assert_eq!(log.take(), ["Some(q)->Some(r)"]);
}

#[test]
fn a_child_hears_its_parent_die() {
    let [parent, child, _] = nodes();
    parent.link(&child);
    child.set_peer(parent.downgrade());
    let names = watch!(child, key_path!(Node.peer.name));
    let round_trip = watch!(parent, key_path!(Node.next.peer.name));
    drop(parent);
    assert_eq!(names.take(), ["Some(p)->None"]);
    assert_eq!(round_trip.take(), NOTHING);
}

#[test]
fn a_death_caused_by_a_write_is_heard_before_that_write_returns() {
    let kills: [fn(&NodeRef); 4] = [
        |owner| owner.set_next(None),
        |owner| owner.update_next(|next| *next = None),
        |owner| owner.write_silently(|owner| owner.next = None),
        |owner| batch(|| owner.set_next(None)),
    ];
    for kill in kills {
        let [p, q, owner] = nodes();
        p.set_peer(q.downgrade());
        owner.set_next(Some(q));
        let log = watch!(p, key_path!(Node.peer.name));
        let reader = owner.clone();
        let _a = p.observe(key_path!(Node.peer.name), move |_, _| assert_eq!(reader.next(), None));
        kill(&owner);
        assert_eq!(log.take(), ["Some(q)->None"]);
    }
}

#[test]
fn a_death_inside_an_observer_waits_for_that_observer() {
    let ([p, q, _], owner) = (nodes(), Log::new());
    p.set_peer(q.downgrade());
    owner.push(q);
    let log = watch!(p, key_path!(Node.peer.name));
    let seen = log.clone();
    let _a = p.observe(key_path!(Node.age), move |_, _| {
        drop(owner.take());
        seen.push("observer ends".into());
    });
    p.set_age(1);
    assert_eq!(log.take(), ["observer ends", "Some(q)->None"]);
}

#[test]
fn a_path_that_has_left_its_own_root_does_not_hear_it() {
    let [p, q, r] = nodes();
    p.set_peer(q.downgrade());
    q.set_peer(p.downgrade());
    let log = watch!(p, key_path!(Node.peer.peer.name));
    node("other").read(|_| {
        q.set_peer(r.downgrade());
        p.rename("too late");
    });
    assert_eq!(log.take(), ["Some(p)->Some(r)"]);
}
