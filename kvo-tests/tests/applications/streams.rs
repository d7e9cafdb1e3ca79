use crate::models::*;
use futures_lite::{Stream, StreamExt, future, stream};
use kvo_core::prelude::*;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;

/// Polls by hand, as a frame loop would, until nothing is ready.
pub fn ready<S: Stream + Unpin>(stream: &mut S) -> Vec<S::Item> {
    let mut cx = Context::from_waker(Waker::noop());
    std::iter::from_fn(|| match Pin::new(&mut *stream).poll_next(&mut cx) {
        Poll::Ready(item) => item,
        Poll::Pending => None,
    })
    .collect()
}

fn step<V>(old: V, new: V) -> Result<Transition<V>, Lagged> {
    Ok(Transition { old, new })
}

#[test]
fn values_gives_the_present_value_and_then_only_the_latest() {
    let job = job(1);
    let mut done = job.values(key_path!(Job.done));
    assert_eq!(ready(&mut done), [1]);
    assert!(ready(&mut done).is_empty());
    (2..=5).for_each(|n| job.set_done(n));
    assert_eq!(ready(&mut done), [5]);
    job.set_done(5);
    assert_eq!(ready(&mut done), [5]);
}

#[test]
fn streams_yield_what_they_hold_and_end_with_their_object() {
    let job = job(1);
    let values = job.values(key_path!(Job.double));
    let changes = job.changes(key_path!(Job.done), 8);
    job.set_done(2);
    drop(job);
    assert_eq!(Vec::from_iter(stream::block_on(values)), [4]);
    assert_eq!(Vec::from_iter(stream::block_on(changes)), [step(1, 2)]);
}

#[test]
fn an_object_that_observes_itself_still_ends_its_streams() {
    let job = job(1);
    job.observe(key_path!(Job.done), |job, done| job.set_lines(vec![*done])).detach();
    let lines = job.values(key_path!(Job.lines));
    job.set_done(2);
    drop(job);
    assert_eq!(Vec::from_iter(stream::block_on(lines)), [[2]]);
}

#[test]
fn dropping_a_stream_removes_its_observer() {
    let job = job(1);
    let streams = (job.values(key_path!(Job.done)), job.wait_for(key_path!(Job.double), |_| false));
    assert!(job.isa().is_notifying());
    drop(streams);
    assert!(!job.isa().is_notifying());
}

#[test]
fn a_waiting_reader_is_woken_once_per_wait() {
    #[derive(Default)]
    struct Count(AtomicUsize);

    impl Wake for Count {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, SeqCst);
        }
    }

    let (job, wakes) = (job(0), Arc::new(Count::default()));
    let waker = Waker::from(wakes.clone());
    let mut done = job.values(key_path!(Job.done));
    let mut poll = || done.poll_next(&mut Context::from_waker(&waker));
    assert_eq!([poll(), poll()], [Poll::Ready(Some(0)), Poll::Pending]);
    (1..=3).for_each(|n| job.set_done(n));
    assert_eq!((wakes.0.load(SeqCst), poll(), poll()), (1, Poll::Ready(Some(3)), Poll::Pending));
    drop(job);
    assert_eq!((wakes.0.load(SeqCst), poll(), poll()), (2, Poll::Ready(None), Poll::Ready(None)));
}

#[test]
fn streams_follow_a_path_through_its_links() {
    let (root, child) = (job(0), job(7));
    let mut values = root.values(key_path!(Job.next.done));
    let mut changes = root.changes(key_path!(Job.next.done), 8);
    assert_eq!(ready(&mut values), [None]);
    root.set_next(Some(child.clone()));
    child.set_done(8);
    assert_eq!(ready(&mut values), [Some(8)]);
    root.set_next(None);
    child.set_done(9);
    assert_eq!(ready(&mut values), [None]);
    assert_eq!(ready(&mut changes), [step(None, Some(7)), step(Some(7), Some(8)), step(Some(8), None)]);
}

#[test]
fn a_distinct_computed_key_streams_only_differences() {
    let job = job(1);
    let mut tens = job.values(key_path!(Job.tens));
    assert_eq!(ready(&mut tens), [0]);
    job.set_done(9);
    assert!(ready(&mut tens).is_empty());
    job.set_done(10);
    job.set_done(11);
    assert_eq!(ready(&mut tens), [1]);
}

#[test]
fn a_batch_is_one_change_and_is_not_streamed_early() {
    let job = job(0);
    let (mut values, mut changes) = (job.values(key_path!(Job.done)), job.changes(key_path!(Job.done), 8));
    batch(|| {
        job.set_done(1);
        assert_eq!(ready(&mut values), [0]);
        job.set_done(2);
    });
    assert_eq!((ready(&mut values), ready(&mut changes)), (vec![2], vec![step(0, 2)]));
}

#[test]
fn a_reader_that_falls_behind_is_told_how_far() {
    let job = job(0);
    let mut changes = job.changes(key_path!(Job.done), 2);
    (1..=1000).for_each(|n| job.set_done(n));
    assert_eq!(ready(&mut changes), [Err(Lagged(998)), step(998, 999), step(999, 1000)]);
    job.set_done(0);
    assert_eq!(ready(&mut changes), [step(1000, 0)]);
}

#[test]
#[should_panic = "capacity must be at least 1"]
fn a_capacity_of_zero_is_refused() {
    drop(job(0).changes(key_path!(Job.done), 0));
}

#[test]
fn wait_for_gives_the_first_match_even_if_it_has_passed() {
    let job = job(3);
    let at_once = job.wait_for(key_path!(Job.done), |done| *done == 3);
    let passed = job.wait_for(key_path!(Job.done), |done| *done > 3);
    let never = job.wait_for(key_path!(Job.done), |done| *done > 100);
    [4, 5, 0].into_iter().for_each(|n| job.set_done(n));
    assert_eq!(job.observers().len(), 1);
    drop(job);
    assert_eq!([at_once, passed, never].map(future::block_on), [Some(3), Some(4), None]);
}

#[test]
fn a_local_object_streams_values_that_are_not_send() {
    let job = job(0);
    let widget = widget(&job);
    let mut captions = widget.values(key_path!(Widget.caption));
    widget.set_number(9);
    assert_eq!(ready(&mut captions), ["0 of 9".into()]);
    elsewhere(|| job.set_done(4));
    run_pending();
    assert_eq!(ready(&mut captions), ["4 of 9".into()]);
}

#[test]
fn a_blocked_reader_accounts_for_every_write_of_two_threads() {
    let job = job(0);
    let changes = job.changes(key_path!(Job.done), 4);
    for job in [job.clone(), job] {
        thread::spawn(move || (0..2000).for_each(|_| job.update_done(|done| *done += 1)));
    }
    let mut reached = 0;
    for item in stream::block_on(changes) {
        match item {
            Ok(_) => assert_eq!(item, step(reached, reached + 1)),
            Err(Lagged(missed)) => reached += missed as u32 - 1,
        }
        reached += 1;
    }
    assert_eq!(reached, 4000);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn streams_move_to_tokio_tasks() {
    let job = job(0);
    let values = tokio::spawn(job.values(key_path!(Job.done)).collect::<Vec<_>>());
    let changes = tokio::spawn(job.changes(key_path!(Job.done), usize::MAX).collect::<Vec<_>>());
    let halfway = tokio::spawn(job.wait_for(key_path!(Job.double), |double| *double >= 500));
    for n in 1..=500 {
        job.set_done(n);
        tokio::task::yield_now().await;
    }
    drop(job);
    let values = values.await.unwrap();
    assert!(values.is_sorted_by(|a, b| a < b) && values.last() == Some(&500), "{values:?}");
    assert_eq!(changes.await.unwrap(), Vec::from_iter((0..500).map(|n| step(n, n + 1))));
    assert_eq!(halfway.await.unwrap(), Some(500));
}
