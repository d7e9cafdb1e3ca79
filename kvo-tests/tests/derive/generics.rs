//! Type and const parameters, bounds, and `Self`.

use crate::heard;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::fmt::Display;
use std::marker::PhantomData;
use std::rc::Rc;

#[derive(Observable)]
struct Slot<T = u32, const N: usize = 2> {
    value: T,
    history: [u8; N],
}

#[test]
fn the_handle_has_the_defaults_of_its_struct() {
    let slot: SlotRef = SlotRef::new(Slot { value: 1, history: [0; 2] });
    assert_eq!(heard(&slot, key_path!(Slot.value), || slot.set_value(2)), [2]);
    assert_eq!(heard(&slot, key_path!(Slot<u32, 2>.history), || slot.set_history([1, 2])), [[1, 2]]);
}

#[test]
fn each_instantiation_is_a_class_of_its_own() {
    let number = SlotRef::new(Slot { value: 1_u8, history: [] });
    let text = SlotRef::new(Slot { value: "a", history: [] });
    let longer = SlotRef::new(Slot { value: 1_u8, history: [0] });
    assert_ne!(number.class(), text.class());
    assert_ne!(number.class(), longer.class());
    assert_eq!(number.class(), SlotRef::new(Slot { value: 2_u8, history: [] }).class());

    let _watch = number.observe(key_path!(Slot<u8, 0>.value), |_, _| {});
    assert_eq!((number.isa().name(), text.isa().name()), ("KVONotifying_Slot", "Slot"));
}

#[test]
fn an_argument_that_only_the_observer_knows_to_be_clone_has_old_and_new_values() {
    #[derive(Clone, Debug, PartialEq)]
    struct Colour(u8);

    let slot = SlotRef::new(Slot { value: Colour(0), history: [] });
    let log = Log::new();
    let sink = log.clone();
    let options = Options::OLD | Options::NEW;
    let _watch = slot.add_observer(key_path!(Slot<Colour, 0>.value), options, move |_, change| {
        sink.push((change.old_value().cloned(), change.new_value().cloned()));
    });
    slot.set_value(Colour(1));
    slot.assign(Slot { value: Colour(2), history: [] }).unwrap();
    assert_eq!(log.take(), [(Some(Colour(0)), Some(Colour(1))), (Some(Colour(1)), Some(Colour(2)))]);
}

#[test]
fn an_argument_need_not_be_clone() {
    struct Socket(u16);

    let slot = SlotRef::new(Slot { value: Socket(80), history: [] });
    slot.set_value(Socket(443));
    assert_eq!(slot.with_value(|socket| socket.0), 443);
}

#[test]
fn generic_code_observes_a_generic_struct() {
    fn replace<T: Clone + Send + Sync + 'static>(old: T, new: T) -> Vec<T> {
        let slot = SlotRef::new(Slot { value: old, history: [] });
        heard(&slot, key_path!(Slot<T, 0>.value), || slot.set_value(new))
    }
    assert_eq!(replace('a', 'b'), ['b']);
}

#[test]
fn bounds_and_where_clauses_reach_options_and_computed_keys() {
    #[derive(Observable)]
    #[observable(computed(label: String))]
    struct Gauge<T: Copy + PartialOrd>
    where
        T: Display,
        Self: Sized,
    {
        limit: T,
        #[observable(distinct, set = Self::clamp)]
        level: T,
    }

    impl<T: Copy + PartialOrd + Display> Gauge<T> {
        fn clamp(&self, level: T) -> T {
            if level > self.limit { self.limit } else { level }
        }
    }

    impl<T: Copy + PartialOrd + Display + Send + Sync + 'static> GaugeRef<T> {
        fn label(&self) -> String {
            format!("{}/{}", self.level(), self.limit())
        }
    }

    let gauge = GaugeRef::new(Gauge { limit: 9, level: 0 });
    let labels = heard(&gauge, key_path!(Gauge<i32>.label), || {
        [5, 20, 30].into_iter().for_each(|n| gauge.set_level(n))
    });
    assert_eq!(labels, ["5/9", "9/9"]);
}

#[test]
fn associated_types_need_no_bounds_of_their_own() {
    #[derive(Observable)]
    struct Cursor<I: Iterator> {
        rest: I,
        seen: Vec<I::Item>,
        #[observable(skip)]
        peeked: Option<<I as IntoIterator>::Item>,
    }

    let cursor = CursorRef::new(Cursor { rest: 1..3, seen: Vec::new(), peeked: None });
    cursor.seen_mut().push(cursor.update_rest(Iterator::next).unwrap());
    assert_eq!((cursor.rest(), cursor.seen(), cursor.read(|cursor| cursor.peeked)), (2..3, vec![1], None));
}

#[test]
fn a_parameter_may_be_unsized_or_only_a_marker() {
    #[derive(Observable)]
    struct Boxed<T: ?Sized, Unit> {
        content: Box<T>,
        #[observable(skip)]
        _unit: PhantomData<Unit>,
    }

    let boxed = BoxedRef::<str, ()>::new(Boxed { content: "a".into(), _unit: PhantomData });
    assert_eq!(
        heard(&boxed, key_path!(Boxed<str, ()>.content), || boxed.set_content("b".into())),
        ["b".into()]
    );
}

#[test]
fn a_local_struct_takes_arguments_that_are_not_send() {
    #[derive(Observable)]
    #[observable(local)]
    struct Holder<T> {
        held: T,
    }

    let holder = HolderRef::new(Holder { held: Rc::new(1) });
    assert_eq!(heard(&holder, key_path!(Holder<Rc<u8>>.held), || holder.set_held(Rc::new(2))), [Rc::new(2)]);
}

#[test]
fn a_generic_struct_may_link_to_itself() {
    #[derive(Observable)]
    struct Node<T> {
        item: T,
        next: Option<NodeRef<T>>,
        previous: WeakRef<NodeRef<T>>,
    }

    let node = |item| NodeRef::new(Node { item, next: None, previous: WeakRef::default() });
    let (first, second) = (node('a'), node('b'));
    second.set_previous(first.downgrade());
    let items = heard(&first, key_path!(Node<char>.next.previous.item), || {
        first.set_next(Some(second));
        first.set_item('c');
    });
    assert_eq!(items, [Some('a'), Some('c')]);
}

#[test]
fn self_means_the_struct_in_every_type() {
    macro_rules! list_of {
        ($item:ty) => { Vec<$item> };
    }

    trait Weighted {
        type Weight;
    }

    #[derive(Clone, Debug, PartialEq, Observable)]
    #[observable(computed(first: Option<Self>))]
    struct Tree {
        children: list_of!(Self),
        spare: Option<Box<Self>>,
        digest: [u8; Self::DIGEST],
        weight: <Self as Weighted>::Weight,
    }

    impl Tree {
        const DIGEST: usize = 2;
    }

    impl Weighted for Tree {
        type Weight = u8;
    }

    impl TreeRef {
        fn first(&self) -> Option<Tree> {
            self.with_children(|children| children.first().cloned())
        }
    }

    let leaf = Tree { children: Vec::new(), spare: None, digest: [1, 2], weight: 3 };
    let tree = TreeRef::new(leaf.clone());
    assert_eq!(heard(&tree, key_path!(Tree.first), || tree.children_mut().push(leaf.clone())), [Some(leaf)]);
    assert_eq!((tree.spare(), tree.digest(), tree.weight()), (None, [1, 2], 3));
}

#[test]
fn a_superclass_may_be_generic() {
    #[derive(Observable)]
    struct Named<T> {
        #[observable(superclass)]
        slot: Slot<T, 0>,
        name: T,
    }

    #[derive(Observable)]
    struct Flag {
        #[observable(superclass)]
        named: Named<bool>,
        colour: u8,
    }

    let named = Named { slot: Slot { value: false, history: [] }, name: true };
    let flag = FlagRef::new(Flag { named, colour: 7 });
    assert_eq!(heard(&flag, key_path!(Flag.value), || flag.set_value(true)), [true]);
    assert_eq!(heard(&flag, key_path!(Named<bool>.name), || flag.set_name(false)), [false]);
    assert_eq!(flag.class().keys(), ["value", "history", "name", "colour"]);

    let slot: SlotRef<bool, 0> = flag.upcast();
    assert!(slot.downcast::<NamedRef<u8>>().is_none());
    assert_eq!(slot.downcast(), Some(flag));
}
