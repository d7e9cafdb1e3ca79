//! A plugin gives a type that it does not own an observable key and a logging hook, and then shows the class tree.

use kvo_core::prelude::*;

/// The host application, which knows nothing of the plugin.
mod editor {
    use kvo_core::prelude::*;

    #[derive(Default, Observable)]
    pub struct Document {
        pub title: String,
        pub saved: bool,
    }

    #[derive(Default, Observable)]
    pub struct Spreadsheet {
        pub rows: u32,
        #[observable(superclass)]
        pub document: Document,
    }
}

mod reviews {
    use crate::editor::{Document, DocumentRef};
    use kvo_core::prelude::*;

    static STARS: AssociationKey<u8> = AssociationKey::new();

    category!(
        Category::new("Reviews", Class::of::<Document>())
            .stored_key("stars", &STARS)
            .method("review", review)
    );

    fn review(document: &DocumentRef) -> String {
        let stars = document.associated(&STARS).unwrap_or(0);
        format!("{} {}", document.title(), "*".repeat(stars.into()))
    }

    /// Logs every document's changes of title, until the hook is dropped.
    pub fn log_titles() -> Result<Hook, Error> {
        Class::of::<Document>().hook(key_path!(Document.title), |document, title, next| {
            println!("hook: a {} is renamed from {:?} to {title:?}", document.class(), document.title());
            next(title);
        })
    }
}

fn print_tree(class: &Class, depth: usize) {
    let indent = "    ".repeat(depth);
    println!("{indent}{class} ({} bytes)", class.instance_size());
    for category in class.category_names() {
        println!("{indent}  category: {category}");
    }
    println!("{indent}  methods: {}", class.method_names().join(", "));
    for (name, field) in class.fields() {
        println!("{indent}  {name}: offset {}, size {}, align {}", field.offset, field.size, field.align);
    }
    class.subclasses().into_iter().for_each(|subclass| print_tree(subclass, depth + 1));
}

fn main() -> Result<(), Error> {
    let budget = editor::SpreadsheetRef::new(editor::Spreadsheet::default());
    let _log = reviews::log_titles()?;
    let _titles = budget.observe(key_path!(editor::Document.title), |_, title| println!("title: {title}"));
    let _stars = budget.add_observer_for_key_path("stars", Options::NEW, |_, change| {
        change.new_value().into_iter().for_each(|stars| println!("stars: {stars}"));
    })?;

    budget.set_title("Budget".into());
    budget.set_value_for_key_path("stars", 4)?;
    println!("review: {}\n", budget.call("review", &[])?);

    print_tree(Class::root(), 0);
    Ok(())
}
