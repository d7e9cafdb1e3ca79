use crate::models::*;
use crate::streams::ready;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::rc::Rc;
use std::sync::Arc;

fn insert(index: usize, item: u32) -> ListEdit<u32> {
    ListEdit::Insert { index, items: [item].into() }
}

fn reset(items: impl IntoIterator<Item = u32>) -> ListEdit<u32> {
    ListEdit::Reset { items: Vec::from_iter(items) }
}

#[test]
fn an_unpolled_stream_keeps_every_edit_or_one_reset_as_asked() {
    let job = job(0);
    let [mut all, mut bounded] = [usize::MAX, 16].map(|capacity| job.edits(key_path!(Job.lines), capacity));
    (0..1000).for_each(|n| job.lines_mut().push(n));
    let expected = [reset([])].into_iter().chain((0..1000).map(|n| insert(n as usize, n)));
    assert_eq!(ready(&mut all), Vec::from_iter(expected));
    assert_eq!(ready(&mut bounded), [reset(0..1000)]);
    job.lines_mut().push(7);
    assert_eq!(ready(&mut bounded), [insert(1000, 7)]);
}

#[test]
fn the_reset_after_an_overflow_outlives_the_object() {
    let job = job(0);
    let edits = job.edits(key_path!(Job.lines), 1);
    elsewhere(move || (0..3).for_each(|n| job.lines_mut().push(n)));
    assert_eq!(Vec::from_iter(futures_lite::stream::block_on(edits)), [reset(0..3)]);
}

#[test]
fn replayed_streams_arrive_at_the_collection() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (root, path) = (job(0), key_path!(Job.next.lines));
        let (mut edits, mut values) = (root.edits(path, random.usize(1..6)), root.values(path));
        let (mut mirror, mut latest) = (vec![99], None);
        for n in 0..300 {
            match (random.u8(..10), root.next()) {
                (0, _) | (_, None) => root.set_next(random.bool().then(|| job(0))),
                (1, Some(next)) => next.set_lines(vec![n]),
                (2, Some(next)) => batch(|| (0..3).for_each(|n| next.lines_mut().push(n))),
                (3, Some(next)) => _ = next.lines_mut().pop(),
                (4, Some(next)) => {
                    next.write_silently(|next| next.lines.push(n));
                    next.lines_mut().push(n);
                }
                (_, Some(next)) => next.lines_mut().push(n),
            }
            if random.u8(..4) == 0 {
                ready(&mut edits).iter().for_each(|edit| edit.apply_to(&mut mirror));
                latest = ready(&mut values).pop().unwrap_or(latest);
                assert_eq!(latest, root.get(path), "seed {seed}");
                assert_eq!(mirror, root.get(path).unwrap_or_default(), "seed {seed}");
            }
        }
    }
}

#[test]
fn values_copies_a_collection_when_polled_and_not_when_edited() {
    struct Copied(Arc<Log<()>>);

    impl Clone for Copied {
        fn clone(&self) -> Self {
            self.0.push(());
            Self(self.0.clone())
        }
    }

    #[derive(Observable)]
    struct List {
        items: Vec<Copied>,
    }

    let (list, copies) = (ListRef::new(List { items: Vec::new() }), Arc::new(Log::new()));
    let mut values = list.values(key_path!(List.items));
    (0..500).for_each(|_| batch(|| (0..2).for_each(|_| list.items_mut().push(Copied(copies.clone())))));
    assert_eq!(Vec::from_iter(ready(&mut values).iter().map(Vec::len)), [1000]);
    assert!(copies.take().len() <= 5000);
}

#[test]
fn a_ui_thread_gets_a_workers_edits_or_one_reset_if_it_falls_behind() {
    let (job, log) = (job(0), Rc::new(Log::new()));
    let heard = log.clone();
    let _watch = job.observe_edits_local(key_path!(Job.lines), move |_, edit| heard.push(edit.clone()));
    elsewhere(|| (0..2).for_each(|n| job.lines_mut().push(n)));
    assert_eq!(log.take(), [reset([])]);
    run_pending();
    assert_eq!(log.take(), [insert(0, 0), insert(1, 1)]);
    elsewhere(|| (2..1000).for_each(|n| job.lines_mut().push(n)));
    job.lines_mut().push(1000);
    run_pending();
    assert_eq!(log.take(), [reset(0..=1000)]);
}

#[test]
fn a_ui_threads_mirror_survives_a_racing_worker() {
    let (job, log) = (job(0), Log::new());
    let heard = log.clone();
    let _watch = job.observe_edits_local(key_path!(Job.lines), move |_, edit| heard.push(edit.clone()));
    std::thread::scope(|threads| {
        let worker = threads.spawn(|| (0..20_000).for_each(|n| job.lines_mut().push(n)));
        while !worker.is_finished() {
            run_pending();
            job.lines_mut().push(0);
            std::thread::yield_now();
        }
    });
    run_pending();
    let mut mirror = Vec::new();
    log.take().iter().for_each(|edit| edit.apply_to(&mut mirror));
    assert!(mirror == job.lines());
}
