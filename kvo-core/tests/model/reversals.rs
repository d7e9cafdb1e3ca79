//! A refused bulk write against listeners that read on other threads.

use crate::harness::*;
use kvo_core::prelude::*;

#[derive(Observable)]
struct Stock {
    bins: Vec<u32>,
}

#[derive(Observable)]
struct Order {
    #[observable(validate = is_in_stock)]
    wanted: u32,
    stock: StockRef,
}

fn is_in_stock(order: &Order, _: &u32) -> Result<(), &'static str> {
    if order.stock.bins()[0] > 0 { Ok(()) } else { Err("sold out") }
}

#[test]
fn a_path_to_an_element_does_not_keep_a_value_that_was_taken_back() {
    outcomes(&["5"], || {
        let stock = StockRef::new(Stock { bins: vec![5] });
        let [order, other] = [(); 2].map(|()| OrderRef::new(Order { wanted: 0, stock: stock.clone() }));
        let log = Log::default();
        let writer = log.clone();
        let _watch = other
            .add_observer_for_key_path("stock.bins.0", Options::INITIAL | Options::NEW, move |_, change| {
                writer.push(change.new_value().unwrap())
            })
            .unwrap();
        let writes = || [("stock.bins.0", 0), ("wanted", 3)].map(|(path, value)| (path, Value::from(value)));
        race(&[&|| assert!(order.set_values_for_keys(writes()).is_err()), &|| {
            other.set_stock(stock.clone())
        }]);
        log.events().pop().unwrap()
    });
}
