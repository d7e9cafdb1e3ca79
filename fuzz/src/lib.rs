//! The objects and the paths that both targets use.

use arbitrary::{Arbitrary, Unstructured};
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Default, Observable, Serialize, Deserialize)]
#[observable(computed(label: String))]
#[serde(default)]
pub struct Node {
    pub n: i64,
    pub x: f64,
    #[observable(distinct)]
    pub name: Option<String>,
    #[observable(validate = |_: &Node, level: &u8| if *level < 100 { Ok(()) } else { Err("too high") })]
    pub level: u8,
    pub grid: Vec<Vec<i8>>,
    pub set: BTreeSet<u8>,
    pub dict: BTreeMap<u8, String>,
    pub next: Option<NodeRef>,
    pub list: Vec<NodeRef>,
    pub map: BTreeMap<String, NodeRef>,
    #[serde(skip)]
    pub parent: WeakRef<NodeRef>,
    #[serde(skip)]
    pub any: Value,
}

impl NodeRef {
    pub fn label(&self) -> String {
        format!("{:?} {}", self.name(), self.n())
    }
}

/// A tree. The first node is its root.
pub fn tree() -> [NodeRef; 5] {
    let nodes = [0, 1, 2, 3, 4].map(|n| {
        let (grid, dict) = (vec![vec![1, 2], vec![]], [(1, "a".into())].into());
        NodeRef::new(Node { n, grid, dict, set: [1, 2].into(), ..Node::default() })
    });
    let [root, next, first, second, named] = &nodes;
    root.set_next(Some(next.clone()));
    root.set_list(vec![first.clone(), second.clone()]);
    root.set_map([("a".into(), named.clone())].into());
    nodes[1..].iter().for_each(|node| node.set_parent(root.downgrade()));
    nodes
}

const WORDS: &str = "n x name level grid set dict next list map parent any label self a b 0 1 2 - 01 ~0 ~1 \
    18446744073709551615 @count @each @sum @avg @min @max @unionOfObjects @distinctUnionOfObjects @unionOfArrays \
    @distinctUnionOfArrays";

/// Usually a word that means something, and sometimes any text.
pub struct Word(pub String);

impl Arbitrary<'_> for Word {
    fn arbitrary(input: &mut Unstructured<'_>) -> arbitrary::Result<Self> {
        match WORDS.split(' ').nth(input.int_in_range(0..=35)?) {
            Some(word) => Ok(Self(word.into())),
            None => input.arbitrary().map(Self),
        }
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The words with `separator` between them.
pub fn join(words: &[Word], separator: &str) -> String {
    Vec::from_iter(words.iter().map(|word| word.0.as_str())).join(separator)
}
