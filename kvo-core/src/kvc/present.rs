//! Showing the changes of a key of any type as changes of a [`Value`].
//!
//! The engine's presenter does the work, on [`Leaf`]s. This translates the notices on their way in, and the changes
//! on their way out.

use crate::change::{Change, Options};
use crate::class::KeyInfo;
use crate::edit::{ChangeKind, Span, VisitItem};
use crate::key::Setter;
use crate::notice::{AnyEdit, Cut, Head, Notice, Payload, Replaced, SameFn, Wants};
use crate::observe::{AnyListener, Cx, Listener, Site};
use crate::path::{Request, Sure, Traits, present};
use crate::raw::WeakObject;
use crate::value::{Alike, EditedItem, Peek, Type, Value};
use parking_lot::Mutex;
use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The value at the end of a path, in a form that an observer can remember.
#[derive(Clone)]
pub(super) struct Leaf {
    form: Form,
    /// The key whose whole value this is.
    key: Option<&'static KeyInfo>,
}

#[derive(Clone)]
enum Form {
    Value(Value),
    /// It came from weak links, so its objects are held as opaque [`WeakObject`]s.
    Weak(Value),
    Mirror(Mirror),
}

/// A copy of a stored collection, in its own type so that edits can be replayed on it.
struct Mirror {
    collection: Box<dyn Any>,
    key: &'static KeyInfo,
}

impl Mirror {
    fn of(collection: &dyn Any, key: &'static KeyInfo) -> Option<Self> {
        Some(Self { collection: key.access.as_ref()?.copy(collection)?, key })
    }

    fn peek(&self) -> Option<Peek<'_>> {
        Some(Peek::new(&*self.collection, self.key.ty?))
    }
}

impl Clone for Mirror {
    fn clone(&self) -> Self {
        Self::of(&*self.collection, self.key).expect("it was copied before")
    }
}

impl Leaf {
    pub(super) fn plain(value: Value) -> Self {
        Self { form: Form::Value(value), key: None }
    }

    /// A value that was read from `key`: all of its value if `whole`.
    pub(super) fn read_from(key: &'static KeyInfo, value: Value, whole: bool) -> Self {
        let weaken = |value| match value {
            Value::Object(object) if object.is_reachable() => Value::opaque(object.downgrade()),
            other => other,
        };
        let is_weak = key.ty.is_some_and(|ty| ty.is_weak());
        let form = if is_weak { Form::Weak(map_leaves(value, &weaken)) } else { Form::Value(value) };
        Self { form, key: whole.then_some(key) }
    }

    /// Puts a copy of the whole value of `key`, whose type is `ty`, in `slot`.
    #[inline(always)]
    fn fill(slot: &mut Option<Self>, value: &dyn Any, key: &'static KeyInfo, ty: &dyn Type) {
        match ty.word(value) {
            Some(word) => *slot = Some(Self { form: Form::Value(word.into()), key: Some(key) }),
            None => *slot = Some(Self::copy_of(value, key, ty)),
        }
    }

    fn copy_of(value: &dyn Any, key: &'static KeyInfo, ty: &dyn Type) -> Self {
        match ty.container().and_then(|_| Mirror::of(value, key)) {
            Some(mirror) => Self { form: Form::Mirror(mirror), key: Some(key) },
            None => Self::read_from(key, ty.to_value(value), true),
        }
    }

    /// Its value, if that needs no copy.
    fn as_value(&self) -> Option<&Value> {
        if let Form::Value(value) = &self.form { Some(value) } else { None }
    }

    pub(super) fn value(&self) -> Cow<'_, Value> {
        let upgrade = |value: Value| match value.as_opaque::<WeakObject>() {
            Ok(weak) => weak.upgrade().into(),
            Err(_) => value,
        };
        match &self.form {
            Form::Value(value) => Cow::Borrowed(value),
            Form::Weak(value) => Cow::Owned(map_leaves(value.clone(), &upgrade)),
            Form::Mirror(mirror) => Cow::Owned(mirror.peek().map_or(Value::Null, Peek::to_value)),
        }
    }

    fn slice(&self, indexes: Range<usize>) -> Option<Value> {
        let Form::Mirror(mirror) = &self.form else { return None };
        indexes.map(|index| mirror.peek()?.get(&index.to_string()).map(Peek::to_value)).collect()
    }

    /// Compares by the key's `distinct` function if it has one, and otherwise by value.
    pub(super) fn same(&self, other: &Self) -> bool {
        let (a, b) = (self.value(), other.value());
        // A weak link that has died reads as null on both sides.
        if matches!(&self.form, Form::Weak(held) if nulls(held) != nulls(&a)) {
            return false;
        }
        let by_key = other.key.and_then(|key| key.access.as_ref()?.same(&a, &b));
        by_key.unwrap_or_else(|| Alike(&a) == Alike(&b))
    }
}

fn nulls(value: &Value) -> usize {
    value.traverse().filter(|value| value.is_null()).count()
}

fn map_leaves(value: Value, f: &dyn Fn(Value) -> Value) -> Value {
    match value {
        Value::List(items) => items.into_iter().map(|item| map_leaves(item, f)).collect(),
        Value::Map(entries) => {
            Value::Map(entries.into_iter().map(|(key, item)| (key, map_leaves(item, f))).collect())
        }
        leaf => f(leaf),
    }
}

/// The stored key that the path ends at now. The path's resolver sets it before any notice of that key arrives.
pub(super) type EndKey = Arc<Mutex<Option<&'static KeyInfo>>>;

pub(super) type Callback = Box<dyn FnMut(&Change<'_, Value>)>;

/// What has to be known about a path before its first change.
pub(super) struct Outlook {
    pub(super) same: Option<SameFn<Leaf>>,
    pub(super) may_be_collection: bool,
    pub(super) is_derived: bool,
}

/// A request for `callback` to hear of the changes of `end`, and of the [`Leaf`]s that a resolver computes.
pub(super) fn request(
    outlook: Outlook,
    end: EndKey,
    options: Options,
    local: bool,
    site: Site,
    mut callback: Callback,
) -> Request<Leaf> {
    let Outlook { same, may_be_collection: is_collection, is_derived } = outlook;
    let traits = Traits { setter: Setter::COPYING, same, is_collection, is_derived };
    let request = present::<Leaf, Sure, _>(traits, options, local, site, move |change| {
        let lend = |leaf: Option<_>| leaf.map_or(Some(None), |leaf| Leaf::as_value(leaf).map(Some));
        match (lend(change.old), lend(change.new), change.payload.edit()) {
            (Some(old), Some(new), None) => callback(&change.showing(old, new)),
            _ => show_copies(change, &mut callback),
        }
    });
    // A batch's change to a `distinct` key is compared as a whole, whether or not the callback asks for its new value.
    let wants = request.wants | Wants::NEW.when(same.is_some());
    let translator = Translator { presenter: request.listener, wants, end };
    Request { listener: AnyListener::new(translator), ..request }
}

#[inline(never)]
fn show_copies(change: &Change<'_, Leaf>, callback: &mut Callback) {
    let [old, new] = match (change.payload as &dyn Any).downcast_ref::<LeafEdit>() {
        Some(edit) => edit.items(change).map(|items| items.map(Cow::Owned)),
        None => [change.old, change.new].map(|leaf| leaf.map(Leaf::value)),
    };
    callback(&change.showing(old.as_deref(), new.as_deref()));
}

/// Hands the presenter each notice with [`Leaf`]s in place of the key's own type.
struct Translator {
    presenter: AnyListener,
    wants: Wants,
    end: EndKey,
}

impl Translator {
    /// The key that a notice is about and its type, unless it has no values or has [`Leaf`]s already.
    #[inline(always)]
    fn key_of(&self, has_leaves: bool) -> Option<(&'static KeyInfo, &'static dyn Type)> {
        let key = self.end.lock().filter(|_| !has_leaves)?;
        Some((key, key.ty?))
    }

    /// Fills `leaves` in place, because moving a [`Leaf`] that has only just been written stalls the processor.
    #[inline(always)]
    fn translate(
        &self,
        payload: &dyn Payload,
        key: &'static KeyInfo,
        ty: &dyn Type,
        leaves: &mut Replaced<Leaf>,
    ) {
        let [old, new] = payload.values();
        if let Some(old) = old.filter(|_| self.wants.has(Wants::OLD)) {
            Leaf::fill(&mut leaves.old, old, key, ty);
        }
        if let Some(new) = new.filter(|_| self.wants.has(Wants::NEW)) {
            Leaf::fill(&mut leaves.new, new, key, ty);
        }
    }
}

fn no_leaves() -> Replaced<Leaf> {
    Replaced { old: None, new: None, copy: Some(Leaf::clone), same: None }
}

/// What a [`Cut`] is shown as.
fn null() -> Replaced<Leaf> {
    Replaced { old: None, new: Some(Leaf::plain(Value::Null)), copy: None, same: None }
}

impl Listener for Translator {
    fn start(&mut self, value: Box<dyn Payload>) {
        let value = if (&*value as &dyn Any).is::<Cut>() { Box::new(null()) } else { value };
        let has_leaves = (&*value as &dyn Any).is::<Replaced<Leaf>>();
        let Some((key, ty)) = self.key_of(has_leaves) else { return self.presenter.start(value) };
        let mut leaves = Box::new(no_leaves());
        self.translate(&*value, key, ty, &mut leaves);
        self.presenter.start(leaves);
    }

    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        if notice.get::<Cut>().is_some() {
            return self.presenter.hear(cx, &Notice::new(notice.head, &null()));
        }
        let has_leaves = notice.get::<Replaced<Leaf>>().is_some();
        let Some((key, ty)) = self.key_of(has_leaves) else { return self.presenter.hear(cx, notice) };
        // Merging a batch's edits would take a copy of the whole collection, so each is shown by itself.
        let head = Head { more: notice.head.more && ty.container().is_none(), ..notice.head };
        if !self.wants.has(Wants::NEW | Wants::OLD) {
            self.presenter.hear(cx, &Notice::new(head, notice.payload));
        } else if notice.payload.edit().is_some() {
            self.presenter.hear(cx, &Notice::new(head, &LeafEdit { payload: notice.payload.share(), key }));
        } else {
            let mut leaves = no_leaves();
            self.translate(notice.payload, key, ty, &mut leaves);
            self.presenter.hear(cx, &Notice::new(head, &leaves));
        }
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        self.presenter.settle(cx);
    }
}

/// An edit of a stored collection, which applies to the [`Leaf`] that mirrors it.
struct LeafEdit {
    payload: Box<dyn Payload>,
    key: &'static KeyInfo,
}

impl LeafEdit {
    fn inner(&self) -> &dyn AnyEdit {
        self.payload.edit().expect("made only of edits")
    }

    /// The removed and the inserted items, for the sides that `change` has.
    fn items(&self, change: &Change<'_, Leaf>) -> [Option<Value>; 2] {
        let mut sides = [None, None];
        let Some(container) = self.key.ty.and_then(<dyn Type>::container) else { return sides };
        let leaves = [change.old, change.new];
        if let Some(Span::Move { .. }) = self.span() {
            return leaves.map(|leaf| leaf?.slice(self.indexes()?));
        }
        container.for_each_edited(self.inner(), |EditedItem { inserted, key, value }| {
            let side = usize::from(inserted);
            if leaves[side].is_none() {
                return;
            }
            match (key, &mut sides[side]) {
                (Some(key), side) => {
                    *side = Some(Value::Map(BTreeMap::from([(key.to_key(), value.to_value())]).into()))
                }
                (None, Some(Value::List(items))) => items.push(value.to_value()),
                (None, side) => *side = Some(Value::from([value.to_value()])),
            }
        });
        sides
    }
}

impl Payload for LeafEdit {
    fn share(&self) -> Box<dyn Payload> {
        Box::new(Self { payload: self.payload.share(), key: self.key })
    }

    fn edit(&self) -> Option<&dyn AnyEdit> {
        Some(self)
    }
}

impl AnyEdit for LeafEdit {
    fn kind(&self) -> ChangeKind {
        self.inner().kind()
    }

    fn indexes(&self) -> Option<Range<usize>> {
        self.inner().indexes()
    }

    fn for_each_item(&self, visit: VisitItem<'_>) {
        self.inner().for_each_item(visit);
    }

    fn span(&self) -> Option<Span> {
        self.inner().span()
    }

    fn apply_to(&self, leaf: &mut dyn Any) {
        if let Some(Leaf { form: Form::Mirror(mirror), .. }) = leaf.downcast_mut() {
            self.inner().apply_to(&mut *mirror.collection);
        }
    }
}
