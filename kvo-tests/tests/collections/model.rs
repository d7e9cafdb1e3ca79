//! The objects and observers that these tests share.

use kvo_core::prelude::*;
use kvo_core::{Collection, IsA, Reference, Shared};
use kvo_tests::Log;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Observable, Default)]
#[observable(computed(size: usize))]
pub struct Shelf {
    pub title: String,
    pub items: Vec<char>,
    pub queue: VecDeque<char>,
    pub prices: HashMap<String, u32>,
    pub ranks: BTreeMap<u8, u32>,
    pub tags: BTreeSet<u8>,
    pub labels: HashSet<String>,
    pub next: Option<ShelfRef>,
}

impl ShelfRef {
    fn size(&self) -> usize {
        self.with_items(Vec::len)
    }
}

/// Its list and its queue hold `letters`, and its tags are 1, 2 and 3.
pub fn shelf(letters: &str) -> ShelfRef {
    let (items, queue) = (letters.chars().collect(), letters.chars().collect());
    ShelfRef::new(Shelf { items, queue, tags: [1, 2, 3].into(), ..Shelf::default() })
}

#[derive(Observable, Default)]
#[observable(computed(months: i32))]
pub struct Person {
    pub name: String,
    pub age: i32,
    pub weight: f64,
    pub score: Option<u8>,
    pub mentor: Option<PersonRef>,
    pub marks: Vec<i32>,
}

impl PersonRef {
    fn months(&self) -> i32 {
        assert!(self.age() >= 0, "not born yet");
        self.age() * 12
    }
}

pub fn person(age: i32) -> PersonRef {
    PersonRef::new(Person { age, ..Person::default() })
}

#[derive(Observable, Default)]
#[observable(computed(adults: Vec<PersonRef>))]
pub struct Team {
    pub members: Vec<PersonRef>,
    pub roles: BTreeMap<u8, PersonRef>,
    pub crowd: HashSet<PersonRef>,
    pub seats: VecDeque<Option<PersonRef>>,
    pub fans: Vec<WeakRef<PersonRef>>,
    pub readings: Vec<f64>,
    pub rival: Option<TeamRef>,
}

impl TeamRef {
    fn adults(&self) -> Vec<PersonRef> {
        self.members().into_iter().filter(|member| member.age() >= 18).collect()
    }
}

pub fn team<const N: usize>(ages: [i32; N]) -> (TeamRef, [PersonRef; N]) {
    let members = ages.map(person);
    (TeamRef::new(Team { members: members.to_vec(), ..Team::default() }), members)
}

/// Logs a collection's edits, leaving out the first reset.
pub fn edits<H, P>(object: &H, path: P) -> Log<<P::Leaf as Collection>::Edit>
where
    H: Reference<Kind = Shared> + IsA<H>,
    P: KeyPath<Root = H, Leaf: Collection<Edit: Send>>,
{
    let log = Log::new();
    let writer = log.clone();
    object.observe_edits(path, move |_, edit| writer.push(edit.clone())).detach();
    assert_eq!(log.take().len(), 1);
    log
}

/// Logs a path's old and new values.
pub fn changes<H, P>(object: &H, path: P) -> Log<(P::Value, P::Value)>
where
    H: Reference<Kind = Shared> + IsA<H>,
    P: KeyPath<Root = H, Value: Clone + Send>,
{
    let log = Log::new();
    let writer = log.clone();
    let observation = object.add_observer(path, Options::OLD | Options::NEW, move |_, change| {
        writer.push((change.old_value().unwrap().clone(), change.new_value().unwrap().clone()));
    });
    observation.detach();
    log
}

/// The message that `f` panics with.
pub fn panic_of<R>(f: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(f)).err().expect("it should panic");
    payload
        .downcast_ref::<&str>()
        .map_or_else(|| payload.downcast_ref::<String>().unwrap().clone(), |s| (*s).into())
}

pub fn insert(index: usize, items: &str) -> ListEdit<char> {
    ListEdit::Insert { index, items: items.chars().collect() }
}

pub fn remove(index: usize, items: &str) -> ListEdit<char> {
    ListEdit::Remove { index, items: items.chars().collect() }
}

pub fn replace(index: usize, old: &str, new: &str) -> ListEdit<char> {
    ListEdit::Replace { index, old: old.chars().collect(), new: new.chars().collect() }
}
