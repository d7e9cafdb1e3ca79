//! Observing by string with a closure.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;

fn all() -> Options {
    both() | Options::INITIAL | Options::PRIOR
}

#[test]
fn options_and_equal_values_work_as_for_typed_paths() {
    let p = aged(1);
    let (full, bare) = (watch(&p, "age", all()), watch(&p, "age", Options::empty()));
    assert!(p.isa().is_notifying());
    p.set_age(2);
    p.set_value_for_key_path("age", 2).unwrap();
    p.write_silently(|p| p.age = 3);
    full.heard(&["Setting ->1", "prior Setting 1->", "Setting 1->2", "prior Setting 2->", "Setting 2->2"]);
    bare.heard(&["Setting ->"; 2]);
    drop((full, bare));
    assert_eq!(p.isa(), p.class());
}

#[test]
fn an_unknown_key_is_refused_at_registration() {
    let p = person("p");
    for path in ["nope", "nope.x", "next.nope", "friends.@sum.nope"] {
        let error = p.add_observer_for_key_path(path, all(), |_, _| panic!("never called")).unwrap_err();
        assert_eq!(error.to_string(), "Person.nope: no such key");
    }
    assert_eq!(p.isa(), p.class());
}

#[test]
fn a_path_follows_its_links() {
    let (p, q, r) = (person("p"), person("q"), person("r"));
    let name = watch(&p, "next.next.name", both() | Options::INITIAL);
    p.set_next(Some(q.clone()));
    q.set_next(Some(r.clone()));
    r.set_name(Some("r2".into()));
    q.set_next(Some(r.clone()));
    p.set_next(None);
    r.set_name(None);
    let steps = ["->null", "null->null", "null->r", "r->r2", "r2->r2", "r2->null"];
    name.heard(&steps.map(|step| format!("Setting {step}")).each_ref().map(String::as_str));
    assert_eq!([q.isa(), r.isa()], [p.class(); 2]);
}

#[test]
fn edits_come_in_cocoas_form() {
    let p = person("p");
    let (items, tags) = (watch(&p, "items", all()), watch(&p, "tags", both()));
    p.items_mut().push("d".into());
    p.items_mut().remove(0);
    p.set_items(vec!["k".into()]);
    p.tags_mut().extend([3, 4]);
    items.heard(&[
        r#"Setting ->["a", "b", "c"]"#,
        "prior Insertion 3..4 ->",
        r#"Insertion 3..4 ->["d"]"#,
        r#"prior Removal 0..1 ["a"]->"#,
        r#"Removal 0..1 ["a"]->"#,
        r#"prior Setting ["b", "c", "d"]->"#,
        r#"Setting ["b", "c", "d"]->["k"]"#,
    ]);
    tags.heard(&["Insertion ->[4]"]);
}

#[test]
fn a_move_replaces_the_items_between_its_ends_and_a_batch_gives_each_edit() {
    let p = person("p");
    let items = watch(&p, "items", both());
    batch(|| {
        p.items_mut().push("d".into());
        p.items_mut().move_item(1, 3);
    });
    items.heard(&[r#"Insertion 3..4 ->["d"]"#, r#"Replacement 1..4 ["b", "c", "d"]->["c", "d", "b"]"#]);
}

#[test]
fn an_edit_keeps_its_kind_at_the_end_of_a_path() {
    let (p, q) = (person("p"), person("q"));
    let items = watch(&q, "next.items", both());
    q.set_next(Some(p.clone()));
    p.items_mut().push("d".into());
    q.set_next(None);
    items.heard(&[
        r#"Setting null->["a", "b", "c"]"#,
        r#"Insertion 3..4 ->["d"]"#,
        r#"Setting ["a", "b", "c", "d"]->null"#,
    ]);
}

#[test]
fn a_weak_link_is_not_kept_alive_and_its_death_is_heard() {
    let (p, q) = (person("p"), person("q"));
    p.set_partner(q.downgrade());
    let (link, name) = (watch(&p, "partner", both()), watch(&p, "partner.name", both()));
    drop(q);
    link.heard(&["Setting null->null"]);
    name.heard(&["Setting q->null"]);
    p.set_partner(p.downgrade());
    let weak = p.downgrade();
    drop(p);
    assert_eq!(weak.upgrade(), None);
}

#[test]
fn string_and_typed_observers_run_in_the_order_they_were_added() {
    let (p, log) = (person("p"), Log::new());
    let (first, second) = (log.clone(), log.clone());
    let _a = p.add_observer_for_key_path("age", Options::NEW, move |p, _| first.push(("string", p.age())));
    let _b = p.observe(key_path!(Person.age), move |_, &age| second.push(("typed", age)));
    batch(|| {
        p.set_age(1);
        p.set_age(2);
    });
    assert_eq!(log.take(), [("string", 2), ("typed", 2)]);
}

#[derive(Observable, Default)]
#[observable(computed(is_hot: bool, distinct))]
struct Oven {
    #[observable(distinct)]
    degrees: f64,
    #[observable(manual)]
    runs: u32,
}

impl OvenRef {
    fn is_hot(&self) -> bool {
        self.degrees() > 50.0
    }
}

#[test]
fn distinct_and_manual_keys_keep_their_rules() {
    let oven = OvenRef::new(Oven::default());
    let [degrees, is_hot, runs] = ["degrees", "is_hot", "runs"].map(|key| watch(&oven, key, both()));
    for value in [20, 20, 90, 95] {
        oven.set_value_for_key_path("degrees", value).unwrap();
    }
    oven.set_value_for_key_path("runs", 1).unwrap();
    oven.changing(key_path!(Oven.runs), || oven.set_runs(2));
    degrees.heard(&["Setting 0->20", "Setting 20->90", "Setting 90->95"]);
    is_hot.heard(&["Setting false->true"]);
    runs.heard(&["Setting 1->2"]);
}
