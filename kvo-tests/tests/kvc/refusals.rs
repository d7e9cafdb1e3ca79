//! Bulk writes that are refused after a part of them has been stored.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::{Log, NOTHING};
use std::sync::mpsc;
use std::thread;

/// A person, and a write that its neighbour's setter refuses.
fn pair() -> (PersonRef, (&'static str, Value)) {
    let p = person("p");
    p.set_next(Some(person("q")));
    (p, ("next.months", 13.into()))
}

#[test]
fn nobody_hears_of_a_setter_that_is_taken_back() {
    let (p, refused) = pair();
    let team = person("team");
    team.set_friends(vec![p.clone()]);
    let own = ["age", "months", "label"].map(|path| watch(&p, path, both() | Options::PRIOR));
    let afar = ["friends.0.age", "friends.@sum.age"].map(|path| watch(&team, path, both()));
    let (history, runs) = (UndoManager::new(&team), Log::new());
    let (read, log) = (p.clone(), runs.clone());
    let _effect = effect(move || log.push(read.age()));

    assert!(p.set_values_for_keys([("months", 24.into()), refused]).is_err());
    own.iter().chain(&afar).for_each(|watch| watch.heard(&[]));
    assert_eq!((p.age(), runs.take(), history.can_undo()), (0, vec![0], false));

    p.set_age(1);
    own[0].heard(&["prior Setting 0->", "Setting 0->1"]);
    afar.iter().for_each(|watch| watch.heard(&["Setting 0->1"]));
}

#[test]
fn the_other_writes_of_a_batch_are_heard() {
    let (p, refused) = pair();
    let age = watch(&p, "age", both());
    let refuse = || assert!(p.set_values_for_keys([("months", 24.into()), refused.clone()]).is_err());
    batch(|| (p.set_age(1), refuse()));
    batch(|| (refuse(), p.set_age(3)));
    batch(refuse);
    age.heard(&["Setting 0->1", "Setting 1->3"]);
}

#[derive(Clone, Default, Observable)]
#[observable(computed(mut full: String), computed(mut top: u8))]
struct Card {
    first: String,
    #[observable(validate = |_: &Card, last: &String| if last.len() < 9 { Ok(()) } else { Err("long") })]
    last: String,
    marks: Vec<u8>,
    turns: u8,
}

impl CardRef {
    fn full(&self) -> String {
        format!("{} {}", self.first(), self.last())
    }

    fn set_full(&self, full: String) -> Result<(), Error> {
        let (first, last) = full.split_once(' ').unwrap();
        self.update_first(|name| *name = first.into());
        self.set_last(last.into())
    }

    fn top(&self) -> u8 {
        self.marks()[0]
    }

    fn set_top(&self, top: u8) {
        self.marks_mut().set(0, top);
        self.update_turns(|turns| *turns += 1);
    }
}

#[test]
fn a_setter_that_fails_halfway_is_taken_back_and_only_what_stays_changed_is_heard() {
    let card = CardRef::new(Card { marks: vec![1], ..Card::default() });
    card.write_silently(|card| card.marks.push(2));
    let [first, marks, turns] = ["first", "marks", "turns"].map(|path| watch(&card, path, Options::NEW));
    assert!(card.set_values_for_keys([("top", Value::from(7)), ("full", "Ada Byron-King".into())]).is_err());
    assert_eq!((card.full(), card.marks()), (" ".into(), vec![1, 2]));
    first.heard(&[]);
    marks.heard(&[]);
    turns.heard(&["Setting ->2"]);
}

#[test]
fn a_category_key_is_taken_back_unheard() {
    #[derive(Observable)]
    struct Badge {
        owner: PersonRef,
    }

    static COLOUR: AssociationKey<String> = AssociationKey::new();
    Category::new("Colours", Class::of::<Badge>()).stored_key("colour", &COLOUR).attach().unwrap();
    let badge = BadgeRef::new(Badge { owner: person("p") });
    badge.set_associated(&COLOUR, "red".to_string());
    let colour = watch(&badge, "colour", both());
    assert!(
        badge.set_values_for_keys([("colour", Value::from("blue")), ("owner.months", 13.into())]).is_err()
    );
    assert_eq!(show(&badge, "colour"), "red");
    colour.heard(&[]);
}

#[derive(Clone)]
struct Incomparable;

#[derive(Observable)]
struct Stock {
    count: u8,
    shelf: u8,
    seal: Incomparable,
    bins: Vec<u8>,
}

/// Refuses only once the stock's part has been stored, and calls `meanwhile` before that.
#[derive(Observable)]
struct Order {
    #[observable(validate = is_in_stock)]
    wanted: u8,
    stock: StockRef,
    #[observable(skip)]
    meanwhile: Box<dyn Fn(&StockRef) + Send + Sync>,
}

fn is_in_stock(order: &Order, wanted: &u8) -> Result<(), &'static str> {
    if *wanted <= order.stock.count() {
        return Ok(());
    }
    (order.meanwhile)(&order.stock);
    Err("sold out")
}

fn stock() -> StockRef {
    StockRef::new(Stock { count: 5, shelf: 0, seal: Incomparable, bins: vec![0, 0] })
}

fn refuse_order(stock: &StockRef, meanwhile: impl Fn(&StockRef) + Send + Sync + 'static) {
    let order = OrderRef::new(Order { wanted: 0, stock: stock.clone(), meanwhile: Box::new(meanwhile) });
    let writes = [("stock.count", 1), ("stock.shelf", 0), ("stock.bins.1", 1), ("wanted", 3)];
    let writes = writes.map(|(path, value)| (path, Value::from(value)));
    let seal = ("stock.seal", Value::opaque(Incomparable));
    let error = order.set_values_for_keys(writes.into_iter().chain([seal])).unwrap_err();
    assert_eq!((error.to_string(), stock.count()), ("Order.wanted: invalid value: sold out".into(), 5));
}

#[test]
fn nobody_hears_of_an_object_that_another_ones_validator_refuses() {
    let stock = stock();
    let watches = ["count", "seal", "bins", "bins.@sum.self"].map(|path| watch(&stock, path, both()));
    refuse_order(&stock, |_| {});
    watches.iter().for_each(|watch| watch.heard(&[]));
}

#[test]
fn a_mirror_that_missed_a_silent_write_is_still_set_right() {
    let stock = stock();
    let bins = kvo_tests::watch!(stock, key_path!(Stock.bins), Options::NEW);
    stock.write_silently(|stock| stock.bins.push(7));
    refuse_order(&stock, |_| {});
    assert_eq!(bins.take(), NOTHING);
    stock.bins_mut().push(8);
    assert_eq!(bins.take(), ["_->[0, 0, 7, 8]"]);
}

#[test]
fn a_later_write_stays_where_the_refused_one_stored_an_equal_value() {
    let stock = stock();
    let shelf = watch(&stock, "shelf", both());
    refuse_order(&stock, |stock| stock.set_shelf(9));
    assert_eq!(stock.shelf(), 9);
    shelf.heard(&["Setting 0->9"]);
}

#[test]
fn an_observer_that_was_shown_the_interim_hears_the_reversal() {
    let (stock, log) = (stock(), Log::new());
    let (_earlier, writer) = (watch(&stock, "count", both()), log.clone());
    refuse_order(&stock, move |stock| {
        let options = Options::INITIAL | Options::NEW;
        stock.add_observer(key_path!(Stock.count), options, kvo_tests::record(&writer)).detach();
    });
    assert_eq!(log.take(), ["initial _->1", "_->5"]);
}

#[test]
fn an_effect_that_ran_on_another_thread_meanwhile_runs_again() {
    let (stock, trigger, seen) = (stock(), aged(0), Log::new());
    let (read, also, log) = (stock.clone(), trigger.clone(), seen.clone());
    let _effect = effect(move || log.push((read.count(), also.age())));
    refuse_order(&stock, move |_| thread::scope(|scope| _ = scope.spawn(|| trigger.set_age(1))));
    assert_eq!(seen.take(), [(5, 0), (1, 1), (5, 1)]);
}

#[test]
fn an_effect_that_outlasts_the_refusal_runs_again() {
    let (stock, trigger, seen) = (stock(), aged(0), Log::new());
    let [(ask, asked), (answer, answered)] = [(); 2].map(|()| mpsc::sync_channel(0));
    let (read, also, log) = (stock.clone(), trigger.clone(), seen.clone());
    let mut pauses = Some((asked, answer));
    let _effect = effect(move || {
        let pauses = pauses.take_if(|_| also.age() == 1);
        pauses.iter().for_each(|(asked, _)| asked.recv().unwrap());
        log.push(read.count());
        if let Some((asked, answer)) = pauses {
            answer.send(()).unwrap();
            asked.recv().unwrap();
        }
    });
    let running = thread::spawn(move || trigger.set_age(1));
    let (asks, answered) = (ask.clone(), std::sync::Mutex::new(answered));
    refuse_order(&stock, move |_| {
        asks.send(()).unwrap();
        answered.lock().unwrap().recv().unwrap();
    });
    ask.send(()).unwrap();
    running.join().unwrap();
    assert_eq!(seen.take(), [5, 1, 5]);
}

#[test]
fn an_effect_is_not_run_again_by_its_own_refused_write() {
    let (stock, runs) = (stock(), Log::new());
    let log = runs.clone();
    let _effect = effect(move || {
        log.push(stock.count());
        untracked(|| refuse_order(&stock, |_| {}));
    });
    assert_eq!(runs.take(), [5]);
}

#[test]
fn observers_stay_in_step_through_random_batches_with_refusals_in_them() {
    for seed in 0..200 {
        let (mut random, stock) = (fastrand::Rng::with_seed(seed), stock());
        let options = Options::INITIAL | Options::NEW;
        let bins = kvo_tests::watch!(stock, key_path!(Stock.bins), options);
        let sum = kvo_tests::watch!(stock, key_path!(Stock.bins.@sum), options);
        let mut told = [&bins, &sum].map(|log| log.take().concat());
        for _ in 0..10 {
            let steps = Vec::from_iter((0..random.usize(1..5)).map(|_| (random.u8(..5), random.u8(..6))));
            let take = |&(step, n): &(u8, u8)| match step {
                0 => stock.bins_mut().push(n),
                1 => stock.set_bins(vec![n, n]),
                2 => refuse_order(&stock, move |stock| stock.bins_mut().push(n)),
                _ => refuse_order(&stock, |_| {}),
            };
            batch(|| steps.iter().for_each(take));
            for (log, told) in [&bins, &sum].into_iter().zip(&mut told) {
                let mut heard = log.take();
                assert_eq!(heard.len(), usize::from(steps.iter().any(|&(step, _)| step < 3)), "seed {seed}");
                heard.pop().into_iter().for_each(|last| *told = last);
            }
            let now = [format!("{:?}", stock.bins()), stock.bins().iter().sum::<u8>().to_string()];
            assert_eq!(told.each_ref().map(|told| told.split_once("->").unwrap().1), now, "seed {seed}");
        }
    }
}
