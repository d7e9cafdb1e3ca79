//! From a patched draft to new values for keys, by way of each struct's own `Deserialize` impl.

use super::basis::{Basis, only};
use super::draft::{Doc, Object, Opened};
use super::unread::Unread;
use crate::class::KeyInfo;
use crate::model::Data;
use crate::rewrite::{Revision, Splices, by_object};
use crate::serial::form::Form;
use crate::serial::revive::{Known, Reviver};
use crate::serial::sketch::Child;
use crate::value::Shape;
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::iter;

/// For each object, innermost first: a revision for each place in which the patch changes it, and their bases.
pub(super) type Plan = Vec<(Vec<Revision>, Vec<Basis>)>;

struct Planner {
    known: Known,
    /// What the patch makes of each member that it changes, by the object's address and the member's name.
    demands: HashMap<(usize, Option<String>), Option<Value>>,
    /// The existing objects that the present one flattens, at any depth.
    flattened: Vec<Child>,
    /// Outermost first.
    plan: Vec<(Revision, Basis)>,
}

/// A key that holds a flattened object. A struct that is made from a sketch has a copy in its place.
struct Inner {
    key: &'static KeyInfo,
    original: Child,
    /// The names of the copy's members.
    members: BTreeSet<String>,
}

pub(super) fn revisions(root: &Object, reviver: Reviver, reparented: bool) -> Result<Plan> {
    let known = Known::new(root.child.class, reviver);
    let mut planner = Planner { known, demands: HashMap::new(), flattened: Vec::new(), plan: Vec::new() };
    let (mut waiting, mut appearances) = (vec![root], HashMap::new());
    while let Some(object) = waiting.pop() {
        let Some(opened) = &object.opened else { continue };
        for child in iter::once(&object.child).chain(&opened.flattened) {
            let changed_elsewhere = appearances.insert(child.object.address(), object.changed);
            if reparented && changed_elsewhere.is_some_and(|changed| changed || object.changed) {
                return Err(Error::custom("a move through a shared object could close a cycle"));
            }
        }
        let first_child = waiting.len();
        let after = opened.body.to_sketch(&mut waiting);
        let edited = edited(&opened.body, &mut waiting);
        if object.touched {
            let children = waiting[first_child..].iter().map(|object| &object.child).chain(&opened.children);
            planner.known.objects = children.map(|child| (child.token(), child.object.clone())).collect();
            planner.flattened.clone_from(&opened.flattened);
            let in_class = |error| Error::custom(format_args!("{}: {error}", object.child.class));
            planner.revise(object, opened, after, edited).map_err(in_class)?;
        }
    }
    let plan = by_object(planner.plan.into_iter().rev(), |(revision, _)| &revision.object);
    if plan
        .iter()
        .any(|share| share.len() > 1 && share.iter().any(|(revision, _)| !revision.splices.is_empty()))
    {
        return Err(Error::custom("the edits of a shared object would add up"));
    }
    Ok(plan.into_iter().map(|share| share.into_iter().unzip()).collect())
}

impl Planner {
    fn revise(
        &mut self,
        object: &Object,
        opened: &Opened,
        after: Value,
        edited: Vec<Edited<'_>>,
    ) -> Result<()> {
        let splices = self.splices(&object.child, &after, edited)?;
        if !object.changed {
            return self.revive(&object.child, after).map(drop);
        }
        let mut before = opened.before.value.clone();
        let basis = object.basis(before.clone(), self.known.reviver(object.child.class)?);
        opened.before.left_out.iter().for_each(|name| before[&**name] = after[&**name].clone());
        self.change(basis, before, after, splices)
    }

    /// Plans what turns one sketch of the basis's object into the other.
    fn change(&mut self, mut basis: Basis, before: Value, after: Value, splices: Vec<Splices>) -> Result<()> {
        let child = basis.child.clone();
        self.demand(&child, &before, &after)?;
        let members = || after.as_object().into_iter().flatten();
        let added = members().filter(|(name, value)| before.get(name).is_none() && !value.is_null());
        let added: Vec<_> = added.map(|(name, _)| name.clone()).collect();
        let untouched = members().filter(|(name, value)| before.get(name) == Some(value));
        let untouched = HashSet::from_iter(untouched.map(|(name, _)| name.clone()));

        let sketches =
            if self.flattened.is_empty() { Default::default() } else { [before.clone(), after.clone()] };
        let ((mut new, inner), (mut old, was_inner)) =
            (self.revive(&child, after)?, self.revive(&child, before)?);
        let goal = form(&child, &*new)?;
        let is_unknown =
            |name: &&String| goal.value.get(name).is_none() && !goal.hidden.contains(&name.as_str());
        if let Some(name) = added.iter().find(is_unknown) {
            return Err(Error::custom(format_args!("it has no member `{name:.80}`")));
        }
        // serde makes `None` of a flattened `Option` whose members do not fit.
        let mut lost =
            was_inner.iter().filter(|was| inner.iter().all(|is| is.key.index() != was.key.index()));
        if let Some(was) = lost.find(|was| was.members.iter().any(|name| sketches[1].get(name).is_some())) {
            return Err(Error::custom(format_args!(
                "the members of `{}` do not fit its type",
                was.key.name()
            )));
        }
        let (position, mut keys) = (self.plan.len(), child.class.key_table().to_vec());
        for Inner { key, original, mut members } in inner {
            let earlier = was_inner.iter().filter(|was| was.key.index() == key.index());
            members.extend(earlier.flat_map(|was| was.members.iter().cloned()));
            let [before, after] = sketches.each_ref().map(|sketch| only(sketch, &members));
            if before != after {
                let reviver = self.known.reviver(original.class)?;
                self.change(basis.cede(original, reviver, &members), before, after, Vec::new())?;
            }
            // Its members are seen to, so the key keeps its object.
            key.field().swap(key.field().slot_mut(&mut *old), key.field().slot_mut(&mut *new));
            keys.retain(|other| other.index() != key.index());
        }
        let keys = transfer(&child, keys, &mut *new, &mut *old, &goal.value, &untouched)?;
        if !keys.is_empty() || !splices.is_empty() {
            self.plan.insert(position, (Revision::new(&child.object, old, keys, splices), basis));
        }
        Ok(())
    }

    /// Makes a struct from a sketch of `child`, and finds the copies of flattened objects in it.
    fn revive(&mut self, child: &Child, sketch: Value) -> Result<(Box<dyn Data>, Vec<Inner>)> {
        let (data, made) = self.known.revive(child.class, sketch)?;
        let mut inner = Vec::new();
        for made in made {
            let holds_copy = |key: &&'static KeyInfo| {
                let ty = key.ty.filter(|ty| matches!(ty.required().shape(), Shape::Object { .. }));
                let held = key.storage().zip(ty).map(|(field, ty)| ty.to_value(field.slot(&*data)));
                held == Some(made.object.clone().into())
            };
            let place = child.class.key_table().iter().copied().find(holds_copy).and_then(|key| {
                let object = key.access.as_ref()?.link(&child.object)?;
                Some((key, self.flattened.iter().find(|original| original.object == object)?.clone()))
            });
            let Some((key, original)) = place else {
                made.verdict.map_err(Error::custom)?;
                continue;
            };
            let (form, _) = Child { object: made.object, ..original.clone() }.sketch(&|_, _| true)?;
            let members = form.value.as_object().into_iter().flat_map(|members| members.keys().cloned());
            inner.push(Inner { key, original, members: members.collect() });
        }
        Ok((data, inner))
    }

    /// Fails if another appearance of the object is to get another value for one of the same members.
    fn demand(&mut self, child: &Child, before: &Value, after: &Value) -> Result<()> {
        let changes = match (before, after) {
            (Value::Object(old), Value::Object(new)) => {
                let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
                let changed = names.filter(|name| old.get(*name) != new.get(*name));
                changed.map(|name| (Some(name.clone()), new.get(name))).collect()
            }
            (old, new) => Vec::from_iter((old != new).then_some((None, Some(new)))),
        };
        for (name, value) in changes {
            let place = (child.object.address(), name.clone());
            if self.demands.entry(place).or_insert_with(|| value.cloned()).as_ref() != value {
                let name = name.unwrap_or_default();
                return Err(Error::custom(format_args!(
                    "two paths to one object disagree about `{name:.80}`"
                )));
            }
        }
        Ok(())
    }

    /// Gets the added elements from a struct in which each edited collection has only those.
    fn splices(&mut self, child: &Child, after: &Value, mut edited: Vec<Edited<'_>>) -> Result<Vec<Splices>> {
        let needs_whole = || Error::custom("it has to see the whole collection");
        if edited.is_empty() {
            return Ok(Vec::new());
        } else if !edited.iter().all(|(name, unread, _)| self.known.is_plain(child.class, name, unread.key)) {
            return Err(needs_whole());
        }
        let mut partial = after.clone();
        edited.iter_mut().for_each(|(name, _, added)| partial[*name] = added.take());
        let (partial, _) = self.revive(child, partial)?;
        // Fails if an object's token has ended up as text.
        form(child, &*partial)?;
        let splices =
            edited.into_iter().map(|(_, unread, _)| unread.splices(unread.key.field().slot(&*partial)));
        splices.collect::<Option<_>>().ok_or_else(needs_whole)
    }
}

/// A member whose single elements were changed, and a sketch of those that were added.
type Edited<'a> = (&'a String, &'a Unread, Value);

fn edited<'a>(body: &'a Doc, objects: &mut Vec<&'a Object>) -> Vec<Edited<'a>> {
    let Doc::Map(members) = body else { return Vec::new() };
    let edited = members.iter().filter_map(|(name, member)| match member {
        Doc::Unread(unread) if unread.is_edited() => Some((name, &**unread, unread.to_sketch(true, objects))),
        _ => None,
    });
    edited.collect()
}

fn form(child: &Child, data: &dyn Data) -> Result<Form> {
    child.sketch_of(data, &|_, _| true).map(|(form, _)| form)
}

/// Whether two forms are the same. A hashed set has a new order each time that it is deserialized, so order does not
/// count in the members that the patch left `untouched`.
fn agree(a: &Value, b: &Value, untouched: &HashSet<String>) -> bool {
    fn sorted(value: &Value) -> Value {
        match value {
            Value::Array(items) => {
                let mut items = Vec::from_iter(items.iter().map(sorted));
                items.sort_by_cached_key(Value::to_string);
                items.into()
            }
            Value::Object(members) => {
                let members = members.iter().map(|(name, member)| (name.clone(), sorted(member)));
                BTreeMap::from_iter(members).into_iter().collect()
            }
            leaf => leaf.clone(),
        }
    }
    let (Value::Object(a), Value::Object(b)) = (a, b) else { return a == b };
    let same = |name, a, b| a == b || untouched.contains(name) && sorted(a) == sorted(b);
    a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| same(name, a, b)))
}

/// Moves keys from `new` to `old` until that has the form `goal`, and returns those that made a difference.
///
/// So the keys that serde does not show, and those that the patch did not touch, keep their live values.
fn transfer(
    child: &Child,
    candidates: Vec<&'static KeyInfo>,
    new: &mut dyn Data,
    old: &mut dyn Data,
    goal: &Value,
    untouched: &HashSet<String>,
) -> Result<Vec<&'static KeyInfo>> {
    let mut stored: Vec<_> = candidates.into_iter().filter_map(|key| Some((key, key.storage()?))).collect();
    // Those that differ come first, so that the others seldom have to be tried.
    stored.sort_by_cached_key(|(_, storage)| !storage.differ(storage.slot(old), storage.slot(new)));
    let (mut keys, mut reached) = (Vec::new(), form(child, old)?.value);
    for (key, storage) in stored {
        if agree(&reached, goal, untouched) {
            break;
        }
        storage.swap(storage.slot_mut(old), storage.slot_mut(new));
        let next = form(child, old)?.value;
        if !agree(&next, &reached, untouched) {
            keys.push(key);
        }
        reached = next;
    }
    if !agree(&reached, goal, untouched) {
        return Err(Error::custom("the patch changes a field that is not a key"));
    }
    keys.sort_by_key(|key| key.index());
    Ok(keys)
}
