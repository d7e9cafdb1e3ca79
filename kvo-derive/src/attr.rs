//! Parsing `#[observable(..)]`.

use crate::errors::Errors;
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result, Token, Type};

const STRUCT_OPTIONS: [&str; 7] =
    ["local", "handle", "crate", "computed", "override_set", "load", "initialize"];
const FIELD_OPTIONS: [&str; 8] =
    ["skip", "rename", "read_only", "distinct", "manual", "set", "validate", "superclass"];

#[derive(Default)]
pub struct StructOptions {
    pub local: Option<Span>,
    pub handle: Option<Ident>,
    pub krate: Option<Path>,
    pub computed: Vec<Computed>,
    pub overrides: Vec<(Ident, Expr)>,
    pub load: Option<Expr>,
    pub initialize: Option<Expr>,
}

#[derive(Default)]
pub struct FieldOptions {
    pub skip: Option<Span>,
    pub rename: Option<Ident>,
    pub read_only: Option<Span>,
    pub distinct: Option<Distinct>,
    pub manual: Option<Span>,
    pub set: Option<Expr>,
    pub validate: Option<Expr>,
    pub superclass: Option<Span>,
    /// The names of all the options given, in order.
    pub given: Vec<Ident>,
}

pub struct Distinct {
    pub span: Span,
    pub compare: Option<Expr>,
}

pub struct Computed {
    pub name: Ident,
    pub ty: Type,
    pub writable: bool,
    pub distinct: Option<Distinct>,
}

impl StructOptions {
    pub fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        each_option(attrs, errors, |name, meta| match name.to_string().as_str() {
            "local" => once(&mut options.local, name, flag(name, meta)?),
            "handle" => once(&mut options.handle, name, value(name, meta, "Name")?),
            "crate" => once(&mut options.krate, name, value(name, meta, "path::to::kvo_core")?),
            "load" => once(&mut options.load, name, value(name, meta, "function")?),
            "initialize" => once(&mut options.initialize, name, value(name, meta, "function")?),
            "computed" => list(name, meta, "key: Type", |input| parse_computed(input, &mut options.computed)),
            "override_set" => list(name, meta, "key = function", |input| {
                let (key, _): (Ident, Token![=]) = (input.parse()?, input.parse()?);
                options.overrides.push((key, input.parse()?));
                Ok(())
            }),
            _ => Err(unknown(name, "the struct", &STRUCT_OPTIONS, "a field", &FIELD_OPTIONS)),
        });
        options
    }
}

impl FieldOptions {
    pub fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        each_option(attrs, errors, |name, meta| {
            match name.to_string().as_str() {
                "skip" => once(&mut options.skip, name, flag(name, meta)?),
                "rename" => once(&mut options.rename, name, value(name, meta, "name")?),
                "read_only" => once(&mut options.read_only, name, flag(name, meta)?),
                "distinct" => once(&mut options.distinct, name, parse_distinct(name, meta.input)?),
                "manual" => once(&mut options.manual, name, flag(name, meta)?),
                "set" => once(&mut options.set, name, value(name, meta, "function")?),
                "validate" => once(&mut options.validate, name, value(name, meta, "function")?),
                "superclass" => once(&mut options.superclass, name, flag(name, meta)?),
                _ => Err(unknown(name, "a field", &FIELD_OPTIONS, "the struct", &STRUCT_OPTIONS)),
            }?;
            options.given.push(name.clone());
            Ok(())
        });
        options
    }
}

/// Where an option of `#[derive(ValueType)]` goes, its name, and an example of its value.
type Sole = [&'static str; 3];
const ON_ENUM: Sole = ["the enum", "crate", "path::to::kvo_core"];
const ON_VARIANT: Sole = ["a variant", "rename", "name"];

pub fn enum_crate(attrs: &[Attribute], errors: &mut Errors) -> Option<Path> {
    sole_option(attrs, errors, ON_ENUM, ON_VARIANT)
}

pub fn variant_rename(attrs: &[Attribute], errors: &mut Errors) -> Option<Ident> {
    sole_option(attrs, errors, ON_VARIANT, ON_ENUM)
}

fn sole_option<T: Parse>(attrs: &[Attribute], errors: &mut Errors, own: Sole, other: Sole) -> Option<T> {
    let ([place, known, example], [other_place, other, _], mut option) = (own, other, None);
    each_option(attrs, errors, |name, meta| match name == known {
        true => once(&mut option, name, value(name, meta, example)?),
        false => Err(unknown(name, place, &[known], other_place, &[other])),
    });
    option
}

/// A faulty option is reported and passed over, so that those after it still count.
fn each_option(
    attrs: &[Attribute],
    errors: &mut Errors,
    mut f: impl FnMut(&Ident, &ParseNestedMeta) -> Result<()>,
) {
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("observable")) {
        if attr.meta.require_list().is_err() {
            errors.add(
                &attr.meta,
                "options go in parentheses, as in `#[observable(skip)]`; a plain field needs none",
            );
            continue;
        }
        let parsed = attr.parse_nested_meta(|meta| {
            let name = meta.path.require_ident()?;
            let outcome = match quoted_value(meta.input) {
                Some(text) => {
                    let value = text.parse().unwrap_or_else(|_| TokenStream::new());
                    let parser = syn::meta::parser(|meta| f(name, &meta));
                    let advice = format!("leave out the quotes: `{name} = {}`", text.value());
                    parser.parse2(quote!(#name = #value)).and(Err(Error::new(text.span(), advice)))
                }
                None => f(name, &meta),
            };
            if let Err(error) = outcome {
                errors.push(error);
                while !meta.input.peek(Token![,]) && meta.input.parse::<TokenTree>().is_ok() {}
            }
            Ok(())
        });
        if let Err(error) = parsed {
            errors.push(error);
        }
    }
}

fn quoted_value(input: ParseStream) -> Option<LitStr> {
    let ahead = input.fork();
    ahead.parse::<Token![=]>().and_then(|_| ahead.parse()).ok()
}

fn unknown(name: &Ident, place: &str, known: &[&str], other_place: &str, other: &[&str]) -> Error {
    let message = if other.iter().any(|option| name == option) {
        format!("`{name}` belongs on {other_place}, not on {place}")
    } else {
        format!("unknown option `{name}`; {place} takes `{}`", known.join("`, `"))
    };
    Error::new(name.span(), message)
}

fn once<T>(slot: &mut Option<T>, name: &Ident, value: T) -> Result<()> {
    if slot.is_some() {
        return Err(Error::new(name.span(), format!("`{name}` is given twice; remove one")));
    }
    *slot = Some(value);
    Ok(())
}

fn flag(name: &Ident, meta: &ParseNestedMeta) -> Result<Span> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        Ok(name.span())
    } else {
        Err(meta.input.error(format!("`{name}` takes no value; write just `{name}`")))
    }
}

fn value<T: Parse>(name: &Ident, meta: &ParseNestedMeta, example: &str) -> Result<T> {
    let usage = || Error::new(name.span(), format!("`{name}` needs a value; write `{name} = {example}`"));
    meta.value().map_err(|_| usage())?.parse()
}

fn list(
    name: &Ident,
    meta: &ParseNestedMeta,
    example: &str,
    mut item: impl FnMut(ParseStream) -> Result<()>,
) -> Result<()> {
    let usage = || Error::new(name.span(), format!("`{name}` needs a list; write `{name}({example})`"));
    if !meta.input.peek(syn::token::Paren) {
        return Err(usage());
    }
    let list: Group = meta.input.parse()?;
    if list.stream().is_empty() {
        return Err(usage());
    }
    let items = |content: ParseStream| {
        while !content.is_empty() {
            item(content)?;
            if !content.is_empty() {
                content.parse::<Token![,]>()?;
            }
        }
        Ok(())
    };
    items.parse2(list.stream())
}

fn parse_distinct(name: &Ident, input: ParseStream) -> Result<Distinct> {
    let compare = input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
    Ok(Distinct { span: compare.as_ref().map_or(name.span(), Spanned::span), compare })
}

/// One item of `computed(..)`: `[mut] key: Type`, or a `distinct` for the key before it.
fn parse_computed(input: ParseStream, keys: &mut Vec<Computed>) -> Result<()> {
    let writable = input.parse::<Option<Token![mut]>>()?.is_some();
    let name: Ident = input.parse()?;
    if input.parse::<Option<Token![:]>>()?.is_some() {
        keys.push(Computed { name, ty: input.parse()?, writable, distinct: None });
        return Ok(());
    }
    match keys.last_mut() {
        Some(key) if name == "distinct" => once(&mut key.distinct, &name, parse_distinct(&name, input)?),
        _ if name == "distinct" => {
            Err(Error::new(name.span(), "`distinct` follows its key: `computed(key: Type, distinct)`"))
        }
        _ => Err(Error::new_spanned(
            name.to_token_stream(),
            format!("a computed key needs its type: `{}: Type`", name.unraw()),
        )),
    }
}
