//! rxrust: a `BehaviorSubject` per field, in its local and its shared context.

use std::convert::Infallible;

use rxrust::prelude::*;

use crate::harness::{Case, Kind, Row, Run, cases};
use crate::workload::*;

macro_rules! rxrust {
    ($module:ident, $context:ident) => {
        mod $module {
            use super::*;

            pub const ROWS: &[Row] = &[
                ("get", get),
                ("set_unobserved", || set(0)),
                ("set_sibling", set_sibling),
                ("set_1", || set(1)),
                ("set_8", || set(8)),
                ("set_1000", || set(1000)),
                ("set_string_1", set_string),
                ("path3", path3),
                ("path3_rewire", path3_rewire),
                ("computed", computed),
                ("add_remove", add_remove),
                ("create_drop", || creates(Model::new)),
            ];

            type Cell<T> = <$context<()> as Context>::RcMut<T>;
            type Observers<T> = SubjectPtr<'static, $context<()>, T, Infallible>;
            type Field<T> = $context<BehaviorSubject<Cell<T>, Observers<T>>>;

            fn field<T: Clone + 'static>(value: T) -> Field<T> {
                $context::behavior_subject(value)
            }

            #[expect(dead_code, reason = "the other fields give the model its size")]
            struct Model {
                a: Field<u64>,
                b: Field<u64>,
                c: Field<u64>,
                d: Field<u64>,
                x: Field<f64>,
                y: Field<f64>,
                name: Field<String>,
                note: Field<String>,
            }

            impl Model {
                fn new() -> Self {
                    Self {
                        a: field(0),
                        b: field(0),
                        c: field(0),
                        d: field(0),
                        x: field(0.0),
                        y: field(0.0),
                        name: field(String::new()),
                        note: field(String::new()),
                    }
                }
            }

            fn get() -> Run {
                // `peek` exists only where the error type is `()`.
                let a = $context::behavior_subject::<u64, ()>(STORED);
                reads(a, |a| a.peek())
            }

            fn set(observers: u64) -> Run {
                let model = Model::new();
                for _ in 0..observers {
                    model.a.clone().subscribe(receive);
                }
                writes(model, observers, |model, i| model.a.next(i))
            }

            fn set_sibling() -> Run {
                let model = Model::new();
                model.b.clone().subscribe(receive);
                writes(model, 0, |model, i| model.a.next(i))
            }

            fn set_string() -> Run {
                let model = Model::new();
                let observer = |name: String| receive(name.len() as u64);
                model.name.clone().subscribe(observer);
                string_writes(model, |model, name| model.name.next(name))
            }

            /// Observes `a.b.c`, and returns the field `b` and whatever keeps the path alive.
            fn observe_path(c: &Field<u64>) -> (Field<Field<u64>>, impl Sized + use<>) {
                let b = field(c.clone());
                let a = field(b.clone());
                let path = a.clone().switch_map(|b| b.switch_map(|c| c));
                (b, (a, path.subscribe(receive)))
            }

            fn path3() -> Run {
                let c = field(0);
                let path = observe_path(&c);
                writes((c, path), 1, |(c, _), i| c.next(i))
            }

            fn path3_rewire() -> Run {
                let leaves = LEAVES.map(field);
                rewires(observe_path(&leaves[0]), move |(b, _), side| {
                    b.next(leaves[side].clone());
                })
            }

            fn computed() -> Run {
                let mut model = Model::new();
                model.b.next(STORED);
                let (a, b) = (model.a.clone(), model.b.clone());
                a.combine_latest(b, |a, b| a + b).subscribe(receive);
                sum_writes(model, |model, i| model.a.next(i))
            }

            fn add_remove() -> Run {
                churns(
                    Model::new(),
                    |model| model.a.clone().subscribe(receive).unsubscribe(),
                    |model, i| model.a.next(i),
                )
            }
        }
    };
}

rxrust!(local, Local);
rxrust!(shared, Shared);

pub fn all() -> Vec<Case> {
    [cases(Kind::Local, local::ROWS), cases(Kind::ThreadSafe, shared::ROWS)].concat()
}
