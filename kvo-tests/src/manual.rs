//! Runs the examples of the README and the manual. Each page under `docs/` needs a line here.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $file))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    guide: "docs/guide.md",
    attributes: "docs/attributes.md",
    threads: "docs/threads.md",
    applications: "docs/applications.md",
    documents: "docs/documents.md",
    runtime: "docs/runtime.md",
}
