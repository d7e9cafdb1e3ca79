//! Handles have the serde form of their structs.

use crate::model::*;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Observable, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    #[observable(validate = |_: &Account, age: &u32| if *age < 150 { Ok(()) } else { Err("too old") })]
    owner_age: u32,
    #[serde(skip)]
    secret: String,
}

#[test]
fn a_handle_serializes_as_its_struct_does() {
    let account = AccountRef::new(Account { owner_age: 36, secret: "x".into() });
    assert_eq!((json(&account), account.read(json)), (json!({"ownerAge": 36}), json!({"ownerAge": 36})));
}

#[test]
fn deserializing_runs_the_validators() {
    assert_eq!(serde_json::from_str::<AccountRef>(r#"{"ownerAge": 36}"#).unwrap().owner_age(), 36);
    let error = serde_json::from_str::<Vec<AccountRef>>(r#"[{"ownerAge": 200}]"#).unwrap_err();
    assert!(error.to_string().starts_with("Account.owner_age: invalid value: too old"), "{error}");
}

#[test]
fn a_weak_link_is_null_and_comes_back_empty() {
    let root = parent_of([node(1)]);
    root.list()[0].set_parent(root.downgrade());
    assert_eq!(json(&root)["list"][0]["parent"], json!(null));
    let copy: NodeRef = serde_json::from_value(json(&root)).unwrap();
    assert_eq!((copy.list()[0].n(), copy.list()[0].parent().upgrade()), (1, None));
    assert!(serde_json::from_str::<NodeRef>(r#"{"n": 0, "tags": [], "list": [], "map": {}}"#).is_ok());
    assert!(serde_json::from_str::<WeakRef<NodeRef>>("{}").is_err());
}

#[test]
fn a_strong_cycle_is_an_error_and_a_shared_child_is_not() {
    let child = node(1);
    let root = parent_of([child.clone(), child.clone()]);
    child.set_next(Some(root.clone()));
    let error = serde_json::to_string(&root).unwrap_err();
    assert!(error.to_string().starts_with("a `Node` contains itself through a strong cycle"), "{error}");
    child.set_next(None);
    assert_eq!(json(&root)["list"], json!([child, child]));
}

#[test]
fn nesting_past_the_limit_is_an_error() {
    let deepest = json(&chain(256).0);
    let error = serde_json::to_string(&chain(100_000).0).unwrap_err();
    assert_eq!(error.to_string(), "objects are nested more than 256 deep");

    assert!(NodeRef::deserialize(&deepest).is_ok());
    let mut too_deep = json(&node(0));
    too_deep["next"] = deepest;
    assert_eq!(NodeRef::deserialize(&too_deep).unwrap_err().to_string(), error.to_string());
}

#[test]
fn generic_local_and_inheriting_structs_have_the_traits() {
    #[derive(Observable, Serialize, Deserialize)]
    #[observable(local)]
    struct Tree<T = u8, const N: usize = 1>
    where
        T: Clone + 'static,
    {
        value: T,
        children: Vec<TreeRef<T, N>>,
    }

    #[derive(Observable, Serialize, Deserialize)]
    struct Savings {
        #[observable(superclass)]
        #[serde(flatten)]
        account: Account,
        rate: u8,
    }

    let tree = json!({"value": 1, "children": [{"value": 2, "children": []}]});
    assert_eq!(json(&<TreeRef>::deserialize(&tree).unwrap()), tree);
    let savings = json!({"ownerAge": 3, "rate": 2});
    assert_eq!(json(&SavingsRef::deserialize(&savings).unwrap()), savings);
    assert!(SavingsRef::deserialize(json!({"ownerAge": 300, "rate": 2})).is_err());
}
