//! The handle's constructors and per-field methods.

use super::tables::key_of;
use super::{Context, generated};
use crate::model::{Field, Model, is_primitive};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

pub fn expand(cx: &Context) -> TokenStream {
    let Context { model, private, handle, .. } = cx;
    let (Model { ty, krate, .. }, vis) = (model, generated(&model.vis));
    let validated =
        model.superclass.is_some() || model.fields.iter().any(|field| field.options.validate.is_some());
    let new = if validated { quote!(new_checked) } else { quote!(new) };
    let fields = model.fields.iter().map(|field| accessors(cx, field));
    let body = quote! {
        /// Makes an object of `value`. Panics if a validator refuses it.
        #[inline]
        #[track_caller]
        #vis fn new(value: #ty) -> Self { #private::#new(value) }

        /// Makes an object of `value`, unless a validator refuses it.
        #vis fn try_new(value: #ty) -> #private::Result<Self, #krate::Error> { #private::try_new(value) }

        #(#fields)*
    };
    let implementation = cx.implement(handle.clone(), body);
    // A constant of the user's would turn a parameter of the same name into a pattern. These functions hide it.
    quote!(const _: () = { fn value() {} fn f() {} #implementation };)
}

/// A bound under `for<'__a>` is checked where the method is called, so every field can have every method.
fn accessors(cx: &Context, field: &Field) -> TokenStream {
    let Context { model, private, .. } = cx;
    let Model { krate, ty: owner, .. } = model;
    let Field { ty, docs, options, .. } = field;
    let [get, with, set, update] = field.accessors().each_ref().map(generated);
    let (vis, getter_vis) = (generated(&field.vis), generated(model.getter_vis(field)));
    let key = key_of(cx, &field.key, options.read_only.is_none());
    let doc = |summary: &str| {
        let summary = summary.replace("{}", &format!("`{}`", field.key.unraw()));
        let gap = (!docs.is_empty()).then(|| quote!(#[doc = ""]));
        quote!(#[doc = #summary] #gap #(#docs)* #[inline] #[track_caller])
    };
    let checked = options.validate.is_some();
    let outcome = if checked { quote!(#krate::Checked) } else { quote!(#krate::Unchecked) };
    let set_result = checked.then(|| quote!(-> #private::Result<(), #krate::Error>));
    let update_result = if checked { quote!(#private::Result<__R, #krate::Error>) } else { quote!(__R) };
    let clone = (!is_primitive(ty)).then(|| quote!(where for<'__a> #ty: ::core::clone::Clone));
    let (update_bound, update_method) = if checked || options.set.is_some() {
        (clone.as_ref(), quote!(update_guarded::<#outcome, __R>))
    } else {
        (None, quote!(update))
    };
    let notifies = if options.manual.is_some() { "without notifying" } else { "and notifies its observers" };
    let [get_doc, with_doc, set_doc, update_doc] = [
        "Returns a clone of {}.",
        "Borrows {}.",
        &format!("Sets {{}}, {notifies}."),
        &format!("Changes {{}} atomically, {notifies}."),
    ]
    .map(doc);
    let editor = field.editor().map(|edit| {
        let doc = doc("Edits {}, if it is a collection. Each call on the editor is one write.");
        let edit = generated(&edit);
        quote! {
            #doc
            #vis fn #edit(&self) -> #krate::Editor<'_, #owner, #ty, #outcome>
            where
                for<'__a> #ty: #krate::Collection,
            {
                #key.editor(self)
            }
        }
    });
    quote! {
        #get_doc
        #getter_vis fn #get(&self) -> #ty #clone { #key.cloned(self) }

        #with_doc
        #getter_vis fn #with<__R>(&self, f: impl ::core::ops::FnOnce(&#ty) -> __R) -> __R { #key.borrow(self, f) }

        #set_doc
        #vis fn #set(&self, value: #ty) #set_result { #key.set::<#outcome>(self, value) }

        #update_doc
        #vis fn #update<__R>(&self, f: impl ::core::ops::FnOnce(&mut #ty) -> __R) -> #update_result #update_bound {
            #key.#update_method(self, f)
        }

        #editor
    }
}
