//! The notifying subclass. A test that lists its methods has a struct to itself, as they only grow.

use super::*;

#[test]
fn an_observed_object_moves_to_a_subclass_and_hides_it() {
    let (p, q) = (person(), person());
    let _a = p.observe(key_path!(Person.age), |_, _| {});
    assert_eq!([p.isa().name(), p.class().name()], ["KVONotifying_Person", "Person"]);
    assert_eq!(p.isa().superclass(), Some(q.isa()));
    assert_eq!(p.isa().keys(), p.class().keys());
    assert_eq!(p.class(), q.isa());
    assert_eq!([p.isa(), q.isa()].map(Class::is_notifying), [true, false]);
}

observable! {
    #[derive(Default)]
    struct Point { x: i32, y: i32, z: i32 }
}

#[test]
fn instances_share_one_subclass_that_gains_setters_key_by_key() {
    let [p, q] = [(); 2].map(|()| PointRef::new(Point::default()));
    let xs = watch!(p, key_path!(Point.x));
    assert_eq!(p.isa().method_names(), ["class", "dealloc", "is_kvo", "set_x"]);
    let ys = watch!(q, key_path!(Point.y));
    assert_eq!(p.isa(), q.isa());
    assert_eq!(p.isa().method_names(), ["class", "dealloc", "is_kvo", "set_x", "set_y"]);
    q.set_x(1);
    p.set_y(2);
    p.set_z(3);
    assert_eq!([xs.take(), ys.take()], [NOTHING; 2]);
    assert_eq!([q.x(), p.y(), p.z()], [1, 2, 3]);
}

#[test]
fn the_last_removal_swaps_back_and_the_subclass_is_reused() {
    let p = person();
    let a = p.observe(key_path!(Person.age), |_, _| {});
    let b = p.observe(key_path!(Person.x), |_, _| {});
    let subclass = p.isa();
    drop(a);
    assert_eq!(p.isa(), subclass);
    drop(b);
    assert_eq!(p.isa(), p.class());
    let log = watch!(p, key_path!(Person.age));
    assert_eq!(p.isa(), subclass);
    p.set_age(1);
    assert_eq!(log.take(), ["0->1"]);
}

mod namesake {
    use super::*;

    observable! {
        pub struct Person { pub height: u8 }
    }
}

#[test]
fn two_structs_with_one_name_have_separate_classes() {
    let (p, q) = (person(), namesake::PersonRef::new(namesake::Person { height: 0 }));
    let (ages, heights) = (watch!(p, key_path!(Person.age)), watch!(q, key_path!(namesake::Person.height)));
    assert_eq!(p.isa().name(), q.isa().name());
    assert_ne!(p.isa(), q.isa());
    assert_ne!(p.class(), q.class());
    p.set_age(1);
    q.set_height(2);
    assert_eq!([ages.take(), heights.take()], [["0->1"], ["0->2"]]);
}
