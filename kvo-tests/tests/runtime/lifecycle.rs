use crate::race;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::panic::catch_unwind;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Barrier, LazyLock};
use std::time::Duration;
use std::{env, thread};

static LOADS: LazyLock<Log<&str>> = LazyLock::new(Log::new);

#[derive(Observable, Default)]
#[observable(load = Self::load)]
struct Acorn {
    #[observable(superclass)]
    seed: Seed,
}

impl Acorn {
    fn load() {
        SeedRef::new(Seed::default());
        // Gives the other threads the time to overtake, if they could.
        thread::sleep(Duration::from_millis(20));
        LOADS.push("subclass");
    }
}

#[derive(Observable, Default)]
#[observable(load = || LOADS.push("superclass"))]
struct Seed {
    size: u8,
}

category!(
    Category::new("Growing", Class::of::<Seed>())
        .method("grow", |_: &SeedRef| 1)
        .load(|| LOADS.push("category"))
);
category!(Category::new("Thriving", Class::of::<Seed>()).method("grow", |_: &SeedRef| 2));

/// Only a process of its own lets a test be the runtime's first user.
#[test]
fn load_runs_once_at_first_use_and_racing_threads_wait_for_it() {
    if env::var_os("KVO_FIRST_USE").is_none() {
        let name = "lifecycle::load_runs_once_at_first_use_and_racing_threads_wait_for_it";
        let mut alone = Command::new(env::current_exe().unwrap());
        let output = alone.args(["--exact", name]).env("KVO_FIRST_USE", "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    assert_eq!(LOADS.take(), [""; 0]);
    race(4, |thread| {
        thread::sleep(Duration::from_millis(3 * thread as u64));
        let seed = SeedRef::new(Seed::default());
        LOADS.push("made");
        assert_eq!(seed.call("grow", &[]).unwrap(), 2.into());
    });
    assert_eq!(LOADS.take(), ["superclass", "subclass", "category", "made", "made", "made", "made"]);
}

#[test]
fn initialize_runs_once_before_the_first_instance_and_the_superclass_first() {
    static LOG: LazyLock<Log<&str>> = LazyLock::new(Log::new);
    #[derive(Observable, Default)]
    #[observable(initialize = || LOG.push("base"))]
    struct Base {
        #[observable(validate = accept)]
        x: u8,
    }
    fn accept(_: &Base, _: &u8) -> Result<(), Error> {
        LOG.push("validate");
        Ok(())
    }
    #[derive(Observable, Default)]
    struct Middle {
        #[observable(superclass)]
        base: Base,
    }
    #[derive(Observable, Default)]
    #[observable(initialize = || LOG.push("leaf"))]
    struct Leaf {
        #[observable(superclass)]
        middle: Middle,
    }
    assert_eq!(Class::named("Leaf"), Some(Class::of::<Leaf>()));
    assert_eq!(LOG.take(), [""; 0]);
    LeafRef::new(Leaf::default());
    assert_eq!(LOG.take(), ["base", "leaf", "validate"]);
    let _more = (LeafRef::new(Leaf::default()), BaseRef::new(Base::default()));
    assert_eq!(LOG.take(), ["validate", "validate"]);
}

#[test]
fn initialize_runs_for_each_instantiation_and_before_a_class_method() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    #[derive(Observable)]
    #[observable(initialize = || _ = RUNS.fetch_add(1, SeqCst))]
    struct Pot<T> {
        held: T,
    }
    let _pots = (PotRef::new(Pot { held: 1 }), PotRef::new(Pot { held: 2 }));
    let runs =
        Category::new("Runs", Class::of::<Pot<char>>()).class_method("runs", |_: &Class| RUNS.load(SeqCst));
    runs.attach().unwrap();
    assert_eq!(Class::of::<Pot<char>>().call("runs", &[]).unwrap(), 2.into());
}

#[test]
fn racing_threads_wait_for_an_initialize_that_makes_instances() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    #[derive(Observable, Default)]
    #[observable(initialize = prepare)]
    struct Slow {
        x: u8,
    }
    #[derive(Observable, Default)]
    struct Slower {
        #[observable(superclass)]
        slow: Slow,
    }
    fn prepare() {
        let _made = (SlowRef::new(Slow::default()), SlowerRef::new(Slower::default()));
        thread::sleep(Duration::from_millis(30));
        RUNS.fetch_add(1, SeqCst);
    }
    let seen = race(4, |thread| {
        thread::sleep(Duration::from_millis(3 * thread as u64));
        SlowerRef::new(Slower::default());
        RUNS.load(SeqCst)
    });
    assert_eq!(seen, [1; 4]);
}

#[test]
fn initializers_that_need_each_other_on_two_threads_do_not_hang() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    static RUNS: AtomicU32 = AtomicU32::new(0);
    #[derive(Observable)]
    #[observable(initialize = || meet(egg))]
    struct Hen {}
    #[derive(Observable)]
    #[observable(initialize = || meet(hen))]
    struct Egg {}
    fn hen() {
        HenRef::new(Hen {});
    }
    fn egg() {
        EggRef::new(Egg {});
    }
    fn meet(make: fn()) {
        BOTH_INSIDE.wait();
        make();
        RUNS.fetch_add(1, SeqCst);
    }
    race(2, |thread| [hen, egg][thread]());
    assert_eq!(RUNS.load(SeqCst), 2);
}

#[test]
fn an_initialize_that_panics_is_tried_again() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    #[derive(Observable)]
    #[observable(initialize = || assert!(RUNS.fetch_add(1, SeqCst) > 0))]
    struct Shaky {}
    let attempts = [(); 3].map(|()| catch_unwind(|| drop(ShakyRef::new(Shaky {}))).is_ok());
    assert_eq!((attempts, RUNS.load(SeqCst)), ([false, true, true], 2));
}
