//! One appearance of an object in the mirrored document. A shared object has several, as it has in JSON.

use super::format::{self, Operation};
use super::mirror::{Id, Item, Mirror, Node, Place};
use crate::class::KeyInfo;
use crate::edit::Span;
use crate::notice::{AnyEdit, Topic, Wants};
use crate::observe::{self, Address, Subscription};
use crate::raw::{AnyObject, WeakObject};
use crate::serial::form::{Form, Former, Source};
use crate::serial::nesting::Level;
use crate::serial::sketch::{Child, Found, sketch};
use serde::ser::Error as _;
use serde_json::{Error, Result, Value};
use std::collections::HashMap;
use std::mem;

/// A `Serialize` impl may make new objects each time, so reading until all are linked might never end.
const MAX_READS: u32 = 16;

pub(super) struct Mount {
    pub(super) token: String,
    pub(super) object: WeakObject,
    pub(super) body: Item,
    former: Former,
    _link: Subscription,
    /// Links to the objects that are written out inside it, by address. With any, each change rereads all of it.
    inlined: HashMap<usize, Subscription>,
    /// The members that are keys, by name.
    keys: HashMap<String, Member>,
}

struct Member {
    key: u32,
    /// The last write that it was read after. Edits up to that one are already in it.
    as_of: u64,
}

/// What has been heard of a mount since it was last brought up to date.
#[derive(Default)]
pub(super) struct News {
    /// Any key may have changed.
    pub(super) all: bool,
    /// The keys to read again.
    pub(super) keys: Vec<u32>,
    pub(super) edits: Vec<Edit>,
}

/// An edit of a list or a map, sketched.
pub(super) struct Edit {
    key: u32,
    seq: u64,
    span: Option<Span>,
    /// The entry, for a map.
    name: Option<String>,
    inserted: Vec<Value>,
    found: Found,
}

impl Edit {
    /// `None` if the key has to be read instead.
    pub(super) fn new(key: &KeyInfo, seq: u64, edit: &dyn AnyEdit) -> Option<Self> {
        let elements = key.json.filter(|elements| elements.has_places)?;
        let serialize = || {
            let (mut name, mut inserted) = (None, Vec::new());
            edit.for_each_item(&mut |is_inserted, key, item| {
                name = elements.name.zip(key).map(|(name, key)| name(key));
                inserted.extend(is_inserted.then(|| (elements.item)(item)));
            });
            Ok((name.transpose()?, inserted.into_iter().collect::<Result<Value>>()?))
        };
        let ((name, Value::Array(inserted)), found) = sketch(serialize, |(_, values)| values).ok()? else {
            return None;
        };
        found.inlined.is_empty().then(|| Self {
            key: key.index(),
            seq,
            span: edit.span(),
            name,
            inserted,
            found,
        })
    }
}

impl Mount {
    /// Whether every notice under its tag is about its own object.
    pub(super) fn is_alone(&self) -> bool {
        self.inlined.is_empty()
    }
}

fn link(listener: &Address, object: &AnyObject, id: Id) -> Subscription {
    listener.link(object, Topic::ANY_KEY, Wants::CHANGES | Wants::SILENT, id)
}

fn enter(object: &AnyObject) -> Result<Level> {
    Level::enter(Some(object)).map_err(Error::custom)
}

impl Mirror {
    pub(super) fn mount(&mut self, place: Place, child: &Child) -> Result<Id> {
        let id = self.allocate(place);
        let _level = enter(&child.object)?;
        let mount = Mount {
            token: child.token(),
            object: child.object.downgrade(),
            body: Item::default(),
            former: child.former,
            _link: link(&self.listener, &child.object, id),
            inlined: HashMap::new(),
            keys: HashMap::new(),
        };
        self.mounts.insert(id, mount);
        let (form, found) = self.read(id, &child.object, &News { all: true, ..News::default() })?;
        self.mounted(id).body = self.build(Place::Body(id), form.value, &found)?;
        Ok(id)
    }

    fn mounted(&mut self, id: Id) -> &mut Mount {
        self.mounts.get_mut(&id).expect("a mount outlives its own update")
    }

    /// Brings a mount up to date, if it is still there.
    pub(super) fn refresh(&mut self, id: Id, mut news: News) -> Result<()> {
        let Some(object) = self.mounts.get(&id).and_then(|mount| mount.object.upgrade()) else {
            return Ok(());
        };
        let owner = |place: &Place| match place {
            Place::Body(owner) => self.mounts[owner].object.upgrade(),
            _ => None,
        };
        let open = self.lineage(id).filter_map(owner).chain([object.clone()]);
        let _levels = open.map(|object| enter(&object)).collect::<Result<Vec<_>>>()?;
        let path = self.pointer(id);
        for edit in mem::take(&mut news.edits) {
            let key = edit.key;
            if !news.all && !news.keys.contains(&key) && !self.edit(id, &path, edit)? {
                news.keys.push(key);
            }
        }
        // Even after an edit: it may hide its member, or change one that is worked out from it.
        let (form, found) = self.read(id, &object, &news)?;
        let mut body = mem::take(&mut self.mounted(id).body);
        self.update(&mut body, (Place::Body(id), path), form.value, &form.left_out, &found)?;
        self.mounted(id).body = body;
        Ok(())
    }

    /// `None` also if the mount's form is not a map.
    fn member(&self, id: Id, name: &str) -> Option<&Item> {
        let Item::Node(body) = self.mounts[&id].body else { return None };
        if let Node::Map(members) = &self.nodes[&body] { members.get(name) } else { None }
    }

    /// Returns false if the edit has no place in the mirror, so that the key has to be read.
    fn edit(&mut self, id: Id, path: &str, edit: Edit) -> Result<bool> {
        let Edit { key, seq, span, name, mut inserted, found } = edit;
        let mut members = self.mounts[&id].keys.iter().filter(|(_, member)| member.key == key);
        let (Some((member_name, member)), None) = (members.next(), members.next()) else { return Ok(false) };
        if seq <= member.as_of {
            return Ok(true);
        }
        let Some(&Item::Node(node)) = self.member(id, member_name) else { return Ok(false) };
        let path = format::join(path, member_name);
        self.with_node(node, |mirror, collection| {
            match (collection, span, name) {
                (Node::List(list), Some(span), _) if !span.fits(list.len()) => return Ok(false),
                (Node::List(list), Some(Span::Splice { index, removed }), _) => {
                    mirror.splice((node, &path), list, index..index + removed, inserted, &found)?;
                }
                (Node::List(list), Some(Span::Move { from, to }), _) => {
                    list.shift(from, to);
                    let [from, path] = [from, to].map(|index| format!("{path}/{index}"));
                    mirror.operations.push(Operation::Move { from, path });
                }
                (Node::Map(map), _, Some(name)) => {
                    mirror.set_member((node, &path), map, name, inserted.pop(), &found)?;
                }
                _ => return Ok(false),
            }
            Ok(true)
        })
    }

    /// Sketches the members that may have changed, once every object that they show is linked.
    fn read(&mut self, id: Id, object: &AnyObject, news: &News) -> Result<(Form, Found)> {
        for attempt in 1.. {
            let mount = &self.mounts[&id];
            let all = news.all || !mount.is_alone();
            let known = |name: &str| mount.keys.get(name);
            let adapted = news.keys.iter().any(|&key| mount.keys.values().all(|member| member.key != key));
            let filter = |name: &str, source| match source {
                _ if all || self.member(id, name).is_none() => true,
                Source::Key(key) => {
                    news.keys.contains(&key.index())
                        || known(name).is_none_or(|member| member.key != key.index())
                }
                Source::Adapted => adapted,
                Source::Unknown => true,
            };
            let (now, (form, found)) = object.lock::<false>("").lend(|data| {
                let sketched = sketch(|| (mount.former)(data, &filter), |form| &form.value)?;
                Ok::<_, Error>((observe::catch_up(object), sketched))
            })?;
            let keys = form.keys.iter().map(|(name, key)| {
                let kept = known(name).filter(|_| form.value.get(name).is_none());
                (name.clone(), Member { key: key.index(), as_of: kept.map_or(now, |member| member.as_of) })
            });
            let keys = keys.collect();
            if self.link_inlined(id, &found.inlined) || attempt == MAX_READS {
                self.mounted(id).keys = keys;
                return Ok((form, found));
            }
        }
        unreachable!("the last attempt returns")
    }

    /// Returns false if one was not linked before, so that a write to it may have gone unheard.
    fn link_inlined(&mut self, id: Id, objects: &[AnyObject]) -> bool {
        let mut old = mem::take(&mut self.mounted(id).inlined);
        let (mut new, mut complete) = (HashMap::new(), true);
        for object in objects {
            new.entry(object.address()).or_insert_with(|| {
                old.remove(&object.address()).unwrap_or_else(|| {
                    complete = false;
                    link(&self.listener, object, id)
                })
            });
        }
        self.mounted(id).inlined = new;
        complete
    }
}
