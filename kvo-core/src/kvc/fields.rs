//! The writes to one object's fields, which are validated and stored together.

use super::lookup::open;
use super::path::Segment;
use super::write::Write;
use crate::class::KeyInfo;
use crate::key::{hooks, transaction};
use crate::model::Data;
use crate::rewrite::{Journal, Revision, Splices};
use crate::value::{At, Container, Layout, Peek, Splice};
use crate::{AnyObject, Error, ErrorKind, dispatch};
use std::any::Any;
use std::collections::BTreeMap;

pub(super) struct Fields<'a> {
    object: &'a AnyObject,
    /// Sorted by key index.
    keys: Vec<KeyWrites<'a>>,
}

/// The writes to one field.
struct KeyWrites<'a> {
    key: &'static KeyInfo,
    writes: Vec<&'a Write<'a>>,
    /// Kept from the rehearsal, so that the hooks run once.
    verdict: Option<Verdict>,
}

/// What a key's hooks made of a value.
struct Verdict {
    asked: Box<dyn Any>,
    passed: Option<Box<dyn Any>>,
}

impl<'a> Fields<'a> {
    /// The writes must be to fields of one object.
    pub(super) fn new(mut writes: Vec<&'a Write<'a>>) -> Self {
        let key = |write: &Write<'_>| write.field().expect("the caller saw a field");
        writes.sort_by_key(|write| key(write).index);
        let runs = writes.chunk_by(|a, b| key(a).index == key(b).index);
        let keys = runs.map(|run| KeyWrites { key: key(run[0]), writes: run.into(), verdict: None });
        Self { object: &writes[0].object, keys: keys.collect() }
    }

    /// Whether the writes would be accepted, as far as can be told without running a hook.
    pub(super) fn check(&self) -> Result<(), Error> {
        let mut revision = self.draft_now()?;
        let verdict = dispatch::flushing(|| revision.rehearse());
        // A hook may yet turn a value into one that is accepted.
        if self.object.is_hooked() { Ok(()) } else { verdict }
    }

    /// Whether the writes would be accepted. The caller holds a batch.
    pub(super) fn rehearse(&mut self) -> Result<(), Error> {
        self.draft_through_hooks()?.rehearse()
    }

    /// Drafts afresh and stores, with no other write in between.
    pub(super) fn store(mut self, journal: &mut Journal<'_>) -> Result<(), Error> {
        let (object, hooked) = (self.object, self.object.is_hooked());
        hooks::exclusive(object, hooked, || {
            // Hooks run outside the lock. Without any, the draft is made under it.
            let empty = || Revision::new(object, Vec::new(), Vec::new(), Vec::new());
            journal.store(if hooked { self.draft_through_hooks()? } else { empty() }, |revision, data| {
                if !hooked {
                    *revision = self.draft(data)?;
                }
                revision.accept(data).map(|()| revision.sift(data))
            })
        })
    }

    /// What the writes make of `data`.
    fn draft(&self, data: &dyn Data) -> Result<Revision, Error> {
        let (mut values, mut keys, mut splices) = (Vec::new(), Vec::new(), Vec::new());
        for own in &self.keys {
            let current = own.key.field().slot(data);
            if let Some(own) = own.splices(self.object, current) {
                splices.push(own?);
            } else {
                values.push((own.key.index, own.whole(current)?));
                keys.push(own.key);
            }
        }
        let mut revision = Revision::new(self.object, values, keys, splices);
        revision.sift(data);
        // Nothing is stored behind the back of a hook or a custom setter.
        revision.equal.retain(|key| !key.field().is_intercepted(self.object));
        Ok(revision)
    }

    fn draft_now(&self) -> Result<Revision, Error> {
        dispatch::flushing(|| transaction::lock(self.object).lend(|data| self.draft(data)))
    }

    fn draft_through_hooks(&mut self) -> Result<Revision, Error> {
        let mut revision = self.draft_now()?;
        if self.object.is_hooked() {
            revision.keys.retain(|key| {
                let position = self.keys.partition_point(|own| own.key.index < key.index);
                self.keys[position].run_hooks(self.object, revision.values.slot(key))
            });
        }
        Ok(revision)
    }
}

impl KeyWrites<'_> {
    /// The key's whole new value.
    fn whole(&self, current: &dyn Any) -> Result<Box<dyn Any>, Error> {
        let mut drafted = None::<Box<dyn Any>>;
        for write in &self.writes {
            let value = open(self.key).and_then(|(ty, _)| {
                ty.convert(&*write.whole(|| Ok(ty.to_value(drafted.as_deref().unwrap_or(current))))?)
            });
            drafted = Some(value.map_err(|error| write.blame(error))?);
        }
        Ok(drafted.expect("a key is added with a write"))
    }

    /// The elements that change, if each write is to one and nothing has to see the collection whole.
    fn splices(&self, object: &AnyObject, current: &dyn Any) -> Option<Result<Splices, Error>> {
        let (key, ty, editing) = (self.key, self.key.ty?, self.key.editing?);
        let (all, container) = (Peek::new(current, ty), ty.container()?);
        let mut elements = BTreeMap::<_, Vec<_>>::new();
        for &write in &self.writes {
            let name = match Segment::element(write.part.split().0, container.layout)? {
                _ if write.part.is_empty() => return None,
                Segment::Index(index) => (index, String::new()),
                Segment::Entry(key) => (0, key),
                _ => return None,
            };
            elements.entry(name).or_default().push(write);
        }
        if key.field().is_intercepted(object) {
            return None;
        }
        let changes = elements.into_iter().map(|((index, _), writes)| {
            let old = all.get(writes[0].part.split().0).map(Peek::as_any);
            let (at, item) =
                element(all, container, index, &writes).map_err(|error| writes[0].blame(error))?;
            let differs = old.zip(item.as_deref()).is_none_or(|(old, new)| (editing.differ)(old, new));
            Ok(differs.then_some(Splice { at, removes: true, item }))
        });
        let list = changes.filter_map(Result::transpose).collect::<Result<_, _>>();
        Some(list.map(|list| Splices { key, editing, list }))
    }

    /// Replaces `value` by what the hooks pass on. Returns false if they pass nothing on.
    fn run_hooks(&mut self, object: &AnyObject, value: &mut dyn Any) -> bool {
        let field = self.key.field();
        // Only the write of a part depends on what the key held at the rehearsal.
        let holds = |verdict: &Verdict| {
            self.writes.iter().any(|write| write.part.is_empty()) || !field.differ(&*verdict.asked, value)
        };
        if let Some(Verdict { passed, .. }) = self.verdict.take().filter(holds) {
            return passed.map(|mut passed| field.swap(&mut *passed, value)).is_some();
        }
        let copy =
            |value: &dyn Any| self.key.access.as_ref().filter(|_| field.is_intercepted(object))?.copy(value);
        let (asked, passes) = (copy(value), field.run_hooks(object, value));
        self.verdict = asked.map(|asked| Verdict { asked, passed: passes.then(|| copy(value)).flatten() });
        passes
    }
}

/// Where the element is that `writes` all name, and what they make of it. `index` is its position in a list.
fn element(
    all: Peek<'_>,
    container: &Container,
    index: usize,
    writes: &[&Write<'_>],
) -> Result<(At, Option<Box<dyn Any>>), Error> {
    let (item, segment) = (container.item(), writes[0].part.split().0);
    let at = match container.layout {
        Layout::Map { key } => At::Key(key().convert(&key().parse(segment)?)?),
        _ if all.get(segment).is_some() => At::Index(index),
        _ => return Err(ErrorKind::OutOfRange { len: all.len().unwrap_or(0) }.into()),
    };
    let mut new = None::<Box<dyn Any>>;
    for (position, write) in writes.iter().enumerate() {
        let old =
            if position == 0 { all.get(segment) } else { new.as_deref().map(|new| Peek::new(new, item)) };
        let value = write.element(old, item)?;
        let removes = value.is_null() && matches!(at, At::Key(_));
        new = (!removes).then(|| item.convert(&value)).transpose()?;
    }
    Ok((at, new))
}
