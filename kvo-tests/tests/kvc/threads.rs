//! Strings and values across threads.

use crate::model::*;
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::cell::RefCell;
use std::rc::Rc;
use std::thread;

#[derive(Observable, Default)]
#[observable(local)]
struct Widget {
    width: u32,
    note: Rc<u8>,
}

#[test]
fn another_threads_local_objects_and_values_are_errors() {
    let widget = WidgetRef::new(Widget::default());
    let (object, note) = (AnyObject::from(widget.clone()), widget.value_for_key_path("note").unwrap());
    let (p, value) = (person("p"), Value::from(widget.clone()));
    p.set_any(value.clone());
    thread::scope(|scope| {
        scope.spawn(|| {
            let errors = [
                object.value_for_key_path("width").err(),
                object.set_value_for_key_path("width", 1).err(),
                object.add_observer_for_key_path("width", Options::NEW, |_, _| {}).err(),
                note.as_opaque::<Rc<u8>>().err(),
                value.to::<AnyObject>().err(),
                p.value_for_key_path("any.width").err(),
                p.set_value_for_key_path("any.width", 1).err(),
                p.set_value_for_key_path("any", [&value]).err(),
            ];
            assert_eq!(
                errors.map(|error| matches!(error.unwrap().kind(), ErrorKind::WrongThread)),
                [true; 8]
            );
        });
    });
    assert_eq!(show(&p, "any.width"), "0");
}

#[test]
fn a_thread_safe_root_observes_a_local_object_on_its_thread() {
    let (p, widget) = (person("p"), WidgetRef::new(Widget::default()));
    p.set_any(widget.clone().into());
    let width = watch(&p, "any.width", both());
    widget.set_width(3);
    width.heard(&["Setting 0->3"]);
}

#[test]
fn a_local_observer_hears_a_worker_on_its_own_thread() {
    let (p, heard) = (person("p"), Rc::new(RefCell::new(Vec::new())));
    let _watches = ["items", "dict.k"].map(|path| {
        let heard = heard.clone();
        let observer =
            move |_: &PersonRef, change: &Change<'_, Value>| heard.borrow_mut().push(describe(change));
        p.add_local_observer_for_key_path(path, both(), observer).unwrap()
    });
    thread::scope(|scope| {
        scope.spawn(|| ["items.0", "dict.k"].map(|path| p.set_text_for_key_path(path, "1").unwrap()));
    });
    assert_eq!(heard.borrow().len(), 0);
    run_pending();
    assert_eq!(heard.take(), [r#"Replacement 0..1 ["a"]->["1"]"#, "Setting null->1"]);
}

#[test]
fn racing_writes_to_parts_of_one_key_are_all_kept() {
    let (p, log) = (person("p"), Log::new());
    p.set_grid(vec![vec![0; 2]]);
    let seen = log.clone();
    let observer = move |_: &PersonRef, change: &Change<'_, Value>| seen.push(change.new_value().cloned());
    let _watch = p.add_observer_for_key_path("grid.0.1", Options::NEW, observer);
    thread::scope(|scope| {
        for path in ["grid.0.0", "grid.0.1"] {
            let p = &p;
            scope.spawn(move || {
                for count in 1..=500 {
                    assert_eq!(show(p, path), (count - 1).to_string());
                    p.set_value_for_key_path(path, count).unwrap();
                }
            });
        }
    });
    assert_eq!(log.take().pop(), Some(Some(500.into())));
}

#[derive(Observable)]
struct Ledger {
    balance: u32,
    entries: Vec<u32>,
    audit: AuditRef,
}

#[derive(Observable)]
struct Audit {
    #[observable(validate = interfere)]
    stamp: u32,
    ledger: WeakRef<LedgerRef>,
}

/// Once the ledger's part has been stored, has another thread write to it, and refuses.
fn interfere(audit: &Audit, _: &u32) -> Result<(), &'static str> {
    let Some(ledger) = audit.ledger.upgrade().filter(|ledger| ledger.balance() == 1) else { return Ok(()) };
    let write = move || {
        ledger.set_balance(7);
        ledger.entries_mut().insert(0, 9);
    };
    std::thread::spawn(write).join().unwrap();
    Err("too late")
}

#[test]
fn taking_back_a_refused_bulk_write_spares_what_another_thread_has_written_since() {
    let audit = AuditRef::new(Audit { stamp: 0, ledger: WeakRef::default() });
    let ledger = LedgerRef::new(Ledger { balance: 0, entries: vec![4, 5], audit: audit.clone() });
    audit.set_ledger(ledger.downgrade());
    let refusal = ledger.set_values_for_keys([("balance", 1), ("entries.1", 6), ("audit.stamp", 1)]);
    assert!(refusal.unwrap_err().to_string().ends_with("too late"));
    assert_eq!((ledger.balance(), ledger.entries(), audit.stamp()), (7, vec![9, 4, 5], 0));
}
