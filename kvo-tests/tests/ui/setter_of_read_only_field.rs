mod model {
    use kvo_core::prelude::*;

    #[derive(Observable)]
    pub struct Account {
        pin: u32,
        #[observable(read_only)]
        balance: u32,
    }

    #[derive(Observable)]
    pub struct Person {
        pub account: AccountRef,
        savings: AccountRef,
    }
}

fn mistake(account: &model::AccountRef) {
    account.set_balance(1);
}

fn main() {}
