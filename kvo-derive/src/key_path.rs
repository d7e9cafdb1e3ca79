//! `key_path!`: each key becomes a field access on a table of keys, so the compiler checks names and privacy.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Ident, Result, Token, Type};

const USAGE: &str = "a key path is a struct and its keys: `key_path!(Person.address.city)`";
const OPERATORS: [&str; 6] = ["count", "sum", "avg", "min", "max", "each"];

pub struct KeyPath {
    krate: TokenTree,
    root: Type,
    keys: Keys,
}

/// A run of keys, and the operator after it, if any.
struct Keys {
    links: Vec<Ident>,
    leaf: Ident,
    operator: Option<Operator>,
}

struct Operator {
    name: Ident,
    /// What is read from each member.
    rest: Option<Box<Keys>>,
}

impl Parse for KeyPath {
    fn parse(input: ParseStream) -> Result<Self> {
        let (krate, _): (TokenTree, Token![;]) = (input.parse()?, input.parse()?);
        let root: Type = input.parse().map_err(|error| Error::new(error.span(), USAGE))?;
        if input.is_empty() {
            return Err(Error::new(root.span(), USAGE));
        }
        Ok(Self { krate, root, keys: input.parse()? })
    }
}

impl Parse for Keys {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut links, mut operator) = (Vec::new(), None);
        while !input.is_empty() {
            input.parse::<Token![.]>().map_err(|error| Error::new(error.span(), USAGE))?;
            if !input.peek(Token![@]) {
                links.push(input.parse()?);
            } else if links.is_empty() {
                return Err(input.error("an operator follows the key of a collection: `members.@count`"));
            } else {
                operator = Some(input.parse()?);
            }
        }
        let leaf = links.pop().ok_or_else(|| Error::new(input.span(), USAGE))?;
        Ok(Self { links, leaf, operator })
    }
}

impl Parse for Operator {
    fn parse(input: ParseStream) -> Result<Self> {
        let (_, name): (Token![@], Ident) = (input.parse()?, input.parse()?);
        if !OPERATORS.iter().any(|operator| name == operator) {
            let message =
                format!("unknown operator `@{name}`; expected one of `@{}`", OPERATORS.join("`, `@"));
            return Err(Error::new(name.span(), message));
        }
        if name == "count" && !input.is_empty() {
            return Err(input.error("`@count` ends a key path; remove what follows it"));
        }
        let rest = if input.is_empty() { None } else { Some(input.parse()?) };
        Ok(Self { name, rest })
    }
}

impl KeyPath {
    pub fn expand(&self) -> TokenStream {
        let Self { krate, root, keys } = self;
        keys.expand(krate, &quote!(#krate::__private::Step::start::<#root>()))
    }
}

impl Keys {
    fn text(&self) -> String {
        let keys = self.links.iter().chain([&self.leaf]).map(|key| key.unraw().to_string());
        let operator = self.operator.iter().map(|operator| format!("@{}", operator.name));
        let rest = self.operator.iter().flat_map(|operator| &operator.rest).map(|rest| rest.text());
        Vec::from_iter(keys.chain(operator).chain(rest)).join(".")
    }

    /// The path from `start`, an expression for its first `Step`.
    fn expand(&self, krate: &TokenTree, start: &TokenStream) -> TokenStream {
        let Self { links, leaf, operator } = self;
        let (text, last) = (self.text(), local("step", leaf));
        let links = links.iter().map(|key| {
            let step = local("step", key);
            quote_spanned!(key.span()=> let #step = #step.through(&#step.keys().#key);)
        });
        let path = quote!(#last.end(&#last.keys().#leaf, #text));
        let end = match operator {
            Some(operator) => operator.expand(krate, &path, &text),
            None => quote!(#krate::__private::path_end!(#path)),
        };
        quote!({
            let #last = #start;
            #(#links)*
            #end
        })
    }
}

impl Operator {
    fn expand(&self, krate: &TokenTree, collection: &TokenStream, text: &str) -> TokenStream {
        let Self { name, rest } = self;
        let members = local("members", name);
        let through = rest.as_ref().map(|rest| {
            let first = rest.links.first().unwrap_or(&rest.leaf);
            let (path, rest) =
                (local("path", first), rest.expand(krate, &quote_spanned!(first.span()=> #members.step())));
            quote!(let #path = #rest; let #members = #members.through(#path);)
        });
        // Twice, for a key that is an `Option` of an `Option`.
        let skip_none = (name != "count" && name != "each").then(|| {
            quote! {
                use #krate::__private::Required as _;
                let #members = #members.present().present();
            }
        });
        let of = Ident::new("of", Span::call_site().located_at(name.span()));
        quote! {
            let #members = #krate::__private::Members::#of(#collection, #text);
            #through
            #skip_none
            #members.#name()
        }
    }
}

/// A variable of the macro's own, whose errors point at `key`.
fn local(name: &str, key: &Ident) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site().located_at(key.span()))
}
