//! The handle type and its trait impls.

use super::{Context, generated};
use crate::model::Model;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse_quote;

/// A subclass's handle wraps its superclass's, so that it can deref to it.
pub fn declaration(cx: &Context) -> TokenStream {
    let Context { model: Model { vis, name, ty, handle, .. }, private, kind, .. } = cx;
    let doc = format!("A handle to an observable [`{}`]. Its clones are the same object.", name.unraw());
    let (inner, generics) = match cx.of_superclass(quote!(Handle)) {
        Some(base) => (quote!(#base, ::core::marker::PhantomData<fn(#ty) -> #ty>), &cx.generics),
        None => (quote!(#private::Ref<#ty, #kind>), &cx.model.generics),
    };
    let (vis, handle, bounds) = (generated(vis), generated(handle), &generics.where_clause);
    quote! {
        #[doc = #doc]
        #vis struct #handle #generics (#inner) #bounds;
    }
}

pub fn impls(cx: &Context) -> TokenStream {
    let Context { model: Model { krate, ty, .. }, private, kind, handle, .. } = cx;
    let root = cx.root();
    let (raw, wrap) = match cx.model.superclass {
        Some(_) => (
            quote!(#krate::Reference::raw(&__this.0)),
            quote!(#krate::Reference::wrap(__raw), ::core::marker::PhantomData),
        ),
        None => (quote!(&__this.0), quote!(__raw)),
    };
    let object = |this| quote!(#krate::Handle::as_object(#this));
    let (this, other) = (object(quote!(self)), object(quote!(__other)));
    let impls = [
        (
            quote!(#krate::Reference),
            quote! {
                type Model = #ty;
                type Kind = #kind;

                #[inline(always)]
                fn raw(__this: &Self) -> &#private::Ref<#root, #kind> { #raw }
                #[inline(always)]
                fn wrap(__raw: #private::Ref<#root, #kind>) -> Self { Self(#wrap) }
            },
        ),
        (
            quote!(#krate::IsA<#handle>),
            quote!(
                #[inline(always)]
                fn as_base(__this: &Self) -> &Self {
                    __this
                }
            ),
        ),
        (
            quote!(::core::clone::Clone),
            quote! {
                #[inline]
                fn clone(&self) -> Self { #krate::Reference::wrap(::core::clone::Clone::clone(#krate::Reference::raw(self))) }
            },
        ),
        (
            quote!(::core::cmp::PartialEq),
            quote!(#[inline] fn eq(&self, __other: &Self) -> ::core::primitive::bool { #this == #other }),
        ),
        (quote!(::core::cmp::Eq), quote!()),
        (
            quote!(::core::hash::Hash),
            quote!(fn hash<__S: ::core::hash::Hasher>(&self, __state: &mut __S) { ::core::hash::Hash::hash(#this, __state) }),
        ),
        (
            quote!(::core::fmt::Debug),
            quote!(fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { ::core::fmt::Debug::fmt(#this, __f) }),
        ),
    ];
    impls
        .into_iter()
        .map(|(name, body)| cx.implement_trait(name, handle, body))
        .chain(inheritance(cx))
        .chain([serde(cx)])
        .collect()
}

/// Only `kvo-core` knows whether its `serde` feature is on, so a macro of its own writes the impls.
fn serde(cx: &Context) -> TokenStream {
    let Context { model: Model { ty, .. }, private, handle, generics, .. } = cx;
    let parameters = generics.split_for_impl().0;
    let syn::Generics { params: without_defaults, .. } = parse_quote!(#parameters);
    let bounds = generics.where_clause.as_ref().map(|clause| &clause.predicates);
    quote!(#private::serde_impls!(#handle, #ty, [#without_defaults], [#bounds]);)
}

fn inheritance(cx: &Context) -> Option<TokenStream> {
    let Context { model: Model { krate, .. }, handle, .. } = cx;
    let base = cx.of_superclass(quote!(Handle))?;
    let body = quote! {
        type Target = #base;

        #[inline(always)]
        fn deref(&self) -> &#base { &self.0 }
    };
    let deref = cx.implement_trait(quote!(::core::ops::Deref), handle, body);
    let mut generics = cx.generics.clone();
    generics.params.push(parse_quote!(__Base));
    generics.make_where_clause().predicates.push(parse_quote!(#base: #krate::IsA<__Base>));
    let (parameters, _, bounds) = generics.split_for_impl();
    Some(quote! {
        #deref

        #[automatically_derived]
        impl #parameters #krate::IsA<__Base> for #handle #bounds {
            #[inline(always)]
            fn as_base(__this: &Self) -> &__Base { #krate::IsA::as_base(&__this.0) }
        }
    })
}
