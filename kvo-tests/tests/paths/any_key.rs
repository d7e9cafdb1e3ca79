//! One observer for every key of an object.

use super::*;

fn changed_keys(node: &NodeRef) -> (Log<String>, impl Sized + use<>) {
    let log = Log::new();
    let seen = log.clone();
    (log, node.observe_any_key(move |node, key| seen.push(format!("{}.{key}", node.name()))))
}

#[test]
fn the_observer_is_told_which_of_the_objects_own_keys_changed() {
    let [p, q, _] = nodes();
    let (log, observation) = changed_keys(&p);
    p.set_x(1);
    p.link(&q);
    q.set_x(1);
    p.write_silently(|p| p.x = 2);
    p.update_age(|age| *age += 1);
    drop(observation);
    p.set_x(3);
    assert_eq!(log.take(), ["p.x", "p.next", "p.age"]);
    assert!(!p.is_observed());
}

#[test]
fn a_batch_or_bulk_write_reports_each_key_once() {
    let p = node("p");
    let (log, _observation) = changed_keys(&p);
    batch(|| {
        p.set_x(1);
        p.set_age(1);
        p.set_x(2);
    });
    assert_eq!(log.take(), ["p.x", "p.age"]);
    p.assign(Node { name: "n".into(), age: 1, ..Node::default() }).unwrap();
    assert_eq!(log.take(), ["n.name", "n.x"]);
}

#[test]
fn it_runs_after_the_observers_of_each_key() {
    let (p, log) = (node("p"), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Node.x), old_and_new(), record_as("A", &log));
    let _any = p.observe_any_key(move |p, key| {
        if key == "x" {
            p.set_age(1);
        }
        seen.push(key.to_string());
    });
    let _b = p.add_observer(key_path!(Node.x), old_and_new(), record_as("B", &log));
    p.set_x(1);
    assert_eq!(log.take(), ["A 0->1", "B 0->1", "x", "age"]);
}
