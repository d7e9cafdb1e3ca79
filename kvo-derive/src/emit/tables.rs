//! The table of typed keys, and the description from which the runtime builds the class.

use super::{Context, at, generated};
use crate::attr::{Computed, Distinct};
use crate::model::{Field, Model, is_primitive};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Type, Visibility};

/// One field of the keys struct. Its visibility is what makes `key_path!` respect privacy.
struct Entry<'a> {
    vis: &'a Visibility,
    name: &'a Ident,
    ty: TokenStream,
    value: TokenStream,
    /// The statement that enters it in the class.
    description: TokenStream,
}

pub fn expand(cx: &Context) -> TokenStream {
    let Context { model, private, kind, handle, keys, generics } = cx;
    let Model { name, ty, krate, .. } = model;
    let first = cx.of_superclass(quote!(KEY_COUNT)).map(|count| quote!(#count +));
    let mut indexes = (0u32..).map(|index| quote!(#first #index));
    let mut entries: Vec<_> =
        model.fields.iter().zip(&mut indexes).map(|(key, index)| field(cx, key, &index)).collect();
    entries.extend(model.computed.iter().zip(&mut indexes).map(|(key, index)| computed(cx, key, &index)));
    let count = indexes.next();
    let flattened = model.flattens_last.then(|| {
        let last = model.fields.len() as u32 - 1;
        quote!(const FLATTENED_LAST: #private::Option<::core::primitive::u32> = #private::Option::Some(#first #last);)
    });

    let (root, arguments) = (cx.root(), generics.split_for_impl().1);
    let values = entries.iter().map(|Entry { name, value, .. }| quote!(#name: #value));
    let (marker, describe) = (marker(cx), describe(cx, &entries));
    let private_at_name = cx.private_at(at(name));
    let create = quote_spanned!(at(name)=> #private_at_name::create(__this));
    let base = model.superclass.as_ref().map(|(member, _)| {
        let (option, data) = (quote!(#private::Option), quote!(dyn #private::Data));
        quote! {
            fn base(__this: &Self) -> #option<&#data> { #option::Some(&__this.#member) }
            fn base_mut(__this: &mut Self) -> #option<&mut #data> { #option::Some(&mut __this.#member) }
        }
    });
    let body = quote! {
        type Handle = #handle;
        type Kind = #kind;
        type Root = #root;
        type Keys = #keys #arguments;

        const KEYS: &'static Self::Keys = &#keys { #(#values,)* #marker };
        const KEY_COUNT: ::core::primitive::u32 = #count;
        #flattened

        #[inline(always)]
        fn class_cell() -> &'static #private::ClassCell {
            static __CELL: #private::ClassCell = #private::ClassCell::new();
            &__CELL
        }

        #[inline(always)]
        fn create(__this: Self) -> #handle { #create }

        #describe
        #base
    };
    let mut output = keys_struct(cx, &entries);
    output.extend(cx.implement_trait(quote!(#krate::Observable), ty, body));
    output.extend(generics.params.is_empty().then(|| link(cx)));
    output
}

/// It derefs to the superclass's, which is how keys are inherited.
fn keys_struct(cx: &Context, entries: &[Entry]) -> TokenStream {
    let Context { model: Model { vis, ty, krate, .. }, keys, generics, .. } = cx;
    let (vis, (parameters, arguments, bounds)) = (generated(vis), generics.split_for_impl());
    let declared = entries.iter().map(|Entry { vis, name, ty, .. }| {
        let field = generated(&quote!(#vis #name));
        quote!(#field: #ty)
    });
    let marker = marker(cx).map(|marker| quote!(#marker<fn() -> #ty>));
    let all = quote!(const ALL: &'static Self = <#ty as #krate::Observable>::KEYS;);
    let all = cx.implement(quote!(#keys #arguments), all);
    let inherited = cx.of_superclass(quote!(Keys)).map(|target| {
        let table = cx.of_superclass(quote!(KEYS));
        let body = quote! {
            type Target = #target;

            #[inline(always)]
            fn deref(&self) -> &Self::Target { #table }
        };
        cx.implement_trait(quote!(::core::ops::Deref), quote!(#keys #arguments), body)
    });
    quote! {
        #[doc(hidden)]
        #vis struct #keys #parameters #bounds { #(#declared,)* #marker }

        #all
        #inherited
    }
}

/// The field that uses a generic table's parameters, even if it has no keys.
fn marker(cx: &Context) -> Option<TokenStream> {
    (!cx.generics.params.is_empty()).then(|| quote!(__struct: ::core::marker::PhantomData))
}

fn describe(cx: &Context, entries: &[Entry]) -> TokenStream {
    let Context { model, private, handle, .. } = cx;
    let name = model.name.unraw().to_string();
    let inherit = model
        .superclass
        .as_ref()
        .map(|(member, base)| quote!(__class.superclass::<#base>(::core::mem::offset_of!(Self, #member));));
    let descriptions = entries.iter().map(|entry| &entry.description);
    let overrides = model.overrides.iter().map(|(key, function)| {
        let key = key_of(cx, key, true);
        quote_spanned!(at(function)=> __class.override_setter::<#handle, _, _>(&#key, #function);)
    });
    let initialize = model.initialize.iter().map(|f| quote_spanned!(at(f)=> __class.initialize(#f);));
    // `offset_of!` reports a deprecated field even from a derive, so this one `allow` is needed.
    let mut attrs = model.fields.iter().flat_map(|field| &field.docs);
    let allow = attrs.any(|attr| attr.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        fn describe() -> #private::Description {
            let mut __class = #private::Description::new(#name, ::core::module_path!());
            #inherit
            #(#descriptions)*
            #(#overrides)*
            #(#initialize)*
            __class
        }
    }
}

/// Lets the runtime find the class before anything has used it.
fn link(cx: &Context) -> TokenStream {
    let Context { model: Model { krate, ty, load, .. }, private, .. } = cx;
    let load = load.as_ref().map_or_else(|| quote!(None), |load| quote!(Some(#load)));
    quote!(#private::submit!(#private::LinkedClass { class: #krate::Class::of::<#ty>, load: #private::Option::#load });)
}

fn field<'a>(cx: &Context<'a>, field: &'a Field, index: &TokenStream) -> Entry<'a> {
    let Context { model, private, .. } = cx;
    let Field { member, key, ty, options, .. } = field;
    let (owner, name) = (&model.ty, key.unraw().to_string());
    // Spanned so that a field that is not `Send + Sync` is the one underlined.
    let (private_at_type, member) = (cx.private_at(at(ty)), generated(member));
    let end = at(&quote!(#ty).into_iter().last());
    let mut value = quote_spanned!(end=> #private_at_type::Field::<Self, #ty>::new);
    value.extend(quote!((#name, #index, |__this| &__this.#member, |__this| &mut __this.#member)));
    value.extend(distinct(cx, options.distinct.as_ref()));
    value.extend(options.manual.map(|_| quote!(.manual())));
    value.extend(options.set.iter().map(|set| quote_spanned!(at(set)=> .setter(#set))));
    value.extend(options.validate.iter().map(|validate| {
        let (private, function) = (cx.private_at(at(validate)), coercing(validate));
        quote_spanned!(at(validate)=> .validator(|__this, __value| #private::validate(__this, __value, #function)))
    }));
    let (exposed, writable) = (model.exposes(field), options.read_only.is_none());
    let (ops, path) = (ops(cx, ty), key_of(cx, key, writable));
    let elements =
        field.editor().map_or_else(|| quote!(#private::Option::None), |_| quote!(#private::elements!(#ty)));
    let offset = quote!(::core::mem::offset_of!(Self, #member));
    let description = quote!(__class.field(&#path, #ops, #offset, #exposed, #writable, #elements););
    let entry = Entry {
        vis: model.getter_vis(field),
        name: key,
        ty: quote!(#private::Field<#owner, #ty>),
        value,
        description,
    };
    restrict(cx, entry, writable)
}

fn computed<'a>(cx: &Context<'a>, key: &'a Computed, index: &TokenStream) -> Entry<'a> {
    let Context { model, private, handle, .. } = cx;
    let Computed { name, ty, writable, .. } = key;
    let (owner, text) = (&model.ty, name.unraw().to_string());
    let private_at_name = cx.private_at(at(name));
    let mut value = quote_spanned! {at(name)=>
        #private_at_name::Computed::<Self, #ty>::new(#text, #index, <#handle>::#name)
    };
    value.extend(distinct(cx, key.distinct.as_ref()));
    if *writable {
        let set = format_ident!("set_{}", name, span = name.span());
        value.extend(quote_spanned! {at(name)=>
            .setter(|__this, __value| #private_at_name::IntoResult::into_result(<#handle>::#set(__this, __value)))
        });
    }
    let (ops, path) = (ops(cx, ty), key_of(cx, name, *writable));
    let description = quote!(__class.computed(&#path, #ops););
    restrict(
        cx,
        Entry { vis: &model.vis, name, ty: quote!(#private::Computed<#owner, #ty>), value, description },
        *writable,
    )
}

/// Wraps the key in `ReadOnly` unless it is `writable`.
fn restrict<'a>(cx: &Context, entry: Entry<'a>, writable: bool) -> Entry<'a> {
    if writable {
        return entry;
    }
    let (private, Entry { ty, value, .. }) = (&cx.private, &entry);
    Entry { ty: quote!(#private::ReadOnly<#ty>), value: quote!(#private::ReadOnly(#value)), ..entry }
}

/// The expression for a key, without its `ReadOnly` wrapper. `ALL` is cheaper to check than the trait's `KEYS`.
pub fn key_of(cx: &Context, name: &Ident, writable: bool) -> TokenStream {
    let (keys, arguments) = (&cx.keys, cx.generics.split_for_impl().1);
    let (arguments, unwrap) = (arguments.as_turbofish(), (!writable).then(|| quote!(.0)));
    quote!(#keys #arguments::ALL.#name #unwrap)
}

fn distinct(cx: &Context, distinct: Option<&Distinct>) -> Option<TokenStream> {
    let Distinct { span, compare } = distinct?;
    let private = cx.private_at(at(span));
    let same = compare.as_ref().map_or_else(|| quote_spanned!(at(span)=> #private::same), coercing);
    Some(quote_spanned!(at(span)=> .distinct(#same)))
}

/// Calls a function from a closure, so that it may take a `&str` where the field is a `String`.
fn coercing(function: &Expr) -> TokenStream {
    match function {
        Expr::Group(group) => coercing(&group.expr),
        Expr::Path(_) => quote_spanned!(at(function)=> |__a, __b| #function(__a, __b)),
        _ => quote!(#function),
    }
}

/// What a key's type can do. Probing is slow to compile, so primitives skip it.
fn ops(cx: &Context, ty: &Type) -> TokenStream {
    let private = &cx.private;
    if is_primitive(ty) {
        return quote!(#private::Ops::primitive());
    }
    let recognise = cx.model.generics.type_params().next().map(|_| quote!(.or_recognised()));
    quote!(#private::ops!(#ty) #recognise)
}
