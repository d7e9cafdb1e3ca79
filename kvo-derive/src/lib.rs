//! The macros of `kvo-core`, which re-exports them. Depend on that crate instead.
#![forbid(unsafe_code)]

mod attr;
mod emit;
mod errors;
mod key_path;
mod model;
mod resolve;
mod validate;
mod value_type;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct's fields observable keys, and generates its handle: `PersonRef` for `Person`.
///
/// For a field `name`, the handle gets `name()`, `with_name(..)`, `set_name(..)`, `update_name(..)` and, for a
/// collection, `name_mut()`. They have the field's visibility and docs.
///
/// | `#[observable(..)]` | on | meaning |
/// | --- | --- | --- |
/// | `local` | struct | a single-thread object, with no lock and no need for `Send` |
/// | `handle = Name` | struct | the handle's name |
/// | `crate = path` | struct | where `kvo_core` is, if it was renamed |
/// | `computed(key: Type)` | struct | the handle's method `key` is a key; `mut key` is writable through `set_key`; `, distinct` may follow |
/// | `override_set(key = f)` | struct | wraps an inherited setter in `fn(&Handle, V, &dyn Fn(V))` |
/// | `load = f` | struct | `fn()` runs once, at the runtime's first use, after the superclass's |
/// | `initialize = f` | struct | `fn()` runs once, before the first instance of the class or a subclass |
/// | `skip` | field | not a key |
/// | `rename = name` | field | another name for the key and its accessors |
/// | `read_only` | private field | the getter and key are as visible as the struct; the setter stays private |
/// | `distinct`, `distinct = f` | field | an equal value notifies nobody |
/// | `manual` | field | the setter does not notify; `will_change` and `did_change` do |
/// | `set = f` | field | `fn(&Struct, V) -> V` decides what is stored |
/// | `validate = f` | field | `fn(&Struct, &V) -> Result<(), E>` can refuse a value |
/// | `superclass` | field | this field is the base class, whose keys are inherited |
#[proc_macro_derive(Observable, attributes(observable))]
pub fn derive_observable(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    // A faulty struct is still expanded as far as it makes sense, so that one mistake gives one error.
    let mut model = model::Model::new(input, &mut errors);
    validate::check(&mut model, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(emit::expand(&model));
    output.into()
}

/// Lets strings and forms read and write an enum whose variants have no fields.
///
/// A variant's `Value` is its name, as in serde: `"HighContrast"`. On the way back, surrounding
/// space is ignored, and so is ASCII case unless it tells two variants apart. Any other text is an error that lists
/// the names. The enum also gets `Into<Value>`.
///
/// | `#[observable(..)]` | on | meaning |
/// | --- | --- | --- |
/// | `crate = path` | enum | where `kvo_core` is, if it was renamed |
/// | `rename = name` | variant | another name |
#[proc_macro_derive(ValueType, attributes(observable))]
pub fn derive_value_type(input: TokenStream) -> TokenStream {
    let mut errors = errors::Errors::default();
    let impls = value_type::expand(&parse_macro_input!(input as DeriveInput), &mut errors);
    let mut output = errors.into_tokens();
    output.extend(impls);
    output.into()
}

#[doc(hidden)]
#[proc_macro]
pub fn key_path(input: TokenStream) -> TokenStream {
    parse_macro_input!(input as key_path::KeyPath).expand().into()
}
