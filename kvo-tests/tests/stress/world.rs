//! The objects that all threads share, and the observers that last a whole round.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::{panic, thread};

use crate::model::*;
use crate::probes::{self, Census, Planned, Probe};
use crate::timing::{self, Stopwatch, Witness};
use fastrand::Rng;
use kvo_core::prelude::*;

pub const ACCOUNTS: usize = 12;

pub struct World {
    pub census: Census,
    /// Each holds only later ones, so there is no strong cycle.
    pub accounts: Vec<AccountRef>,
    /// How often each account's count was incremented.
    pub increments: [AtomicU64; ACCOUNTS],
    /// How many planned panics reached a writer.
    pub caught: AtomicU64,
    pub stopwatch: Arc<Stopwatch>,
    pub witnesses: Vec<Witness>,
    /// Bound to the first account's note.
    display: AccountRef,
    probes: Vec<Probe>,
    observations: Vec<Observation>,
}

impl World {
    pub fn new(census: &Census, rng: &mut Rng) -> Self {
        LazyLock::force(&AUDITED);
        let mut accounts: Vec<_> = (1..ACCOUNTS).map(|_| AccountRef::counted(census)).collect();
        let account = Account { _census: Some(census.clone()), ..Account::default() };
        accounts.push(SavingsRef::new(Savings { account, rate: 1 }).upcast());
        for (account, twin) in accounts.iter().zip(&accounts[3..]) {
            account.set_twin(twin.downgrade());
        }

        let (display, mut probes) = (AccountRef::counted(census), Vec::new());
        let (note, level) = (key_path!(Account.note), key_path!(Account.level));
        let stopwatch = Arc::default();
        let mut observations = vec![
            timing::balance(census, &accounts[2], &stopwatch),
            bind(&accounts[0], note, &display, note),
            bind_two_way(&accounts[0], level, &accounts[1], level),
        ];
        // The other accounts gain and lose their only observers all the time.
        for pair in accounts[..4].windows(2) {
            observations.push(pair[0].observe(key_path!(Account.count), |_, count| {
                match count % 8 {
                    0 => panic::resume_unwind(Box::new(Planned)),
                    // With few cores, threads would otherwise seldom meet in the middle of a delivery.
                    4 => thread::yield_now(),
                    _ => {}
                }
            }));
            let (listener, both) = (pair[1].clone(), Options::OLD | Options::NEW);
            observations.push(pair[0].add_observer(key_path!(Account.count), both, move |_, change| {
                listener
                    .update_echo(|echo| *echo += change.new_value().unwrap() - change.old_value().unwrap());
            }));
            probes.push(probes::counter(census, &pair[0], Options::empty()));
            probes.push(probes::any(census, &pair[0], rng));
        }
        probes.push(probes::patches(census, &accounts[ACCOUNTS - 3]));
        let witnesses = [0, 0, 1, 2, 3].map(|index| Witness::new(census, &accounts, index, rng)).into();
        let (increments, caught) = Default::default();
        Self {
            census: census.clone(),
            accounts,
            increments,
            caught,
            stopwatch,
            witnesses,
            display,
            probes,
            observations,
        }
    }

    /// To be called once every worker has gone.
    pub fn check(self) {
        let Self { accounts, increments, caught, witnesses, display, probes, observations, .. } = self;
        for (account, increments) in accounts.iter().zip(increments) {
            assert_eq!(account.count(), increments.into_inner(), "an increment was lost");
        }
        accounts[..4].windows(2).for_each(|pair| assert_eq!(pair[1].echo(), pair[0].count(), "echo"));
        assert_eq!(display.note(), accounts[0].note(), "one-way binding");
        assert_eq!(accounts[0].level(), accounts[1].level(), "two-way binding");
        let thrown: u64 = accounts[..3].iter().map(|account| account.count() / 8).sum();
        assert!((1..=thrown).contains(&caught.load(Relaxed)), "{caught:?} of {thrown} panics were caught");
        probes.iter().for_each(Probe::check);
        drop((probes, witnesses, observations));
        for account in &accounts {
            assert!(!account.isa().is_notifying(), "observers remain: {:?}", account.observers());
        }
    }
}
