//! Generating code: tables and one-line methods, with all logic left to `kvo-core`.

mod accessors;
mod handle;
mod tables;

use crate::model::Model;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, parse_quote};

pub fn expand(model: &Model) -> TokenStream {
    if model.generics.lifetimes().next().is_some() {
        return TokenStream::new();
    }
    let cx = Context::new(model);
    let (declaration, impls) = (handle::declaration(&cx), handle::impls(&cx));
    let (tables, accessors) = (tables::expand(&cx), accessors::expand(&cx));
    quote! {
        #declaration

        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            #tables
            #impls
            #accessors
        };
    }
}

/// The pieces that every part of the expansion repeats.
struct Context<'a> {
    model: &'a Model,
    /// The hidden module of `kvo-core`.
    private: TokenStream,
    kind: TokenStream,
    /// The handle with its arguments.
    handle: TokenStream,
    /// The struct's generics, with the bounds that make it observable.
    generics: Generics,
}

impl<'a> Context<'a> {
    fn new(model: &'a Model) -> Self {
        let Model { krate, handle, .. } = model;
        let kind = if model.local { quote!(#krate::Local) } else { quote!(#krate::Shared) };
        let mut generics = model.generics.clone();
        let threads = (!model.local).then(|| quote!(+ ::core::marker::Send + ::core::marker::Sync));
        for name in model.generics.type_params().map(|param| &param.ident) {
            generics.make_where_clause().predicates.push(parse_quote!(#name: 'static #threads));
        }
        let arguments = model.generics.split_for_impl().1;
        Self { model, private: quote!(#krate::__private), kind, handle: quote!(#handle #arguments), generics }
    }

    /// An impl of `target`, which is a type or `Trait for Type`.
    fn implement(&self, target: TokenStream, body: TokenStream) -> TokenStream {
        let (parameters, _, bounds) = self.generics.split_for_impl();
        quote!(impl #parameters #target #bounds { #body })
    }

    fn implement_trait(
        &self,
        name: TokenStream,
        target: impl quote::ToTokens,
        body: TokenStream,
    ) -> TokenStream {
        let implementation = self.implement(quote!(#name for #target), body);
        quote!(#[automatically_derived] #implementation)
    }

    /// The struct's table of keys.
    fn keys(&self) -> TokenStream {
        let Model { krate, ty, .. } = self.model;
        quote!(<#ty as #krate::Observable>::KEYS)
    }

    /// An associated item of the superclass.
    fn of_superclass(&self, item: TokenStream) -> Option<TokenStream> {
        let krate = &self.model.krate;
        self.model.superclass.as_ref().map(|(_, base)| quote!(<#base as #krate::Observable>::#item))
    }

    /// The top-most struct of the class's lineage.
    fn root(&self) -> TokenStream {
        let ty = &self.model.ty;
        self.of_superclass(quote!(Root)).unwrap_or_else(|| quote!(#ty))
    }
}
