//! What other modules can reach. What they cannot is under `ui/`.

use crate::heard;
use kvo_core::prelude::*;
use kvo_tests::Log;

mod bank {
    pub mod vault {
        use kvo_core::prelude::*;

        #[derive(Clone, Default)]
        struct Secret(u32);

        #[derive(Default, Observable)]
        pub struct Account {
            pub owner: String,
            pub(crate) branch: u8,
            pub(super) audits: u8,
            pub(in crate::visibility) note: u8,
            #[observable(read_only)]
            balance: u32,
            pin: Secret,
            spare_pins: Vec<Secret>,
        }

        impl AccountRef {
            pub fn deposit(&self, amount: u32) {
                self.update_balance(|balance| *balance += amount);
                self.update_pin(|pin| pin.0 += 1);
                self.spare_pins_mut().push(self.pin());
            }
        }
    }

    pub fn audit(account: &vault::AccountRef) -> u8 {
        account.set_audits(account.audits() + 1);
        account.audits()
    }
}

use bank::vault::{Account, AccountRef};

#[test]
fn accessors_and_keys_are_as_visible_as_their_field() {
    let account = AccountRef::new(Account::default());
    assert_eq!(heard(&account, key_path!(Account.owner), || account.set_owner("Ada".into())), ["Ada"]);
    assert_eq!(heard(&account, key_path!(Account.branch), || account.set_branch(1)), [1]);
    assert_eq!(heard(&account, key_path!(Account.note), || account.set_note(2)), [2]);
    assert_eq!(bank::audit(&account), 1);
}

#[test]
fn a_read_only_field_is_read_and_observed_from_outside() {
    let account = AccountRef::new(Account::default());
    assert_eq!(heard(&account, key_path!(bank::vault::Account.balance), || account.deposit(5)), [5]);
    assert_eq!((account.balance(), account.with_balance(u32::to_string)), (5, "5".into()));
}

#[test]
fn strings_reach_only_what_is_as_visible_as_the_struct() {
    let account = AccountRef::new(Account::default());
    let keys = ["owner", "balance", "branch", "audits", "note", "pin", "spare_pins"];
    let reachable = Vec::from_iter(keys.into_iter().filter(|key| account.value_for_key_path(key).is_ok()));
    assert_eq!(reachable, ["owner", "balance"]);
    assert!(account.set_value_for_key_path("balance", 1).is_err());
    assert_eq!(account.balance(), 0);
}

#[test]
fn an_observer_of_every_key_hears_only_those_as_visible_as_the_struct() {
    let account = AccountRef::new(Account::default());
    let log = Log::new();
    let sink = log.clone();
    let _watch = account.observe_any_key(move |_, key| sink.push(key));
    account.set_owner("Ada".into());
    account.set_branch(1);
    account.deposit(5);
    assert_eq!(log.take(), ["owner", "balance"]);
}
