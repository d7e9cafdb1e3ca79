//! The real objects, and how they translate to and from the model.

use kvo_core::prelude::*;

use crate::model::{Key, Reading, State};

observable! {
    #[derive(Clone)]
    #[observable(computed(total: usize), computed(parity: usize, distinct), computed(pick: Option<NodeRef>))]
    pub struct Node {
        pub value: usize,
        #[observable(distinct)]
        pub mode: usize,
        pub text: String,
        pub items: Vec<usize>,
        pub next: Option<NodeRef>,
        pub peer: WeakRef<NodeRef>,
        #[observable(skip)]
        pub index: usize,
    }

    /// The root of the paths that cannot be cut. The model takes `node` for a `Next`.
    pub struct Frame {
        pub node: NodeRef,
    }
}

/// The frame's index in the model.
pub const FRAME: usize = 0;

impl NodeRef {
    pub fn blank(index: usize) -> Self {
        let (text, items, peer) = ("0".into(), Vec::new(), WeakRef::new());
        Self::new(Node { value: 0, mode: 0, text, items, next: None, peer, index })
    }

    pub fn index(&self) -> usize {
        self.read(|node| node.index)
    }

    pub fn total(&self) -> usize {
        let [next, peer] =
            [self.next(), self.peer().upgrade()].map(|node| node.map_or(0, |node| node.value()));
        self.value() + next + peer
    }

    pub fn parity(&self) -> usize {
        (if self.mode() == 0 { self.value() } else { self.text().parse().unwrap() }) % 2
    }

    pub fn pick(&self) -> Option<NodeRef> {
        if self.mode() == 0 { self.next() } else { self.peer().upgrade() }
    }
}

impl Node {
    pub fn state(&self) -> State {
        let link = |node: Option<NodeRef>| Vec::from_iter(node.map(|node| node.index()));
        let (text, next, peer) =
            (self.text.parse().unwrap(), link(self.next.clone()), link(self.peer.upgrade()));
        State([vec![self.value], vec![self.mode], vec![text], self.items.clone(), next, peer])
    }

    /// Stores one key. `target` is the object that `value` names, if the key is a link.
    pub fn store(&mut self, key: Key, value: &[usize], target: Option<NodeRef>) {
        match key {
            Key::Value => self.value = value[0],
            Key::Mode => self.mode = value[0],
            Key::Text => self.text = value[0].to_string(),
            Key::Items => self.items = value.to_vec(),
            Key::Next => self.next = target,
            _ => self.peer = weak(target),
        }
    }
}

pub fn weak(node: Option<NodeRef>) -> WeakRef<NodeRef> {
    node.map(|node| node.downgrade()).unwrap_or_default()
}

/// The value of an observed path.
pub trait Readable {
    fn reading(&self) -> Reading;
}

impl Readable for usize {
    fn reading(&self) -> Reading {
        Some(vec![*self])
    }
}

impl Readable for String {
    fn reading(&self) -> Reading {
        Some(vec![self.parse().unwrap()])
    }
}

impl Readable for Vec<usize> {
    fn reading(&self) -> Reading {
        Some(self.clone())
    }
}

impl<T: Readable> Readable for Option<T> {
    fn reading(&self) -> Reading {
        self.as_ref()?.reading()
    }
}

impl Readable for Value {
    fn reading(&self) -> Reading {
        let number = || self.to::<usize>().map(|number| number.reading());
        let text = || self.to::<String>().map(|text| text.reading());
        number().or_else(|_| text()).unwrap_or_else(|_| self.to::<Option<Vec<usize>>>().unwrap())
    }
}
