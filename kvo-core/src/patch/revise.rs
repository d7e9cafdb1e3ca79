//! From a patched draft to new values for keys, by way of each struct's own `Deserialize` impl.

use super::basis::Basis;
use super::draft::{Doc, Object, Opened};
use super::unread::{Step, Unread};
use crate::class::KeyInfo;
use crate::model::Data;
use crate::rewrite::{Revision, Splices};
use crate::serial::form::Form;
use crate::serial::revive::{Known, Reviver};
use crate::serial::sketch::{Child, sketch};
use crate::value::{At, Splice};
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::any::Any;
use std::collections::{BTreeMap, HashMap, HashSet};

/// The changes to each object, innermost first, with what they were worked out from.
pub(super) type Plan = Vec<(Revision, Basis)>;

pub(super) fn revisions(root: &Object, reviver: Reviver, reparented: bool) -> Result<Plan> {
    let mut known = Known::new(root.child.class, reviver);
    let (mut revisions, mut waiting, mut appearances) = (Vec::new(), vec![root], HashMap::new());
    let mut demands = Demands::new();
    while let Some(object) = waiting.pop() {
        let Some(opened) = &object.opened else { continue };
        let changed_elsewhere = appearances.insert(object.child.object.address(), object.changed);
        if reparented && changed_elsewhere.is_some_and(|changed| changed || object.changed) {
            return Err(Error::custom("a move through a shared object could close a cycle"));
        }
        let first_child = waiting.len();
        let after = opened.body.to_sketch(&mut waiting);
        let edited = Vec::from_iter(edited(&opened.body).map(|(name, unread)| {
            let added = unread.added.iter().map(|added| (&added.place, &added.element));
            (name, unread, Doc::part_to_sketch(unread, added, &mut waiting))
        }));
        if object.changed {
            demand(&mut demands, object, &opened.before, &after)?;
        }
        if object.touched {
            let children = waiting[first_child..].iter().map(|object| &object.child).chain(&opened.children);
            known.objects = children.map(|child| (child.token(), child.object.clone())).collect();
            let in_class = |error| Error::custom(format_args!("{}: {error}", object.child.class));
            if let Some(revision) = revise(object, opened, after, edited, &mut known).map_err(in_class)? {
                let reviver = known.reviver(object.child.class)?;
                revisions.push((revision, object.basis(opened.before.value.clone(), reviver)));
            }
        }
    }
    let mut spliced = HashMap::new();
    for (Revision { object, splices, .. }, _) in &revisions {
        if spliced.insert(object.address(), !splices.is_empty()).is_some_and(|was| was || !splices.is_empty())
        {
            return Err(Error::custom("the edits of a shared object would add up"));
        }
    }
    revisions.reverse();
    Ok(revisions)
}

/// What the patch makes of each member that it changes, by the object's address and the member's name.
type Demands = HashMap<(usize, Option<String>), Option<Value>>;

/// Fails if another appearance of the object is to get another value for one of the same members.
fn demand(demands: &mut Demands, object: &Object, before: &Form, after: &Value) -> Result<()> {
    let changes = match (&before.value, after) {
        (Value::Object(old), Value::Object(new)) => {
            let is_changed = |name: &&String| old.get(*name) != new.get(*name) && !before.leaves_out(name);
            let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
            names.filter(is_changed).map(|name| (Some(name.clone()), new.get(name))).collect()
        }
        (old, new) => Vec::from_iter((old != new).then_some((None, Some(new)))),
    };
    for (name, value) in changes {
        let place = (object.child.object.address(), name.clone());
        if demands.entry(place).or_insert_with(|| value.cloned()).as_ref() != value {
            let (class, name) = (object.child.class, name.unwrap_or_default());
            return Err(Error::custom(format_args!(
                "{class}: two paths to one object disagree about `{name:.80}`"
            )));
        }
    }
    Ok(())
}

/// A member whose single elements were changed, and a sketch of those that were added.
type Edited<'a> = (&'a String, &'a Unread, Value);

fn edited(body: &Doc) -> impl Iterator<Item = (&String, &Unread)> {
    let members = if let Doc::Map(members) = body { Some(members) } else { None };
    members.into_iter().flatten().filter_map(|(name, member)| match member {
        Doc::Unread(unread) if unread.is_edited() => Some((name, &**unread)),
        _ => None,
    })
}

/// Gets the added elements from a struct in which each edited collection has only those.
fn splices(
    child: &Child,
    after: &Value,
    mut edited: Vec<Edited<'_>>,
    known: &mut Known,
) -> Result<Vec<Splices>> {
    let needs_whole = || Error::custom("it has to see the whole collection");
    if edited.is_empty() {
        return Ok(Vec::new());
    } else if !edited.iter().all(|(name, unread, _)| known.is_plain(child.class, name, unread.key)) {
        return Err(needs_whole());
    }
    let mut partial = after.clone();
    edited.iter_mut().for_each(|(name, _, added)| partial[*name] = added.take());
    let partial = known.revive(child.class, partial)?;
    // Fails if an object's token has ended up as text.
    form(child, &*partial)?;
    let splices =
        edited.into_iter().map(|(_, unread, _)| splices_of(unread, unread.key.field().slot(&*partial)));
    splices.collect::<Option<_>>().ok_or_else(needs_whole)
}

/// `added` is a collection of just the added elements.
fn splices_of(unread: &Unread, added: &dyn Any) -> Option<Splices> {
    let (key, editing, elements) = (unread.key, unread.key.editing?, unread.elements);
    let copy = |at: &At| (elements.get)(added, at).map(editing.copy);
    let list = if elements.has_places {
        let splice = |Step { place, removes, adds }| {
            let at = unread.at(&place)?;
            let item = match adds {
                Some(position) if unread.is_list() => Some(copy(&At::Index(position))?),
                Some(_) => Some(copy(&at)?),
                None => None,
            };
            Some(Splice { at, removes, item })
        };
        unread.steps().into_iter().map(splice).collect::<Option<_>>()?
    } else {
        let leave = |member| Splice { at: At::Key(member), removes: true, item: None };
        let join = |member| Splice { at: At::Key(member), removes: false, item: Some(Box::new(())) };
        let joiners = (0..).map_while(|position| copy(&At::Index(position)));
        unread.leavers()?.into_iter().map(leave).chain(joiners.map(join)).collect()
    };
    Some(Splices { key, editing, list })
}

fn revise(
    object: &Object,
    opened: &Opened,
    after: Value,
    edited: Vec<Edited<'_>>,
    known: &mut Known,
) -> Result<Option<Revision>> {
    let splices = splices(&object.child, &after, edited, known)?;
    let mut revive = |value| known.revive(object.child.class, value);
    if !object.changed {
        return revive(after).map(|_| None);
    }
    let mut before = opened.before.value.clone();
    opened.before.left_out.iter().for_each(|name| before[&**name] = after[&**name].clone());
    let members = after.as_object().into_iter().flatten();
    let added = members.filter(|(name, value)| before.get(name).is_none() && !value.is_null());
    let added: Vec<_> = added.map(|(name, _)| name.clone()).collect();

    let is_untouched = |(name, value): &(&String, &Value)| before.get(name) == Some(value);
    let untouched = after.as_object().into_iter().flatten().filter(is_untouched);
    let untouched = HashSet::from_iter(untouched.map(|(name, _)| name.clone()));

    let (mut new, mut old) = (revive(after)?, revive(before)?);
    let goal = form(&object.child, &*new)?;
    let is_unknown = |name: &&String| goal.value.get(name).is_none() && !goal.hidden.contains(&name.as_str());
    if let Some(name) = added.iter().find(is_unknown) {
        return Err(Error::custom(format_args!("it has no member `{name:.80}`")));
    }
    let keys = transfer(&object.child, &mut *new, &mut *old, &goal.value, &untouched)?;
    let is_change = !keys.is_empty() || !splices.is_empty();
    Ok(is_change.then(|| Revision::new(&object.child.object, old, keys, splices)))
}

fn form(child: &Child, data: &dyn Data) -> Result<Form> {
    sketch(|| (child.former)(data, &|_, _| true), |form| &form.value).map(|(form, _)| form)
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
    new: &mut dyn Data,
    old: &mut dyn Data,
    goal: &Value,
    untouched: &HashSet<String>,
) -> Result<Vec<&'static KeyInfo>> {
    let mut stored: Vec<_> =
        child.class.key_table().iter().filter_map(|&key| Some((key, key.storage()?))).collect();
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
