//! From a patched draft to new values for keys, by way of each struct's own `Deserialize` impl.

use super::commit::Revision;
use super::draft::{Object, Opened};
use super::form::Form;
use super::sketch::{Child, Scope, scoped, sketch};
use crate::class::{Class, KeyInfo};
use crate::model::{Data, Observable, Reference};
use crate::raw::AnyObject;
use crate::sync::thread_local;
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Result, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;

/// [`revive`] for one struct.
pub(super) type Reviser = fn(Value) -> Result<Box<dyn Data>>;

pub(super) fn revive<'de, T: Observable + Deserialize<'de>>(value: Value) -> Result<Box<dyn Data>> {
    Ok(Box::new(T::deserialize(value)?))
}

#[derive(Default)]
struct Known {
    /// By token.
    objects: HashMap<String, AnyObject>,
    /// Only a handle's `Deserialize` impl knows that its struct has one. So each object is deserialized before
    /// those inside it, even if it has not changed.
    revisers: HashMap<&'static Class, Reviser>,
}

thread_local! {
    static REVISING: Scope<Known> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Whether a handle that is being deserialized may meet a token.
pub(crate) fn is_revising() -> bool {
    REVISING.with_borrow(|known| known.is_some())
}

/// The object that a value stands for, if it is a token.
pub(crate) fn claim<'de, H: Reference<Model: Deserialize<'de>>>(value: &Value) -> Option<H> {
    let class = Class::of::<H::Model>();
    REVISING.with_borrow_mut(|known| {
        let known = known.as_mut()?;
        known.revisers.insert(class, revive::<H::Model>);
        known.objects.get(value.as_str()?)?.downcast()
    })
}

/// The changes to each object, innermost first.
pub(super) fn revisions(root: &Object, reviser: Reviser, reparented: bool) -> Result<Vec<Revision>> {
    let mut known = Known { revisers: HashMap::from([(root.child.class, reviser)]), ..Known::default() };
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
    let unreadable = || Error::custom("it lies in a field that is not deserialized");
    let reviser = *known.revisers.get(object.child.class).ok_or_else(unreadable)?;
    let mut revive = |value| scoped(&REVISING, known, || reviser(value));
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
    stored.sort_by_cached_key(|(_, storage)| !storage.differ(storage.slot(old), storage.slot(new)));
    let (mut keys, mut reached) = (Vec::new(), form(child, old)?.value);
    for (key, storage) in stored {
        if reached == *goal {
            break;
        }
        storage.swap(storage.slot_mut(old), storage.slot_mut(new));
        let next = form(child, old)?.value;
        keys.extend((next != reached).then_some(key));
        reached = next;
    }
    keys.sort_by_key(|key| key.index());
    (reached == *goal)
        .then_some(keys)
        .ok_or_else(|| Error::custom("the patch changes a field that is not a key"))
}
