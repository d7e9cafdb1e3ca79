use crate::{race, watch};
use kvo_core::prelude::*;
use kvo_tests::Log;

/// Declares a struct with an `age`, which no other test's categories touch.
macro_rules! subject {
    ($name:ident) => {
        #[derive(Observable, Default)]
        struct $name {
            age: u32,
        }
    };
}

/// Logs each change of a string path as `old -> new`.
fn watch_key(object: &AnyObject, path: &str) -> (Observation, Log<String>) {
    let log = Log::new();
    let changes = log.clone();
    let observation =
        object.add_observer_for_key_path(path, Options::OLD | Options::NEW, move |_, change| {
            changes.push(format!("{} -> {}", change.old_value().unwrap(), change.new_value().unwrap()));
        });
    (observation.unwrap(), log)
}

static RANK: AssociationKey<u32> = AssociationKey::new();
static OTHER_RANK: AssociationKey<u32> = AssociationKey::new();

#[test]
fn a_stored_key_is_read_written_and_observed_by_string() -> Result<(), Error> {
    subject!(Cadet);
    let (cadet, other) = (CadetRef::new(Cadet::default()), CadetRef::new(Cadet::default()));
    Category::new("Ranks", cadet.class()).stored_key("rank", &RANK).attach()?;
    assert_eq!(cadet.value_for_key_path("rank")?, Value::Null);
    let (_watch, log) = watch_key(cadet.as_object(), "rank");
    cadet.set_value_for_key_path("rank", 1)?;
    cadet.set_associated(&RANK, 2);
    cadet.call("set_rank", &[2.into()])?;
    other.set_associated(&RANK, 9);
    assert!(cadet.set_value_for_key_path("rank", "high").is_err());
    assert_eq!((cadet.associated(&RANK), cadet.call("rank", &[])?), (Some(2), 2.into()));
    cadet.set_value_for_key_path("rank", Value::Null)?;
    assert_eq!(log.take(), ["null -> 1", "1 -> 2", "2 -> 2", "2 -> null"]);
    assert_eq!((cadet.class().keys(), cadet.class().category_names()), (vec!["age", "rank"], vec!["Ranks"]));
    assert_eq!(cadet.class().method_names(), ["age", "set_age", "rank", "set_rank"]);
    Ok(())
}

#[test]
fn each_write_of_a_stored_key_is_heard_from_observers_and_threads_and_a_batch_merges() -> Result<(), Error> {
    subject!(Clerk);
    let clerk = ClerkRef::new(Clerk::default());
    Category::new("Ranks", clerk.class()).stored_key("rank", &RANK).attach()?;
    let (_watch, log) = watch_key(clerk.as_object(), "rank");
    let _twice =
        clerk.observe(key_path!(Clerk.age), |clerk, _| (1..=2).for_each(|n| clerk.set_associated(&RANK, n)));
    clerk.set_age(1);
    batch(|| (3..=5).for_each(|n| clerk.set_associated(&RANK, n)));
    assert_eq!(log.take(), ["null -> 1", "1 -> 2", "2 -> 5"]);
    race(3, |_| (0..500).for_each(|_| clerk.set_associated(&RANK, 5)));
    assert_eq!(log.take(), ["5 -> 5"; 1500]);
    Ok(())
}

#[test]
fn a_path_leads_to_and_through_stored_keys_and_leaks_nothing() -> Result<(), Error> {
    subject!(Monk);
    static MENTOR: AssociationKey<MonkRef> = AssociationKey::new();
    Category::new("Order", Class::of::<Monk>())
        .stored_key("rank", &RANK)
        .stored_key("mentor", &MENTOR)
        .attach()?;
    let (novice, abbot) = (MonkRef::new(Monk::default()), MonkRef::new(Monk::default()));
    let (_watch, log) = watch_key(novice.as_object(), "mentor.rank");
    abbot.set_associated(&RANK, 7);
    novice.set_value_for_key_path("mentor", abbot.clone())?;
    novice.set_value_for_key_path("mentor.rank", 8)?;
    assert_eq!(log.take(), ["null -> 7", "7 -> 8"]);
    let weak = abbot.downgrade();
    drop((novice, abbot));
    assert_eq!(weak.upgrade(), None);
    Ok(())
}

#[test]
fn a_local_object_observes_a_stored_key() -> Result<(), Error> {
    #[derive(Observable)]
    #[observable(local)]
    struct Pane {}
    let (pane, log) = (PaneRef::new(Pane {}), Log::new());
    Category::new("Ranks", pane.class()).stored_key("rank", &RANK).attach()?;
    let heard = log.clone();
    let _watch =
        pane.add_observer_for_key_path("rank", Options::NEW | Options::INITIAL, move |_, change| {
            heard.push(change.new_value().cloned());
        })?;
    pane.set_associated(&RANK, 1);
    assert_eq!(log.take(), [Some(Value::Null), Some(1.into())]);
    Ok(())
}

#[test]
fn a_computed_key_follows_what_it_reads_and_can_have_a_setter() -> Result<(), Error> {
    subject!(Baby);
    Category::new("Units", Class::of::<Baby>())
        .computed_key("born", |this: &BabyRef| this.age() > 0)
        .computed_key_mut(
            "months",
            |this: &BabyRef| this.age() * 12,
            |this, months| this.set(key_path!(Baby.age), months / 12),
        )
        .attach()?;
    let baby = BabyRef::new(Baby::default());
    let (_watch, log) = watch_key(baby.as_object(), "months");
    baby.set_age(1);
    baby.set_value_for_key_path("months", 30)?;
    assert_eq!((log.take(), baby.age()), (vec!["0 -> 12".into(), "12 -> 24".into()], 2));
    assert!(matches!(baby.set_value_for_key_path("born", false).unwrap_err().kind(), ErrorKind::ReadOnly));
    Ok(())
}

#[test]
fn the_later_category_wins_also_under_observation() -> Result<(), Error> {
    subject!(Duke);
    let (duke, class) = (DukeRef::new(Duke::default()), Class::of::<Duke>());
    Category::new("First", class)
        .method("title", |_: &DukeRef| "first")
        .stored_key("rank", &RANK)
        .override_set(key_path!(Duke.age), |_, age, next| next(age + 1))
        .attach()?;
    duke.set_associated(&RANK, 1);
    duke.set_associated(&OTHER_RANK, 10);
    let ((_ranks, ranks), (_ages, ages)) =
        (watch_key(duke.as_object(), "rank"), watch(&duke, key_path!(Duke.age)));
    assert_eq!(duke.call("title", &[])?, "first".into());
    Category::new("Second", duke.isa())
        .method("title", |_: &DukeRef| "second")
        .stored_key("rank", &OTHER_RANK)
        .override_set(key_path!(Duke.age), |_, age, next| next(age * 10))
        .attach()?;
    duke.set_associated(&RANK, 2);
    duke.set_value_for_key_path("rank", 11)?;
    duke.set_age(2);
    assert_eq!((ranks.take(), ages.take()), (vec!["1 -> 10".into(), "10 -> 11".into()], vec![(0, 21)]));
    assert_eq!((duke.call("title", &[])?, duke.call("rank", &[])?), ("second".into(), 11.into()));
    assert_eq!(class.method_names(), ["age", "set_age", "title", "rank", "set_rank"]);
    Ok(())
}

#[test]
fn a_subclass_inherits_a_category_and_wins_over_it() -> Result<(), Error> {
    subject!(Fish);
    #[derive(Observable, Default)]
    struct Shark {
        #[observable(superclass)]
        fish: Fish,
        teeth: u32,
    }
    let (fish, shark) = (FishRef::new(Fish::default()), SharkRef::new(Shark::default()));
    Category::new("Menace", shark.class()).computed_key("diet", |_: &AnyObject| "fish").attach()?;
    assert_eq!(shark.value_for_key_path("diet")?, "fish".into());
    Category::new("Biology", fish.class())
        .computed_key("diet", |_: &FishRef| "algae")
        .computed_key("teeth", |_: &FishRef| "none")
        .computed_key("gills", |_: &FishRef| "two")
        .attach()?;
    for (key, of_fish, of_shark) in
        [("diet", "algae", "fish"), ("teeth", "none", "0"), ("gills", "two", "two")]
    {
        let by_string = [fish.value_for_key_path(key)?, shark.value_for_key_path(key)?];
        assert_eq!(by_string.each_ref().map(Value::to_string), [of_fish, of_shark]);
        assert_eq!([fish.call(key, &[])?, shark.call(key, &[])?], by_string);
    }
    Ok(())
}

#[test]
fn an_observer_follows_its_object_to_another_classes_key() -> Result<(), Error> {
    subject!(Pawn);
    let (pawn, bystander) = (PawnRef::new(Pawn::default()), PawnRef::new(Pawn::default()));
    let queen = ClassBuilder::new("Queen", pawn.class()).register()?;
    Category::new("Worth", pawn.class()).computed_key("worth", |_: &PawnRef| 1).attach()?;
    Category::new("Worth", queen).computed_key("worth", |_: &PawnRef| 9).attach()?;
    let ((_a, moved), (_b, stayed)) =
        (watch_key(pawn.as_object(), "worth"), watch_key(bystander.as_object(), "worth"));
    pawn.set_class(queen)?;
    pawn.set_class(Class::of::<Pawn>())?;
    assert_eq!((moved.take(), stayed.take()), (vec!["1 -> 9".into(), "9 -> 1".into()], vec![]));
    Ok(())
}

#[test]
fn a_refused_category_adds_nothing() {
    subject!(Judge);
    subject!(Thief);
    let class = Class::of::<Judge>();
    let named = |name| Category::new(name, class).method("rule", |_: &JudgeRef| ());
    Category::new("Taken", class).attach().unwrap();
    let attempts = [
        named("Taken"),
        named("A").stored_key("age", &RANK),
        named("B").stored_key("a.b", &RANK),
        named("C").computed_key("loot", |thief: &ThiefRef| thief.age()),
    ];
    let refusals = [
        "the name `Taken` is already in use",
        "the name `age` is already in use",
        "\"a.b\" cannot be a name; use letters, digits and `_`",
        "Judge.loot: expected a kind of `Thief`, found Class(runtime::categories::Judge)",
    ];
    assert_eq!(attempts.map(|category| category.attach().unwrap_err().to_string()), refusals);
    assert_eq!((class.method_names(), class.category_names()), (vec!["age", "set_age"], vec!["Taken"]));
}

#[test]
fn a_category_of_the_root_class_reaches_every_object() -> Result<(), Error> {
    subject!(Anyone);
    Category::new("Naming", Class::root())
        .method("class_name", |this: &AnyObject| this.class().to_string())
        .attach()?;
    assert_eq!(AnyoneRef::new(Anyone::default()).call("class_name", &[])?, "Anyone".into());
    Ok(())
}

#[test]
fn racing_categories_agree_on_which_came_last() {
    subject!(Crowd);
    let crowd = CrowdRef::new(Crowd::default());
    race(8, |thread| {
        let name = format!("C{thread}");
        Category::new(&name, crowd.class())
            .computed_key("last", move |_: &CrowdRef| name.clone())
            .attach()
            .unwrap();
    });
    let last = Value::from(crowd.class().category_names()[7]);
    assert_eq!(
        [crowd.value_for_key_path("last").unwrap(), crowd.call("last", &[]).unwrap()],
        [last.clone(), last]
    );
}

#[test]
fn a_stored_list_has_operators_and_a_stored_weak_link_turns_null() -> Result<(), Error> {
    subject!(Player);
    static SCORES: AssociationKey<Vec<u32>> = AssociationKey::new();
    static RIVAL: AssociationKey<WeakRef<PlayerRef>> = AssociationKey::new();
    let (player, rival) = (PlayerRef::new(Player::default()), PlayerRef::new(Player { age: 3 }));
    Category::new("League", player.class())
        .stored_key("scores", &SCORES)
        .stored_key("rival", &RIVAL)
        .attach()?;
    player.set_associated(&SCORES, vec![1]);
    let watches = ["scores", "scores.@sum.self", "rival.age"].map(|path| watch_key(player.as_object(), path));
    let (_watch, rivals) = watch_key(player.as_object(), "rival");
    player.set_value_for_key_path("scores", vec![2, 3])?;
    player.set_value_for_key_path("rival", rival.clone())?;
    let shown = Value::from(rival).to_string();
    let heard = [vec!["[1] -> [2, 3]"], vec!["1 -> 5"], vec!["null -> 3", "3 -> null"]];
    assert_eq!(watches.map(|(_watch, log)| log.take()), heard);
    assert_eq!(rivals.take(), [format!("null -> {shown}"), "null -> null".into()]);
    Ok(())
}
