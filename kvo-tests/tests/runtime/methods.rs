use crate::watch;
use kvo_core::prelude::*;

mod bank {
    #[derive(kvo_core::Observable, Default)]
    #[observable(computed(double: u32))]
    pub struct Account {
        pub balance: u32,
        #[observable(read_only)]
        number: u8,
        pin: u16,
    }

    impl AccountRef {
        fn double(&self) -> u32 {
            self.balance() * 2
        }
    }
}

use bank::{Account, AccountRef};

fn refusal(object: &impl Extensible, selector: &str, arguments: &[Value]) -> String {
    object.call(selector, arguments).unwrap_err().to_string()
}

#[test]
fn accessors_are_called_by_selector_and_notify() -> Result<(), Error> {
    let account = AccountRef::new(Account::default());
    let (_watch, balances) = watch(&account, key_path!(Account.balance));
    assert_eq!(account.call("set_balance", &[4.into()])?, Value::Null);
    assert_eq!((account.call("balance", &[])?, account.call("double", &[])?), (4.into(), 8.into()));
    assert_eq!(balances.take(), [(0, 4)]);
    Ok(())
}

#[test]
fn selectors_reach_no_further_than_strings() {
    let account = AccountRef::new(Account::default());
    assert_eq!(account.call("number", &[]).unwrap(), 0.into());
    let calls = [("pin", &[][..]), ("set_pin", &[1.into()]), ("set_number", &[1.into()])];
    assert_eq!(calls.map(|(selector, arguments)| account.call(selector, arguments).is_err()), [true; 3]);
    assert_eq!(account.number(), 0);
}

#[test]
fn the_notifying_class_overrides_class_and_is_kvo() -> Result<(), Error> {
    let account = AccountRef::new(Account::default());
    let ask = || Ok::<_, Error>((account.call("class", &[])?.to()?, account.call("is_kvo", &[])?.to()?));
    assert_eq!(ask()?, (Class::of::<Account>(), false));
    let _watch = watch(&account, key_path!(Account.balance));
    assert_eq!(ask()?, (Class::of::<Account>(), true));
    let inherited = Class::root().method("class").unwrap();
    assert_eq!(inherited.call(account.as_object(), &[])?.to::<&Class>()?, account.isa());
    assert_eq!(refusal(&account, "dealloc", &[]), "Account.dealloc: only the runtime calls this method");
    Ok(())
}

#[test]
fn a_bad_call_is_an_error_and_changes_nothing() {
    let account = AccountRef::new(Account::default());
    assert_eq!(refusal(&account, "rob", &[]), "Account.rob: no method has this selector");
    assert_eq!(
        refusal(&account, "set_balance", &[]),
        "Account.set_balance: wrong number of arguments: expected 1, found 0"
    );
    let error = account.call("set_balance", &["much".into()]).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TypeMismatch { .. }), "{error}");
    assert_eq!(
        (account.balance(), account.responds_to("rob"), account.responds_to("is_kvo")),
        (0, false, true)
    );
}

#[test]
fn a_method_refuses_a_receiver_of_another_class() {
    #[derive(Observable)]
    struct Scale {
        balance: u32,
    }
    let (method, scale) =
        (Class::of::<Account>().method("balance").unwrap(), ScaleRef::new(Scale { balance: 1 }));
    assert_eq!(
        method.call(scale.as_object(), &[]).unwrap_err().to_string(),
        "Scale.balance: expected a kind of `Account`, found Class(runtime::methods::Scale)"
    );
    assert!(method.call_on_class(Class::of::<Account>(), &[]).is_err());
}

#[test]
fn another_threads_local_object_refuses_calls_and_moves() {
    #[derive(Observable)]
    #[observable(local)]
    struct Homely {
        x: u8,
    }
    let object = AnyObject::from(HomelyRef::new(Homely { x: 1 }));
    let errors = crate::race(1, |_| {
        [object.call("is_kvo", &[]).unwrap_err(), object.set_class(object.class()).unwrap_err()]
    });
    assert!(errors[0].iter().all(|error| matches!(error.kind(), ErrorKind::WrongThread)));
    assert_eq!(object.call("x", &[]).unwrap(), 1.into());
}
