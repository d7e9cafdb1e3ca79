//! A write that is delivered from the writer's stack keeps the same promises as one that is queued.

use super::*;

#[derive(Observable, Default)]
struct Shelf {
    width: u32,
    height: u32,
    books: Vec<u32>,
    #[observable(distinct)]
    labels: Vec<u32>,
}

#[derive(Observable)]
struct Room {
    #[observable(manual)]
    shelf: ShelfRef,
}

fn shelf(books: &[u32]) -> ShelfRef {
    ShelfRef::new(Shelf { books: books.into(), ..Shelf::default() })
}

/// An observer of edits that logs its copy of the list after each.
fn mirror<H>(log: &Log<Vec<u32>>) -> impl FnMut(&H, &ListEdit<u32>) + Send + use<H> {
    let (mut copy, log) = (Vec::new(), log.clone());
    move |_, edit| {
        edit.apply_to(&mut copy);
        log.push(copy.clone());
    }
}

#[test]
fn an_effect_runs_once_for_a_write_and_what_an_earlier_observer_wrote_in_response() {
    let (shelf, runs) = (shelf(&[]), Log::new());
    let _square = shelf.observe(key_path!(Shelf.width), |shelf, width| shelf.set_height(*width));
    let (read, log) = (shelf.clone(), runs.clone());
    let _effect = effect(move || log.push((read.width(), read.height())));
    shelf.set_width(2);
    assert_eq!(runs.take(), [(0, 0), (2, 2)]);
}

#[test]
fn an_edit_is_not_replayed_on_the_list_that_an_announced_rewire_left_behind() {
    let (room, next, log) = (RoomRef::new(Room { shelf: shelf(&[1]) }), shelf(&[7]), Log::new());
    let _mirror = room.observe_edits(key_path!(Room.shelf.books), mirror(&log));
    room.changing(key_path!(Room.shelf), || {
        room.set_shelf(next.clone());
        next.books_mut().push(8);
    });
    assert_eq!(log.take(), [vec![1], vec![7, 8], vec![7, 8]]);
}

#[test]
fn a_write_that_changes_nothing_does_not_hide_a_silent_one_from_a_mirror() {
    let void_writes: [fn(&ShelfRef); 3] = [
        |shelf| shelf.update_labels(|_| {}),
        |shelf| shelf.set_labels(vec![1]),
        |shelf| batch(|| [5, 1].into_iter().for_each(|label| shelf.set_labels(vec![label]))),
    ];
    let logs = void_writes.map(|void_write| {
        let (shelf, log) = (shelf(&[]), Log::new());
        let _mirror = shelf.observe_edits(key_path!(Shelf.labels), mirror(&log));
        shelf.write_silently(|shelf| shelf.labels = vec![1]);
        void_write(&shelf);
        shelf.labels_mut().insert(0, 2);
        log.take()
    });
    assert_eq!(logs, [(); 3].map(|()| [vec![], vec![1], vec![2, 1]]));
}

#[test]
fn a_write_that_changes_nothing_does_not_stand_in_for_did_change() {
    let void_writes: [fn(&ShelfRef); 2] =
        [|shelf| shelf.update_labels(|_| {}), |shelf| shelf.labels_mut().retain(|_| true)];
    let logs = void_writes.map(|void_write| {
        let shelf = shelf(&[]);
        let log = watch!(shelf, key_path!(Shelf.labels), old_and_new() | Options::PRIOR);
        shelf.changing(key_path!(Shelf.labels), || {
            shelf.write_silently(|shelf| shelf.labels.push(1));
            void_write(&shelf);
        });
        log.take()
    });
    assert_eq!(logs, [["prior []->_", "[]->[1]"]; 2]);
}

#[test]
fn a_local_observer_hears_a_batch_that_drops_the_last_handle() {
    let (shelf, log) = (shelf(&[]), Log::new());
    let (seen, weak) = (log.clone(), shelf.downgrade());
    let _watch = shelf.observe_local(key_path!(Shelf.width), move |_, width| seen.push(*width));
    batch(move || shelf.set_width(1));
    assert_eq!((log.take(), weak.upgrade()), (vec![1], None));
}

#[test]
fn a_local_observer_hears_the_initial_value_of_an_object_that_the_same_batch_drops() {
    let log = Log::new();
    let options = Options::INITIAL | Options::NEW;
    let _watch = batch(|| shelf(&[]).add_local_observer(key_path!(Shelf.width), options, record(&log)));
    assert_eq!(log.take(), ["initial _->0"]);
}

#[test]
fn an_observer_removed_by_an_update_is_released_even_if_copying_the_result_panics() {
    #[derive(Default)]
    struct Fragile(String);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            panic!("cannot copy {}", self.0)
        }
    }

    #[derive(Observable, Default)]
    struct Case {
        glass: Fragile,
    }

    let (case, token) = (CaseRef::new(Case::default()), Arc::new(()));
    let held = token.clone();
    let watch = case.observe(key_path!(Case.glass), move |_, _| drop(held.clone()));
    let update = || case.update_glass(|glass| (glass.0.push('a'), drop(watch)));
    assert_eq!((panic_message(update).as_str(), Arc::strong_count(&token)), ("cannot copy a", 1));
}

#[test]
fn a_replaced_value_can_wait_for_a_thread_that_writes_the_same_object() {
    #[derive(Observable)]
    struct Job {
        worker: Option<OnDrop<Box<dyn FnMut() + Send + Sync>>>,
        progress: u32,
    }

    let (job, log) = (JobRef::new(Job { worker: None, progress: 0 }), Log::new());
    drop(job.add_observer(key_path!(Job.worker), Options::empty(), |_, _| {}));
    let progress = watch!(job, key_path!(Job.progress));
    let (same, heard) = (job.clone(), log.clone());
    job.set_worker(Some(OnDrop(Box::new(move || {
        thread::scope(|scope| _ = scope.spawn(|| same.set_progress(1)));
        heard.push(progress.take());
    }))));
    job.set_worker(None);
    assert_eq!(log.take(), [["0->1"]]);
}

/// Its `Clone` writes to the shelf, and panics.
struct Clumsy(ShelfRef);

impl Clone for Clumsy {
    fn clone(&self) -> Self {
        self.0.update_width(|width| *width += 1);
        panic!("dropped it")
    }
}

#[derive(Observable)]
struct Porter {
    load: Clumsy,
}

#[test]
fn what_a_clone_writes_before_it_panics_is_delivered() {
    for options in [Options::NEW, Options::NEW | Options::PRIOR] {
        let shelf = shelf(&[]);
        let porter = PorterRef::new(Porter { load: Clumsy(shelf.clone()) });
        let _load = porter.add_observer(key_path!(Porter.load), options, |_, _| {});
        let log = kvo_tests::watch!(shelf, key_path!(Shelf.width));
        assert_eq!(kvo_tests::panic_message(|| porter.set_load(Clumsy(shelf.clone()))), "dropped it");
        assert_eq!(log.take(), ["0->1"]);
    }
}

#[test]
fn a_local_observer_of_a_path_stops_itself_and_no_other() {
    let (subject, log) = (Subject::new(Shape::Computed), Log::new());
    let others = [Shape::Computed, Shape::Path].map(|shape| Subject { shape, ..subject.clone() }.changes());
    let seen = log.clone();
    let stop_at_two = move |_: &GaugeRef, change: &Change<'_, u64>| {
        seen.push(*change.new_value().unwrap());
        if change.new_value() == Some(&2) {
            change.stop_observing();
        }
    };
    let _watch = subject.gauge.add_local_observer(key_path!(Gauge.reading), Options::NEW, stop_at_two);
    (1..=3).for_each(|level| subject.set(level));
    assert_eq!(log.take(), [1, 2]);
    assert_eq!(others.map(|log| log.take()), [[(0, 1), (1, 2), (2, 3)]; 2]);
}

#[test]
fn an_observer_by_string_hears_nothing_of_a_batch_that_restores_a_distinct_key() {
    #[derive(Observable)]
    struct Lamp {
        #[observable(distinct)]
        level: u32,
    }

    let (lamp, log) = (LampRef::new(Lamp { level: 0 }), Log::new());
    let seen = log.clone();
    let hear = move |lamp: &LampRef, _: &Change<'_, Value>| seen.push(lamp.level());
    let _watch = lamp.add_observer_for_key_path("level", Options::empty(), hear).unwrap();
    batch(|| {
        lamp.set_level(1);
        // It keeps the two writes apart.
        lamp.observe(key_path!(Lamp.level), |_, _| {}).detach();
        lamp.set_level(0);
    });
    lamp.set_level(2);
    assert_eq!(log.take(), [2]);
}

#[test]
fn an_effect_runs_again_once_for_a_batch_in_which_its_first_run_cut_a_link() {
    #[derive(Observable)]
    struct Ticket {
        shelf: WeakRef<ShelfRef>,
        number: u32,
    }

    let (mut owner, log) = (Some(shelf(&[])), Log::new());
    let ticket = TicketRef::new(Ticket { shelf: owner.as_ref().unwrap().downgrade(), number: 0 });
    let (read, runs) = (ticket.clone(), log.clone());
    let _effect = batch(|| {
        let effect = effect(move || {
            runs.push((read.get(key_path!(Ticket.shelf.width)), read.number()));
            owner.take();
        });
        ticket.set_number(1);
        effect
    });
    assert_eq!(log.take(), [(Some(0), 0), (None, 1)]);
}
