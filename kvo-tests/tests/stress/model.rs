//! The classes under stress.

use std::rc::Rc;
use std::sync::LazyLock;

use crate::probes::Census;
use kvo_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Observable, Serialize, Deserialize)]
#[observable(computed(doubled: u64))]
pub struct Account {
    /// Only ever incremented.
    pub count: u64,
    /// An observer of another account adds each of that one's increments.
    pub echo: u64,
    /// Written together with `debit`, so that they always cancel.
    pub credit: i64,
    pub debit: i64,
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
