//! The rows that other libraries can do too.

use std::hint::black_box;

use kvo_core::prelude::*;

use crate::contenders::poll;
use crate::harness::{Row, Run};
use crate::workload::*;

#[inline]
pub fn read_by_string(object: &impl KeyValueCoding, path: &str) -> u64 {
    object.value_for_key_path(path).and_then(|value| value.to()).unwrap()
}

macro_rules! kvo {
    ($module:ident, $($kind:ident)?) => {
        pub mod $module {
            use super::*;

            pub const ROWS: &[Row] = &[
                ("get", || reads(model(), |model| model.d())),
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
                ("create_drop", || creates(model)),
                ("kvc_get", || reads(model(), |model| read_by_string(model, black_box("d")))),
                ("kvc_set", || writes(model(), 0, |model, i| model.set_value_for_key_path(black_box("a"), i).unwrap())),
                ("vec_push", vec_push),
                ("stream_poll", stream_poll),
                ("bind_two_way", two_way),
            ];

            #[derive(Observable, Default)]
            #[observable(computed(sum: u64), $($kind)?)]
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

            impl ModelRef {
                fn sum(&self) -> u64 {
                    self.a() + self.d()
                }
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Outer {
                a: InnerRef,
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Inner {
                b: ModelRef,
            }

            #[inline]
            fn model() -> ModelRef {
                ModelRef::new(Model { d: STORED, ..Model::default() })
            }

            fn set(observers: u64) -> Run {
                let model = model();
                for _ in 0..observers {
                    model.observe(key_path!(Model.a), |_, a| receive(*a)).detach();
                }
                writes(model, observers, |model, i| model.set_a(i))
            }

            fn set_sibling() -> Run {
                let model = model();
                model.observe(key_path!(Model.b), |_, b| receive(*b)).detach();
                writes(model, 0, |model, i| model.set_x(f64::from_bits(i)))
            }

            fn set_string() -> Run {
                let model = model();
                model.observe(key_path!(Model.name), |_, name| receive(name.len() as u64)).detach();
                string_writes(model, |model, name| model.set_name(name))
            }

            fn observe_path(leaf: &ModelRef) -> (InnerRef, OuterRef) {
                let inner = InnerRef::new(Inner { b: leaf.clone() });
                let outer = OuterRef::new(Outer { a: inner.clone() });
                outer.observe(key_path!(Outer.a.b.c), |_, c| receive(*c)).detach();
                (inner, outer)
            }

            fn path3() -> Run {
                let leaf = model();
                let path = observe_path(&leaf);
                writes((leaf, path), 1, |(leaf, _), i| leaf.set_c(i))
            }

            fn path3_rewire() -> Run {
                let leaves = LEAVES.map(|c| ModelRef::new(Model { c, ..Model::default() }));
                rewires(observe_path(&leaves[0]), move |(inner, _), side| inner.set_b(leaves[side].clone()))
            }

            fn computed() -> Run {
                let model = model();
                model.observe(key_path!(Model.sum), |_, sum| receive(*sum)).detach();
                sum_writes(model, |model, i| model.set_a(i))
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct List {
                items: Vec<u64>,
            }

            fn vec_push() -> Run {
                let list = ListRef::new(List { items: Vec::new() });
                let observer = |_: &ListRef, edit: &ListEdit<u64>| {
                    if let ListEdit::Insert { items, .. } = edit {
                        receive(items[0]);
                    }
                };
                list.observe_edits(key_path!(List.items), observer).detach();
                pushes(list, |list, i| list.items_mut().push(i), |list| list.items_mut().clear())
            }

            fn stream_poll() -> Run {
                let model = model();
                let stream = model.values(key_path!(Model.a));
                writes((model, stream), 1, |(model, stream), i| {
                    model.set_a(i);
                    receive(poll(stream));
                })
            }

            fn two_way() -> Run {
                let (left, right) = (model(), model());
                bind_two_way(&left, key_path!(Model.a), &right, key_path!(Model.a)).detach();
                writes((left, right), 1, |(left, right), i| {
                    left.set_a(i);
                    receive(right.a());
                })
            }

            fn add_remove() -> Run {
                churns(
                    model(),
                    |model| drop(model.observe(key_path!(Model.a), |_, a| receive(*a))),
                    |model, i| model.set_a(i),
                )
            }
        }
    };
}

kvo!(local, local);
kvo!(shared,);
