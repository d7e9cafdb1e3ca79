//! The ways of writing an option's function.

use crate::heard;
use kvo_core::prelude::*;

#[derive(Observable)]
#[observable(computed(initial: Option<char>, distinct, shout: String))]
#[observable(computed(length: usize, distinct = |a, b| a / 10 == b / 10))]
struct Account {
    #[observable(validate = not_blank, distinct = str::eq_ignore_ascii_case)]
    name: String,
    #[observable(set = Self::within_limit)]
    #[observable(validate = |_, balance| u8::try_from(*balance).map(drop))]
    balance: i32,
    #[observable(set = |_, limit| limit.abs(), distinct = |a, b| a == b,)]
    limit: i32,
}

impl Account {
    fn within_limit(&self, balance: i32) -> i32 {
        balance.min(self.limit)
    }
}

impl AccountRef {
    fn initial(&self) -> Option<char> {
        self.name().chars().next()
    }

    fn shout(&self) -> String {
        self.name().to_uppercase()
    }

    fn length(&self) -> usize {
        self.name().len()
    }
}

fn not_blank(_: &Account, name: &str) -> Result<(), &'static str> {
    if name.is_empty() { Err("a name is needed") } else { Ok(()) }
}

fn account() -> AccountRef {
    AccountRef::new(Account { name: "Ada".into(), balance: 0, limit: 10 })
}

#[test]
fn a_function_may_take_what_the_field_derefs_to() {
    let account = account();
    let names = heard(&account, key_path!(Account.name), || {
        let accepted = ["ADA", "", "Grace"].map(|name| account.set_name(name.into()).is_ok());
        assert_eq!(accepted, [true, false, true]);
    });
    assert_eq!(names, ["Grace"]);
}

#[test]
fn closures_need_no_types_and_self_is_the_struct() {
    let account = account();
    let limits = heard(&account, key_path!(Account.limit), || {
        [-10, -20].into_iter().for_each(|n| account.set_limit(n))
    });
    assert_eq!(limits, [20]);
    assert_eq!([-1, 99].map(|balance| account.set_balance(balance).is_ok()), [false, true]);
    assert_eq!(account.balance(), 20);
}

#[test]
fn distinct_belongs_to_the_computed_key_before_it() {
    let account = account();
    let rename =
        || ["Al", "Bartholomew", "Ada"].into_iter().for_each(|name| account.set_name(name.into()).unwrap());
    assert_eq!(heard(&account, key_path!(Account.initial), rename), [Some('B'), Some('A')]);
    assert_eq!(heard(&account, key_path!(Account.shout), rename), ["AL", "BARTHOLOMEW", "ADA"]);
    assert_eq!(heard(&account, key_path!(Account.length), rename), [11, 3]);
}
