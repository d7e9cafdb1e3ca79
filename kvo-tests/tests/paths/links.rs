//! Key paths through handles and options.

use super::*;

#[test]
fn a_write_at_the_end_reaches_the_path_with_its_root_and_not_the_link() {
    let ([p, q, _], log) = (nodes(), Log::new());
    p.link(&q);
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Node.next.name), old_and_new(), move |root, change| {
        seen.push(format!("{} {}", root.name(), describe(change)));
    });
    let _b = p.add_observer(key_path!(Node.next), Options::empty(), record(&log));
    q.rename("q2");
    assert_eq!(log.take(), ["p Some(q)->Some(q2)"]);
}

#[test]
fn a_path_follows_a_replaced_link_and_lets_the_old_object_go() {
    let [p, q, r] = nodes();
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.name));
    assert_eq!([&p, &q, &r].map(NodeRef::is_observed), [true, true, false]);
    p.link(&r);
    assert_eq!([&p, &q, &r].map(NodeRef::is_observed), [true, false, true]);
    q.rename("q2");
    r.rename("r2");
    assert_eq!(log.take(), ["Some(q)->Some(r)", "Some(r)->Some(r2)"]);
}

#[test]
fn replacing_a_link_notifies_although_the_end_is_equal() {
    let [p, q, twin] = ["p", "q", "q"].map(node);
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.name));
    p.link(&twin);
    p.link(&twin);
    assert_eq!(log.take(), ["Some(q)->Some(q)"; 2]);
}

#[test]
fn a_path_fills_in_link_by_link() {
    let [p, q, r] = nodes();
    let log = watch!(p, key_path!(Node.next.next.name), Options::INITIAL | old_and_new());
    p.link(&q);
    q.link(&r);
    r.rename("r2");
    assert_eq!(log.take(), ["initial _->None", "None->None", "None->Some(r)", "Some(r)->Some(r2)"]);
}

#[test]
fn cutting_a_path_releases_everything_beyond_the_cut() {
    let [p, q, r] = nodes();
    p.link(&q);
    q.link(&r);
    let log = watch!(p, key_path!(Node.next.next.name));
    p.set_next(None);
    assert_eq!([&q, &r].map(NodeRef::is_observed), [false; 2]);
    r.rename("z");
    q.set_next(None);
    assert_eq!(log.take(), ["Some(r)->None"]);
}

#[test]
fn a_prior_notice_comes_before_a_link_or_the_end_changes() {
    let ([p, q, r], log) = (nodes(), Log::new());
    p.link(&q);
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Node.next.name), Options::PRIOR | old_and_new(), move |p, change| {
        seen.push(format!("{} reads {}", describe(change), p.next().unwrap().name()));
    });
    p.link(&r);
    assert_eq!(log.take(), ["prior Some(q)->_ reads q", "Some(q)->Some(r) reads r"]);
    r.rename("r2");
    assert_eq!(log.take(), ["prior Some(r)->_ reads r", "Some(r)->Some(r2) reads r2"]);
}

#[test]
fn one_object_can_be_on_a_path_twice() {
    let [p, q, _] = nodes();
    p.link(&p);
    let log = watch!(p, key_path!(Node.next.name));
    p.rename("p2");
    p.link(&q);
    p.rename("p3");
    q.rename("q2");
    assert_eq!(log.take(), ["Some(p)->Some(p2)", "Some(p2)->Some(q)", "Some(q)->Some(q2)"]);
}

#[test]
fn one_link_can_be_on_a_path_twice() {
    let [p, q, r] = nodes();
    p.link(&p);
    q.link(&r);
    let log = watch!(p, key_path!(Node.next.next.name));
    p.rename("p2");
    p.link(&q);
    r.rename("r2");
    assert_eq!(log.take(), ["Some(p)->Some(p2)", "Some(p2)->Some(r)", "Some(r)->Some(r2)"]);
}

#[test]
fn a_path_can_go_round_a_cycle() {
    let ([p, q, r], log) = (nodes(), Log::new());
    p.link(&q);
    q.link(&p);
    let a = p.add_observer(key_path!(Node.next.next.name), old_and_new(), record(&log));
    p.rename("p2");
    q.rename("q2");
    q.link(&r);
    p.rename("p3");
    drop(a);
    assert_eq!(log.take(), ["Some(p)->Some(p2)", "Some(p2)->Some(r)"]);
    assert_eq!([&p, &q, &r].map(NodeRef::is_observed), [false; 3]);
}

#[test]
fn two_roots_share_a_child() {
    let [p, q, r] = nodes();
    let [a, b] = [&p, &q].map(|root| {
        root.link(&r);
        watch!(root, key_path!(Node.next.name))
    });
    r.rename("r2");
    p.set_next(None);
    r.rename("r3");
    assert_eq!(a.take(), ["Some(r)->Some(r2)", "Some(r2)->None"]);
    assert_eq!(b.take(), ["Some(r)->Some(r2)", "Some(r2)->Some(r3)"]);
}

#[test]
fn two_paths_share_an_end() {
    let ([p, _, r], log) = (nodes(), Log::new());
    p.link(&r);
    p.set_other(Some(r.clone()));
    let a = p.add_observer(key_path!(Node.next.name), Options::NEW, record_as("next", &log));
    let _b = p.add_observer(key_path!(Node.other.name), Options::NEW, record_as("other", &log));
    r.rename("r2");
    drop(a);
    r.rename("r3");
    assert_eq!(log.take(), ["next _->Some(r2)", "other _->Some(r2)", "other _->Some(r3)"]);
}

#[test]
fn observers_of_one_path_keep_their_order_through_rewiring() {
    let ([p, q, r], log) = (nodes(), Log::new());
    p.link(&q);
    let _all = ["A", "B", "C"]
        .map(|name| p.add_observer(key_path!(Node.next.age), Options::empty(), record_as(name, &log)));
    q.set_age(1);
    p.link(&r);
    r.set_age(1);
    assert_eq!(log.take(), ["A _->_", "B _->_", "C _->_"].repeat(3));
}

#[test]
fn an_empty_end_differs_from_a_missing_link() {
    let [p, q, r] = nodes();
    assert_eq!(p.get(key_path!(Node.next.next)), None);
    p.link(&q);
    assert_eq!(p.get(key_path!(Node.next.next)), Some(None));
    q.link(&r);
    assert_eq!(p.get(key_path!(Node.next.next)), Some(Some(r)));
}

#[test]
fn set_writes_through_a_path_and_refuses_a_missing_link() {
    let [p, q, _] = nodes();
    let error = p.set(key_path!(Node.next.age), 1).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NilLink));
    assert!(error.to_string().contains("next"), "{error}");
    p.link(&q);
    let log = watch!(q, key_path!(Node.age));
    p.set(key_path!(Node.next.age), 2).unwrap();
    assert_eq!(log.take(), ["0->2"]);
}

#[test]
fn a_path_follows_a_link_that_was_written_silently() {
    let [p, q, r] = nodes();
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.name));
    p.write_silently(|p| p.next = Some(r.clone()));
    q.rename("q2");
    assert_eq!(log.take(), NOTHING);
    assert!(!q.is_observed());
    r.rename("r2");
    assert_eq!(log.take(), ["Some(r)->Some(r2)"]);
}

#[test]
fn a_silent_write_at_the_end_leaves_a_gap() {
    let [p, q, _] = nodes();
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.age));
    q.write_silently(|q| q.age = 1);
    q.set_age(2);
    p.set_next(None);
    assert_eq!(log.take(), ["Some(1)->Some(2)", "Some(2)->None"]);
}

#[test]
fn a_silent_write_from_an_observer_does_not_swallow_the_change_in_flight() {
    let [p, q, r] = nodes();
    p.link(&q);
    let _a = p.observe(key_path!(Node.next), |p, _| p.write_silently(|p| p.x += 1));
    let _b = r.observe(key_path!(Node.name), |r, _| r.write_silently(|r| r.x += 1));
    let log = watch!(p, key_path!(Node.next.name));
    p.link(&r);
    r.rename("r2");
    assert_eq!(log.take(), ["Some(q)->Some(r)", "Some(r)->Some(r2)"]);
}

#[test]
fn a_path_observer_can_rewire_its_own_path() {
    let [p, q, r] = nodes();
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.name));
    let (spare, left) = (r.clone(), q.clone());
    let _a = p.add_observer(key_path!(Node.next.name), Options::empty(), move |p, change| {
        change.stop_observing();
        p.link(&spare);
        left.rename("unheard");
    });
    q.rename("q2");
    r.rename("r2");
    assert_eq!(log.take(), ["Some(q)->Some(q2)", "Some(q2)->Some(r)", "Some(r)->Some(r2)"]);
}

#[test]
fn a_path_observer_added_from_a_callback_hears_only_later_writes() {
    let ([p, q, _], log) = (nodes(), Log::new());
    p.link(&q);
    let (seen, end) = (log.clone(), q.clone());
    let _a = p.observe(key_path!(Node.x), move |p, _| {
        end.set_age(1);
        let options = Options::INITIAL | old_and_new();
        p.add_observer(key_path!(Node.next.age), options, record(&seen)).detach();
        end.set_age(2);
    });
    p.set_x(1);
    assert_eq!(log.take(), ["initial _->Some(1)", "Some(1)->Some(2)"]);
}

#[test]
fn dropping_the_root_releases_the_rest_of_the_path() {
    let [p, q, r] = nodes();
    p.link(&q);
    q.link(&r);
    let _a = p.observe(key_path!(Node.next.next.name), |_, _| panic!("the root is gone"));
    drop(p);
    assert_eq!([&q, &r].map(NodeRef::is_observed), [false; 2]);
    r.rename("r2");
}

#[test]
fn replacing_a_link_ten_thousand_times_leaves_nothing_behind() {
    let [p, q, _] = nodes();
    p.link(&q);
    q.link(&node("first"));
    let log = watch!(p, key_path!(Node.next.next.name));
    let registrations = || [&p, &q, &q.next().unwrap()].map(|node| node.observers().len());
    let before = registrations();
    for _ in 0..10_000 {
        let old = q.next().unwrap().downgrade();
        q.link(&node("later"));
        assert_eq!(old.upgrade(), None);
    }
    assert_eq!(registrations(), before);
    assert_eq!(log.take().len(), 10_000);
}

#[test]
fn a_path_may_be_twenty_links_long() {
    let chain = Vec::from_iter((0..=20).map(|index| node(&index.to_string())));
    chain.windows(2).for_each(|pair| pair[0].link(&pair[1]));
    #[rustfmt::skip]
    let path = key_path!(Node.next.next.next.next.next.next.next.next.next.next
        .next.next.next.next.next.next.next.next.next.next.name);
    let log = watch!(chain[0], path);
    chain[20].rename("end");
    chain[9].link(&chain[9]);
    chain[9].set_next(None);
    assert_eq!(log.take(), ["Some(20)->Some(end)", "Some(end)->Some(9)", "Some(9)->None"]);
    assert!(!chain[10..].iter().any(NodeRef::is_observed));
}

observable! {
    struct Order { id: u32, customer: CustomerRef }

    struct Customer { address: AddressRef }

    struct Address {
        #[observable(distinct)]
        zip: u32,
        #[observable(manual)]
        visits: u32,
    }
}

fn customer(zip: u32) -> CustomerRef {
    CustomerRef::new(Customer { address: AddressRef::new(Address { zip, visits: 0 }) })
}

#[test]
fn replacing_a_subtree_notifies_its_path_once_and_no_other_key() {
    let (old, new) = (customer(1), customer(2));
    let order = OrderRef::new(Order { id: 7, customer: old.clone() });
    let zips = watch!(order, key_path!(Order.customer.address.zip));
    let ids = watch!(order, key_path!(Order.id));
    order.set_customer(new.clone());
    old.address().set_zip(3);
    new.address().set_zip(4);
    new.address().set_zip(4);
    assert_eq!(zips.take(), ["1->2", "2->4"]);
    assert_eq!(ids.take(), NOTHING);
    assert_eq!(order.get(key_path!(Order.customer.address.zip)), 4);
}

#[test]
fn a_path_that_ends_in_a_manual_key_hears_only_announced_changes() {
    let customer = customer(1);
    let (address, log) = (customer.address(), watch!(customer, key_path!(Customer.address.visits)));
    address.set_visits(1);
    address.changing(key_path!(Address.visits), || address.set_visits(2));
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn a_path_that_arrives_between_will_and_did_hears_the_outcome() {
    let (customer, address) = (customer(1), AddressRef::new(Address { zip: 2, visits: 5 }));
    let log = watch!(customer, key_path!(Customer.address.visits));
    address.changing(key_path!(Address.visits), || {
        customer.set_address(address.clone());
        address.set_visits(6);
    });
    assert_eq!(log.take(), ["0->5", "5->6"]);
}

observable! {
    struct Cursor {
        #[observable(manual)]
        at: NodeRef,
    }
}

#[test]
fn a_path_follows_a_manual_link_and_reports_only_announced_moves() {
    let moves: [fn(&CursorRef, NodeRef); 4] = [
        |cursor, to| cursor.set_at(to),
        |cursor, to| cursor.update_at(|at| *at = to),
        |cursor, to| cursor.assign(Cursor { at: to }).unwrap(),
        |cursor, to| cursor.write_silently(|cursor| cursor.at = to),
    ];
    for move_to in moves {
        let [p, q, r] = nodes();
        let cursor = CursorRef::new(Cursor { at: p.clone() });
        let log = watch!(cursor, key_path!(Cursor.at.name), Options::PRIOR | old_and_new());
        move_to(&cursor, q.clone());
        p.rename("p2");
        q.rename("q2");
        cursor.changing(key_path!(Cursor.at), || move_to(&cursor, r.clone()));
        assert_eq!(log.take(), ["prior q->_", "q->q2", "prior q2->_", "q2->r"]);
    }
}

#[test]
fn a_write_beyond_a_link_that_is_still_changing_leaves_no_gap() {
    let [p, q, _] = nodes();
    let cursor = CursorRef::new(Cursor { at: p });
    let log = watch!(cursor, key_path!(Cursor.at.name));
    cursor.changing(key_path!(Cursor.at), || {
        cursor.set_at(q.clone());
        q.rename("q2");
    });
    assert_eq!(log.take(), ["p->q2", "q2->q2"]);
}
