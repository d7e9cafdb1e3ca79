//! `#[derive(ValueType)]`, for an enum whose variants have no fields.

use crate::attr::{enum_crate, variant_rename};
use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, parse_quote};

pub fn expand(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    const ADVICE: &str =
        "`ValueType` is derived only for an enum whose variants have no fields; implement it by hand";
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        errors.add(name, ADVICE);
        return TokenStream::new();
    };
    let (mut variants, mut texts) = (Vec::new(), Vec::new());
    for variant in &data.variants {
        if !variant.fields.is_empty() {
            errors.add(&variant.fields, ADVICE);
            return TokenStream::new();
        }
        let text =
            variant_rename(&variant.attrs, errors).as_ref().unwrap_or(&variant.ident).unraw().to_string();
        if texts.contains(&text) {
            let message =
                format!("another variant is called `{text}`; add `#[observable(rename = another_name)]`");
            errors.add(&variant.ident, message);
        }
        let (ident, braces) = (&variant.ident, (!matches!(variant.fields, Fields::Unit)).then(|| quote!({})));
        variants.push(quote!(Self::#ident #braces));
        texts.push(text);
    }
    let krate = enum_crate(&input.attrs, errors).unwrap_or_else(|| parse_quote!(::kvo_core));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters #krate::ValueType for #name #arguments #bounds {
            fn to_value(&self) -> #krate::Value {
                match *self { #(#variants => #krate::ValueType::to_value(&#texts),)* }
            }

            fn from_value(__value: &#krate::Value) -> #krate::__private::Result<Self, #krate::Error> {
                #krate::__private::variant(__value, [#((#texts, #variants)),*])
            }

            fn codec() -> &'static #krate::__private::Codec<Self> {
                #krate::__private::variant_codec()
            }
        }

        #[automatically_derived]
        impl #parameters ::core::convert::From<#name #arguments> for #krate::Value #bounds {
            fn from(__variant: #name #arguments) -> Self {
                #krate::ValueType::to_value(&__variant)
            }
        }
    }
}
