//! After any random write or batch, an observed aggregate equals one worked out afresh.

use crate::model::*;
use fastrand::Rng;
use kvo_core::prelude::*;
use std::cell::RefCell;
use std::fmt::Debug;

/// Checks what was heard since its last call. It takes the seed, for its messages.
type Checker = Box<dyn Fn(&TeamRef, u64)>;

/// Observes `path`, whose value should be what `afresh` gives.
fn checker<P>(team: &TeamRef, path: P, afresh: fn(&TeamRef) -> P::Value) -> Checker
where
    P: KeyPath<Root = TeamRef, Leaf: Clone, Value: Clone + PartialEq + Debug + Send>,
{
    let (log, last) = (changes(team, path), RefCell::new(afresh(team)));
    Box::new(move |team, seed| {
        let (before, now, heard) = (last.replace(afresh(team)), afresh(team), log.take());
        assert_eq!(team.get(path), now, "{}, seed {seed}", path.as_str());
        // An object that dies because observers let go of it is a change of its own.
        assert!(heard.len() <= 1 || path.as_str().starts_with("fans"), "{}, seed {seed}", path.as_str());
        let (olds, news): (Vec<_>, Vec<_>) = heard.into_iter().unzip();
        assert_eq!(
            [olds, vec![now]].concat(),
            [vec![before], news].concat(),
            "{}, seed {seed}",
            path.as_str()
        );
    })
}

fn ages(people: impl IntoIterator<Item = PersonRef>) -> impl Iterator<Item = i32> {
    people.into_iter().map(|person| person.age())
}

fn checkers(team: &TeamRef) -> Vec<Checker> {
    vec![
        checker(team, key_path!(Team.members.@count), |team| team.members().len()),
        checker(team, key_path!(Team.members.@sum.age), |team| ages(team.members()).sum()),
        checker(team, key_path!(Team.members.@each.age), |team| ages(team.members()).collect()),
        checker(team, key_path!(Team.members.@sum.weight), |team| {
            team.members().iter().map(PersonRef::weight).sum()
        }),
        checker(team, key_path!(Team.members.@min.score), |team| {
            team.members().iter().filter_map(PersonRef::score).min()
        }),
        checker(team, key_path!(Team.members.@max.mentor.age), |team| {
            ages(team.members().iter().filter_map(PersonRef::mentor)).max()
        }),
        checker(team, key_path!(Team.members.@sum.marks.@sum), |team| {
            team.members().iter().flat_map(PersonRef::marks).sum()
        }),
        checker(team, key_path!(Team.adults.@min.age), |team| {
            ages(team.members()).filter(|age| *age >= 18).min()
        }),
        checker(team, key_path!(Team.roles.@max.age), |team| ages(team.roles().into_values()).max()),
        checker(team, key_path!(Team.crowd.@avg.age), |team| {
            let count = team.crowd().len() as f64;
            (count > 0.0).then(|| f64::from(ages(team.crowd()).sum::<i32>()) / count)
        }),
        checker(team, key_path!(Team.seats.@sum.months), |team| {
            ages(team.seats().into_iter().flatten()).sum::<i32>() * 12
        }),
        checker(team, key_path!(Team.fans.@sum.age), |team| {
            ages(team.fans().iter().filter_map(WeakRef::upgrade)).sum()
        }),
        checker(team, key_path!(Team.rival.members.@sum.age), |team| {
            Some(ages(team.rival()?.members()).sum())
        }),
    ]
}

fn step(rng: &mut Rng, teams: &[TeamRef; 3], people: &mut [PersonRef; 6]) {
    let (team, who) = (&teams[rng.usize(..3) % 2 * rng.usize(1..3)], rng.usize(..6));
    let (one, members) = (people[who].clone(), team.members_mut());
    let (len, others) = (members.len(), [(); 3].map(|()| people[rng.usize(..6)].clone()));
    match rng.u8(..22) {
        0..3 => one.set_age(rng.i32(0..40)),
        // Quarters add up exactly, so the naive sum is the true one.
        3 => one.set_weight(f64::from(rng.i16(..)) / 4.0),
        4 => one.set_score(rng.bool().then(|| rng.u8(..5))),
        // Only an earlier person, so that there is no cycle to leak.
        5 => one.set_mentor(people[..who].get(rng.usize(..=who)).cloned()),
        6 => one.marks_mut().push(rng.i32(-9..9)),
        7 => people[who] = person(rng.i32(0..40)),
        8 => members.insert(rng.usize(..=len), one),
        9 => members.extend(others),
        10 => members.retain(|member| *member != one),
        11 if len > 0 => drop(members.swap_remove(rng.usize(..len))),
        12 => members.sort_by_key(PersonRef::age),
        13 => team.set_members(others.into()),
        14 => drop(team.roles_mut().insert(rng.u8(..3), one)),
        15 => drop(team.roles_mut().remove(&rng.u8(..3))),
        16 => team.crowd_mut().extend(others),
        17 => team.crowd_mut().retain(|member| *member == one),
        18 => team.seats_mut().push_front(rng.bool().then_some(one)),
        19 => team.seats_mut().truncate(1),
        20 => team.fans_mut().push(one.downgrade()),
        _ => teams[0].set_rival(teams[1..].get(rng.usize(..3)).cloned()),
    }
}

#[test]
fn observed_aggregates_match_a_fresh_computation() {
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let (teams, mut people) = ([(); 3].map(|()| team([]).0), [1, 2, 3, 20, 21, 22].map(person));
        let checkers = checkers(&teams[0]);
        for _ in 0..200 {
            match rng.u8(..4) {
                0 => batch(|| (0..5).for_each(|_| step(&mut rng, &teams, &mut people))),
                _ => step(&mut rng, &teams, &mut people),
            }
            checkers.iter().for_each(|check| check(&teams[0], seed));
        }
        drop(teams);
        assert!(people.iter().all(|person| !person.isa().is_notifying()), "seed {seed}");
        let weak = people.map(|person| person.downgrade());
        assert!(weak.iter().all(|person| person.upgrade().is_none()), "seed {seed}");
    }
}
