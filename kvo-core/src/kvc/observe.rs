//! Observing a string path.

use super::fold::Fold;
use super::lookup::find;
use super::path::{Path, Segment};
use super::present::{self, Callback, EndKey, Leaf, Outlook};
use super::read::{Step, Typed, Walk};
use super::scalar;
use crate::change::Options;
use crate::class::KeyInfo;
use crate::edit::ChangeKind;
use crate::notice::{Notice, Topic};
use crate::observe::{Site, Subscription};
use crate::path::{End, follow};
use crate::tracking::{self, untracked};
use crate::value::{Shape, Type, Value};
use crate::{AnyObject, Error};
use std::mem;

/// The caller has checked that `callback` may go where it will run: it is `Send`, or `local` or the root is.
#[track_caller]
pub(super) fn observe(
    root: &AnyObject,
    text: &str,
    options: Options,
    local: bool,
    callback: Callback,
) -> Result<Subscription, Error> {
    let path = Path::parse(text)?;
    let wants_values = options.contains(Options::NEW) || options.contains(Options::OLD);
    let mut route = Route { text: text.into(), wants_values, is_local: local || root.is_local() };
    let mut survey = Walk::default();
    let end = untracked(|| route.walk(&mut survey, root))?;

    // A field of the root itself needs no follower.
    let own_key = match end {
        End::Key(ref owner, index) if owner == root && path.split().1.is_empty() => {
            (route.is_local == root.is_local()).then_some(index)
        }
        _ => None,
    };
    // A key that cannot be copied is not read, and only its setter compares.
    let is_distinct = survey.key.map_or(survey.is_quiet, |key| {
        key.ty.is_some() && (survey.is_quiet || key.distinct && path.ends_at(key.name))
    });
    let site = Site::by_string(text);
    if let Some((index, observe)) = own_key.zip(survey.key.and_then(|key| scalar::observer_of(key.ty?)))
        && !is_distinct
    {
        return Ok(observe(root, index, options, site, callback));
    }
    let outlook = Outlook {
        same: is_distinct.then_some(Leaf::same),
        may_be_collection: survey.key.and_then(|key| key.ty).is_none_or(|ty| may_end_in_collection(ty, &end)),
        is_derived: own_key.is_none(),
    };
    let mut end_key = EndKey::new(own_key.and(survey.key).into());
    let mut request = present::request(outlook, end_key.clone(), options, local, site, callback);
    if let Some(index) = own_key {
        return Ok(request.subscribe(root, index, None));
    }
    if let Some(fold) = Fold::of(path) {
        let to_collection = Route { text: fold.collection.as_str().into(), ..route };
        let mut walk = Walk::default();
        let key = untracked(|| to_collection.walk(&mut walk, root)).ok().and(walk.key);
        if let Some(item) = key.filter(|_| !walk.has_mapped).and_then(|key| fold.item(key)) {
            (route, end_key) = (to_collection, EndKey::default());
            request = fold.feed(request, end_key.clone(), item);
        }
    }
    let mut elements = Vec::new();
    let resolve = move |root: &AnyObject| route.resolve(root, &end_key, &mut elements);
    Ok(follow(root, request, survey.is_quiet, is_distinct, resolve))
}

/// Whether edits may arrive, given where the path ends now and the type of the last key that is known.
fn may_end_in_collection(ty: &'static dyn Type, end: &End<Leaf>) -> bool {
    match ty.required().shape() {
        Shape::Collection(_) => true,
        Shape::Dynamic | Shape::Object { .. } => !matches!(end, End::Key(..)),
        _ => false,
    }
}

struct Route {
    text: Box<str>,
    /// The observer wants old or new values.
    wants_values: bool,
    /// The observer runs on one thread only.
    is_local: bool,
}

impl Route {
    /// Finds the end under tracking. A path that has stopped making sense has the value null.
    ///
    /// `elements` keeps the links to the collections of which the path names one element.
    fn resolve(&self, root: &AnyObject, end_key: &EndKey, elements: &mut Vec<Subscription>) -> End<Leaf> {
        // Dropped last, so that an object that stays on the path stays in its notifying class.
        let _previous = mem::take(elements);
        let mut watch = |object: &AnyObject, key: &'static KeyInfo, element| {
            let affects = move |notice: &Notice<'_>| affects(notice, key, &element);
            elements.extend(tracking::link_where(object, Topic::key(key.index), affects));
        };
        let mut walk = Walk::default();
        walk.watch = Some(&mut watch);
        let failed = |error| Value::of_overflow(&error).map_or(End::Cut, |sum| End::Value(Leaf::plain(sum)));
        let end = self.walk(&mut walk, root).unwrap_or_else(failed);
        *end_key.lock() = walk.key.filter(|_| matches!(end, End::Key(..)));
        end
    }

    fn walk(&self, walk: &mut Walk<'_>, root: &AnyObject) -> Result<End<Leaf>, Error> {
        let (mut path, mut reached) = (Path::trusted(&self.text), None);
        loop {
            let (object, (name, rest)) = (reached.as_ref().unwrap_or(root), path.split());
            if let Some(key) = find(object, name)?.filter(|_| rest.is_empty()) {
                let (object, key) =
                    key.home.as_ref().map_or_else(|| (object.clone(), key), |home| home(object));
                if self.hears(&object, key) {
                    walk.pass(Some(key));
                    return Ok(End::Key(object, key.index));
                }
            }
            match walk.step(object, path)? {
                Step::At(object, rest) => (reached, path) = (Some(object), rest),
                Step::Done(found) if found.value.is_null() => return Ok(End::Cut),
                Step::Done(Typed { value, .. }) => {
                    return Ok(End::Value(match walk.key {
                        Some(key) => Leaf::read_from(key, value, Path::trusted(&self.text).ends_at(key.name)),
                        None => Leaf::plain(value),
                    }));
                }
            }
        }
    }

    /// Whether the key's own notices tell the observer all that it needs. Otherwise the key is read again.
    fn hears(&self, object: &AnyObject, key: &KeyInfo) -> bool {
        let Some(storage) = key.storage().filter(|_| self.is_local || !object.is_local()) else {
            return false;
        };
        match key.ty {
            // A weak link also changes when its object is dropped.
            Some(ty) => storage.thunk().copies() && (!ty.is_weak() || ty.container().is_some()),
            None => !self.wants_values,
        }
    }
}

/// Whether a change of the collection `key` may have changed which value is at `element`.
fn affects(notice: &Notice<'_>, key: &'static KeyInfo, element: &Segment) -> bool {
    let Some(edit) = notice.payload.edit() else { return true };
    match (element, edit.indexes(), key.ty.and_then(<dyn Type>::container)) {
        (Segment::Index(index), Some(range), _) if edit.kind() == ChangeKind::Replacement => {
            range.contains(index)
        }
        (Segment::Index(index), Some(range), _) => range.start <= *index,
        (Segment::Entry(name), _, Some(map)) => {
            let mut named = false;
            map.for_each_edited(edit, |item| named |= item.key.is_some_and(|key| key.to_key() == *name));
            named
        }
        _ => true,
    }
}
