//! A refused bulk write is taken back unheard, but whoever has met its value in between must still end up right.

use super::*;
use std::sync::Mutex;

#[derive(Observable, Default)]
#[observable(computed(each: u8))]
struct Stock {
    count: u8,
    total: u8,
    bins: Vec<u8>,
    scales: Vec<SensorRef>,
}

impl StockRef {
    fn each(&self) -> u8 {
        self.total() / self.count()
    }
}

#[derive(Observable)]
struct Order {
    #[observable(validate = is_in_stock)]
    wanted: u8,
    stock: StockRef,
    #[observable(skip)]
    meanwhile: Box<dyn Fn(&StockRef) + Send + Sync>,
}

fn is_in_stock(order: &Order, _: &u8) -> Result<(), &'static str> {
    if order.stock.count() > 0 {
        return Ok(());
    }
    (order.meanwhile)(&order.stock);
    Err("sold out")
}

fn stock() -> StockRef {
    StockRef::new(Stock { count: 5, total: 10, bins: vec![2, 2], scales: vec![sensor(1)] })
}

/// Writes 0 to the count and to both bins, replaces the first scale, calls `meanwhile`, and takes that back.
fn refuse(stock: &StockRef, meanwhile: impl Fn(&StockRef) + Send + Sync + 'static) {
    let order = OrderRef::new(Order { wanted: 0, stock: stock.clone(), meanwhile: Box::new(meanwhile) });
    let writes = [("stock.count", 0), ("stock.bins.0", 0), ("stock.bins.1", 0), ("wanted", 3)];
    let writes = writes.map(|(path, value)| (path, Value::from(value)));
    let scale = ("stock.scales.0", Value::from(sensor(100)));
    let error = order.set_values_for_keys(writes.into_iter().chain([scale])).unwrap_err();
    assert_eq!(error.to_string(), "Order.wanted: invalid value: sold out");
}

#[test]
fn a_computed_key_that_panicked_at_the_interim_value_is_evaluated_again() {
    let stock = stock();
    let each = watch!(stock, key_path!(Stock.each));
    refuse(&stock, |stock| {
        thread::scope(|scope| assert!(scope.spawn(|| stock.set_total(20)).join().is_err()))
    });
    assert_eq!(each.take(), ["2->4"]);
}

#[test]
fn the_ends_of_a_binding_agree_after_one_was_given_the_interim_value_of_the_other() {
    let (stock, other) = (stock(), stock());
    let _binding = bind_two_way(&stock, key_path!(Stock.count), &other, key_path!(Stock.count));
    let written = other.clone();
    refuse(&stock, move |_| thread::scope(|scope| _ = scope.spawn(|| written.set_count(0))));
    assert_eq!((stock.count(), other.count()), (5, 5));
}

#[test]
fn an_observer_added_in_between_hears_as_many_new_edits_as_reversed_ones() {
    let (stock, log) = (stock(), Log::new());
    let writer = log.clone();
    refuse(&stock, move |stock| {
        let options = Options::INITIAL | Options::NEW;
        stock.add_observer(key_path!(Stock.bins), options, record(&writer)).detach();
        stock.bins_mut().push(7);
        stock.bins_mut().push(8);
    });
    assert_eq!(log.take(), ["initial _->[0, 0]", "_->[2, 2, 7, 8]"]);
}

#[test]
fn an_aggregate_that_reread_the_interim_value_after_a_silent_write_is_set_right() {
    let stock = stock();
    let sums = watch!(stock, key_path!(Stock.scales.@sum.level), Options::NEW);
    let ((written, has_written), (go_on, may_go_on)) = (channel(), channel::<()>());
    let silenced = stock.clone();
    let writer = thread::spawn(move || {
        // The borrow holds the delivery back.
        sensor(0).read(|_| {
            silenced.write_silently(|stock| stock.scales.push(sensor(2)));
            written.send(()).unwrap();
            may_go_on.recv().unwrap_err();
        });
    });
    has_written.recv().unwrap();
    let writer = Mutex::new(Some((go_on, writer)));
    refuse(&stock, move |_| {
        let (go_on, writer) = writer.lock().unwrap().take().unwrap();
        drop(go_on);
        writer.join().unwrap();
    });
    sums.take();
    stock.scales()[0].set_level(4);
    assert_eq!(sums.take(), ["_->6"]);
}

#[test]
fn an_observer_that_called_a_getter_at_the_interim_value_is_told_again() {
    type Look = Box<dyn FnMut(&StockRef) + Send>;
    let ways: [fn(&StockRef, Look) -> Observation; 2] = [
        |stock, mut look| {
            stock.add_observer(key_path!(Stock.count), Options::empty(), move |stock, _| look(stock))
        },
        |stock, mut look| stock.observe_any_key(move |stock, key| _ = (key == "count").then(|| look(stock))),
    ];
    for way in ways {
        let (stock, seen) = (stock(), Log::new());
        let (entered, written, looked) = [(); 3].map(|()| Arc::new(Barrier::new(2))).into();
        let (log, mut first) = (seen.clone(), Some([&entered, &written, &looked].map(Arc::clone)));
        let look = move |stock: &StockRef| {
            let Some([entered, written, looked]) = first.take() else { return log.push(stock.count()) };
            entered.wait();
            written.wait();
            log.push(stock.count());
            looked.wait();
        };
        let _watch = way(&stock, Box::new(look));
        thread::scope(|scope| {
            scope.spawn(|| stock.set_count(4));
            entered.wait();
            refuse(&stock, move |_| [&written, &looked].iter().for_each(|barrier| _ = barrier.wait()));
        });
        assert_eq!(seen.take(), [0, 4]);
    }
}
