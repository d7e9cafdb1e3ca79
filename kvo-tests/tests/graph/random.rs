//! Seeded random edits of random graphs, thread-safe and local, checked against plain JSON.

macro_rules! random_graphs {
    ($module:ident $(, $local:ident)?) => {
        mod $module {
            use kvo_core::prelude::*;

            #[derive(Clone, Default, Observable, serde::Serialize, serde::Deserialize)]
            $(#[observable($local)])?
            #[serde(default)]
            struct Item {
                id: usize,
                #[serde(rename = "a/b~")]
                n: u8,
                #[serde(skip_serializing_if = "Vec::is_empty")]
                numbers: Vec<u8>,
                #[serde(skip_serializing_if = "Option::is_none")]
                next: Option<ItemRef>,
                list: Vec<ItemRef>,
                map: std::collections::BTreeMap<u8, ItemRef>,
                set: std::collections::BTreeSet<u8>,
                rows: std::collections::VecDeque<Vec<ItemRef>>,
            }

            include!("random/properties.rs");
        }
    };
}

random_graphs!(shared);
random_graphs!(local, local);
