//! Uses the library with no threads, clock or output, so that it can run on `wasm32-unknown-unknown`.

use kvo_core::prelude::*;
use kvo_tests::Log;
use std::rc::Rc;

#[derive(Observable)]
#[observable(local, computed(label: String))]
struct Person {
    name: Rc<str>,
    age: u32,
    partner: WeakRef<PersonRef>,
    tags: Vec<u8>,
}

impl PersonRef {
    fn named(name: &str) -> Self {
        Self::new(Person { name: name.into(), age: 0, partner: WeakRef::new(), tags: Vec::new() })
    }

    fn label(&self) -> String {
        format!("{} {}", self.name(), self.age())
    }
}

/// A thread-safe object has to work where there is only one thread, too.
#[derive(Observable)]
struct Progress {
    done: u32,
}

fn main() {
    assert_eq!(Class::named("Progress").map(Class::keys), Some(vec!["done"]));
    let (ada, william) = (PersonRef::named("Ada"), PersonRef::named("William"));
    let progress = ProgressRef::new(Progress { done: 0 });
    let log = Log::new();
    let (labels, ages, tags, steps) = (log.clone(), log.clone(), log.clone(), log.clone());
    let watches = [
        ada.observe(key_path!(Person.label), move |_, label| labels.push(label.clone())),
        ada.observe(key_path!(Person.partner.age), move |_, age| ages.push(format!("{age:?}"))),
        ada.observe(key_path!(Person.tags), move |_, all| tags.push(format!("{all:?}"))),
        progress.observe(key_path!(Progress.done), move |_, done| steps.push(done.to_string())),
    ];
    assert_eq!(ada.isa().name(), "KVONotifying_Person");

    batch(|| (1..=36).for_each(|age| ada.set_age(age)));
    ada.set_partner(william.downgrade());
    william.set_age(46);
    drop(william);
    ada.tags_mut().push(7);
    progress.set_done(1);
    assert_eq!(log.take(), ["Ada 36", "Some(0)", "Some(46)", "None", "[7]", "1"]);

    let history = UndoManager::new(&ada);
    ada.set_age(37);
    assert!(history.undo());
    assert_eq!(log.take(), ["Ada 37", "Ada 36"]);

    drop((watches, history));
    assert_eq!(ada.isa().name(), "Person");
}
