//! Names that Rust or the library already uses.

use crate::heard;
use kvo_core::prelude::*;

#[test]
fn a_raw_identifier_loses_its_prefix_in_accessors_and_strings() {
    #[derive(Observable)]
    #[observable(computed(mut r#loop: u8))]
    struct r#Match {
        r#type: u8,
        #[observable(rename = r#in)]
        inside: Vec<u8>,
    }

    impl MatchRef {
        fn r#loop(&self) -> u8 {
            self.r#type() * 2
        }

        fn set_loop(&self, value: u8) {
            self.set_type(value / 2);
        }
    }

    let found = MatchRef::new(Match { r#type: 1, inside: Vec::new() });
    assert_eq!((found.class().name(), found.class().keys()), ("Match", vec!["type", "in", "loop"]));
    assert_eq!(key_path!(Match.r#type).as_str(), "type");
    found.set_value_for_key_path("type", 2).unwrap();
    assert_eq!(found.r#type(), 2);
    assert_eq!(
        heard(&found, key_path!(Match.r#type), || found.set(key_path!(Match.r#loop), 8).unwrap()),
        [4]
    );
    assert_eq!(heard(&found, key_path!(Match.r#in), || found.in_mut().push(1)), [[1]]);
}

#[test]
fn a_field_wins_over_a_method_of_the_library_which_stays_reachable() {
    #[derive(Default, Observable)]
    struct Words {
        default: u8,
        clone: u8,
        get: u8,
        set: u8,
        observe: u8,
        read: u8,
        class: u8,
        as_object: u8,
        raw: u8,
        eq: u8,
        hash: u8,
        fmt: u8,
    }

    let words = WordsRef::new(Words { default: 1, clone: 2, get: 3, set: 4, observe: 5, ..Words::default() });
    assert_eq!([words.default(), words.clone(), words.get(), words.set(), words.observe()], [1, 2, 3, 4, 5]);
    assert_eq!(heard(&words, key_path!(Words.read), || words.set_read(6)), [6]);
    assert_eq!(Handle::read(&words, |words| words.read), 6);
    assert_eq!(Handle::get(&words, key_path!(Words.get)), 3);
    assert_eq!(Handle::class(&words).name(), "Words");
    assert_eq!(Clone::clone(&words), words);
}

#[test]
fn rename_and_skip_settle_clashes() {
    #[derive(Observable)]
    struct Point {
        #[observable(rename = is_new)]
        new: bool,
        x: u8,
        #[observable(rename = x_was_set)]
        set_x: bool,
        #[observable(skip)]
        try_new: bool,
    }

    let point = PointRef::new(Point { new: true, x: 0, set_x: false, try_new: true });
    assert_eq!(point.class().keys(), ["is_new", "x", "x_was_set"]);
    assert_eq!(heard(&point, key_path!(Point.x_was_set), || point.set_x_was_set(true)), [true]);
    assert_eq!(point.read(|point| (point.new, point.set_x, point.try_new)), (true, true, true));
}

#[test]
fn the_handle_can_be_named() {
    #[derive(Observable)]
    #[observable(handle = Document)]
    struct DocumentData {
        parent: Option<Document>,
    }

    let root = Document::new(DocumentData { parent: None });
    let child = Document::new(DocumentData { parent: Some(root.clone()) });
    assert_eq!(child.get(key_path!(DocumentData.parent)), Some(root));
    assert_eq!(child.class().name(), "DocumentData");
}

#[test]
fn what_the_user_allows_on_a_field_is_not_reported_again() {
    #![deny(nonstandard_style, deprecated)]

    #[derive(Default, Observable)]
    #[expect(non_snake_case, reason = "named as in a foreign format")]
    struct Ported {
        isHidden: bool,
        #[deprecated = "use `isHidden`"]
        visible: bool,
    }

    let ported = PortedRef::new(Ported::default());
    assert_eq!(heard(&ported, key_path!(Ported.isHidden), || ported.set_isHidden(true)), [true]);
}

#[test]
fn handle_reaches_the_methods_of_the_other_traits_that_fields_hide() -> Result<(), Error> {
    #[derive(Default, Observable, serde::Serialize)]
    struct Crowded {
        values: u8,
        value_for_key_path: u8,
        add_observer_for_key_path: u8,
        associated: u8,
        observe_patches: u8,
    }
    static MARK: AssociationKey<char> = AssociationKey::new();

    let (crowded, log) = (CrowdedRef::new(Crowded::default()), kvo_tests::Log::new());
    let (changes, patches) = (log.clone(), log.clone());
    let _watch = Handle::add_observer_for_key_path(&crowded, "values", Options::NEW, move |_, _| {
        changes.push("change")
    })?;
    let _sync = Handle::observe_patches(&crowded, move |_, _| patches.push("patch"));
    Handle::set_value_for_key_path(&crowded, "values", 3)?;
    assert_eq!(
        (Handle::value_for_key_path(&crowded, "values")?, log.take()),
        (3.into(), vec!["change", "patch"])
    );

    let mut values = futures_lite::stream::block_on(Handle::values(&crowded, key_path!(Crowded.values)));
    Handle::set_associated(&crowded, &MARK, 'x');
    assert_eq!((values.next(), Handle::associated(&crowded, &MARK)), (Some(3), Some('x')));
    Ok(())
}
