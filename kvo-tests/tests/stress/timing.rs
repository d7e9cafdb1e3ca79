//! Checks of when notifications come: before the write returns, and once for all of a computed key's inputs.
//!
//! Neither is promised once a delivery has stalled for a second, which on a busy machine can happen at any time.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::THREADS;
use crate::model::*;
use crate::probes::{Census, Seen};
use fastrand::Rng;
use kvo_core::prelude::*;
use kvo_tests::OnDrop;

/// Tells whether a delivery may have stalled in this round.
///
/// A stall begins with a writer that has waited for a second, and its operation has then taken at least as long.
#[derive(Default)]
pub struct Stopwatch {
    /// When each thread began the operation that it is in.
    began: [Mutex<Option<Instant>>; THREADS],
    /// An operation that has ended was slow.
    was_slow: AtomicBool,
}

impl Stopwatch {
    const SLOW: Duration = Duration::from_millis(900);

    pub fn time<R>(&self, thread: usize, operation: impl FnOnce() -> R) -> R {
        *self.began[thread].lock().unwrap() = Some(Instant::now());
        let _stop = OnDrop(|| {
            // Under the lock, so that a slow operation always shows in one place or the other.
            let mut began = self.began[thread].lock().unwrap();
            self.was_slow.fetch_or(Self::is_slow(began.take()), SeqCst);
        });
        operation()
    }

    pub fn may_have_stalled(&self) -> bool {
        self.began.iter().any(|began| Self::is_slow(*began.lock().unwrap())) || self.was_slow.load(SeqCst)
    }

    fn is_slow(began: Option<Instant>) -> bool {
        began.is_some_and(|began| began.elapsed() >= Self::SLOW)
    }
}

/// Follows one account's count, by one of the ways in which a change can travel.
pub struct Witness {
    pub account: usize,
    way: &'static str,
    count: Seen<Option<u64>>,
    _observation: Observation,
    _holder: AccountRef,
}

impl Witness {
    const RELAYED: &str = "observer of an observer's write";

    pub fn new(census: &Census, accounts: &[AccountRef], index: usize, rng: &mut Rng) -> Self {
        let (account, holder) = (accounts[index].clone(), AccountRef::counted(census));
        let count = Seen::new(census, None);
        let heard = count.clone();
        let hear = move |count: Option<u64>| heard.hear(|last| *last = count);
        let (now, own) = (Options::INITIAL | Options::NEW, key_path!(Account.count));
        holder.set_next(Some(account.clone()));
        let (way, observation) = match rng.u8(..6) {
            0 => ("key", account.add_observer(own, now, move |_, change| hear(change.new_value().copied()))),
            1 => {
                let observer = move |_: &_, change: &Change<'_, u64>| hear(change.new_value().map(|n| n / 2));
                ("computed key", account.add_observer(key_path!(Account.doubled), now, observer))
            }
            2 => {
                let observer =
                    move |_: &_, change: &Change<'_, Option<u64>>| hear(*change.new_value().unwrap());
                ("path", holder.add_observer(key_path!(Account.next.count), now, observer))
            }
            3 => {
                let observer =
                    move |_: &_, change: &Change<'_, Value>| hear(change.new_value().unwrap().to().ok());
                ("string path", holder.add_observer_for_key_path("next.count", now, observer).unwrap())
            }
            4 => ("effect", effect(move || hear(Some(account.count())))),
            _ => (Self::RELAYED, {
                let relay = holder.downgrade();
                holder.observe(key_path!(Account.echo), move |_, echo| hear(Some(*echo))).detach();
                account.add_observer(own, now, move |_, change| {
                    relay.upgrade().inspect(|relay| relay.set_echo(*change.new_value().unwrap()));
                })
            }),
        };
        Self { account: index, way, count, _observation: observation, _holder: holder }
    }

    /// To be called when the write that reached `count` has returned.
    pub fn check(&self, count: u64, stopwatch: &Stopwatch) {
        let heard = self.count.get();
        assert!(
            heard >= Some(count) || stopwatch.may_have_stalled(),
            "a write of {count} returned when the {} had heard {heard:?}",
            self.way
        );
    }
}

/// A computed key and an effect over two shared accounts, whose inputs only one thread writes.
///
/// The others keep both accounts busy, but cannot cause or merge a notification. So each write must give exactly one.
pub struct Diamond {
    account: AccountRef,
    heard: [Seen<Vec<(u64, u64)>>; 2],
    _observations: [Observation; 2],
}

impl Diamond {
    pub fn new(census: &Census, account: &AccountRef) -> Self {
        let heard = [(); 2].map(|()| Seen::new(census, Vec::new()));
        let ([by_key, by_effect], subject) = (heard.clone(), account.clone());
        let observations = [
            account.observe(key_path!(Account.sides), move |_, sides| by_key.hear(|log| log.push(*sides))),
            effect(move || by_effect.hear(|log| log.push(subject.sides()))),
        ];
        Self { account: account.clone(), heard, _observations: observations }
    }

    pub fn write(&self, rng: &mut Rng, stopwatch: &Stopwatch) {
        let (account, twin) = (&self.account, self.account.twin().upgrade().unwrap());
        let before = self.heard.each_ref().map(|heard| heard.get().len());
        let (left, right) = (|| account.update_left(|n| *n += 1), || twin.update_right(|n| *n += 1));
        match rng.u8(..5) {
            0 => left(),
            1 => right(),
            2 => _ = batch(|| (left(), right())),
            3 => _ = batch(|| (right(), left(), right())),
            _ => batch(|| (right(), account.update(|account| account.left += 1))).1.unwrap(),
        }
        for ((heard, before), name) in self.heard.iter().zip(before).zip(["computed key", "effect"]) {
            let (heard, sides) = (&heard.get()[before..], account.sides());
            assert!(
                heard == [sides] || stopwatch.may_have_stalled(),
                "the {name} heard {heard:?} for {sides:?}"
            );
        }
    }
}

/// Checks that a computed key never shows half of another thread's atomic write.
pub fn balance(census: &Census, account: &AccountRef, stopwatch: &Arc<Stopwatch>) -> Observation {
    let (seen, stopwatch) = (Seen::new(census, ()), stopwatch.clone());
    account.add_observer(key_path!(Account.balance), Options::INITIAL | Options::NEW, move |_, change| {
        seen.hear(|()| assert!(change.new_value() == Some(&0) || stopwatch.may_have_stalled(), "{change:?}"));
    })
}
