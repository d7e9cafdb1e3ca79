//! Rewriting the user's types, so that they mean the same outside the struct.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parse;
use syn::visit::{self, Visit};
use syn::{GenericParam, Generics, Type, TypePath, parse_quote};

/// Spells out `Self`, which would mean the handle in most of the expansion.
///
/// It also makes the struct's lifetimes `'static`. They are an error, but the handle should still exist.
pub struct Resolver {
    /// The struct with its arguments.
    pub this: Type,
    lifetimes: Vec<Ident>,
}

impl Resolver {
    /// Takes the lifetimes out of `generics`, and resolves the rest.
    pub fn new(name: &Ident, generics: &mut Generics) -> Self {
        let arguments = generics.split_for_impl().1;
        let lifetimes = generics.lifetimes().map(|param| param.lifetime.ident.clone()).collect();
        let mut resolver = Self { this: parse_quote!(#name #arguments), lifetimes };
        resolver.this = resolver.resolved(&resolver.this);
        let kept = generics.params.iter().filter(|param| !matches!(param, GenericParam::Lifetime(_)));
        generics.params = kept.map(|param| resolver.resolved(param)).collect();
        generics.where_clause = resolver.resolved(&generics.where_clause);
        resolver
    }

    /// Works on tokens, to reach into the arguments of macros.
    pub fn resolved<T: Parse + ToTokens + Clone>(&self, node: &T) -> T {
        syn::parse2(self.rewrite(node.to_token_stream())).unwrap_or_else(|_| node.clone())
    }

    fn rewrite(&self, tokens: TokenStream) -> TokenStream {
        let tokens = Vec::from_iter(tokens);
        let is = |index: usize, mark| matches!(tokens.get(index), Some(TokenTree::Punct(p)) if p.as_char() == mark);
        let this = &self.this;
        let rewritten = tokens.iter().enumerate().map(|(index, token)| match token {
            TokenTree::Ident(name) if name == "Self" && is(index + 1, ':') && is(index + 2, ':') => {
                quote!(<#this>)
            }
            TokenTree::Ident(name) if name == "Self" => quote!(#this),
            TokenTree::Ident(name) if is(index.wrapping_sub(1), '\'') && self.lifetimes.contains(name) => {
                quote!(static)
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), self.rewrite(group.stream()));
                inner.set_span(group.span());
                quote!(#inner)
            }
            _ => quote!(#token),
        });
        rewritten.collect()
    }
}

/// The associated types of a type parameter, such as `I::Item`, that occur in `ty`.
pub fn projections(ty: &Type, generics: &Generics) -> Vec<TypePath> {
    struct Finder<'a> {
        generics: &'a Generics,
        found: Vec<TypePath>,
    }

    impl Visit<'_> for Finder<'_> {
        fn visit_type_path(&mut self, ty: &TypePath) {
            let owner = match ty.qself.as_ref().map(|qself| &*qself.ty) {
                Some(Type::Path(owner)) => owner.path.segments.first(),
                None if ty.path.segments.len() > 1 => ty.path.segments.first(),
                _ => None,
            };
            if owner.is_some_and(|owner| self.generics.type_params().any(|param| param.ident == owner.ident))
            {
                self.found.push(ty.clone());
            } else {
                visit::visit_type_path(self, ty);
            }
        }

        // A function pointer is `Send + Sync` whatever it takes, and may bind lifetimes of its own.
        fn visit_type_bare_fn(&mut self, _: &syn::TypeBareFn) {}
        fn visit_type_trait_object(&mut self, _: &syn::TypeTraitObject) {}
    }

    let mut finder = Finder { generics, found: Vec::new() };
    finder.visit_type(ty);
    finder.found
}
