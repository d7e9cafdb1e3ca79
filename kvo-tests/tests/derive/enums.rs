//! `#[derive(ValueType)]`.

use kvo_core::prelude::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueType)]
enum Theme {
    Light,
    HighContrast = 7,
    #[observable(rename = LIGHT)]
    Glaring,
}

#[derive(Observable)]
struct Window {
    theme: Theme,
    fallback: Option<Theme>,
    uses: BTreeMap<Theme, u32>,
}

fn window() -> WindowRef {
    WindowRef::new(Window { theme: Theme::Light, fallback: None, uses: BTreeMap::new() })
}

#[test]
fn a_variant_is_its_name() -> Result<(), Error> {
    let window = window();
    window.set_value_for_key_path("theme", Theme::HighContrast)?;
    assert_eq!(window.value_for_key_path("theme")?, "HighContrast".into());
    window.set_value_for_key_path("fallback", Value::opaque(Theme::Light))?;
    window.set_value_for_key_path("uses.HighContrast", 2)?;
    assert_eq!((window.fallback(), window.uses()), (Some(Theme::Light), [(Theme::HighContrast, 2)].into()));
    Ok(())
}

#[test]
fn text_may_differ_in_case_unless_that_tells_variants_apart() {
    let parsed = [" highcontrast ", "Light", "LIGHT"].map(|text| Theme::from_text(text).unwrap());
    assert_eq!(parsed, [Theme::HighContrast, Theme::Light, Theme::Glaring]);
}

#[test]
fn anything_else_is_an_error_that_lists_the_names() {
    let window = window();
    for (value, found) in [(Value::from("dark"), "\"dark\""), (7.into(), "7")] {
        let error = window.set_value_for_key_path("theme", value).unwrap_err().to_string();
        assert_eq!(error, format!("Window.theme: expected one of Light, HighContrast, LIGHT, found {found}"));
    }
    assert_eq!(window.theme(), Theme::Light);
}

#[test]
fn it_needs_no_prelude_and_no_other_trait() {
    #[no_implicit_prelude]
    mod bare {
        use ::kvo_core as renamed;

        #[derive(renamed::ValueType)]
        #[observable(crate = renamed)]
        pub enum Odd {
            Value(),
            Error {},
        }
    }
    assert!(matches!(bare::Odd::from_text("error"), Ok(bare::Odd::Error {})));
}
