//! `batch`.

use super::*;

#[test]
fn a_batch_gives_the_first_old_value_and_the_last_new_one() {
    let p = node("p");
    let log = watch!(p, key_path!(Node.age));
    let result = batch(|| {
        p.set_age(1);
        p.update_age(|age| *age += 1);
        assert_eq!(log.take(), NOTHING);
        p.age()
    });
    assert_eq!(result, 2);
    assert_eq!(log.take(), ["0->2"]);
}

#[test]
fn a_batch_gives_one_prior_notice_per_key() {
    let p = node("p");
    let log = watch!(p, key_path!(Node.age), Options::PRIOR | old_and_new());
    batch(|| (1..=3).for_each(|age| p.set_age(age)));
    assert_eq!(log.take(), ["prior 0->_", "0->3"]);
}

#[test]
fn nested_batches_end_with_the_outermost_in_the_order_of_first_writes() {
    let ([p, q, _], log) = (nodes(), Log::new());
    let _a = p.add_observer(key_path!(Node.age), old_and_new(), record_as("p.age", &log));
    let _b = p.add_observer(key_path!(Node.x), old_and_new(), record_as("p.x", &log));
    let _c = q.add_observer(key_path!(Node.age), old_and_new(), record_as("q.age", &log));
    batch(|| {
        p.set_x(1);
        batch(|| {
            q.set_age(2);
            p.set_age(3);
        });
        log.push("inner ends".into());
        p.set_x(4);
    });
    assert_eq!(log.take(), ["inner ends", "p.x 0->4", "q.age 0->2", "p.age 0->3"]);
}

observable! {
    #[observable(computed(area: i32))]
    struct Frame {
        across: NodeRef,
        down: NodeRef,
        #[observable(distinct)]
        border: i32,
    }
}

impl FrameRef {
    fn area(&self) -> i32 {
        self.across().x() * self.down().x()
    }
}

fn frame() -> FrameRef {
    FrameRef::new(Frame { across: node("across"), down: node("down"), border: 0 })
}

#[test]
fn a_computed_key_over_two_objects_fires_once_with_both_inputs() {
    let frame = frame();
    let log = watch!(frame, key_path!(Frame.area), Options::PRIOR | old_and_new());
    batch(|| {
        frame.across().set_x(2);
        frame.down().set_x(3);
        assert_eq!(frame.area(), 6);
    });
    assert_eq!(log.take(), ["prior 0->_", "0->6"]);
}

#[test]
fn a_value_that_comes_back_notifies_unless_the_key_is_distinct() {
    let (frame, p) = (frame(), node("p"));
    let (borders, ages) = (watch!(frame, key_path!(Frame.border)), watch!(p, key_path!(Node.age)));
    batch(|| {
        for value in [1, 0] {
            frame.set_border(value);
            p.set_age(value);
        }
    });
    assert_eq!(borders.take(), NOTHING);
    assert_eq!(ages.take(), ["0->0"]);
}

#[test]
fn a_path_notifies_once_however_much_of_it_a_batch_changes() {
    let [p, q, r] = nodes();
    p.link(&q);
    let log = watch!(p, key_path!(Node.next.name));
    batch(|| {
        q.rename("q2");
        p.link(&r);
        r.rename("r2");
        q.rename("q3");
    });
    r.rename("r3");
    assert_eq!(log.take(), ["Some(q)->Some(r2)", "Some(r2)->Some(r3)"]);
}

#[test]
fn an_observer_added_in_a_batch_hears_only_what_follows() {
    let p = node("p");
    let early = watch!(p, key_path!(Node.age));
    let late = batch(|| {
        p.set_age(1);
        let late = watch!(p, key_path!(Node.age), Options::INITIAL | old_and_new());
        p.set_age(2);
        p.set_age(3);
        assert_eq!(late.take(), NOTHING);
        late
    });
    assert_eq!(early.take(), ["0->3"]);
    assert_eq!(late.take(), ["initial _->1", "1->3"]);
}

#[test]
fn an_observer_removed_in_a_batch_hears_nothing() {
    let (p, log) = (node("p"), Log::new());
    let a = p.add_observer(key_path!(Node.age), old_and_new(), record(&log));
    batch(|| {
        p.set_age(1);
        drop(a);
    });
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn a_batch_inside_an_observer_merges_only_its_own_writes() {
    let p = node("p");
    let log = watch!(p, key_path!(Node.x));
    let _a = p.observe(key_path!(Node.age), |p, _| {
        p.set_x(1);
        batch(|| (2..=3).for_each(|x| p.set_x(x)));
        p.set_x(4);
    });
    p.set_age(1);
    assert_eq!(log.take(), ["0->1", "1->3", "3->4"]);
}

#[test]
fn a_write_from_an_observer_is_not_merged_into_the_batch_being_delivered() {
    let p = node("p");
    let log = watch!(p, key_path!(Node.x));
    let _a = p.observe(key_path!(Node.age), |p, _| p.set_x(2));
    batch(|| {
        p.set_age(1);
        p.set_x(1);
    });
    assert_eq!(log.take(), ["0->1", "1->2"]);
}

#[test]
fn a_batch_that_panics_still_notifies_and_ends() {
    let p = node("p");
    let log = watch!(p, key_path!(Node.age));
    let message = panic_message(|| {
        batch(|| {
            p.set_age(1);
            panic!("halfway");
        })
    });
    assert_eq!(message, "halfway");
    assert_eq!(log.take(), ["0->1"]);
    p.set_age(2);
    assert_eq!(log.take(), ["1->2"]);
}

#[test]
fn a_batch_may_span_a_hundred_thousand_objects() {
    let (all, log) = (Vec::from_iter((0..100_000).map(|_| node(""))), Log::new());
    for node in &all {
        let seen = log.clone();
        node.observe(key_path!(Node.age), move |_, age| seen.push(*age)).detach();
    }
    batch(|| {
        all.iter().for_each(|node| node.set_age(-1));
        all.iter().zip(0..).for_each(|(node, age)| node.set_age(age));
    });
    assert!(log.take().into_iter().eq(0..100_000));
}

#[test]
fn a_distinct_key_that_comes_back_is_silent_whatever_the_options() {
    for options in [Options::NEW, Options::OLD, Options::PRIOR, Options::empty()] {
        let frame = frame();
        let log = watch!(frame, key_path!(Frame.border), options);
        batch(|| [1, 0].map(|border| frame.set_border(border)));
        batch(|| [1, 0].map(|border| frame.update_border(|old| *old = border)));
        assert_eq!(log.take(), NOTHING, "{options:?}");
    }
}

#[test]
fn announcing_a_distinct_key_that_stays_tells_only_those_who_had_the_prior_notice() {
    let frame = frame();
    let plain = watch!(frame, key_path!(Frame.border), Options::empty());
    frame.changing(key_path!(Frame.border), || {});
    let early = watch!(frame, key_path!(Frame.border), Options::PRIOR | old_and_new());
    frame.changing(key_path!(Frame.border), || {});
    batch(|| frame.changing(key_path!(Frame.border), || {}));
    assert_eq!(plain.take(), NOTHING);
    assert_eq!(early.take(), ["prior 0->_", "0->0", "prior 0->_", "0->0"]);
}

#[test]
fn a_distinct_key_that_comes_back_is_silent_although_an_observer_joined_half_way() {
    let frame = frame();
    let early = watch!(frame, key_path!(Frame.border), old_and_new() | Options::PRIOR);
    let late = batch(|| {
        frame.set_border(1);
        let late = watch!(frame, key_path!(Frame.border));
        frame.set_border(0);
        late
    });
    assert_eq!((early.take(), late.take()), (vec![], vec!["1->0".to_string()]));

    let later = batch(|| {
        frame.set_border(1);
        let later = watch!(frame, key_path!(Frame.border));
        frame.set_border(2);
        frame.set_border(1);
        later
    });
    assert_eq!(early.take(), ["prior 0->_", "0->1"]);
    assert_eq!(later.take(), NOTHING);
}

observable! {
    struct Shelf {
        items: Vec<u8>,
    }

    struct Room {
        shelf: ShelfRef,
    }
}

#[test]
fn a_rewire_by_an_observer_does_not_show_half_of_a_write_of_several_edits() {
    let shelf = ShelfRef::new(Shelf { items: vec![1, 2, 3] });
    let room = RoomRef::new(Room { shelf: shelf.clone() });
    let (path, mut other) = (key_path!(Room.shelf.items), Some(ShelfRef::new(Shelf { items: vec![9] })));
    let _rewire =
        room.observe(path, move |room, _| other.take().into_iter().for_each(|other| room.set_shelf(other)));
    let log = watch!(room, path, old_and_new() | Options::PRIOR);
    shelf.items_mut().retain(|item| *item == 2);
    assert_eq!(log.take(), ["prior [1, 2, 3]->_", "[1, 2, 3]->[9]"]);
}
