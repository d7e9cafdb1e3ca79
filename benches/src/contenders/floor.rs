//! The least that each row can cost: the bare struct behind a `RefCell` or a `Mutex`, with a
//! hand-written list of closures that are called while it is held.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

#[derive(Default)]
#[expect(dead_code, reason = "the other fields give the model its size")]
struct Model {
    a: u64,
    b: u64,
    c: u64,
    d: u64,
    x: f64,
    y: f64,
    name: String,
    note: String,
}

const _: () = assert!(size_of::<Model>() == 96 || size_of::<usize>() != 8);

type Observer<T> = Box<dyn FnMut(&T) + Send>;

#[derive(Default)]
struct Observed<T> {
    value: T,
    observers: Vec<Observer<T>>,
}

impl<T> Observed<T> {
    fn observe(&mut self, observer: impl FnMut(&T) + Send + 'static) {
        self.observers.push(Box::new(observer));
    }

    fn write(&mut self, write: impl FnOnce(&mut T)) {
        write(&mut self.value);
        for observer in &mut self.observers {
            observer(&self.value);
        }
    }
}

macro_rules! floor {
    ($module:ident, $pointer:ident<$cell:ident>, $read:ident, $write:ident) => {
        mod $module {
            use super::*;

            pub const ROWS: &[Row] = &[
                ("get", get),
                ("set_unobserved", set_unobserved),
                // A hand-written setter knows that its field has no list.
                ("set_sibling", set_unobserved),
                ("set_1", || set(1)),
                ("set_8", || set(8)),
                ("set_1000", || set(1000)),
                ("set_string_1", set_string),
                ("computed", computed),
                ("add_remove", add_remove),
                ("create_drop", || creates(new::<Model>)),
                ("vec_push", vec_push),
            ];

            fn new<T: Default>() -> $pointer<$cell<T>> {
                $pointer::new($cell::new(T::default()))
            }

            fn get() -> Run {
                let model = new::<Model>();
                model.$write().a = STORED;
                reads(model, |model| model.$read().a)
            }

            fn set_unobserved() -> Run {
                writes(new::<Model>(), 0, |model, i| model.$write().a = i)
            }

            fn set(observers: u64) -> Run {
                let model = new::<Observed<Model>>();
                for _ in 0..observers {
                    model.$write().observe(|m| receive(m.a));
                }
                writes(model, observers, |model, i| {
                    model.$write().write(|m| m.a = i);
                })
            }

            fn set_string() -> Run {
                let model = new::<Observed<Model>>();
                model.$write().observe(|m| receive(m.name.len() as u64));
                string_writes(model, |model, name| model.$write().write(|m| m.name = name))
            }

            fn computed() -> Run {
                let model = new::<Observed<Model>>();
                model.$write().value.b = STORED;
                model.$write().observe(|m| receive(m.a + m.b));
                sum_writes(model, |model, i| model.$write().write(|m| m.a = i))
            }

            fn add_remove() -> Run {
                churns(
                    new::<Observed<Model>>(),
                    |model| {
                        model.$write().observe(|m| receive(m.a));
                        std::hint::black_box(&model).$write().observers.pop();
                    },
                    |model, i| model.$write().write(|m| m.a = i),
                )
            }

            fn vec_push() -> Run {
                let list = new::<Observed<Vec<u64>>>();
                list.$write().observe(|items| receive(items[items.len() - 1]));
                pushes(
                    list,
                    |list, i| list.$write().write(|items| items.push(i)),
                    |list| list.$write().value.clear(),
                )
            }
        }
    };
}

floor!(local, Rc<RefCell>, borrow, borrow_mut);
floor!(shared, Arc<Mutex>, lock, lock);

pub fn all() -> Vec<Case> {
    [cases(Kind::Local, local::ROWS), cases(Kind::ThreadSafe, shared::ROWS)].concat()
}
