//! What each combination of options delivers.

use super::*;

/// Everything an observer hears when it is added at age 1 and the age becomes 2.
fn heard_with(options: Options) -> Vec<String> {
    let p = person();
    p.set_age(1);
    let log = watch!(p, key_path!(Person.age), options);
    log.push("added".into());
    p.set_age(2);
    log.take()
}

#[test]
fn only_the_values_asked_for_are_delivered() {
    assert_eq!(heard_with(Options::empty()), ["added", "_->_"]);
    assert_eq!(heard_with(Options::NEW), ["added", "_->2"]);
    assert_eq!(heard_with(Options::OLD), ["added", "1->_"]);
}

#[test]
fn the_initial_notice_arrives_during_registration_and_has_no_old_value() {
    let initial = |options| heard_with(Options::INITIAL | options);
    assert_eq!(initial(old_and_new()), ["initial _->1", "added", "1->2"]);
    assert_eq!(initial(Options::empty()), ["initial _->_", "added", "_->_"]);
    assert_eq!(initial(Options::OLD), ["initial _->_", "added", "1->_"]);
}

#[test]
fn the_prior_notice_has_no_new_value() {
    assert_eq!(heard_with(Options::PRIOR), ["added", "prior _->_", "_->_"]);
    assert_eq!(heard_with(Options::PRIOR | Options::NEW), ["added", "prior _->_", "_->2"]);
}

#[test]
fn the_initial_notice_has_no_prior_twin() {
    assert_eq!(
        heard_with(Options::INITIAL | Options::PRIOR | old_and_new()),
        ["initial _->1", "added", "prior 1->_", "1->2"]
    );
}

#[test]
fn a_prior_notice_finds_the_old_value_in_place() {
    let (p, log) = (person(), Log::new());
    let seen = log.clone();
    let _a = p.add_observer(key_path!(Person.age), Options::PRIOR | old_and_new(), move |p, change| {
        seen.push(format!("{} reads {}", describe(change), p.age()));
    });
    p.set_age(1);
    p.update_age(|age| *age += 1);
    assert_eq!(log.take(), ["prior 0->_ reads 0", "0->1 reads 1", "prior 1->_ reads 1", "1->2 reads 2"]);
}

#[test]
fn observers_of_one_key_each_get_what_they_asked_for() {
    let p = person();
    let logs = [Options::empty(), Options::OLD, Options::NEW | Options::INITIAL, Options::PRIOR]
        .map(|options| watch!(p, key_path!(Person.age), options));
    p.set_age(1);
    assert_eq!(
        logs.map(|log| log.take().join(", ")),
        ["_->_", "0->_", "initial _->0, _->1", "prior _->_, _->_"]
    );
}

#[test]
fn a_value_of_none_differs_from_no_value() {
    let p = person();
    let log = watch!(p, key_path!(Person.name), Options::INITIAL | old_and_new());
    p.set_name(Some("x".into()));
    p.set_name(None);
    assert_eq!(log.take(), ["initial _->None", "None->Some(x)", "Some(x)->None"]);
}

/// Logs each copy made of it.
struct Costly(Log<()>);

impl Clone for Costly {
    fn clone(&self) -> Self {
        self.0.push(());
        Self(self.0.clone())
    }
}

observable! {
    struct Vault { content: Costly }
}

#[test]
fn a_value_is_copied_only_when_asked_for_and_once_for_all_observers() {
    let copies = Log::new();
    let vault = VaultRef::new(Vault { content: Costly(copies.clone()) });
    let copies_per_write = || {
        vault.set_content(Costly(copies.clone()));
        vault.update_content(|_| {});
        copies.take().len()
    };
    assert_eq!(copies_per_write(), 0);
    let _bare = vault.add_observer(key_path!(Vault.content), Options::INITIAL, |_, _| {});
    assert_eq!(copies_per_write(), 0);
    let curious = [(); 3].map(|()| vault.observe(key_path!(Vault.content), |_, _| {}));
    assert!(copies_per_write() <= 2);
    drop(curious);
    assert_eq!(copies_per_write(), 0);
}
