//! The struct as the rest of the derive sees it.

use crate::attr::{Computed, FieldOptions, StructOptions};
use crate::errors::Errors;
use crate::resolve::{Resolver, projections};
use quote::{ToTokens, format_ident};
use syn::{Attribute, Data, DeriveInput, Expr, Fields, Generics, Ident, Path, Type, Visibility, parse_quote};

pub struct Model {
    pub vis: Visibility,
    pub name: Ident,
    /// The struct with its arguments.
    pub ty: Type,
    pub generics: Generics,
    /// The associated types that its fields hold, which need the same bounds as its parameters.
    pub projections: Vec<syn::TypePath>,
    pub handle: Ident,
    pub krate: Path,
    pub local: bool,
    pub superclass: Option<(Ident, Type)>,
    /// Only those that are keys.
    pub fields: Vec<Field>,
    /// The last of them ends the struct, and is the only field that serde flattens.
    pub flattens_last: bool,
    pub computed: Vec<Computed>,
    pub overrides: Vec<(Ident, Expr)>,
    pub load: Option<Expr>,
    pub initialize: Option<Expr>,
}

pub struct Field {
    pub vis: Visibility,
    pub member: Ident,
    /// The name of the key and of its getter.
    pub key: Ident,
    pub ty: Type,
    /// Its documentation and deprecation, which the accessors repeat.
    pub docs: Vec<Attribute>,
    pub options: FieldOptions,
}

impl Model {
    pub fn new(input: DeriveInput, errors: &mut Errors) -> Self {
        let DeriveInput { attrs, vis, ident: name, mut generics, data } = input;
        let options = StructOptions::parse(&attrs, errors);
        for lifetime in generics.lifetimes() {
            let advice = "own the data, or share it in an `Arc`";
            errors.add(
                lifetime,
                format!("an object outlives any borrow, so it cannot have a lifetime; {advice}"),
            );
        }
        let resolver = Resolver::new(&name, &mut generics);
        let mut model = Self {
            handle: options.handle.unwrap_or_else(|| format_ident!("{}Ref", name)),
            krate: options.krate.unwrap_or_else(|| parse_quote!(::kvo_core)),
            local: options.local.is_some(),
            ty: resolver.this.clone(),
            projections: Vec::new(),
            superclass: None,
            fields: Vec::new(),
            flattens_last: false,
            computed: options.computed,
            overrides: options.overrides,
            load: options.load,
            initialize: options.initialize,
            vis,
            name,
            generics,
        };
        model.computed.iter_mut().for_each(|key| key.ty = resolver.resolved(&key.ty));
        model.load = model.load.map(|load| resolver.resolved(&load));
        let fields = named_fields(data, errors);
        let flattened_last = flattened_last(&fields).cloned();
        for mut field in fields {
            field.ty = resolver.resolved(&field.ty);
            model.projections.extend(projections(&field.ty, &model.generics));
            model.add(field, errors);
        }
        model.flattens_last =
            model.fields.last().is_some_and(|last| Some(&last.member) == flattened_last.as_ref());
        model
    }

    fn add(&mut self, field: syn::Field, errors: &mut Errors) {
        let options = FieldOptions::parse(&field.attrs, errors);
        let Some(member) = field.ident else { return };
        if let Some(alone) = options.given.iter().find(|name| *name == "skip" || *name == "superclass") {
            for other in options.given.iter().filter(|other| *other != alone) {
                errors.add(
                    other,
                    format!(
                        "`{other}` cannot go with `{alone}`, because this field is not a key; remove one"
                    ),
                );
            }
        }
        if options.superclass.is_some() && self.superclass.is_some() {
            errors
                .add(&member, "a class has one superclass; make this an ordinary field that holds a handle");
        } else if options.superclass.is_some() {
            self.superclass = Some((member, field.ty));
        } else if options.skip.is_none() {
            let repeated =
                |attr: &Attribute| attr.path().is_ident("doc") || attr.path().is_ident("deprecated");
            let docs = field.attrs.into_iter().filter(repeated).collect();
            let key = options.rename.clone().unwrap_or_else(|| member.clone());
            self.fields.push(Field { vis: field.vis, member, key, ty: field.ty, docs, options });
        }
    }

    /// Who may read a field.
    pub fn getter_vis<'a>(&'a self, field: &'a Field) -> &'a Visibility {
        if field.options.read_only.is_some() { &self.vis } else { &field.vis }
    }

    /// Whether a field is as visible as the struct, so that strings may reach it.
    pub fn exposes(&self, field: &Field) -> bool {
        let (of_struct, of_field) = (reach(&self.vis), reach(self.getter_vis(field)));
        of_struct == of_field
            || of_struct == "self"
            || of_field == "pub"
            || of_field == "crate" && of_struct != "pub"
    }
}

/// `pub`, or the path of the module that something is restricted to.
pub fn reach(vis: &Visibility) -> String {
    match vis {
        Visibility::Public(_) => "pub".into(),
        Visibility::Restricted(restricted) => restricted.path.to_token_stream().to_string(),
        Visibility::Inherited => "self".into(),
    }
}

impl Field {
    /// The getter, `with_*`, `set_*` and `update_*`.
    pub fn accessors(&self) -> [Ident; 4] {
        let key = &self.key;
        let prefixed = |prefix: &str| format_ident!("{prefix}_{}", key, span = key.span());
        [key.clone(), prefixed("with"), prefixed("set"), prefixed("update")]
    }

    /// `*_mut`, unless the field is plainly no collection.
    ///
    /// For any other type the compiler decides. Leaving out the commonest saves it much work.
    pub fn editor(&self) -> Option<Ident> {
        let is_single = is_primitive(&self.ty) || is_named(&self.ty, "String Option");
        (!is_single).then(|| format_ident!("{}_mut", self.key))
    }
}

/// Whether a type is written as a number, `bool` or `char`.
pub fn is_primitive(ty: &Type) -> bool {
    is_named(ty, "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize")
}

fn is_named(ty: &Type, names: &str) -> bool {
    match ty {
        Type::Group(group) => is_named(&group.elem, names),
        Type::Path(ty) if ty.qself.is_none() && ty.path.segments.len() == 1 => {
            let written = ty.path.segments[0].ident.to_string();
            names.split(' ').any(|name| name == written)
        }
        _ => false,
    }
}

/// The last field, if `flatten` is all that serde is told of it, and is said of no other.
fn flattened_last(fields: &Fields) -> Option<&Ident> {
    let told = |field: &syn::Field| -> String {
        let lists = field.attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
        lists.filter(|list| list.path.is_ident("serde")).map(|list| list.tokens.to_string()).collect()
    };
    let (last, mut others) = (fields.iter().last()?, fields.iter().take(fields.len() - 1));
    last.ident
        .as_ref()
        .filter(|_| told(last) == "flatten" && !others.any(|field| told(field).contains("flatten")))
}

fn named_fields(data: Data, errors: &mut Errors) -> Fields {
    match data {
        Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)) => {
            errors.add(data.fields, "keys need names; write a struct with named fields");
        }
        Data::Struct(data) => return data.fields,
        Data::Enum(data) => {
            errors.add(data.enum_token, "an enum has no keys; make it a field of an observable struct")
        }
        Data::Union(data) => {
            errors.add(data.union_token, "a union has no keys; make it a field of an observable struct")
        }
    }
    Fields::Unit
}
