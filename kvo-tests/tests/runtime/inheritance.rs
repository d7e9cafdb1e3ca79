use crate::watch;
use kvo_core::prelude::*;
use kvo_tests::Log;

#[derive(Observable, Clone, Default)]
#[observable(computed(label: String))]
struct Being {
    name: String,
    #[observable(validate = plausible)]
    age: u32,
    tags: Vec<u8>,
}

fn plausible(_: &Being, age: &u32) -> Result<(), &'static str> {
    if *age < 200 { Ok(()) } else { Err("too old") }
}

impl BeingRef {
    fn label(&self) -> String {
        format!("{} ({})", self.name(), self.age())
    }
}

#[derive(Observable, Clone, Default)]
#[repr(C)]
struct Pupil {
    school: String,
    #[observable(superclass)]
    being: Being,
}

#[derive(Observable, Clone, Default)]
#[repr(C, align(64))]
struct Scholar {
    thesis: u8,
    #[observable(superclass)]
    pupil: Pupil,
}

#[derive(Observable)]
struct Desk {
    owner: BeingRef,
}

fn scholar() -> ScholarRef {
    ScholarRef::new(Scholar::default())
}

#[test]
fn inherited_accessors_paths_and_strings_reach_one_field() -> Result<(), Error> {
    let ada = scholar();
    let (_watch, ages) = watch(&ada, key_path!(Scholar.age));
    ada.set_age(1)?;
    ada.set(key_path!(Being.age), 2)?;
    ada.set(key_path!(Pupil.age), 3)?;
    ada.set_value_for_key_path("age", 4)?;
    ada.update(|scholar| scholar.pupil.being.age = 5)?;
    ada.upcast::<BeingRef>().update(|being| being.age = 6)?;
    assert_eq!(ages.take(), [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6)]);
    assert_eq!(ada.value_for_key_path("label")?, " (6)".into());
    assert_eq!(ada.class().keys(), ["name", "age", "tags", "label", "school", "thesis"]);
    Ok(())
}

#[test]
fn inherited_computed_keys_and_collections_notify() {
    let ada = scholar();
    let (_labels, labels) = watch(&ada, key_path!(Scholar.label));
    let (_tags, tags) = watch(&ada, key_path!(Scholar.tags));
    ada.set_name("Ada".into());
    ada.tags_mut().push(7);
    assert_eq!(labels.take(), [(" (0)".into(), "Ada (0)".into())]);
    assert_eq!(tags.take(), [(vec![], vec![7])]);
}

#[test]
fn an_inherited_validator_guards_construction_and_writes() {
    let ancient = Pupil { being: Being { age: 900, ..Being::default() }, ..Pupil::default() };
    let refusal = PupilRef::try_new(ancient.clone()).unwrap_err();
    assert_eq!(refusal.to_string(), "Being.age: invalid value: too old");
    let pupil = PupilRef::new(Pupil::default());
    assert!(pupil.assign(ancient).is_err() && pupil.set_age(900).is_err());
    assert_eq!(pupil.age(), 0);
}

#[test]
fn a_subclass_serves_as_its_base_on_a_path() {
    let ada = scholar();
    let desk = DeskRef::new(Desk { owner: BeingRef::new(Being::default()) });
    let (_watch, ages) = watch(&desk, key_path!(Desk.owner.age));
    ada.set_age(1).unwrap();
    desk.set_owner(ada.upcast());
    ada.set_age(2).unwrap();
    assert_eq!(ages.take(), [(0, 1), (1, 2)]);
    assert_eq!(ada.isa().name(), "KVONotifying_Scholar");
}

#[test]
fn assigning_through_the_base_keeps_the_subclass_fields() {
    let ada = scholar();
    ada.set_thesis(9);
    ada.upcast::<BeingRef>().assign(Being { age: 3, ..Being::default() }).unwrap();
    assert_eq!((ada.thesis(), ada.age()), (9, 3));
}

#[test]
fn a_downcast_is_checked() {
    let pupil = PupilRef::new(Pupil::default());
    let being: BeingRef = pupil.upcast();
    assert_eq!(being.downcast::<PupilRef>(), Some(pupil));
    assert_eq!((being.downcast::<ScholarRef>(), being.downcast::<DeskRef>()), (None, None));
    let kinds = [Class::root(), Class::of::<Being>(), Class::of::<Pupil>(), Class::of::<Scholar>()];
    assert_eq!(kinds.map(|class| being.is_kind_of(class)), [true, true, true, false]);
}

#[test]
fn the_last_base_handle_drops_the_whole_struct() {
    #[derive(Observable)]
    struct Owner {
        #[observable(superclass)]
        being: Being,
        token: std::sync::Arc<()>,
    }
    let token = std::sync::Arc::new(());
    let being: BeingRef = OwnerRef::new(Owner { being: Being::default(), token: token.clone() }).upcast();
    let weak = being.downgrade();
    assert_eq!(std::sync::Arc::strong_count(&token), 2);
    drop(being);
    assert_eq!((std::sync::Arc::strong_count(&token), weak.upgrade()), (1, None));
}

#[derive(Observable, Default)]
#[observable(override_set(age = |_, age, next| next(age + 1)))]
struct Boaster {
    #[observable(superclass)]
    being: Being,
}

#[test]
fn an_overriding_setter_notifies_once_from_the_real_class() {
    let being: BeingRef = BoasterRef::new(Boaster::default()).upcast();
    let (_watch, ages) = watch(&being, key_path!(Being.age));
    being.set_age(1).unwrap();
    assert_eq!(ages.take(), [(0, 2)]);
    assert_eq!(being.isa().superclass(), Some(Class::of::<Boaster>()));
    assert_eq!(Class::of::<Boaster>().method_names(), ["set_age"]);
    assert!(being.set_age(199).is_err());
}

#[test]
fn overrides_run_from_the_most_derived_and_leave_the_base_alone() {
    #[derive(Observable, Default)]
    #[observable(override_set(age = |_, age, next| next(age * 10)))]
    struct Liar {
        #[observable(superclass)]
        boaster: Boaster,
    }
    let (liar, being) = (LiarRef::new(Liar::default()), BeingRef::new(Being::default()));
    liar.set_age(2).unwrap();
    being.set_age(2).unwrap();
    assert_eq!((liar.age(), being.age()), (21, 2));
}

#[test]
fn local_and_generic_structs_inherit() {
    #[derive(Observable)]
    #[observable(local)]
    struct Holder<T> {
        held: T,
    }
    #[derive(Observable)]
    #[observable(local)]
    struct Labelled<T> {
        label: u8,
        #[observable(superclass)]
        holder: Holder<T>,
    }
    let (object, log) = (LabelledRef::new(Labelled { label: 1, holder: Holder { held: 'a' } }), Log::new());
    let heard = log.clone();
    let _watch =
        object.observe(key_path!(Holder<char>.held), move |this, held| heard.push((this.label(), *held)));
    object.set_held('b');
    assert_eq!(log.take(), [(1, 'b')]);
    assert_eq!(object.class().superclass(), Some(Class::of::<Holder<char>>()));
}

#[test]
fn inherited_fields_have_their_real_offsets() {
    let class = Class::of::<Scholar>();
    let offsets: Vec<_> = class.fields().iter().map(|(name, field)| (*name, field.offset)).collect();
    let expected = [
        ("name", std::mem::offset_of!(Scholar, pupil.being.name)),
        ("age", std::mem::offset_of!(Scholar, pupil.being.age)),
        ("tags", std::mem::offset_of!(Scholar, pupil.being.tags)),
        ("school", std::mem::offset_of!(Scholar, pupil.school)),
        ("thesis", 0),
    ];
    assert_eq!(offsets, expected);
    assert_eq!(class.instance_size(), class.struct_offset() + size_of::<Scholar>());
    assert_eq!(scholar().read(|scholar| std::ptr::from_ref(scholar).addr() % 64), 0);
}
