//! One write or read, through other interfaces and on other shapes of struct. Only kvo has these rows.

use std::collections::BTreeMap;
use std::hint::black_box;

use kvo_core::prelude::*;

use super::compared::read_by_string;
use crate::harness::{Row, Run};
use crate::workload::*;

static EXTRA: AssociationKey<u64> = AssociationKey::new();

macro_rules! shapes {
    ($module:ident, $($kind:ident)?) => {
        pub mod $module {
            use super::*;

            pub const ROWS: &[Row] = &[
                ("set_1_old_and_new", old_and_new),
                ("set_1_update", || observed(pair(), key_path!(Pair.a), |pair, i| pair.update_a(|a| *a = i))),
                ("set_1_distinct", || observed(picky(), key_path!(Picky.a), |picky, i| picky.set_a(i))),
                ("set_1_validated", || observed(picky(), key_path!(Picky.b), |picky, i| picky.set_b(i).unwrap())),
                ("set_1_batched", || observed(pair(), key_path!(Pair.a), |pair, i| batch(|| pair.set_a(i)))),
                ("set_1_in_observer", relayed),
                ("set_1_assign", assign),
                ("set_1_2_fields", || observed(pair(), key_path!(Pair.a), |pair, i| pair.set_a(i))),
                ("set_1_200_fields", wide),
                ("set_1_generic", generic),
                ("set_1_inherited", || observed(heir(), key_path!(Heir.a), |heir, i| heir.set_a(i))),
                ("set_1_hooked", hooked),
                ("set_8_mixed", mixed),
                ("set_1_1kb", || bytes(1 << 10)),
                ("set_1_1mb", || bytes(1 << 20)),
                ("set_1_by_string", by_string),
                ("create_observe_drop", || creates(first_observer)),
                ("vec_set", vec_set),
                ("map_insert", map_insert),
                ("get_inherited", || reads(heir(), |heir| heir.b())),
                ("get_any_object", || reads(AnyObject::from(pair()), |any| read_by_string(any, black_box("b")))),
                ("get_associated", get_associated),
                ("set_associated", || writes(pair(), 0, |pair, i| pair.set_associated(&EXTRA, i))),
            ];

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Pair {
                a: u64,
                b: u64,
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Picky {
                #[observable(distinct)]
                a: u64,
                #[observable(validate = |_, b| if *b < u64::MAX { Ok(()) } else { Err("too large") })]
                b: u64,
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Heir {
                own: u64,
                #[observable(superclass)]
                base: Pair,
            }

            #[derive(Observable)]
            #[observable($($kind)?)]
            struct Slot<T> {
                value: T,
            }

            wide_struct!($($kind)?);

            fn pair() -> PairRef {
                PairRef::new(Pair { a: 0, b: STORED })
            }

            fn picky() -> PickyRef {
                PickyRef::new(Picky { a: 0, b: 0 })
            }

            fn heir() -> HeirRef {
                HeirRef::new(Heir { own: 0, base: Pair { a: 0, b: STORED } })
            }

            fn observed<H>(object: H, path: impl KeyPath<Root = H, Leaf = u64, Value = u64>, write: impl Fn(&H, u64) + 'static) -> Run
            where
                H: Handle<Kind = <PairRef as kvo_core::Reference>::Kind>,
            {
                object.observe(path, receiver::<H>).detach();
                writes(object, 1, move |object, i| write(object, i))
            }

            fn old_and_new() -> Run {
                let pair = pair();
                let observer = |_: &PairRef, change: &Change<'_, u64>| {
                    black_box(change.old_value());
                    receive(*change.new_value().unwrap());
                };
                pair.add_observer(key_path!(Pair.a), Options::OLD | Options::NEW, observer).detach();
                writes(pair, 1, |pair, i| pair.set_a(i))
            }

            fn mixed() -> Run {
                let pair = pair();
                macro_rules! observe {
                    ($observer:expr) => {
                        // Each mention of a closure is a type of its own.
                        pair.observe(key_path!(Pair.a), $observer).detach();
                        pair.observe(key_path!(Pair.a), $observer).detach();
                    };
                }
                observe!(|_, a| receive(*a + 1));
                observe!(|_, a| receive(*a + 2));
                observe!(|_, a| receive(*a + 3));
                observe!(|_, a| receive(*a + 4));
                checked(pair, |i| 8 * i + 20, |pair, i| pair.set_a(i))
            }

            fn first_observer() -> PairRef {
                let pair = pair();
                pair.observe(key_path!(Pair.a), receiver).detach();
                pair
            }

            fn relayed() -> Run {
                let (first, second) = (pair(), pair());
                second.observe(key_path!(Pair.a), receiver).detach();
                first.observe(key_path!(Pair.a), move |_, a| second.set_a(*a)).detach();
                writes(first, 1, |first, i| first.set_a(i))
            }

            fn vec_set() -> Run {
                let list = SlotRef::new(Slot { value: vec![0; 100] });
                let observer = |_: &_, edit: &ListEdit<u64>| {
                    if let ListEdit::Replace { new, .. } = edit {
                        receive(new[0]);
                    }
                };
                list.observe_edits(key_path!(Slot<Vec<u64>>.value), observer).detach();
                writes(list, 1, |list, i| _ = list.value_mut().set(i as usize % 100, i))
            }

            fn map_insert() -> Run {
                let map = SlotRef::new(Slot { value: BTreeMap::from_iter((0..8).zip(0..)) });
                let observer = |_: &_, edit: &MapEdit<u64, u64>| {
                    if let MapEdit::Update { new, .. } = edit {
                        receive(*new);
                    }
                };
                map.observe_edits(key_path!(Slot<BTreeMap<u64, u64>>.value), observer).detach();
                writes(map, 1, |map, i| _ = map.value_mut().insert(i % 8, i))
            }

            fn assign() -> Run {
                observed(pair(), key_path!(Pair.a), |pair, a| pair.assign(Pair { a, b: STORED }).unwrap())
            }

            fn wide() -> Run {
                observed(WideRef::new(Wide::default()), key_path!(Wide.t9), |wide, i| wide.set_t9(i))
            }

            fn generic() -> Run {
                observed(SlotRef::new(Slot { value: 0 }), key_path!(Slot<u64>.value), |slot, i| slot.set_value(i))
            }

            fn hooked() -> Run {
                let pair = pair();
                pair.hook(key_path!(Pair.a), |_, a, next| next(a)).detach();
                observed(pair, key_path!(Pair.a), |pair, i| pair.set_a(i))
            }

            /// The time includes making the value.
            fn bytes(length: usize) -> Run {
                let slot = SlotRef::new(Slot { value: Box::<[u8]>::default() });
                slot.observe(key_path!(Slot<Box<[u8]>>.value), |_, bytes| receive(bytes.len() as u64)).detach();
                checked(slot, move |_| length as u64, move |slot, _| slot.set_value(vec![1; length].into()))
            }

            fn by_string() -> Run {
                let any = AnyObject::from(pair());
                let observer = |_: &AnyObject, change: &Change<'_, Value>| receive(change.new_value().unwrap().to().unwrap());
                any.add_observer_for_key_path("a", Options::NEW, observer).unwrap().detach();
                writes(any, 1, |any, i| any.set_value_for_key_path(black_box("a"), i).unwrap())
            }

            fn get_associated() -> Run {
                let pair = pair();
                pair.set_associated(&EXTRA, STORED);
                reads(pair, |pair| pair.associated(&EXTRA).unwrap())
            }
        }
    };
}

fn receiver<H>(_: &H, value: &u64) {
    receive(*value);
}

macro_rules! wide_struct {
    ($($kind:ident)?) => {
        wide_struct! { $($kind)?;
            a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
            d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
            g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 i0 i1 i2 i3 i4 i5 i6 i7 i8 i9
            j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 l0 l1 l2 l3 l4 l5 l6 l7 l8 l9
            m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 o0 o1 o2 o3 o4 o5 o6 o7 o8 o9
            p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 q0 q1 q2 q3 q4 q5 q6 q7 q8 q9 r0 r1 r2 r3 r4 r5 r6 r7 r8 r9
            s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 t0 t1 t2 t3 t4 t5 t6 t7 t8 t9
        }
    };
    ($($kind:ident)?; $($field:ident)*) => {
        #[derive(Default, Observable)]
        #[observable($($kind)?)]
        struct Wide {
            $($field: u64,)*
        }
    };
}

shapes!(local, local);
shapes!(shared,);
