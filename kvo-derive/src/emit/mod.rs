//! Generating code: tables and one-line methods, with all logic left to `kvo-core`.
//!
//! The output has no `allow`, which would clash with a user's `forbid`. Lints pass over it because its tokens
//! belong to the macro, even those that point at the user's code: see [`at`].

mod accessors;
mod handle;
mod tables;

use crate::model::Model;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Generics, Ident, parse_quote};

pub fn expand(model: &Model) -> TokenStream {
    let cx = Context::new(model);
    let (declaration, impls) = (handle::declaration(&cx), handle::impls(&cx));
    let (tables, accessors) = (tables::expand(&cx), accessors::expand(&cx));
    quote! {
        #declaration

        const _: () = {
            #tables
            #impls
            #accessors
        };
    }
}

/// A span that belongs to the macro, so that lints skip it, but at which errors underline `culprit`.
fn at(culprit: &impl Spanned) -> Span {
    Span::call_site().located_at(culprit.span())
}

/// The user's name or visibility, as tokens of the macro.
fn generated(node: &impl ToTokens) -> TokenStream {
    respanned(node, |span| at(&span))
}

fn respanned(node: &impl ToTokens, span: impl Fn(Span) -> Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        token.set_span(span(token.span()));
        token
    };
    node.to_token_stream().into_iter().map(respan).collect()
}

/// The pieces that every part of the expansion repeats.
struct Context<'a> {
    model: &'a Model,
    /// The hidden module of `kvo-core`.
    private: TokenStream,
    kind: TokenStream,
    /// The handle with its arguments.
    handle: TokenStream,
    /// The struct that is its table of keys.
    keys: Ident,
    /// The struct's generics, with the bounds that make it observable.
    generics: Generics,
}

impl<'a> Context<'a> {
    fn new(model: &'a Model) -> Self {
        let Model { krate, handle, .. } = model;
        let kind = if model.local { quote!(#krate::Local) } else { quote!(#krate::Shared) };
        let mut generics = model.generics.clone();
        let threads = (!model.local).then(|| quote! { + ::core::marker::Send + ::core::marker::Sync });
        let parameters = model.generics.type_params().map(|param| param.ident.to_token_stream());
        for ty in parameters.chain(model.projections.iter().map(ToTokens::to_token_stream)) {
            generics.make_where_clause().predicates.push(parse_quote!(#ty: 'static #threads));
        }
        let keys = format_ident!("__{}Keys", model.name, span = Span::call_site());
        let arguments = model.generics.split_for_impl().1;
        Self {
            model,
            private: quote!(#krate::__private),
            kind,
            handle: quote!(#handle #arguments),
            keys,
            generics,
        }
    }

    /// An impl of `target`, which is a type or `Trait for Type`.
    fn implement(&self, target: TokenStream, body: TokenStream) -> TokenStream {
        let (parameters, _, bounds) = self.generics.split_for_impl();
        quote!(impl #parameters #target #bounds { #body })
    }

    fn implement_trait(&self, name: TokenStream, target: impl ToTokens, body: TokenStream) -> TokenStream {
        let implementation = self.implement(quote!(#name for #target), body);
        quote!(#[automatically_derived] #implementation)
    }

    /// The hidden module, for a call whose errors should underline `span`.
    fn private_at(&self, span: Span) -> TokenStream {
        respanned(&self.private, |own| own.located_at(span))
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
