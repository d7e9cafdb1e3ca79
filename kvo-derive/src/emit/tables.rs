//! The table of typed keys, and the description from which the runtime builds the class.

use super::Context;
use crate::attr::{Computed, Distinct};
use crate::model::{Field, Model};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Visibility};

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
    let Context { model, private, kind, handle, generics } = cx;
    let Model { vis, name, ty, krate, .. } = model;
    let first = cx.of_superclass(quote!(KEY_COUNT)).map(|count| quote!(#count +));
    let mut indexes = (0u32..).map(|index| quote!(#first #index));
    let mut entries: Vec<_> =
        model.fields.iter().zip(&mut indexes).map(|(key, index)| field(cx, key, &index)).collect();
    entries.extend(model.computed.iter().zip(&mut indexes).map(|(key, index)| computed(cx, key, &index)));
    let count = indexes.next();

    let keys = format_ident!("__{}Keys", name, span = proc_macro2::Span::call_site());
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let declared = entries.iter().map(|Entry { vis, name, ty, .. }| quote!(#vis #name: #ty));
    let values = entries.iter().map(|Entry { name, value, .. }| quote!(#name: #value));
    let descriptions = entries.iter().map(|entry| &entry.description);
    let (class_name, root, table) = (name.unraw().to_string(), cx.root(), cx.keys());
    let overrides = model.overrides.iter().map(|(key, function)| {
        quote_spanned!(function.span()=> __class.override_setter::<#handle, _, _>(&#table.#key, #function);)
    });
    let (inherit, base_methods, base_keys) = model.superclass.as_ref().map_or_else(Default::default, |(member, base)| {
        let methods = quote! {
            fn base(__this: &Self) -> #private::Option<&dyn #private::Data> { #private::Option::Some(&__this.#member) }
            fn base_mut(__this: &mut Self) -> #private::Option<&mut dyn #private::Data> { #private::Option::Some(&mut __this.#member) }
        };
        let deref = quote! {
            type Target = <#base as #krate::Observable>::Keys;

            #[inline(always)]
            fn deref(&self) -> &Self::Target { <#base as #krate::Observable>::KEYS }
        };
        (quote!(__class.superclass::<#base>(::core::mem::offset_of!(Self, #member));), methods, cx.implement_trait(quote!(::core::ops::Deref), quote!(#keys #arguments), deref))
    });
    let initialize = model.initialize.iter().map(|f| quote_spanned!(f.span()=> __class.initialize(#f);));

    let body = quote! {
        type Handle = #handle;
        type Kind = #kind;
        type Root = #root;
        type Keys = #keys #arguments;

        const KEYS: &'static Self::Keys = &#keys { #(#values,)* __struct: ::core::marker::PhantomData };
        const KEY_COUNT: ::core::primitive::u32 = #count;

        #[inline(always)]
        fn class_cell() -> &'static #private::ClassCell {
            static __CELL: #private::ClassCell = #private::ClassCell::new();
            &__CELL
        }

        fn describe() -> #private::Description {
            let mut __class = #private::Description::new(#class_name, ::core::module_path!());
            #inherit
            #(#descriptions)*
            #(#overrides)*
            #(#initialize)*
            __class
        }

        #base_methods
    };
    let observable = cx.implement_trait(quote!(#krate::Observable), ty, body);
    let linked = model.generics.params.is_empty().then(|| link(cx));
    quote! {
        #[doc(hidden)]
        #vis struct #keys #parameters #bounds {
            #(#declared,)*
            __struct: ::core::marker::PhantomData<fn() -> #ty>,
        }

        #base_keys
        #observable
        #linked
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
    let mut value = quote_spanned!(ty.span()=> #private::Field::<#owner, #ty>::new);
    value.extend(quote!((#name, #index, |__this| &__this.#member, |__this| &mut __this.#member)));
    value.extend(distinct(cx, options.distinct.as_ref()));
    value.extend(options.manual.map(|_| quote!(.manual())));
    value.extend(options.set.iter().map(|set| quote_spanned!(set.span()=> .setter(#set))));
    value.extend(options.validate.iter().map(|validate| {
        quote_spanned! {validate.span()=>
            .validator(|__this, __value| #private::validate(__this, __value, #validate))
        }
    }));
    let (exposed, writable) = (model.exposes(field), options.read_only.is_none());
    let (ops, path) = (ops(cx, ty), key_of(cx, key, writable));
    let description = quote!(__class.field(&#path, #ops, ::core::mem::offset_of!(Self, #member), #exposed, #writable, #private::elements!(#ty)););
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
    let mut value =
        quote_spanned!(name.span()=> #private::Computed::<#owner, #ty>::new(#text, #index, <#handle>::#name));
    value.extend(distinct(cx, key.distinct.as_ref()));
    if *writable {
        let set = format_ident!("set_{}", name, span = name.span());
        value.extend(quote_spanned! {name.span()=>
            .setter(|__this, __value| #private::IntoResult::into_result(<#handle>::#set(__this, __value)))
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

fn restrict<'a>(cx: &Context, entry: Entry<'a>, writable: bool) -> Entry<'a> {
    let (private, Entry { ty, value, .. }) = (&cx.private, &entry);
    match writable {
        true => entry,
        false => {
            Entry { ty: quote!(#private::ReadOnly<#ty>), value: quote!(#private::ReadOnly(#value)), ..entry }
        }
    }
}

/// The expression for a key, without its `ReadOnly` wrapper.
pub fn key_of(cx: &Context, name: &Ident, writable: bool) -> TokenStream {
    let (keys, unwrap) = (cx.keys(), (!writable).then(|| quote!(.0)));
    quote!(#keys.#name #unwrap)
}

fn distinct(cx: &Context, distinct: Option<&Distinct>) -> Option<TokenStream> {
    let (private, Distinct { span, compare }) = (&cx.private, distinct?);
    Some(match compare {
        Some(compare) => quote_spanned!(*span=> .distinct(#compare)),
        None => {
            let same = private.clone().into_iter().map(|mut token| {
                token.set_span(token.span().located_at(*span));
                token
            });
            quote_spanned!(*span=> .distinct(#(#same)*::same))
        }
    })
}

fn ops(cx: &Context, ty: &syn::Type) -> TokenStream {
    let private = &cx.private;
    let recognise = cx.model.generics.type_params().next().map(|_| quote!(.or_recognised()));
    quote!(#private::ops!(#ty) #recognise)
}
