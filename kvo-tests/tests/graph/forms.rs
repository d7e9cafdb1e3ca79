//! Patches follow serde's attributes, in both directions.

use crate::model::*;
use kvo_core::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The paths that `write` patches. A replica must reach the same JSON through those patches.
#[track_caller]
fn paths<H>(root: &H, write: impl FnOnce()) -> Vec<Value>
where
    H: Patches<Model: DeserializeOwned> + Serialize + DeserializeOwned,
    Boxed<H>: kvo_core::SendIf<H::Kind>,
{
    let (mut receiver, replica) = (Receiver::new(root), H::deserialize(json(root)).unwrap());
    write();
    let patches = receiver.take();
    patches.iter().for_each(|patch| replica.apply_patch(patch).unwrap());
    assert_eq!(json(&replica), json(root));
    patches.iter().flat_map(|patch| patch.iter().map(|operation| json(operation)["path"].take())).collect()
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(n: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(n)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}

#[derive(Default, Observable, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    first_name: String,
    #[serde(rename = "ID", with = "as_text")]
    id: u32,
    #[serde(skip)]
    password: String,
    #[serde(skip)]
    cache: Option<NodeRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<u8>,
    #[serde(flatten)]
    extra: BTreeMap<String, NodeRef>,
}

#[test]
fn renamed_adapted_hidden_and_flattened_members_are_patched_as_serde_shows_them() {
    let (profile, child) = (ProfileRef::new(Profile::default()), node(1));
    let told = paths(&profile, || {
        profile.set_first_name("Ada".into());
        profile.set_id(7);
        profile.tags_mut().push(1);
        profile.tags_mut().push(2);
        profile.tags_mut().clear();
        profile.extra_mut().insert("pet".into(), child.clone());
        child.set_n(2);
        profile.extra_mut().clear();
    });
    assert_eq!(told, ["/firstName", "/ID", "/tags", "/tags/1", "/tags", "/tags", "/pet", "/pet/n", "/pet"]);
}

#[test]
fn a_skipped_field_is_neither_revealed_nor_touched() {
    let (profile, child) = (ProfileRef::new(Profile::default()), node(1));
    let told = paths(&profile, || {
        profile.set_password("secret".into());
        profile.set_cache(Some(child.clone()));
        child.set_n(2);
    });
    assert_eq!(told, [""; 0]);
    let patch = |patch| profile.apply_patch(&Patch::deserialize(patch).unwrap());
    patch(json!([{"op": "replace", "path": "", "value": {"firstName": "Bo", "ID": "3"}}])).unwrap();
    assert!(patch(json!([{"op": "add", "path": "/password", "value": "guess"}])).is_err());
    assert!(patch(json!([{"op": "test", "path": "/password", "value": "secret"}])).is_err());
    assert_eq!((profile.id(), profile.password(), profile.cache()), (3, "secret".into(), Some(child)));
}

#[test]
fn objects_are_followed_inside_plain_types_and_when_they_are_written_inline() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Shape {
        Boxed { inner: NodeRef },
        Inline(NodeRef),
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Canvas {
        shapes: Vec<Shape>,
        #[serde(flatten)]
        base: NodeRef,
    }

    let [boxed, inline, base, below] = [1, 2, 3, 4].map(node);
    let canvas =
        CanvasRef::new(Canvas { shapes: vec![Shape::Boxed { inner: boxed.clone() }], base: base.clone() });
    let told = paths(&canvas, || {
        boxed.set_n(0);
        canvas.shapes_mut().push(Shape::Inline(inline.clone()));
        inline.set_n(0);
        base.list_mut().push(below.clone());
        below.set_n(0);
    });
    assert_eq!(told, ["/shapes/0/inner/n", "/shapes/1", "/shapes/1/n", "/list/0", "/list/0/n"]);
}

#[test]
fn transparent_generic_and_inheriting_structs_are_patched() {
    #[derive(Observable, Serialize, Deserialize)]
    #[serde(transparent)]
    struct Stack<T> {
        items: Vec<T>,
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Leaf {
        #[observable(superclass)]
        node: Node,
        depth: u8,
    }

    let leaf = LeafRef::new(Leaf { node: Node::default(), depth: 0 });
    let stack = StackRef::new(Stack { items: vec![] });
    let told = paths(&stack, || {
        stack.items_mut().push(leaf.clone());
        leaf.set_n(1);
        leaf.set_depth(1);
    });
    assert_eq!(told, ["/0", "/0/node/n", "/0/depth"]);
}

#[test]
fn a_written_out_serialize_impl_is_followed() {
    #[derive(Observable)]
    struct Team {
        members: Vec<u8>,
        lead: NodeRef,
    }

    impl Serialize for Team {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            use serde::ser::SerializeStruct;
            let mut fields = serializer.serialize_struct("Team", 3)?;
            fields.serialize_field("members", &self.members)?;
            fields.serialize_field("count", &self.members.len())?;
            fields.serialize_field("lead", &json(&self.lead)["n"])?;
            fields.end()
        }
    }

    let team = TeamRef::new(Team { members: vec![], lead: node(0) });
    let mut receiver = Receiver::new(&team);
    team.members_mut().push(1);
    team.lead().set_n(5);
    let sizes: Vec<_> = receiver.take().iter().map(|patch| patch.len()).collect();
    assert_eq!(sizes, [2, 1]);
}
