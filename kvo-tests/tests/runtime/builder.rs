use crate::{race, watch};
use kvo_core::prelude::*;
use kvo_tests::Log;

#[derive(Observable, Default)]
struct Robot {
    charge: u32,
    #[observable(manual)]
    mood: u8,
}

#[derive(Observable, Default)]
struct Android {
    #[observable(superclass)]
    robot: Robot,
}

fn robot() -> RobotRef {
    RobotRef::new(Robot::default())
}

fn subclass(name: &str) -> ClassBuilder {
    ClassBuilder::new(name, Class::of::<Robot>())
}

#[test]
fn a_call_searches_the_superclasses_and_an_override_reaches_the_original() -> Result<(), Error> {
    let adder = subclass("Adder")
        .method("add", |this: &RobotRef, a: u32, b: Option<u32>| this.charge() + a + b.unwrap_or(0))
        .method("describe", |this: &AnyObject| format!("a {}", this.class()))
        .register()?;
    let original = adder.method("describe").unwrap();
    let polite = ClassBuilder::new("PoliteAdder", adder)
        .method("describe", |this: &AnyObject| {
            Ok(format!("{}, if you please", original.call(this, &[])?.to::<String>()?))
        })
        .register()?;
    let robot = robot();
    assert!(!robot.responds_to("add"));
    robot.set_class(polite)?;
    robot.set_charge(1);
    assert_eq!(robot.call("add", &[2.into(), Value::Null])?, 3.into());
    assert_eq!(robot.call("describe", &[])?, "a PoliteAdder, if you please".into());
    assert_eq!((adder.method_names(), polite.method_names()), (vec!["add", "describe"], vec!["describe"]));
    assert_eq!((Class::named("PoliteAdder"), polite.instance_size()), (Some(polite), adder.instance_size()));
    let error = robot.call("add", &[(-1).into(), 1.into()]).unwrap_err();
    assert_eq!(error.to_string(), "PoliteAdder.add: u32 cannot hold -1 exactly");
    Ok(())
}

#[test]
fn class_methods_are_inherited_through_the_metaclasses() -> Result<(), Error> {
    let factory = subclass("Factory")
        .class_method("make", |class: &'static Class, charge: u32| {
            let robot = RobotRef::new(Robot { charge, mood: 0 });
            robot.set_class(class).map(|()| robot)
        })
        .register()?;
    let branch = ClassBuilder::new("Branch", factory).register()?;
    let made: RobotRef = branch.call("make", &[5.into()])?.to()?;
    assert_eq!((made.class(), made.charge()), (branch, 5));
    assert_eq!((factory.isa().method_names(), factory.method_names()), (vec!["make"], vec![]));
    assert!(!made.responds_to("make"));
    assert!(matches!(branch.call("charge", &[]).unwrap_err().kind(), ErrorKind::UnknownSelector));
    Ok(())
}

#[test]
fn a_name_in_use_is_refused() {
    #[derive(Observable)]
    struct Unused {
        x: u8,
    }
    let first = subclass("Taken").register().unwrap();
    for name in ["Taken", "Unused", "Object"] {
        assert_eq!(
            subclass(name).register().unwrap_err().to_string(),
            format!("the name `{name}` is already in use")
        );
    }
    for name in ["", "a::b", "1st", "two words"] {
        assert!(matches!(subclass(name).register().unwrap_err().kind(), ErrorKind::InvalidName(_)));
    }
    assert_eq!(Class::named("Taken"), Some(first));
}

#[test]
fn one_of_the_threads_that_race_for_a_name_gets_it() {
    let winners: Vec<_> = race(8, |_| subclass("Contested").register().ok()).into_iter().flatten().collect();
    assert_eq!(winners, [Class::named("Contested").unwrap()]);
}

#[test]
fn members_of_another_class_are_refused_and_leave_the_name_free() {
    let attempts = [
        subclass("Misfit").method("walk", |_: &AndroidRef| ()),
        subclass("Misfit").override_set(key_path!(Android.charge), |_, _, _| {}),
        ClassBuilder::new("Misfit", Class::of::<Robot>().isa()),
    ];
    for attempt in attempts {
        assert!(matches!(attempt.register().unwrap_err().kind(), ErrorKind::WrongClass { .. }));
    }
    assert_eq!(Class::named("Misfit"), None);
}

#[test]
fn an_object_cannot_move_to_a_class_with_other_fields() {
    let (robot, android) = (robot(), AndroidRef::new(Android::default()));
    for class in [Class::of::<Android>(), Class::root(), Class::of::<Robot>().isa()] {
        assert!(matches!(robot.set_class(class).unwrap_err().kind(), ErrorKind::WrongClass { .. }));
    }
    assert!(android.set_class(Class::of::<Robot>()).is_err());
    assert_eq!((robot.class().name(), android.class().name()), ("Robot", "Android"));
}

#[test]
fn an_observed_object_keeps_its_observers_as_it_moves() -> Result<(), Error> {
    let frugal = subclass("Frugal")
        .override_set(key_path!(Robot.charge), |_, charge, next| next(charge / 2))
        .register()?;
    let robot = robot();
    let (charge_watch, charges) = watch(&robot, key_path!(Robot.charge));
    let (mood_watch, moods) = watch(&robot, key_path!(Robot.mood));
    robot.set_class(frugal)?;
    assert_eq!((robot.class(), robot.isa().name()), (frugal, "KVONotifying_Frugal"));
    assert_eq!(robot.isa().method_names(), ["class", "dealloc", "is_kvo", "set_charge"]);
    robot.set_charge(10);
    robot.changing(key_path!(Robot.mood), || robot.set_mood(1));
    robot.set_class(Class::of::<Robot>())?;
    robot.set_charge(10);
    robot.set_class(frugal)?;
    drop((charge_watch, mood_watch));
    assert_eq!((charges.take(), moods.take()), (vec![(0, 5), (5, 10)], vec![(0, 1)]));
    assert_eq!(robot.isa(), frugal);
    Ok(())
}

#[test]
fn a_notifying_class_stands_for_its_superclass() -> Result<(), Error> {
    let (observed, plain) = (robot(), robot());
    let _watch = watch(&observed, key_path!(Robot.charge));
    plain.set_class(observed.isa())?;
    assert_eq!(plain.isa(), Class::of::<Robot>());
    assert_eq!(ClassBuilder::new("Heir", observed.isa()).register()?.superclass(), Some(plain.isa()));
    Ok(())
}

#[test]
fn a_prior_observer_can_move_its_object() {
    let (moved, robot, log) = (subclass("Moved").register().unwrap(), robot(), Log::new());
    let heard = log.clone();
    let _watch = robot.add_observer(key_path!(Robot.charge), Options::PRIOR, move |robot, change| {
        robot.set_class(moved).unwrap();
        heard.push((change.is_prior(), robot.charge()));
    });
    robot.set_charge(1);
    assert_eq!(log.take(), [(true, 0), (false, 1)]);
}

#[test]
fn a_generic_key_still_gives_values_after_a_move() {
    #[derive(Clone, Debug, PartialEq)]
    struct Cargo(u8);
    #[derive(Observable)]
    struct Crate<T> {
        cargo: T,
    }
    let object = CrateRef::new(Crate { cargo: Cargo(0) });
    let (_watch, log) = watch(&object, key_path!(Crate<Cargo>.cargo));
    object.set_class(ClassBuilder::new("SealedCrate", object.class()).register().unwrap()).unwrap();
    object.set_cargo(Cargo(1));
    assert_eq!(log.take(), [(Cargo(0), Cargo(1))]);
}

#[test]
fn no_write_is_lost_while_another_thread_moves_the_object() {
    let classes: Vec<_> = (0..200).map(|n| subclass(&format!("Stop{n}")).register().unwrap()).collect();
    let robot = robot();
    let (_watch, log) = watch(&robot, key_path!(Robot.charge));
    race(2, |thread| match thread {
        0 => (1..=2000).for_each(|charge| robot.set_charge(charge)),
        _ => classes.iter().for_each(|class| robot.set_class(class).unwrap()),
    });
    assert_eq!(log.take(), Vec::from_iter((0..2000).map(|charge| (charge, charge + 1))));
}
