//! A list whose elements can say where they are: insertion, removal and position all take O(log n).
//!
//! It is a treap ordered by position. A node's priority is a hash of its slot.

/// Names an element for as long as it stays in its sequence.
pub(crate) type Slot = usize;

const NONE: Slot = Slot::MAX;

pub(crate) struct Sequence<T> {
    nodes: Vec<Node<T>>,
    free: Vec<Slot>,
    root: Slot,
}

struct Node<T> {
    /// `None` in a free slot.
    value: Option<T>,
    parent: Slot,
    children: [Slot; 2],
    size: usize,
}

impl<T> Default for Sequence<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), free: Vec::new(), root: NONE }
    }
}

impl<T> Sequence<T> {
    pub(crate) fn len(&self) -> usize {
        self.size(self.root)
    }

    pub(crate) fn insert(&mut self, index: usize, value: T) -> Slot {
        let node = Node { value: Some(value), parent: NONE, children: [NONE; 2], size: 1 };
        let slot = self.free.pop().unwrap_or(self.nodes.len());
        match self.nodes.get_mut(slot) {
            Some(free) => *free = node,
            None => self.nodes.push(node),
        }
        self.attach(index, slot);
        slot
    }

    pub(crate) fn remove(&mut self, index: usize) -> T {
        let slot = self.detach(index);
        self.free.push(slot);
        self.nodes[slot].value.take().expect("an attached slot has a value")
    }

    /// Moves an element, which keeps its slot.
    pub(crate) fn shift(&mut self, from: usize, to: usize) {
        let slot = self.detach(from);
        self.attach(to, slot);
    }

    pub(crate) fn index_of(&self, slot: Slot) -> usize {
        let (mut index, mut child) = (self.size(self.nodes[slot].children[0]), slot);
        while child != self.root {
            let parent = self.nodes[child].parent;
            let [left, right] = self.nodes[parent].children;
            index += if right == child { self.size(left) + 1 } else { 0 };
            child = parent;
        }
        index
    }

    pub(crate) fn get_mut(&mut self, slot: Slot) -> &mut T {
        self.nodes[slot].value.as_mut().expect("an attached slot has a value")
    }

    /// The elements, in no particular order.
    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().filter_map(|node| node.value.as_ref())
    }

    fn size(&self, slot: Slot) -> usize {
        self.nodes.get(slot).map_or(0, |node| node.size)
    }

    fn attach(&mut self, index: usize, slot: Slot) {
        let [before, after] = self.split(self.root, index);
        let before = self.join(before, slot);
        self.root = self.join(before, after);
    }

    fn detach(&mut self, index: usize) -> Slot {
        let [before, rest] = self.split(self.root, index);
        let [slot, after] = self.split(rest, 1);
        self.root = self.join(before, after);
        slot
    }

    /// Gives `slot` a new child. A root's `parent` means nothing.
    fn adopt(&mut self, slot: Slot, side: usize, child: Slot) -> Slot {
        if let Some(child) = self.nodes.get_mut(child) {
            child.parent = slot;
        }
        self.nodes[slot].children[side] = child;
        let size = 1 + self.nodes[slot].children.iter().map(|&child| self.size(child)).sum::<usize>();
        self.nodes[slot].size = size;
        slot
    }

    /// The trees of the first `count` elements and of the rest.
    fn split(&mut self, tree: Slot, count: usize) -> [Slot; 2] {
        let Some(&Node { children: [left, right], .. }) = self.nodes.get(tree) else { return [NONE; 2] };
        if count <= self.size(left) {
            let [before, after] = self.split(left, count);
            [before, self.adopt(tree, 0, after)]
        } else {
            let [before, after] = self.split(right, count - self.size(left) - 1);
            [self.adopt(tree, 1, before), after]
        }
    }

    fn join(&mut self, before: Slot, after: Slot) -> Slot {
        if before == NONE || after == NONE {
            before.min(after)
        } else if priority(before) > priority(after) {
            let joined = self.join(self.nodes[before].children[1], after);
            self.adopt(before, 1, joined)
        } else {
            let joined = self.join(before, self.nodes[after].children[0]);
            self.adopt(after, 0, joined)
        }
    }
}

/// The finalizer of SplitMix64.
fn priority(slot: Slot) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let seed = (slot as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(seed, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb)
}

#[cfg(feature = "json")]
impl<T> Sequence<T> {
    pub(crate) fn get(&self, slot: Slot) -> &T {
        self.nodes[slot].value.as_ref().expect("an attached slot has a value")
    }

    pub(crate) fn slot_at(&mut self, index: usize) -> Slot {
        let slot = self.detach(index);
        self.attach(index, slot);
        slot
    }

    /// As `binary_search_by` of a slice.
    pub(crate) fn search(&self, compare: impl Fn(&T) -> std::cmp::Ordering) -> Result<usize, usize> {
        let (mut tree, mut before) = (self.root, 0);
        while let Some(&Node { children: [left, right], .. }) = self.nodes.get(tree) {
            (tree, before) = match compare(self.get(tree)) {
                std::cmp::Ordering::Less => (right, before + self.size(left) + 1),
                std::cmp::Ordering::Equal => return Ok(before + self.size(left)),
                std::cmp::Ordering::Greater => (left, before),
            };
        }
        Err(before)
    }

    /// In order.
    pub(crate) fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::with_capacity(self.len());
        self.collect(self.root, &mut slots);
        slots
    }

    fn collect(&self, tree: Slot, slots: &mut Vec<Slot>) {
        let Some(&Node { children: [left, right], .. }) = self.nodes.get(tree) else { return };
        self.collect(left, slots);
        slots.push(tree);
        self.collect(right, slots);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_follow_insertions_removals_and_moves() {
        let (mut sequence, mut model) = (Sequence::default(), Vec::new());
        for step in 0..2000 {
            let pick = |salt: usize, below: usize| (priority(step * 3 + salt) >> 32) as usize % below;
            match pick(0, 4) {
                0 if !model.is_empty() => {
                    let index = pick(1, model.len());
                    let (_, value) = model.remove(index);
                    assert_eq!(sequence.remove(index), value);
                }
                1 if !model.is_empty() => {
                    let (from, to) = (pick(1, model.len()), pick(2, model.len()));
                    let moved = model.remove(from);
                    model.insert(to, moved);
                    sequence.shift(from, to);
                }
                _ => {
                    let index = pick(1, model.len() + 1);
                    model.insert(index, (sequence.insert(index, step), step));
                }
            }
            assert!(model.iter().map(|&(slot, _)| sequence.index_of(slot)).eq(0..sequence.len()));
        }
    }
}
