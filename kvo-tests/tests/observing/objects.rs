//! Handles, weak handles and accessors.

use std::collections::HashSet;

use super::*;

#[test]
fn every_way_of_reading_sees_every_way_of_writing() {
    let p = person();
    let reads = || [p.age(), p.with_age(|age| *age), p.read(|p| p.age), p.get(key_path!(Person.age))];
    p.set_age(1);
    assert_eq!(reads(), [1; 4]);
    p.update_age(|age| *age += 1);
    assert_eq!(reads(), [2; 4]);
    p.set(key_path!(Person.age), 3).unwrap();
    assert_eq!(reads(), [3; 4]);
    p.write_silently(|p| p.age = 4);
    assert_eq!(reads(), [4; 4]);
}

#[test]
fn handles_compare_and_hash_by_identity() {
    let (p, q) = (person(), person());
    p.clone().set_age(1);
    q.set_age(1);
    assert_eq!(p.age(), 1);
    assert_ne!(p, q);
    assert_eq!(HashSet::from([p.clone(), q, p]).len(), 2);
}

#[test]
fn a_handle_is_one_pointer() {
    assert_eq!(size_of::<Option<PersonRef>>(), size_of::<usize>());
}

#[test]
fn a_weak_handle_upgrades_while_the_object_lives() {
    let p = person();
    let weak = p.downgrade();
    assert_eq!(weak.clone().upgrade(), Some(p));
    assert_eq!(weak.upgrade(), None);
    assert_eq!(WeakRef::<PersonRef>::default().upgrade(), None);
}

observable! {
    #[derive(Debug)]
    struct Ring { next: Option<RingRef> }

    struct Book { read: bool, observe: u8 }
}

#[test]
fn debug_output_neither_recurses_nor_borrows() {
    let ring = RingRef::new(Ring { next: None });
    ring.set_next(Some(ring.clone()));
    let text = format!("{ring:?}");
    assert!(text.contains("Ring"), "{text}");
    ring.update_next(|next| assert_eq!(format!("{:?}", next.take().unwrap()), text));
}

#[test]
fn a_field_may_share_a_name_with_a_library_method() {
    let book = BookRef::new(Book { read: true, observe: 3 });
    assert_eq!((book.read(), book.observe()), (true, 3));
    assert_eq!(Handle::read(&book, |book| book.observe), 3);
}
