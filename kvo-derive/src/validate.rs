//! The mistakes that the derive can see for itself. Each faulty part is taken out of the model.

use crate::errors::Errors;
use crate::model::{Model, reach};
use quote::format_ident;
use std::collections::HashMap;
use syn::ext::IdentExt;
use syn::{Error, Generics, Ident, Type};

pub fn check(model: &mut Model, errors: &mut Errors) {
    if model.handle == model.name {
        errors
            .add(&model.handle, "the handle needs a name of its own; choose another, or leave `handle` out");
        model.handle = format_ident!("{}Ref", model.name);
    }
    if let Some((_, base)) = model.superclass.take_if(|(_, base)| is_parameter(base, &model.generics)) {
        errors.add(base, "a type parameter cannot be the superclass; name a struct, which may be generic");
    }
    if model.superclass.is_none() {
        for (key, _) in model.overrides.drain(..) {
            errors.add(key, "only an inherited setter can be overridden; for this struct's own field use `set = function`");
        }
    }
    if let Some(load) = model.load.take_if(|_| !model.generics.params.is_empty()) {
        errors.add(
            load,
            "a generic struct has no class until it is used, so nothing loads it; use `initialize`",
        );
    }
    for field in &mut model.fields {
        if reach(&field.vis) == "pub"
            && let Some(span) = field.options.read_only.take()
        {
            errors.push(Error::new(
                span,
                "`read_only` is for a private field, and makes its getter public; remove `pub`",
            ));
        }
    }
    check_names(model, errors);
}

fn is_parameter(ty: &Type, generics: &Generics) -> bool {
    let Type::Path(ty) = ty else { return false };
    generics.type_params().any(|param| ty.path.is_ident(&param.ident))
}

/// No two keys may want the same method of the handle.
fn check_names(model: &mut Model, errors: &mut Errors) {
    let mut taken: HashMap<String, String> =
        ["new", "try_new"].map(|name| (name.into(), "the constructor".into())).into();
    let mut claim = |key: &Ident, methods: &[Ident], remedy: &str| {
        let names: Vec<_> = methods.iter().map(|method| method.unraw().to_string()).collect();
        if let Some((name, owner)) = names.iter().find_map(|name| taken.get_key_value(name)) {
            errors
                .add(key, format!("this key needs the method `{name}`, which is taken by {owner}; {remedy}"));
            return false;
        }
        taken.extend(names.into_iter().map(|name| (name, format!("the key `{}`", key.unraw()))));
        true
    };
    model.fields.retain(|field| {
        let remedy = match field.options.rename {
            Some(_) => "choose another name",
            None => "add `#[observable(rename = another_name)]`",
        };
        claim(&field.key, &Vec::from_iter(field.accessors().into_iter().chain(field.editor())), remedy)
    });
    model.computed.retain(|key| {
        let setter = key.writable.then(|| format_ident!("set_{}", key.name));
        claim(
            &key.name,
            &Vec::from_iter([key.name.clone()].into_iter().chain(setter)),
            "give the computed key another name",
        )
    });
}
