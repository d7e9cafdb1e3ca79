//! The classes under stress.

use std::rc::Rc;
use std::sync::LazyLock;
use std::thread;

use crate::probes::Census;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Observable, Serialize, Deserialize)]
#[observable(computed(doubled: u64), computed(balance: i64), computed(sides: (u64, u64)))]
pub struct Account {
    /// Only ever incremented.
    pub count: u64,
    /// An observer of another account adds each of that one's increments.
    pub echo: u64,
    /// Written together with `debit`, so that they always cancel.
    pub credit: i64,
    pub debit: i64,
    /// Each account's `left`, and its twin's `right`, are written by one thread only.
    pub left: u64,
    pub right: u64,
    #[serde(skip)]
    pub twin: WeakRef<AccountRef>,
    #[observable(validate = |_: &Account, level: &u8| if *level < 100 { Ok(()) } else { Err("too high") })]
    pub level: u8,
    #[observable(distinct)]
    pub mode: u8,
    #[observable(manual)]
    pub stamp: u64,
    pub note: String,
    pub tags: Vec<u64>,
    pub next: Option<AccountRef>,
    pub members: Vec<AccountRef>,
    #[serde(skip)]
    pub guest: WeakRef<AccountRef>,
    #[serde(skip)]
    #[observable(skip)]
    pub _census: Option<Census>,
}

impl AccountRef {
    pub fn counted(census: &Census) -> Self {
        Self::new(Account { _census: Some(census.clone()), ..Account::default() })
    }

    pub fn doubled(&self) -> u64 {
        2 * self.count()
    }

    pub fn balance(&self) -> i64 {
        let credit = self.credit();
        // Gives a writer the chance to come between the two reads.
        if credit % 4 == 0 {
            thread::yield_now();
        }
        credit + self.debit()
    }

    pub fn sides(&self) -> (u64, u64) {
        (self.left(), self.twin().upgrade().map_or(0, |twin| twin.right()))
    }
}

#[derive(Observable)]
pub struct Savings {
    #[observable(superclass)]
    pub account: Account,
    pub rate: u8,
}

/// Each thread's own window onto an account.
#[derive(Observable)]
#[observable(local)]
pub struct Pane {
    pub title: Rc<str>,
    pub account: AccountRef,
}

pub static BADGE: AssociationKey<u64> = AssociationKey::new();

/// A subclass of `Account` that overrides a setter. Making it also gives every account the key `badge`.
pub static AUDITED: LazyLock<&Class> = LazyLock::new(|| {
    Category::new("Badges", Class::of::<Account>()).stored_key("badge", &BADGE).attach().unwrap();
    let builder = ClassBuilder::new("Audited", Class::of::<Account>());
    builder.override_set(key_path!(Account.count), |_, count, next| next(count)).register().unwrap()
});
