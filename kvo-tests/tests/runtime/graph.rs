use crate::{race, watch};
use kvo_core::prelude::*;
use std::any::type_name;

mod shop {
    #[derive(kvo_core::Observable)]
    pub struct Article {
        pub price: u32,
    }
}

mod workshop {
    #[derive(kvo_core::Observable)]
    pub struct Article {
        pub title: char,
        pub price: u32,
    }
}

#[derive(Observable)]
struct Vehicle {
    wheels: u8,
}

#[derive(Observable)]
struct Tram {
    #[observable(superclass)]
    vehicle: Vehicle,
}

#[test]
fn a_class_is_found_before_anything_uses_it() {
    #[derive(Observable)]
    struct NeverMade {
        secret: u8,
    }
    let class = Class::named("NeverMade").unwrap();
    assert_eq!((class.keys(), class.method_names()), (vec!["secret"], vec!["secret", "set_secret"]));
    assert_eq!(Class::named("runtime::graph::NeverMade"), Some(class));
    assert_eq!(["", "::", "Never", "other::NeverMade", "::NeverMade"].map(Class::named), [None; 5]);
}

#[test]
fn an_ambiguous_name_needs_its_module() {
    assert_eq!(Class::named("Article"), None);
    assert_eq!(Class::named("shop::Article"), Some(Class::of::<shop::Article>()));
    assert_eq!(Class::named("graph::workshop::Article"), Some(Class::of::<workshop::Article>()));
}

#[test]
fn structs_of_one_name_have_their_own_notifying_classes() {
    let sold = shop::ArticleRef::new(shop::Article { price: 0 });
    let made = workshop::ArticleRef::new(workshop::Article { title: 'a', price: 0 });
    let (_sold, sold_prices) = watch(&sold, key_path!(shop::Article.price));
    let (_made, titles) = watch(&made, key_path!(workshop::Article.title));
    sold.set_price(1);
    made.set_price(2);
    assert_eq!((sold_prices.take(), titles.take()), (vec![(0, 1)], vec![]));
    assert_eq!(Class::named("KVONotifying_Article"), None);
    assert_eq!(Class::named("shop::KVONotifying_Article"), Some(sold.isa()));
    assert_eq!(made.isa().method_names(), ["class", "dealloc", "is_kvo", "set_title"]);
}

#[test]
fn a_struct_named_like_a_notifying_class_is_left_alone() {
    #[derive(Observable)]
    struct Person {
        age: u32,
    }
    #[derive(Observable)]
    #[allow(non_camel_case_types)]
    #[observable(handle = Impostor)]
    struct KVONotifying_Person {
        mask: char,
    }
    let (ada, impostor) =
        (PersonRef::new(Person { age: 0 }), Impostor::new(KVONotifying_Person { mask: 'a' }));
    let (_ages, ages) = watch(&ada, key_path!(Person.age));
    let (_masks, masks) = watch(&impostor, key_path!(KVONotifying_Person.mask));
    ada.set_age(1);
    impostor.set_mask('b');
    assert_eq!((ages.take(), masks.take()), (vec![(0, 1)], vec![('a', 'b')]));
    assert_eq!((ada.isa().name(), ada.isa().is_notifying()), ("KVONotifying_Person", true));
    assert_eq!(Class::named("KVONotifying_Person"), Some(impostor.class()));
    assert!(!impostor.class().is_notifying());
}

#[test]
fn the_library_takes_no_names_from_the_program() {
    #[derive(Observable)]
    struct Association {
        members: u8,
    }
    assert_eq!(Class::named("Association"), Some(Class::of::<Association>()));
    assert_eq!(Class::named("kvo_core::Object"), Some(Class::root()));
}

#[test]
fn instantiations_of_a_generic_struct_are_told_apart_by_type() {
    #[derive(Observable)]
    struct Boxed<T> {
        value: T,
    }
    let small = Class::of::<Boxed<u8>>();
    assert_eq!(Class::named("Boxed"), Some(small));
    let large = Class::of::<Boxed<String>>();
    assert_eq!((Class::named("Boxed"), Class::named(type_name::<Boxed<String>>())), (None, Some(large)));
}

#[test]
fn metaclasses_have_the_chains_of_objective_c() {
    let (root, vehicle, tram) = (Class::root(), Class::of::<Vehicle>(), Class::of::<Tram>());
    let lineage =
        |class| std::iter::successors(Some(class), |class: &&Class| class.superclass()).collect::<Vec<_>>();
    assert_eq!(lineage(tram), [tram, vehicle, root]);
    assert_eq!(lineage(tram.isa()), [tram.isa(), vehicle.isa(), root.isa(), root]);
    assert_eq!([tram, vehicle, root].map(|class| class.isa().isa()), [root.isa(); 3]);
    assert_eq!((tram.isa().name(), tram.isa().is_metaclass(), tram.is_metaclass()), ("Tram", true, false));
}

#[test]
fn all_classes_are_listed_once_and_in_order() {
    let all = Class::all();
    let ours = all.iter().filter(|class| ["Vehicle", "Tram", "Object", "Article"].contains(&class.name()));
    let ours: Vec<_> = ours.map(|class| format!("{}::{class}", class.module())).collect();
    let expected = [
        "runtime::graph::shop::Article",
        "runtime::graph::workshop::Article",
        "kvo_core::Object",
        "runtime::graph::Tram",
        "runtime::graph::Vehicle",
    ];
    assert_eq!(ours, expected);
    assert_eq!(Class::of::<Vehicle>().subclasses(), [Class::of::<Tram>()]);
}

#[test]
fn threads_that_race_to_observe_build_one_subclass() {
    #[derive(Observable)]
    struct Raced<const N: usize> {
        x: usize,
    }
    fn round<const N: usize>() {
        let classes = race(8, |thread| {
            let object = RacedRef::new(Raced::<N> { x: 99 });
            let (_watch, log) = watch(&object, key_path!(Raced<N>.x));
            object.set_x(thread);
            assert_eq!(log.take(), [(99, thread)]);
            object.isa()
        });
        assert_eq!(classes, [classes[0]; 8]);
        assert_eq!(Class::of::<Raced<N>>().subclasses(), [classes[0]]);
    }
    [round::<0>, round::<1>, round::<2>, round::<3>, round::<4>, round::<5>].iter().for_each(|round| round());
}
