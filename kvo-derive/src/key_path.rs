//! `key_path!`: each key becomes a field access on a table of keys, so the compiler checks names and privacy.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Ident, Result, Token, Type};

pub struct KeyPath {
    krate: TokenTree,
    root: Type,
    links: Vec<Ident>,
    leaf: Ident,
}

impl Parse for KeyPath {
    fn parse(input: ParseStream) -> Result<Self> {
        let (krate, _): (TokenTree, Token![;]) = (input.parse()?, input.parse()?);
        let usage = |span| {
            syn::Error::new(span, "a key path is a struct and its keys: `key_path!(Person.address.city)`")
        };
        let root: Type = input.parse().map_err(|error| usage(error.span()))?;
        let mut links = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![.]>().map_err(|error| usage(error.span()))?;
            links.push(input.parse()?);
        }
        let leaf = links.pop().ok_or_else(|| usage(root.span()))?;
        Ok(Self { krate, root, links, leaf })
    }
}

impl KeyPath {
    pub fn expand(&self) -> TokenStream {
        let Self { krate, root, links, leaf } = self;
        let text = Vec::from_iter(links.iter().chain([leaf]).map(|key| key.unraw().to_string())).join(".");
        let step = |key: &Ident| Ident::new("__step", Span::mixed_site().located_at(key.span()));
        let (first, last) = (step(leaf), step(leaf));
        let links = links.iter().map(|key| {
            let step = step(key);
            quote_spanned!(key.span()=> let #step = #step.through(&#step.keys().#key);)
        });
        quote!({
            let #first = #krate::__private::Step::start::<#root>();
            #(#links)*
            #krate::__private::path_end!(#last.end(&#last.keys().#leaf, #text))
        })
    }
}
