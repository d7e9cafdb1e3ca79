//! The expansion depends on no name in the user's scope, and leaves only the handle there.

use crate::heard;
use kvo_core::prelude::*;

/// Uses every part of the derive and of `key_path!`, by absolute paths only.
macro_rules! model {
    ($($option:tt)*) => {
        #[derive(::kvo_core::Observable)]
        #[observable($($option)*)]
        #[observable(computed(mut twice: i16, distinct), override_set(level = Self::wrap))]
        pub struct Derived<Item> {
            #[observable(superclass)]
            base: Base,
            #[observable(distinct, set = Self::keep, validate = Self::accept)]
            pub item: i16,
            #[observable(read_only, manual)]
            items: ::std::vec::Vec<Item>,
        }

        #[derive(::kvo_core::Observable)]
        #[observable($($option)*)]
        pub struct Base {
            pub level: i16,
            pub parent: ::kvo_core::WeakRef<BaseRef>,
        }

        impl<Item: ::core::marker::Send + ::core::marker::Sync + 'static> Derived<Item> {
            fn keep(&self, new_item: i16) -> i16 {
                new_item
            }

            fn accept(&self, _: &i16) -> ::core::result::Result<(), ::core::fmt::Error> {
                ::core::result::Result::Ok(())
            }

            fn wrap(_: &DerivedRef<Item>, new_level: i16, store: &dyn ::core::ops::Fn(i16)) {
                store(new_level + 1);
            }
        }

        impl<Item: ::core::marker::Send + ::core::marker::Sync + 'static> DerivedRef<Item> {
            fn twice(&self) -> i16 {
                self.level() * 2
            }

            fn set_twice(&self, doubled: i16) {
                self.set_level(doubled / 2);
            }
        }

        pub fn exercise() -> (i16, ::core::option::Option<i16>) {
            let base = Base { level: 0, parent: ::kvo_core::WeakRef::new() };
            let made = DerivedRef::<()>::new(Derived { base, item: 0, items: ::std::vec::Vec::new() });
            made.set_parent(::kvo_core::Handle::downgrade(&*made));
            ::kvo_core::Handle::set(&made, ::kvo_core::key_path!(Derived<()>.twice), 8).unwrap();
            (made.twice(), ::kvo_core::Handle::get(&made, ::kvo_core::key_path!(Derived<()>.parent.level)))
        }
    };
}

const EXERCISED: (i16, Option<i16>) = (10, Some(5));

#[expect(
    dead_code,
    non_camel_case_types,
    unused_macros,
    reason = "the names are only there to get in the way"
)]
mod shadowed {
    macro_rules! structs {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    structs!(Result Option String Box Vec Some None Ok Err Clone Copy Send Sync Sized Default Drop Fn FnOnce);
    structs!(Into From PartialEq Eq Hash Debug Deref PhantomData Error Class Handle Observable Field Ref Keys);
    structs!(bool str u8 u32 usize T R F V);

    mod core {}
    mod std {}
    mod kvo_core {}

    macro_rules! module_path {
        () => {};
    }

    model!();
}

#[test]
fn prelude_names_may_be_shadowed() {
    assert_eq!(shadowed::exercise(), EXERCISED);
}

#[no_implicit_prelude]
mod bare {
    model!();
}

#[test]
fn no_prelude_is_needed() {
    assert_eq!(bare::exercise(), EXERCISED);
}

#[expect(dead_code, non_upper_case_globals, reason = "the names are only there to get in the way")]
mod constants {
    macro_rules! constants {
        ($($name:ident)*) => { $(const $name: () = ();)* };
    }
    constants!(value f this other raw state class step path probe codec key keys ops a b object handle);
    constants!(serializer deserializer formatter elements members);

    model!();
}

#[test]
fn constants_may_have_the_names_of_parameters() {
    assert_eq!(constants::exercise(), EXERCISED);
}

#[test]
fn an_option_may_name_a_function_called_like_a_parameter() {
    #[derive(Observable)]
    struct Dial {
        #[observable(set = value, distinct = f)]
        angle: u32,
    }

    fn value(_: &Dial, angle: u32) -> u32 {
        angle % 360
    }

    fn f(a: &u32, b: &u32) -> bool {
        a == b
    }

    let dial = DialRef::new(Dial { angle: 0 });
    assert_eq!(
        heard(&dial, key_path!(Dial.angle), || [360, 370].into_iter().for_each(|n| dial.set_angle(n))),
        [10]
    );
}

mod facade {
    pub use kvo_core as observing;
}

mod through_facade {
    model!(crate = super::facade::observing);
}

#[test]
fn the_library_may_be_reached_through_another_path() {
    assert_eq!(through_facade::exercise(), EXERCISED);
}

#[test]
fn names_types_and_options_may_come_from_a_macros_caller() {
    macro_rules! counter {
        ($vis:vis $name:ident: $base:ty, $key:ident: $type:ty, $computed:ident, $set:expr, $check:path, $wrap:expr) => {
            #[derive(Observable)]
            #[observable(crate = $crate::hygiene::facade::observing)]
            #[observable(computed($computed: $type), override_set(id = $wrap))]
            $vis struct $name {
                #[observable(superclass)]
                base: $base,
                #[observable(set = $set, validate = $check, distinct)]
                $vis $key: $type,
            }
        };
    }

    macro_rules! path {
        ($root:ty, $link:ident, $leaf:ident) => {
            key_path!($root.parent.$link.$leaf)
        };
    }

    #[derive(Observable)]
    struct Entity {
        id: u8,
        parent: WeakRef<EntityRef>,
    }

    fn accept(_: &Clicks, _: &u8) -> Result<(), String> {
        Ok(())
    }

    counter!(Clicks: Entity, count: u8, half, |_, n| n.min(9), accept, |_, id, next| next(id + 1));

    impl ClicksRef {
        fn half(&self) -> u8 {
            self.count() / 2
        }
    }

    let clicks = ClicksRef::new(Clicks { base: Entity { id: 0, parent: WeakRef::new() }, count: 0 });
    assert_eq!(heard(&clicks, key_path!(Clicks.half), || clicks.set_count(100).unwrap()), [4]);
    clicks.set_parent(EntityRef::downgrade(&clicks));
    assert_eq!(heard(&clicks, path!(Clicks, parent, id), || clicks.set_id(1)), [Some(2)]);
}
