//! How the cost of one write grows with the graph around it. Only kvo has these rows.

use std::hint::black_box;

use kvo_core::prelude::*;
use serde::Serialize;

use super::compared::read_by_string;
use crate::harness::{Row, Run};
use crate::workload::*;

/// Scatters consecutive writes over `count` objects.
fn pick(i: u64, count: usize) -> usize {
    i.wrapping_mul(7919) as usize % count
}

macro_rules! graphs {
    ($module:ident, $($kind:ident)?) => {
        pub mod $module {
            use super::*;

            pub const ROWS: &[Row] = &[
                ("path20", path20),
                ("kvc_path3", || reads(chain(2).0, |node| read_by_string(node, black_box("next.next.value")))),
                ("effect_10k", || total_by_effect(10_000)),
                ("effect_100k", || total_by_effect(100_000)),
                ("sum_1k", || sum(1_000)),
                ("sum_100k", || sum(100_000)),
                ("max_1k", || max(1_000)),
                ("max_100k", || max(100_000)),
                ("patch_1k", || patch(1_000)),
                ("patch_100k", || patch(100_000)),
                ("undo_1k", || undo(1_000)),
                ("undo_100k", || undo(100_000)),
                ("add_remove_100k", add_remove),
                ("set_1_million_objects", million),
            ];

            #[derive(Observable, Serialize)]
            #[observable($($kind)?)]
            struct Node {
                value: u64,
                next: Option<NodeRef>,
            }

            #[derive(Observable, Serialize)]
            #[observable($($kind)?)]
            struct Group {
                members: Vec<NodeRef>,
            }

            fn node(value: u64) -> NodeRef {
                NodeRef::new(Node { value, next: None })
            }

            /// The two ends of a chain with this many links.
            fn chain(links: usize) -> (NodeRef, NodeRef) {
                let last = node(STORED);
                ((0..links).fold(last.clone(), |next, _| NodeRef::new(Node { value: 0, next: Some(next) })), last)
            }

            fn group(count: usize) -> (GroupRef, Vec<NodeRef>) {
                let members = Vec::from_iter((0..count).map(|_| node(0)));
                (GroupRef::new(Group { members: members.clone() }), members)
            }

            fn path20() -> Run {
                let (first, last) = chain(20);
                let path = key_path!(Node.next.next.next.next.next.next.next.next.next.next
                    .next.next.next.next.next.next.next.next.next.next.value);
                first.observe(path, |_, value| receive(value.unwrap())).detach();
                writes((first, last), 1, |(_, last), i| last.set_value(i))
            }

            /// The effect reads every member again, so this one is linear.
            fn total_by_effect(count: usize) -> Run {
                let (group, members) = group(count);
                let total = effect(move || receive(group.with_members(|all| all.iter().map(NodeRef::value).sum())));
                writes((members, total), 1, |(members, _), i| members[0].set_value(i))
            }

            fn sum(count: usize) -> Run {
                let (group, members) = group(count);
                group.observe(key_path!(Group.members.@sum.value), |_, sum| receive(u64::from(*sum > 0))).detach();
                checked((group, members), |_| 1, move |(_, members), i| members[pick(i, count)].set_value(i))
            }

            fn max(count: usize) -> Run {
                let (group, members) = group(count);
                group.observe(key_path!(Group.members.@max.value), |_, max| receive(max.unwrap())).detach();
                writes((group, members), 1, move |(_, members), i| members[pick(i, count)].set_value(i))
            }

            fn patch(count: usize) -> Run {
                let (group, members) = group(count);
                group.observe_patches(|_, patch| receive(black_box(patch).len() as u64)).detach();
                checked((group, members), |_| 1, move |(_, members), i| members[pick(i, count)].set_value(i))
            }

            /// One write, and undoing it.
            fn undo(count: usize) -> Run {
                let (group, members) = group(count);
                let history = UndoManager::new(&group);
                writes((group, members, history), 1, move |(_, members, history), i| {
                    let member = &members[pick(i, count)];
                    member.set_value(i);
                    history.undo();
                    receive(i + member.value());
                })
            }

            /// Replaces one of 100,000 observers.
            fn add_remove() -> Run {
                let watch = |node: &NodeRef| node.observe(key_path!(Node.value), |_, value| receive(*value));
                let node = node(0);
                let all = Vec::from_iter((0..100_000).map(|_| watch(&node)));
                writes((node, all), 0, move |(node, all), i| all[pick(i, 100_000)] = watch(node))
            }

            fn million() -> Run {
                let (_, members) = group(1_000_000);
                for member in &members {
                    member.observe(key_path!(Node.value), |_, value| receive(*value)).detach();
                }
                writes(members, 1, |members, i| members[pick(i, 1_000_000)].set_value(i))
            }
        }
    };
}

graphs!(local, local);
graphs!(shared,);
