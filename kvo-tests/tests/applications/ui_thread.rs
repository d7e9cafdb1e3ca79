use crate::models::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread::{self, ThreadId};

/// Is not `Send`, and logs the thread that drops it.
struct Witness(Rc<Log<ThreadId>>);

impl Witness {
    fn new(log: &Log<ThreadId>) -> Self {
        Self(Rc::new(log.clone()))
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.push(thread::current().id());
    }
}

fn watch_keeping(job: &JobRef, witness: Witness) -> Observation {
    job.observe_local(key_path!(Job.done), move |_, _| _ = &witness)
}

type Changes<V> = Rc<Log<(Option<V>, Option<V>)>>;

/// Logs old and new values, through a callback that is not `Send`.
fn record<P: KeyPath<Root = JobRef, Value: Clone>>(
    job: &JobRef,
    path: P,
    more: Options,
) -> Changes<P::Value> {
    let (log, home) = (Changes::default(), thread::current().id());
    let heard = log.clone();
    job.add_local_observer(path, Options::OLD | Options::NEW | more, move |_, change| {
        assert_eq!(thread::current().id(), home);
        heard.push((change.old_value().cloned(), change.new_value().cloned()));
    })
    .detach();
    log
}

#[test]
fn other_threads_writes_wait_and_arrive_in_order() {
    let job = job(0);
    let log = record(&job, key_path!(Job.done), Options::INITIAL);
    assert_eq!(log.take(), [(None, Some(0))]);
    elsewhere(|| (1..=2).for_each(|n| job.set_done(n)));
    assert_eq!(log.take(), []);
    assert_eq!([run_pending(), run_pending()], [true, false]);
    assert_eq!(log.take(), [(Some(0), Some(1)), (Some(1), Some(2))]);
}

#[test]
fn a_write_on_the_ui_thread_comes_at_once_and_after_those_that_wait() {
    let job = job(0);
    let log = record(&job, key_path!(Job.done), Options::empty());
    elsewhere(|| job.set_done(1));
    job.set_done(2);
    assert_eq!(log.take(), [(Some(0), Some(1)), (Some(1), Some(2))]);
    run_pending();
    assert_eq!(log.take(), []);
}

#[test]
fn a_workers_batch_is_one_change_with_its_prior_notice() {
    let job = job(0);
    let log = record(&job, key_path!(Job.done), Options::PRIOR);
    elsewhere(|| batch(|| (1..=3).for_each(|n| job.set_done(n))));
    run_pending();
    assert_eq!(log.take(), [(Some(0), None), (Some(0), Some(3))]);
}

#[test]
fn the_thread_is_woken_once_until_it_has_run() {
    let (job, wakes) = (job(0), Log::new());
    let _logs = [(); 2].map(|()| record(&job, key_path!(Job.done), Options::empty()));
    elsewhere(|| job.set_done(1));
    let woken = wakes.clone();
    on_pending(move || woken.push(()));
    assert_eq!(wakes.take().len(), 1, "something was waiting already");
    run_pending();
    job.set_done(2);
    assert_eq!(wakes.take().len(), 0);
    elsewhere(|| (3..100).for_each(|n| job.set_done(n)));
    assert_eq!(wakes.take().len(), 1);
}

#[test]
fn a_thread_that_falls_behind_holds_few_values_and_skips_to_the_last() {
    let (value, log) = (Arc::new(()), Rc::new(Log::new()));
    let (slot, heard) = (slot((0, value.clone())), log.clone());
    let _watch = slot.observe_local(key_path!(Slot<(u32, Arc<()>)>.value), move |_, new| heard.push(new.0));
    let most = elsewhere(|| {
        let copies = (1..=10_000).map(|n| {
            slot.set_value((n, value.clone()));
            Arc::strong_count(&value)
        });
        copies.max().unwrap()
    });
    assert!(most < 600, "{most}");
    run_pending();
    elsewhere(|| slot.set_value((7, value.clone())));
    run_pending();
    assert_eq!(log.take(), [10_000, 7]);
}

#[test]
fn an_event_loop_sees_an_unbroken_chain_while_workers_write() {
    let job = job(0);
    let log = record(&job, key_path!(Job.done), Options::empty());
    let (wake, wakes) = mpsc::channel();
    on_pending(move || _ = wake.send(()));
    thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| (0..10_000).for_each(|_| job.update_done(|done| *done += 1)));
        }
        let mut seen = 0;
        while seen < 20_000 {
            wakes.recv().unwrap();
            run_pending();
            for (old, new) in log.take() {
                assert!(old == Some(seen) && new > old, "{old:?} to {new:?} after {seen}");
                seen = new.unwrap();
            }
        }
    });
}

#[test]
fn a_path_is_followed_through_what_workers_rewire_and_drop() {
    let (child, first) = (job(0), job(1));
    let log = record(&child, key_path!(Job.parent.done), Options::empty());
    elsewhere(|| child.set_parent(first.downgrade()));
    run_pending();
    elsewhere(|| first.set_done(2));
    run_pending();
    elsewhere(|| drop(first));
    run_pending();
    let changes = [(None, Some(1)), (Some(1), Some(2)), (Some(2), None)];
    assert_eq!(log.take(), changes.map(|(old, new)| (Some(old), Some(new))));
}

#[test]
fn a_local_objects_path_and_computed_key_reach_into_a_thread_safe_one() {
    let (job, log) = (job(0), Log::new());
    let widget = widget(&job);
    let (by_path, by_key) = (log.clone(), log.clone());
    let _path = widget.observe(key_path!(Widget.job.done), move |_, done| by_path.push(done.to_string()));
    let _key = widget.observe(key_path!(Widget.caption), move |_, text| by_key.push(text.to_string()));
    elsewhere(|| (1..=2).for_each(|n| job.set_done(n)));
    assert!(log.take().is_empty());
    run_pending();
    assert_eq!(log.take(), ["1", "2", "2 of 0"]);
    elsewhere(|| job.set_done(3));
    drop(widget);
    run_pending();
    assert_eq!((log.take().len(), job.isa().is_notifying()), (0, false));
}

#[test]
fn an_effect_that_is_not_send_reruns_once_on_its_thread() {
    let (a, b, log) = (job(0), job(0), Rc::new(Log::new()));
    let (left, right, heard) = (a.clone(), b.clone(), log.clone());
    let _effect = effect(move || heard.push(left.done() + right.done()));
    elsewhere(|| (a.set_done(1), b.set_done(10)));
    assert_eq!(log.take(), [0]);
    run_pending();
    assert_eq!(log.take(), [11]);
}

#[test]
fn a_removed_observer_does_not_hear_what_was_waiting() {
    let (job, log) = (job(0), Log::new());
    let heard = log.clone();
    let watch = job.observe_local(key_path!(Job.done), move |_, done| heard.push(*done));
    elsewhere(|| job.set_done(1));
    drop(watch);
    run_pending();
    assert_eq!((log.take(), job.isa().is_notifying()), (vec![], false));
}

#[test]
fn a_callback_is_dropped_at_home_when_a_worker_drops_its_observation_or_its_object() {
    let (job, drops) = (job(0), Log::new());
    let watch = watch_keeping(&job, Witness::new(&drops));
    elsewhere(|| drop(watch));
    assert_eq!(drops.take(), []);
    run_pending();
    assert_eq!((drops.take(), job.isa().is_notifying()), (vec![thread::current().id()], false));

    let watch = watch_keeping(&job, Witness::new(&drops));
    elsewhere(move || job.set_done(1));
    assert_eq!(drops.take(), []);
    run_pending();
    assert_eq!((drops.take(), watch.is_active()), (vec![thread::current().id()], false));
}

#[test]
fn a_thread_that_ends_drops_and_removes_its_observers() {
    let (job, drops) = (job(0), Log::new());
    let (home, outliving) = elsewhere(|| {
        (0..100).for_each(|_| drop(job.observe_local(key_path!(Job.done), |_, _| {})));
        watch_keeping(&job, Witness::new(&drops)).detach();
        let (watched, witness) = (job.clone(), Witness::new(&drops));
        effect(move || _ = (watched.done(), &witness)).detach();
        let outliving = watch_keeping(&job, Witness::new(&drops));
        elsewhere(|| job.set_done(1));
        (thread::current().id(), outliving)
    });
    assert_eq!((drops.take(), job.isa().is_notifying()), (vec![home; 3], false));
    job.set_done(2);
    assert!(!outliving.is_active());
}

#[test]
fn the_last_trace_of_a_local_object_is_freed_without_its_thread() {
    let widget = widget(&job(0));
    let watch = widget.observe_any_key(|_, _| {});
    drop(widget);
    elsewhere(move || drop(watch));
    assert!(!run_pending());
}

#[test]
fn a_panic_reaches_the_ui_thread_after_the_other_observers() {
    let job = job(0);
    let _failing = job.observe_local(key_path!(Job.done), |_, done| assert_ne!(*done, 1));
    let log = record(&job, key_path!(Job.done), Options::empty());
    elsewhere(|| (1..=2).for_each(|n| job.set_done(n)));
    assert!(panic::catch_unwind(AssertUnwindSafe(run_pending)).is_err());
    assert_eq!(log.take(), [(Some(0), Some(1)), (Some(1), Some(2))]);
}

#[test]
fn frames_that_a_worker_ends_leave_nothing_behind_without_run_pending() {
    let (job, repaints) = (job(0), Log::new());
    let widget = widget(&job);
    for n in 1..=50 {
        let repaint = repaints.clone();
        let _frame = track(|| widget.caption(), move || repaint.push(n));
        assert_eq!(widget.observers().len(), 2);
        elsewhere(|| job.set_done(n));
    }
    assert_eq!(repaints.take(), Vec::from_iter(1..=50));
}

#[test]
fn what_a_worker_wrote_before_dropping_the_last_handle_still_arrives() {
    let (first, second) = (job(0), job(7));
    first.set_next(Some(second));
    let own = record(&first, key_path!(Job.done), Options::empty());
    let doubled = record(&first, key_path!(Job.double), Options::empty());
    let next = record(&first, key_path!(Job.next.done), Options::empty());
    let weak = first.downgrade();
    elsewhere(move || {
        first.next().unwrap().set_done(8);
        (1..=2).for_each(|done| first.set_done(done));
    });
    run_pending();
    assert_eq!(own.take(), [(Some(0), Some(1)), (Some(1), Some(2))]);
    assert_eq!(doubled.take(), [(Some(0), Some(4))]);
    assert_eq!(next.take(), [(Some(Some(7)), Some(Some(8)))]);
    assert_eq!(weak.upgrade(), None);
}
