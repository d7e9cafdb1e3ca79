//! Running a scenario under seeded schedules, and the objects that the scenarios share.

use kvo_core::prelude::*;
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, current, thread};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Observable, Clone, Default)]
#[observable(computed(sum: u32))]
pub struct Pair {
    pub x: u32,
    pub y: u32,
    #[observable(distinct)]
    pub level: u32,
}

impl PairRef {
    pub fn sum(&self) -> u32 {
        self.x() + self.y()
    }
}

#[derive(Observable)]
pub struct Root {
    pub pair: PairRef,
    pub weak: WeakRef<PairRef>,
    pub count: u32,
}

pub fn pair(x: u32) -> PairRef {
    PairRef::new(Pair { x, ..Pair::default() })
}

pub fn root(pair: &PairRef) -> RootRef {
    RootRef::new(Root { pair: pair.clone(), weak: WeakRef::default(), count: 0 })
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a setting is a number"))
}

/// Runs `scenario` under random schedules, and under ones with a few preemptions.
fn explore(scenario: impl Fn() + Clone + Send + Sync + 'static) {
    let (seed, schedules) = (setting("KVO_SEED", 1), setting("KVO_SCHEDULES", 1_000) as usize);
    let mut config = Config::new();
    config.stack_size = 1 << 20;
    config.silence_warnings = true;
    Runner::new(RandomScheduler::new_from_seed(seed, schedules), config.clone()).run(scenario.clone());
    Runner::new(PctScheduler::new_from_seed(seed, 3, schedules), config).run(scenario);
}

/// Checks that every schedule has one of these outcomes and, where there is a choice, that the race goes both ways.
pub fn outcomes(
    allowed: &'static [&'static str],
    scenario: impl Fn() -> String + Clone + Send + Sync + 'static,
) {
    let seen = Arc::new(Mutex::new(BTreeSet::new()));
    let record = seen.clone();
    explore(move || {
        let outcome = scenario();
        assert!(allowed.contains(&&*outcome), "unexpected outcome {outcome:?}");
        record.lock().unwrap().insert(outcome);
    });
    let seen = seen.lock().unwrap();
    assert!(seen.len() >= allowed.len().min(2), "every schedule ended in {seen:?}");
}

/// Lets the scheduler decide that a second has passed, in this thread and those that it starts.
pub fn allow_stalls() {
    current::set_label_for_task(current::me(), Duration::from_secs(1));
}

/// Runs each closure on a thread of its own.
pub fn race(racers: &[&(dyn Fn() + Sync)]) {
    thread::scope(|scope| racers.iter().for_each(|racer| _ = scope.spawn(racer)));
}

/// One observer's calls, each of which may be preempted.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, event: impl ToString) {
        let before = self.events().len();
        thread::sleep(Duration::ZERO);
        let mut events = self.0.lock().unwrap();
        let overlap = if events.len() == before { "" } else { "overlapping " };
        events.push(format!("{overlap}{}", event.to_string()));
    }

    /// An observer that logs `old>new`, `=new` for the initial value, and `old?` for a prior notice.
    pub fn changes<H>(&self) -> impl FnMut(&H, &Change<'_, u32>) + use<H> {
        let log = self.clone();
        move |_, change| {
            let [old, new] = [change.old_value(), change.new_value()]
                .map(|value| value.map_or("_".into(), u32::to_string));
            log.push(match (change.is_initial(), change.is_prior()) {
                (true, _) => format!("={new}"),
                (_, true) => format!("{old}?"),
                _ => format!("{old}>{new}"),
            });
        }
    }

    pub fn events(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    pub fn text(&self) -> String {
        self.events().join(" ")
    }

    /// Whether every observer that wrote here has been dropped.
    pub fn is_released(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

pub fn both() -> Options {
    Options::OLD | Options::NEW
}

/// Logs the changes of `x`, with both values, for as long as the object lives.
pub fn watch_x(pair: &PairRef, more: Options) -> Log {
    let log = Log::default();
    pair.add_observer(key_path!(Pair.x), both() | more, log.changes()).detach();
    log
}
