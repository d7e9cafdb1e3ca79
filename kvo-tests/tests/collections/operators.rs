//! The value of each `@` operator.

use crate::model::*;
use kvo_core::prelude::*;

fn scored<const N: usize>(scores: [Option<u8>; N]) -> TeamRef {
    let members = scores.map(|score| PersonRef::new(Person { score, ..Person::default() }));
    TeamRef::new(Team { members: members.into(), ..Team::default() })
}

fn summary(team: &TeamRef) -> (usize, u8, Option<f64>, Option<u8>, Option<u8>) {
    (
        team.get(key_path!(Team.members.@count)),
        team.get(key_path!(Team.members.@sum.score)),
        team.get(key_path!(Team.members.@avg.score)),
        team.get(key_path!(Team.members.@min.score)),
        team.get(key_path!(Team.members.@max.score)),
    )
}

#[test]
fn operators_summarise_the_members() {
    assert_eq!(summary(&scored([3, 1, 3, 2].map(Some))), (4, 9, Some(2.25), Some(1), Some(3)));
}

#[test]
fn an_empty_collection_has_no_average_or_extremes() {
    assert_eq!(summary(&scored([])), (0, 0, None, None, None));
    assert_eq!(scored([]).get(key_path!(Team.members.@each.age)), [0; 0]);
}

#[test]
fn none_is_skipped_but_counted() {
    assert_eq!(summary(&scored([Some(1), None, Some(5)])), (3, 6, Some(3.0), Some(1), Some(5)));
    assert_eq!(summary(&scored([None, None])), (2, 0, None, None, None));
}

#[test]
fn each_keeps_order_repeats_and_gaps() {
    let (team, [a, b]) = team([3, 1]);
    team.members_mut().push(a.clone());
    team.seats_mut().extend([None, Some(b.clone())]);
    b.set_mentor(Some(a));
    assert_eq!(team.get(key_path!(Team.members.@each.age)), [3, 1, 3]);
    assert_eq!(team.get(key_path!(Team.members.@each.mentor.age)), [None, Some(3), None]);
    assert_eq!(team.get(key_path!(Team.seats.@each.age)), [None, Some(1)]);
}

#[test]
fn plain_values_are_their_own_operands() {
    let shelf = shelf("pea");
    shelf.labels_mut().extend(["pear".into(), "apple".into()]);
    shelf.ranks_mut().extend([(2, 20), (1, 10)]);
    assert_eq!(shelf.get(key_path!(Shelf.labels.@min)), Some("apple".into()));
    assert_eq!(shelf.get(key_path!(Shelf.queue.@max)), Some('p'));
    assert_eq!(shelf.get(key_path!(Shelf.tags.@avg)), Some(2.0));
    assert_eq!(shelf.get(key_path!(Shelf.ranks.@each)), [10, 20]);
}

#[test]
fn floats_add_in_binary_and_round_once() {
    let (team, []) = team([]);
    team.set_readings(vec![0.1, 0.2]);
    assert_eq!(team.get(key_path!(Team.readings.@sum)), 0.1 + 0.2);
    team.set_readings(vec![1e100, 1.0, -1e100]);
    assert_eq!(team.get(key_path!(Team.readings.@sum)), 1.0);
}

#[test]
fn only_the_final_integer_sum_has_to_fit() {
    let (team, [.., last]) = team([i32::MAX, 1, -1]);
    assert_eq!(team.get(key_path!(Team.members.@sum.age)), i32::MAX);
    last.set_age(0);
    assert_eq!(panic_of(|| team.get(key_path!(Team.members.@sum.age))), "`@sum` overflows `i32`");
    assert_eq!(team.get(key_path!(Team.members.@avg.age)), Some(2_147_483_648.0 / 3.0));
}

#[test]
fn extremes_ignore_nan_unless_there_is_nothing_else() {
    let (team, []) = team([]);
    let extremes = || [team.get(key_path!(Team.readings.@min)), team.get(key_path!(Team.readings.@max))];
    team.set_readings(vec![f64::NAN, 2.0, f64::NAN, -1.0]);
    assert_eq!(extremes(), [Some(-1.0), Some(2.0)]);
    team.set_readings(vec![f64::NAN]);
    assert!(extremes().iter().all(|extreme| extreme.is_some_and(f64::is_nan)));
}

#[test]
fn operators_nest() {
    let (team, [a, b, _]) = team([0; 3]);
    a.set_marks(vec![1, 2]);
    b.set_marks(vec![2, 3, 7]);
    assert_eq!(team.get(key_path!(Team.members.@sum.marks.@count)), 5);
    assert_eq!(team.get(key_path!(Team.members.@each.marks.@sum)), [3, 12, 0]);
    assert_eq!(team.get(key_path!(Team.members.@min.marks.@avg)), Some(1.5));
}

#[test]
fn a_path_that_can_be_cut_gives_an_option() {
    let ((home, []), (away, _)) = (team([]), team([4, 5]));
    let path = key_path!(Team.rival.members.@sum.age);
    assert_eq!((home.get(path), path.as_str()), (None, "rival.members.@sum.age"));
    home.set_rival(Some(away));
    assert_eq!(home.get(path), Some(9));
}
