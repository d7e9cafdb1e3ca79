//! Patches out of sets and flattened maps, whose elements have no place of their own in JSON.

use crate::model::*;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

#[derive(Default, Observable, Serialize, Deserialize)]
struct Card {
    title: u32,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    marks: BTreeSet<u32>,
    #[serde(flatten)]
    extra: HashMap<String, u32>,
}

fn card(len: u32) -> CardRef {
    let extra = (0..len).map(|n| (format!("e{n}"), n)).collect();
    CardRef::new(Card { title: 0, marks: (0..len).map(|n| n * 10).collect(), extra })
}

#[test]
fn an_edit_is_one_operation_for_each_element() {
    let card = card(4);
    let mut receiver = Receiver::new(&card);
    card.marks_mut().extend([5, 100]);
    card.marks_mut().remove(&20);
    card.extra_mut().insert("new".into(), 1);
    card.extra_mut().remove("e0");
    card.marks_mut().clear();
    let expected = json!([
        [{"op": "add", "path": "/marks/1", "value": 5}, {"op": "add", "path": "/marks/5", "value": 100}],
        [{"op": "remove", "path": "/marks/3"}],
        [{"op": "add", "path": "/new", "value": 1}],
        [{"op": "remove", "path": "/e0"}],
        [{"op": "remove", "path": "/marks"}],
    ]);
    assert_eq!(json(&receiver.take()), expected);
}

#[test]
fn a_write_costs_the_same_beside_collections_of_any_size() {
    let allocations = |len| {
        let card = card(len);
        let _receiver = Receiver::new(&card);
        let write = || {
            card.set_title(1);
            card.marks_mut().insert(15);
            card.marks_mut().remove(&30);
            card.extra_mut().insert("e3".into(), 0);
        };
        allocation_counter::measure(write).count_total
    };
    let (small, large) = (allocations(20), allocations(5_000));
    assert!(large <= small + 20, "{small} allocations, and then {large}");
}

#[test]
fn random_edits_replay_even_if_an_entry_has_the_name_of_a_field() {
    for seed in 0..200 {
        let (mut rng, card) = (fastrand::Rng::with_seed(seed), card(seed as u32 % 4));
        let mut receiver = Receiver::new(&card);
        let write = |rng: &mut fastrand::Rng| {
            let (n, name) = (rng.u32(..6), ["title", "marks", "a", "b", "c", "d"][rng.usize(..6)]);
            match rng.u8(..9) {
                0 => card.set_title(n),
                1 => card.marks_mut().extend([n, n * 7]),
                2 => _ = card.marks_mut().remove(&n),
                3 => card.marks_mut().retain(|mark| mark % 2 == n % 2),
                4 => card.write_silently(|card| _ = card.marks.insert(n)),
                5 | 6 => _ = card.extra_mut().insert(name.into(), n),
                _ => _ = card.extra_mut().remove(name),
            }
        };
        for _ in 0..30 {
            batch(|| {
                (0..rng.u8(..4)).for_each(|_| write(&mut rng));
                card.set_title(card.title());
            });
            receiver.take();
        }
    }
}

#[test]
fn a_replica_with_another_order_of_a_hashed_set_stays_in_step() {
    #[derive(Default, Observable, Serialize, Deserialize)]
    struct Club {
        ids: HashSet<u32>,
        teams: BTreeMap<u8, HashSet<u32>>,
        members: HashSet<NodeRef>,
    }

    let members = Vec::from_iter((0..20).map(node));
    let teams = [(1, (0..20).collect()), (2, HashSet::new())].into();
    let club =
        ClubRef::new(Club { ids: (0..20).collect(), teams, members: members.iter().cloned().collect() });
    let replica: ClubRef = serde_json::from_value(json(&club)).unwrap();
    let mut receiver = Receiver::new(&club);
    club.ids_mut().remove(&7);
    club.teams_mut().insert(1, (1..20).collect());
    batch(|| members[3..5].iter().for_each(|member| member.set_n(99)));

    let patches = receiver.take();
    let paths = patches.iter().flat_map(|patch| patch.iter().map(|operation| json(operation)["path"].take()));
    assert_eq!(Vec::from_iter(paths), ["/ids", "/teams/1", "/members"]);
    patches.iter().for_each(|patch| replica.apply_patch(patch).unwrap());
    let state = |club: &ClubRef| {
        (club.ids(), club.teams(), BTreeSet::from_iter(club.members().iter().map(NodeRef::n)))
    };
    assert_eq!(state(&replica), state(&club));
}

type Ids = HashSet<u32>;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Team {
    ids: Ids,
    list: Vec<NodeRef>,
}

/// Shows serde a `Vec`, in the order of its set.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Listed", into = "Listed")]
struct Disguised(Ids);

#[derive(Serialize, Deserialize)]
struct Listed {
    ids: Vec<u32>,
}

impl From<Disguised> for Listed {
    fn from(set: Disguised) -> Self {
        Self { ids: set.0.into_iter().collect() }
    }
}

impl From<Listed> for Disguised {
    fn from(list: Listed) -> Self {
        Self(list.ids.into_iter().collect())
    }
}

#[derive(Observable, Serialize, Deserialize)]
struct League {
    title: u32,
    team: Team,
    teams: Vec<Team>,
    disguised: Vec<Disguised>,
    #[serde(serialize_with = "Ids::serialize")]
    adapted: Ids,
    #[serde(flatten)]
    extra: BTreeMap<String, (Ids, Vec<u32>)>,
}

fn league() -> LeagueRef {
    let (ids, team) = (|| Ids::from_iter(0..20), |ids| Team { ids, list: vec![node(0)] });
    LeagueRef::new(League {
        title: 0,
        team: team(ids()),
        teams: vec![team(ids())],
        disguised: vec![Disguised(ids())],
        adapted: ids(),
        extra: [("e".into(), (ids(), vec![]))].into(),
    })
}

#[test]
fn only_arrays_of_known_order_are_patched_by_position() {
    let league = league();
    let replica: LeagueRef = serde_json::from_value(json(&league)).unwrap();
    let mut receiver = Receiver::new(&league);
    league.update_team(|team| team.ids.remove(&7));
    league.team().list[0].set_n(1);
    league.update_teams(|teams| teams[0].ids.remove(&7));
    league.teams()[0].list[0].set_n(1);
    league.update_disguised(|all| all[0].0.remove(&7));
    league.update_adapted(|ids| ids.remove(&7));
    league.extra_mut().insert("e".into(), ((1..20).collect(), vec![1]));

    let patches = receiver.take();
    let paths = patches.iter().flat_map(|patch| patch.iter().map(|operation| json(operation)["path"].take()));
    let expected =
        "/team/ids /team/list/0/n /teams/0/ids /teams/0/list/0/n /disguised/0/ids /adapted /e/1/0 /e/0";
    assert_eq!(Vec::from_iter(paths), Vec::from_iter(expected.split(' ')));
    patches.iter().for_each(|patch| replica.apply_patch(patch).unwrap());
    let state = |it: &LeagueRef| {
        ([it.team().ids, it.teams().remove(0).ids, it.disguised().remove(0).0, it.adapted()], it.extra())
    };
    assert_eq!(state(&replica), state(&league));
}

#[test]
fn a_patch_does_not_write_the_hashed_sets_beside_its_target() {
    let (league, (log, writer)) = (league(), logs());
    let _watch = league.observe_deep(move |_, change| writer.push(change.path()));
    let patch = Patch::deserialize(json!([{"op": "replace", "path": "/title", "value": 1}])).unwrap();
    league.apply_patch(&patch).unwrap();
    assert_eq!(log.take(), ["title"]);
}
