//! Nobody sees half of a write.

use super::*;

#[derive(Clone, Observable)]
#[observable(computed(total: u64), computed(snapshot_total: u64))]
struct Ledger {
    left: u64,
    right: u64,
}

const TOTAL: u64 = THREADS * ROUNDS;

impl LedgerRef {
    fn total(&self) -> u64 {
        self.left() + self.right()
    }

    fn snapshot_total(&self) -> u64 {
        self.read(|ledger| ledger.left + ledger.right)
    }

    fn transfer(&self) {
        self.update(|ledger| (ledger.left, ledger.right) = (ledger.left - 1, ledger.right + 1)).unwrap();
    }
}

fn ledger() -> LedgerRef {
    LedgerRef::new(Ledger { left: TOTAL, right: 0 })
}

#[test]
fn updates_are_atomic_for_readers_and_for_each_other() {
    watchdog(|| {
        let ledger = ledger();
        let _a = ledger.observe(key_path!(Ledger.snapshot_total), |_, total| assert_eq!(*total, TOTAL));
        while_repeating(
            || assert_eq!(ledger.snapshot_total(), TOTAL),
            || race(|_| (0..ROUNDS).for_each(|_| ledger.transfer())),
        );
        assert_eq!((ledger.left(), ledger.right()), (0, TOTAL));
    });
}

#[test]
fn a_computed_key_never_reports_half_of_another_threads_update() {
    watchdog(|| {
        let ledger = ledger();
        let _a = ledger.observe(key_path!(Ledger.total), |_, total| assert_eq!(*total, TOTAL));
        race(|_| (0..ROUNDS).for_each(|_| ledger.transfer()));
    });
}

#[test]
fn a_batch_on_any_thread_notifies_a_computed_key_and_an_effect_once() {
    watchdog(|| {
        let ledger = ledger();
        let (totals, runs) = (watch!(ledger, key_path!(Ledger.total)), Log::new());
        let (source, seen) = (ledger.clone(), runs.clone());
        let _running = effect(move || seen.push((source.total(), thread::current().id())));
        assert_eq!(runs.take(), [(TOTAL, thread::current().id())]);
        let worker = thread::spawn(move || {
            batch(|| {
                ledger.set_left(1);
                ledger.set_right(2);
            });
            (thread::current().id(), ledger)
        });
        let (writer, _ledger) = worker.join().unwrap();
        assert_eq!(totals.take(), [format!("{TOTAL}->3")]);
        assert_eq!(runs.take(), [(3, writer)]);
    });
}

#[test]
fn an_effect_keeps_up_with_threads_that_write_separate_objects() {
    watchdog(|| {
        let (sensors, sums) = (Vec::from_iter((0..THREADS).map(|_| sensor(0))), Log::new());
        let (sources, seen) = (sensors.clone(), sums.clone());
        let _running = effect(move || seen.push(sources.iter().map(SensorRef::level).sum::<u64>()));
        race(|number| (1..=ROUNDS).for_each(|level| sensors[number as usize].set_level(level)));
        let sums = sums.take();
        assert!(sums.is_sorted() && sums.len() as u64 <= TOTAL + 1);
        assert_eq!(sums.last(), Some(&TOTAL));
    });
}

#[test]
fn track_calls_back_exactly_once_when_threads_race_to_change_its_input() {
    watchdog(|| {
        for _ in 0..100 {
            let (sensor, calls) = (sensor(0), Log::new());
            let seen = calls.clone();
            let _tracking = track(|| sensor.level(), move || seen.push(()));
            race(|number| sensor.set_level(number));
            assert_eq!(calls.take(), [()]);
        }
    });
}

#[derive(Observable)]
#[observable(computed(total: u64))]
struct Audit {
    ledger: LedgerRef,
    /// Whether the next evaluation has another thread transfer between its reads.
    #[observable(skip)]
    interrupt: Arc<AtomicBool>,
}

impl AuditRef {
    fn total(&self) -> u64 {
        let (ledger, left) = (self.ledger(), self.ledger().left());
        if untracked(|| self.read(|audit| audit.interrupt.swap(false, SeqCst))) {
            let theirs = ledger.clone();
            thread::spawn(move || theirs.transfer());
            while ledger.left() == left {
                thread::yield_now();
            }
        }
        left + ledger.right()
    }
}

#[test]
fn an_update_between_the_reads_of_a_computed_key_has_it_evaluated_again() {
    watchdog(|| {
        let interrupt = Arc::new(AtomicBool::new(false));
        let audit = AuditRef::new(Audit { ledger: ledger(), interrupt: interrupt.clone() });
        let (sender, totals) = channel();
        let _a = audit.observe(key_path!(Audit.total), move |_, total| sender.send(*total).unwrap());
        interrupt.store(true, SeqCst);
        audit.ledger().transfer();
        assert_eq!(Vec::from_iter(totals.iter().take(2)), [TOTAL; 2]);
    });
}
