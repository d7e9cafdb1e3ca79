//! What one thread does.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use crate::model::*;
use crate::probes::{self, Planned, Probe};
use crate::timing::{Diamond, Witness};
use crate::world::{ACCOUNTS, World};
use fastrand::Rng;
use futures_lite::StreamExt;
use futures_lite::future::{block_on, poll_once};
use kvo_core::Values;
use kvo_core::prelude::*;
use serde_json::json;

pub struct Worker<'a> {
    world: &'a World,
    thread: usize,
    rng: Rng,
    probe: Option<Probe>,
    witness: Option<Witness>,
    diamond: Option<Diamond>,
    /// The counts that the present operation has reached, each with its account.
    reached: Vec<(usize, u64)>,
    hook: Option<Hook>,
    /// Other threads reach it only through weak links, so any of them may be the one to drop it.
    guest: AccountRef,
    pane: PaneRef,
    /// What the pane's observer, which runs only on this thread, heard last.
    shown: Rc<Cell<u64>>,
    stream: Option<Stream>,
}

struct Stream {
    account: AccountRef,
    counts: Values<u64>,
    last: Option<u64>,
}

impl Stream {
    fn poll(&mut self) {
        if let Some(count) = block_on(poll_once(self.counts.next())) {
            assert!(self.last < count, "a stream went back or repeated itself");
            self.last = count;
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(world: &'a World, thread: usize, rng: Rng) -> Self {
        let (guest, shown) = (AccountRef::counted(&world.census), Rc::new(Cell::new(0)));
        let pane = PaneRef::new(Pane { title: "".into(), account: guest.clone() });
        let (label, census) = (shown.clone(), world.census.clone());
        pane.observe(key_path!(Pane.account.count), move |pane, count| {
            let _counted = &census;
            label.set(*count);
            pane.set_title(count.to_string().into());
        })
        .detach();
        let (probe, witness, diamond, reached, hook, stream) = Default::default();
        Self { world, thread, rng, probe, witness, diamond, reached, hook, guest, pane, shown, stream }
    }

    pub fn step(&mut self) {
        let World { stopwatch, caught, .. } = self.world;
        let outcome = stopwatch.time(self.thread, || catch_unwind(AssertUnwindSafe(|| self.operate())));
        // The panic hook counts any other panic.
        if outcome.is_err_and(|payload| payload.is::<Planned>()) {
            caught.fetch_add(1, Relaxed);
        }
        _ = catch_unwind(AssertUnwindSafe(|| self.check_delivery()));
    }

    /// Checks that the operation's increments have been heard, whether it returned or an observer's panic ended it.
    fn check_delivery(&mut self) {
        for (index, count) in self.reached.drain(..) {
            let witnesses = self.world.witnesses.iter().chain(&self.witness);
            for witness in witnesses.filter(|witness| witness.account == index) {
                witness.check(count, &self.world.stopwatch);
            }
        }
    }

    /// To be called once every thread has stopped writing.
    pub fn check(&mut self) {
        run_pending();
        assert_eq!(self.shown.get(), self.pane.account().count(), "local observer");
        self.probe.iter().for_each(Probe::check);
        if let Some(stream) = &mut self.stream {
            stream.poll();
            assert_eq!(stream.last, Some(stream.account.count()), "stream");
        }
    }

    fn operate(&mut self) {
        let index = self.rng.usize(..ACCOUNTS);
        match self.rng.u8(..100) {
            0..30 => self.read(&self.world.accounts[index]),
            30..35 => self.write(self.witness.as_ref().map_or(index, |witness| witness.account)),
            35..38 => {
                self.diamond.iter().for_each(|diamond| diamond.write(&mut self.rng, &self.world.stopwatch))
            }
            38..40 => self.replace_timed_observers(index),
            40..90 => self.write(index),
            90..92 => {
                batch(|| [index, index, ACCOUNTS - 1 - index].into_iter().for_each(|index| self.write(index)))
            }
            92..95 => self.rewire(index),
            _ => self.rearrange(&self.world.accounts[index]),
        }
    }

    fn read(&mut self, account: &AccountRef) {
        match self.rng.u8(..8) {
            0 => _ = run_pending(),
            1 => self.stream.iter_mut().for_each(Stream::poll),
            2 => assert!(account.count() <= account.value_for_key_path("count").unwrap().to().unwrap()),
            3 => assert!(account.get(key_path!(Account.next.level)) < Some(100)),
            4 => assert!(account.get(key_path!(Account.guest.mode)) < Some(3)),
            _ => account.read(|account| assert_eq!(account.credit + account.debit, 0, "a torn update")),
        }
    }

    fn write(&mut self, index: usize) {
        let (account, number) = (&self.world.accounts[index], self.rng.u8(..));
        let way = self.rng.u8(..32);
        let mut increment = |count: &mut u64| {
            *count += 1;
            self.reached.push((index, *count));
            self.world.increments[index].fetch_add(1, Relaxed);
        };
        match way {
            0 => account
                .update(|account| {
                    increment(&mut account.count);
                    (account.credit, account.debit) = (number.into(), -i64::from(number));
                })
                .unwrap(),
            1 => account.set_values_for_keys([("credit", 7), ("debit", -7)]).unwrap(),
            2..5 => assert_eq!(account.set_level(number).is_ok(), number < 100),
            5..9 => account.set_mode(number % 3),
            9..12 => account.set_note(number.to_string()),
            12 => account.set_value_for_key_path("note", "by string").unwrap(),
            13 => account.changing(key_path!(Account.stamp), || account.set_stamp(number.into())),
            14 | 15 => account.tags_mut().push(number.into()),
            16 => account.tags_mut().retain(|tag| *tag % 2 == u64::from(number % 2) && *tag > 128),
            17 => _ = account.tags_mut().pop(),
            18 => account.set_associated(&BADGE, number.into()),
            19 => self.guest.set_mode(number % 3),
            _ => account.update_count(increment),
        }
    }

    fn rewire(&mut self, index: usize) {
        let (account, later) = (&self.world.accounts[index], &self.world.accounts[index + 1..]);
        let other = self.rng.choice(later).cloned();
        match self.rng.u8(..8) {
            0 | 1 => account.set_next(other),
            2 => account.members_mut().extend(other),
            3 => account.members_mut().truncate(self.rng.usize(..2)),
            4 => account.update_members(|members| members.reverse()),
            5 => self.pane.set_account(account.clone()),
            _ => {
                self.guest = AccountRef::counted(&self.world.census);
                account.set_guest(self.guest.downgrade());
            }
        }
    }

    fn replace_timed_observers(&mut self, index: usize) {
        let World { census, accounts, .. } = self.world;
        match self.rng.u8(..4) {
            0 => self.diamond = Some(Diamond::new(census, &accounts[self.thread])),
            1 => self.diamond = None,
            2 => self.witness = None,
            _ => {
                // The initial notice is delivered like a write.
                let count = accounts[index].count();
                let witness = self.witness.insert(Witness::new(census, accounts, index, &mut self.rng));
                witness.check(count, &self.world.stopwatch);
            }
        }
    }

    /// Adds and removes what listens to an account.
    fn rearrange(&mut self, account: &AccountRef) {
        let census = self.world.census.clone();
        match self.rng.u8(..32) {
            0 => {
                self.hook = Some(account.hook(key_path!(Account.count), move |_, count, next| {
                    let _counted = &census;
                    next(count);
                }));
            }
            1..4 => self.hook = None,
            4..7 => {
                let class = if self.rng.u8(..4) == 0 { *AUDITED } else { Class::of::<Account>() };
                assert_eq!(account.set_class(class).is_ok(), account.downcast::<SavingsRef>().is_none());
            }
            7 | 8 => {
                let counts = account.values(key_path!(Account.count));
                self.stream = Some(Stream { account: account.clone(), counts, last: None });
            }
            9 => {
                let patch = json!([{"op": "replace", "path": "/note", "value": "patched"}]);
                account.apply_patch(&serde_json::from_value(patch).unwrap()).unwrap();
            }
            10 => self.undo(account),
            11 | 12 => {
                // It ends with the guest, on whichever thread drops that.
                let (note, guest) = (key_path!(Account.note), &self.guest);
                let watch = account.observe_with(guest, note, move |guest, _, _| {
                    guest.set_note(census.others().to_string())
                });
                watch.detach();
            }
            13..20 => self.probe = None,
            _ => self.probe = Some(probes::any(&census, account, &mut self.rng)),
        }
    }

    /// Undoes a write to an object of this thread's own, which is watched deeply along with a shared one.
    fn undo(&mut self, shared: &AccountRef) {
        let (owner, draft) =
            (AccountRef::counted(&self.world.census), AccountRef::counted(&self.world.census));
        owner.set_members(vec![draft.clone(), shared.clone()]);
        let (history, heard) = (UndoManager::new(&draft), kvo_tests::Log::new());
        let log = heard.clone();
        let _deep = owner.observe_deep(move |_, change| {
            Some(change.path())
                .filter(|path| path.starts_with("members.0"))
                .into_iter()
                .for_each(|path| log.push(path));
        });
        draft.tags_mut().push(1);
        assert!(history.undo() && draft.tags().is_empty() && history.redo() && draft.tags() == [1]);
        assert!(heard.take().iter().all(|path| path == "members.0.tags"));
    }
}
