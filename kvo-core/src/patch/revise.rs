//! From a patched draft to new values for keys, by way of each struct's own `Deserialize` impl.

use super::commit::Revision;
use super::draft::{Object, Opened};
use crate::class::KeyInfo;
use crate::model::Data;
use crate::serial::form::Form;
use crate::serial::revive::{Known, Reviver};
use crate::serial::sketch::{Child, sketch};
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::collections::HashMap;

/// The changes to each object, innermost first.
pub(super) fn revisions(root: &Object, reviver: Reviver, reparented: bool) -> Result<Vec<Revision>> {
    let mut known = Known::new(root.child.class, reviver);
    let (mut revisions, mut waiting, mut appearances) = (Vec::new(), vec![root], HashMap::new());
    while let Some(object) = waiting.pop() {
        let Some(opened) = &object.opened else { continue };
        let changed_elsewhere = appearances.insert(object.child.object.address(), object.changed);
        if reparented && changed_elsewhere.is_some_and(|changed| changed || object.changed) {
            return Err(Error::custom("a move through a shared object could close a cycle"));
        }
        let first_child = waiting.len();
        let after = opened.body.to_sketch(&mut waiting);
        if object.touched {
            let children = waiting[first_child..].iter().map(|object| &object.child).chain(&opened.children);
            known.objects = children.map(|child| (child.token(), child.object.clone())).collect();
            let in_class = |error| Error::custom(format_args!("{}: {error}", object.child.class));
            revisions.extend(revise(object, opened, after, &mut known).map_err(in_class)?);
        }
    }
    revisions.reverse();
    Ok(revisions)
}

fn revise(object: &Object, opened: &Opened, after: Value, known: &mut Known) -> Result<Option<Revision>> {
    let mut revive = |value| known.revive(object.child.class, value);
    if !object.changed {
        return revive(after).map(|_| None);
    }
    let mut before = opened.before.value.clone();
    opened.before.left_out.iter().for_each(|name| before[name] = after[name].clone());
    let members = after.as_object().into_iter().flatten();
    let added = members.filter(|(name, value)| before.get(name).is_none() && !value.is_null());
    let added: Vec<_> = added.map(|(name, _)| name.clone()).collect();

    let (mut new, mut old) = (revive(after)?, revive(before)?);
    let goal = form(&object.child, &*new)?;
    let is_unknown = |name: &&String| goal.value.get(name).is_none() && !goal.hidden.contains(&name.as_str());
    if let Some(name) = added.iter().find(is_unknown) {
        return Err(Error::custom(format_args!("it has no member `{name:.80}`")));
    }
    let keys = transfer(&object.child, &mut *new, &mut *old, &goal.value)?;
    Ok((!keys.is_empty()).then(|| Revision { object: object.child.object.clone(), values: old, keys }))
}

fn form(child: &Child, data: &dyn Data) -> Result<Form> {
    sketch(|| (child.former)(data, &|_, _| true), |form| &form.value).map(|(form, _)| form)
}

/// Moves keys from `new` to `old` until that has the form `goal`, and returns those that made a difference.
///
/// So the keys that serde does not show, and those that the patch did not touch, keep their live values.
fn transfer(
    child: &Child,
    new: &mut dyn Data,
    old: &mut dyn Data,
    goal: &Value,
) -> Result<Vec<&'static KeyInfo>> {
    let mut stored: Vec<_> =
        child.class.key_table().iter().filter_map(|&key| Some((key, key.storage()?))).collect();
    // Those that differ come first, so that the others seldom have to be tried.
    stored.sort_by_cached_key(|(_, storage)| !storage.differ(storage.slot(old), storage.slot(new)));
    let (mut keys, mut reached) = (Vec::new(), form(child, old)?.value);
    for (key, storage) in stored {
        if reached == *goal {
            break;
        }
        storage.swap(storage.slot_mut(old), storage.slot_mut(new));
        let next = form(child, old)?.value;
        if next != reached {
            keys.push(key);
        }
        reached = next;
    }
    if reached != *goal {
        return Err(Error::custom("the patch changes a field that is not a key"));
    }
    keys.sort_by_key(|key| key.index());
    Ok(keys)
}
