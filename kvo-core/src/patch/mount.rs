//! One appearance of an object in the mirrored document. A shared object has several, as it has in JSON.

use super::format::{self, Operation};
use super::mirror::{Id, Item, Mirror, Node, Place};
use super::sets::Sorted;
use crate::class::KeyInfo;
use crate::edit::{ChangeKind, Span};
use crate::graph::tags::IdMap;
use crate::notice::{AnyEdit, Topic, Wants};
use crate::observe::{self, Address, Subscription};
use crate::raw::{AnyObject, WeakObject};
use crate::serial::form::{Form, Former, Name, Source};
use crate::serial::nesting::Level;
use crate::serial::sketch::{Child, Found, Marks, sketch};
use serde::ser::Error as _;
use serde_json::{Error, Result, Value};
use smallvec::SmallVec;
use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::{iter, mem};

/// A `Serialize` impl may make new objects each time, so reading until all are linked might never end.
const MAX_READS: u32 = 16;

pub(super) struct Mount {
    pub(super) token: String,
    pub(super) object: WeakObject,
    pub(super) body: Item,
    former: Former,
    _link: Subscription,
    /// Links to the objects that are written out inside it, by address. With any, each change rereads all of it.
    inlined: IdMap<usize, Subscription>,
    /// The members that are keys, by name.
    keys: BTreeMap<Name, Member>,
    /// The keys that are sorted sets, by index.
    sets: IdMap<u32, Sorted>,
    rest: Option<Rest>,
}

/// A flattened map, whose entries come after all the other members.
struct Rest {
    map: Member,
    /// The names of the other members.
    others: BTreeSet<String>,
    /// An entry has one of those names, so each change rereads everything.
    collides: bool,
}

#[derive(Clone, Copy)]
struct Member {
    key: &'static KeyInfo,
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

/// An edit of a collection, sketched.
pub(super) struct Edit {
    key: u32,
    seq: u64,
    span: Option<Span>,
    /// The entry, for a map.
    name: Option<String>,
    inserted: Vec<Value>,
    /// What joins or leaves, for a set.
    members: Vec<Box<dyn Any>>,
    found: Found,
}

impl Edit {
    /// `None` if the key has to be read instead.
    pub(super) fn new(key: &KeyInfo, seq: u64, edit: &dyn AnyEdit) -> Option<Self> {
        let elements = key.json.filter(|_| edit.kind() != ChangeKind::Setting)?;
        let mut members = Vec::new();
        if !elements.has_places {
            let copy = elements.order.and(key.editing)?.copy;
            edit.for_each_item(&mut |_, _, member| members.push(copy(member)));
        }
        let serialize = || {
            let (mut name, mut inserted) = (None, Vec::new());
            edit.for_each_item(&mut |is_inserted, key, item| {
                name = elements.name.zip(key).map(|(name, key)| name(key));
                inserted.extend(is_inserted.then(|| (elements.item)(item)));
            });
            Ok((name.transpose()?, inserted.into_iter().collect::<Result<Value>>()?))
        };
        let ((name, Value::Array(inserted)), found) =
            sketch(Marks::Unordered, serialize, |(_, values)| values).ok()?
        else {
            return None;
        };
        found.inlined.is_empty().then(|| Self {
            key: key.index(),
            seq,
            span: edit.span(),
            name,
            inserted,
            members,
            found,
        })
    }
}

impl Mount {
    /// Whether every notice under its tag is about its own object.
    pub(super) fn is_alone(&self) -> bool {
        self.inlined.is_empty()
    }

    fn key_named(&self, name: &str) -> Option<&'static KeyInfo> {
        self.keys.get(name).map(|member| member.key)
    }

    /// Notes which members are keys in a form that was read after the write `now`.
    fn learn(&mut self, form: &Form, now: u64) {
        let member =
            |key, kept: Option<&Member>| Member { key, as_of: kept.map_or(now, |member| member.as_of) };
        for (name, key) in &form.keys {
            let kept = self.keys.get(name).filter(|_| !form.has(name));
            self.keys.insert(name.clone(), member(key, kept));
        }
        if self.keys.len() != form.keys.len() {
            let names = BTreeSet::from_iter(form.keys.iter().map(|(name, _)| name));
            self.keys.retain(|name, _| names.contains(name));
        }
        self.sets.retain(|&index, _| form.keys.iter().any(|(_, key)| key.index() == index));
        self.rest = form.rest.map(|key| Rest {
            map: member(key, self.rest.as_ref().map(|rest| &rest.map).filter(|_| form.is_cut)),
            others: form.others.iter().cloned().collect(),
            collides: form.collides,
        });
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
            inlined: IdMap::default(),
            keys: BTreeMap::new(),
            sets: IdMap::default(),
            rest: None,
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
        let owner = |(_, place): (Id, &Place)| match place {
            Place::Body(owner) => self.mounts[owner].object.upgrade(),
            _ => None,
        };
        let open = self.lineage(id).filter_map(owner).chain([object.clone()]);
        let _levels = open.map(|object| enter(&object)).collect::<Result<SmallVec<[_; 8]>>>()?;
        let path = self.pointer(id);
        for edit in mem::take(&mut news.edits) {
            let key = edit.key;
            if !news.all && !news.keys.contains(&key) && !self.edit(id, &path, edit)? {
                news.keys.push(key);
            }
        }
        // Even after an edit: it may hide its member, or change one that is worked out from it.
        let others = self.mounts[&id].rest.as_ref().map(|rest| rest.others.clone()).unwrap_or_default();
        let (mut form, found) = self.read(id, &object, &news)?;
        let mut body = mem::take(&mut self.mounted(id).body);
        match (&body, form.value.take()) {
            (&Item::Node(node), Value::Object(values)) if form.is_cut => {
                let is_gone = |name: &String| !values.contains_key(name) && !form.leaves_out(name);
                let gone = others.into_iter().filter(is_gone).collect();
                self.set_members((node, &path), gone, values, &found)?;
            }
            (_, value) => self.update(&mut body, (Place::Body(id), path), value, &form.left_out, &found)?,
        }
        self.mounted(id).body = body;
        Ok(())
    }

    /// `None` also if the mount's form is not a map.
    fn member(&self, id: Id, name: &str) -> Option<&Item> {
        let Item::Node(body) = self.mounts[&id].body else { return None };
        if let Node::Map(members) = &self.nodes[&body] { members.get(name) } else { None }
    }

    /// What an edit applies to: how far it is up to date, its item, and its path below the mount's.
    fn target(&self, id: Id, edit: &Edit) -> Option<(Member, &Item, String)> {
        let mount = &self.mounts[&id];
        if let Some(rest) = &mount.rest {
            if rest.collides {
                return None;
            } else if rest.map.key.index() == edit.key {
                return (!rest.others.contains(edit.name.as_ref()?))
                    .then(|| (rest.map, &mount.body, String::new()));
            }
        }
        let mut members = mount.keys.iter().filter(|(_, member)| member.key.index() == edit.key);
        let (Some((name, &member)), None) = (members.next(), members.next()) else { return None };
        Some((member, self.member(id, name)?, format::join("", name)))
    }

    /// Returns false if the edit has no place in the mirror, so that the key has to be read.
    fn edit(&mut self, id: Id, path: &str, edit: Edit) -> Result<bool> {
        let Some((member, &Item::Node(node), below)) = self.target(id, &edit) else { return Ok(false) };
        let Edit { key, seq, span, name, mut inserted, members, found } = edit;
        if seq <= member.as_of {
            return Ok(true);
        }
        let path = format!("{path}{below}");
        self.with_node(node, |mirror, collection| {
            match (collection, span, name) {
                (Node::List(list), Some(span), _) if !span.fits(list.len()) => return Ok(false),
                (Node::List(list), Some(Span::Splice { index, removed }), _) => {
                    mirror.splice((node, &path), list, index..index + removed, inserted, &found)?;
                }
                (Node::List(list), Some(Span::Move { from, to }), _) => {
                    list.shift(from, to);
                    let [from, path] = [from, to].map(|index| format!("{path}/{index}"));
                    mirror.record(Some(node), Operation::Move { from, path });
                }
                // An edit of as many members as the set has is best said by reading it.
                (Node::List(list), None, _) if (1..list.len()).contains(&members.len()) => {
                    for (member, value) in
                        iter::zip(members, inserted.into_iter().map(Some).chain(iter::repeat(None)))
                    {
                        let set = mirror.mounted(id).sets.get_mut(&key);
                        let range = set.and_then(|set| match value {
                            Some(_) => set.insert(member).map(|index| index..index),
                            None => set.remove(&*member).map(|index| index..index + 1),
                        });
                        let Some(range) = range else { return Ok(false) };
                        mirror.splice((node, &path), list, range, Vec::from_iter(value), &found)?;
                    }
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
        let mut all = news.all;
        for attempt in 1.. {
            let mount = &self.mounts[&id];
            all |= !mount.is_alone() || mount.rest.as_ref().is_some_and(|rest| rest.collides);
            let is_news = |key: &KeyInfo| news.keys.contains(&key.index());
            let adapted =
                news.keys.iter().any(|&key| mount.keys.values().all(|member| member.key.index() != key));
            let filter = |name: &str, source| match source {
                _ if all => true,
                Source::Rest(key) => is_news(key) || mount.rest.is_none(),
                _ if self.member(id, name).is_none() => true,
                Source::Key(key) => {
                    is_news(key) || mount.key_named(name).is_none_or(|known| known.index() != key.index())
                }
                Source::Adapted => adapted,
                Source::Unknown => true,
            };
            let (now, form, found, sets) = object.lock::<false>("").lend(|data| {
                let (form, found) =
                    sketch(Marks::Unordered, || (mount.former)(data, &filter), |form| &form.value)?;
                let read = form.keys.iter().filter(|(name, _)| form.has(name));
                let sorted =
                    |&(_, key): &(_, &KeyInfo)| Some((key.index(), Sorted::of(key, key.field().slot(data))?));
                let sets = Vec::from_iter(read.filter_map(sorted));
                Ok::<_, Error>((observe::catch_up(object), form, found, sets))
            })?;
            // A member that has appeared may have the name of an entry that was not read.
            let is_entry = |name: &String| {
                mount.rest.as_ref().is_some_and(|rest| !rest.others.contains(name))
                    && self.member(id, name).is_some()
            };
            if form.is_cut && form.others.iter().any(is_entry) {
                all = true;
            } else if self.link_inlined(id, &found.inlined) || attempt >= MAX_READS {
                self.mounted(id).learn(&form, now);
                self.mounted(id).sets.extend(sets);
                return Ok((form, found));
            }
        }
        unreachable!("the last attempt returns")
    }

    /// Returns false if one was not linked before, so that a write to it may have gone unheard.
    fn link_inlined(&mut self, id: Id, objects: &[AnyObject]) -> bool {
        let mut old = mem::take(&mut self.mounted(id).inlined);
        let (mut new, mut complete) = (IdMap::default(), true);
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
