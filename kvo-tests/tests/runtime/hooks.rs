use crate::{race, watch};
use kvo_core::prelude::*;
use kvo_tests::Log;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[derive(Observable, Clone, Default)]
struct Gauge {
    level: u32,
    marks: Vec<u8>,
}

fn gauge() -> GaugeRef {
    GaugeRef::new(Gauge::default())
}

/// A hook that logs `tag` and passes the value on.
fn tagging<H>(
    log: &Log<&'static str>,
    tag: &'static str,
) -> impl Fn(&H, u32, &dyn Fn(u32)) + Send + Sync + use<H> {
    let log = log.clone();
    move |_, value, next| {
        log.push(tag);
        next(value);
    }
}

#[test]
fn hooks_and_observers_come_and_go_in_any_order() {
    for (hook_first, unhook_first) in [(true, true), (true, false), (false, true), (false, false)] {
        let (gauge, log) = (gauge(), Log::new());
        let hook = || gauge.hook(key_path!(Gauge.level), tagging(&log, "hook"));
        let observe = || {
            let log = log.clone();
            gauge.observe(key_path!(Gauge.level), move |_, _| log.push("notice"))
        };
        let (hook, watch) = if hook_first {
            (hook(), observe())
        } else {
            let watch = observe();
            (hook(), watch)
        };
        let (mut hook, mut watch) = (Some(hook), Some(watch));
        gauge.set_level(1);
        assert_eq!(log.take(), ["hook", "notice"]);
        if unhook_first {
            drop(hook.take())
        } else {
            drop(watch.take())
        }
        gauge.set_level(2);
        assert_eq!(log.take(), [if unhook_first { "notice" } else { "hook" }]);
        drop((hook, watch));
        gauge.set_level(3);
        assert_eq!((log.take(), gauge.level(), gauge.isa()), (vec![], 3, Class::of::<Gauge>()));
    }
}

#[test]
fn every_way_of_setting_passes_through_the_hook() -> Result<(), Error> {
    let gauge = gauge();
    let _hook = gauge.hook(key_path!(Gauge.level), |_, level, next| next(level + 100));
    let (_watch, log) = watch(&gauge, key_path!(Gauge.level));
    gauge.set_level(1);
    gauge.update_level(|level| *level = 2);
    gauge.set(key_path!(Gauge.level), 3)?;
    gauge.assign(Gauge { level: 4, marks: vec![] })?;
    gauge.update(|gauge| gauge.level = 5)?;
    gauge.set_value_for_key_path("level", 6)?;
    gauge.call("set_level", &[7.into()])?;
    assert_eq!(Vec::from_iter(log.take().iter().map(|change| change.1)), Vec::from_iter(101..=107));
    Ok(())
}

#[test]
fn a_collection_edit_passes_through_the_hook() {
    let gauge = gauge();
    let _hook = gauge.hook(key_path!(Gauge.marks), |_, mut marks, next| {
        marks.sort();
        next(marks);
    });
    gauge.marks_mut().push(2);
    gauge.marks_mut().push(1);
    assert_eq!(gauge.marks(), [1, 2]);
}

#[test]
fn a_hook_that_does_not_call_next_vetoes_the_write() {
    let gauge = gauge();
    let _hook = gauge.hook(key_path!(Gauge.level), |_, _, _| {});
    let (_watch, log) = watch(&gauge, key_path!(Gauge.level));
    gauge.set_level(1);
    gauge.assign(Gauge { level: 2, marks: vec![9] }).unwrap();
    assert_eq!((gauge.level(), gauge.marks(), log.take()), (0, vec![9], vec![]));
}

#[test]
fn hooks_run_from_the_object_to_the_base_class_and_the_latest_first() -> Result<(), Error> {
    #[derive(Observable, Default)]
    struct Dial {
        level: u32,
    }
    #[derive(Observable, Default)]
    struct Knob {
        #[observable(superclass)]
        dial: Dial,
    }
    let (knob, dial, log) = (KnobRef::new(Knob::default()), DialRef::new(Dial::default()), Log::new());
    let level = key_path!(Dial.level);
    let _watch = watch(&knob, key_path!(Knob.level));
    let _own = knob.hook(level, tagging(&log, "object"));
    let sub = Class::of::<Knob>().hook(level, tagging(&log, "subclass"))?;
    let early = Class::of::<Dial>().hook(level, tagging(&log, "early"))?;
    let late = Class::of::<Dial>().hook(level, tagging(&log, "late"))?;
    knob.set_level(1);
    assert_eq!(log.take(), ["object", "subclass", "late", "early"]);
    drop(late);
    dial.set_level(1);
    assert_eq!(log.take(), ["early"]);
    drop((sub, early));
    knob.set_level(2);
    dial.set_level(2);
    assert_eq!(log.take(), ["object"]);
    Ok(())
}

#[test]
fn a_class_hook_reaches_subclasses_that_are_built_later() -> Result<(), Error> {
    #[derive(Observable)]
    #[observable(local)]
    struct Meter {
        level: u32,
    }
    let (meter, log) = (MeterRef::new(Meter { level: 0 }), Log::new());
    meter.class().hook(key_path!(Meter.level), tagging(&log, "class"))?.detach();
    meter.set_class(ClassBuilder::new("FineMeter", meter.class()).register()?)?;
    let heard = log.clone();
    let _watch = meter.observe(key_path!(Meter.level), move |_, _| heard.push("notice"));
    meter.set_level(1);
    assert_eq!(log.take(), ["class", "notice"]);
    let error = Class::of::<Gauge>().hook(key_path!(Meter.level), |_, _, _| {}).unwrap_err();
    assert_eq!(error.to_string(), "expected a kind of `Meter`, found Class(runtime::hooks::Gauge)");
    Ok(())
}

#[test]
fn a_hook_can_remove_itself_and_is_released_with_its_object() {
    let (gauge, slot, token) = (gauge(), Log::<Hook>::new(), Arc::new(()));
    let own = slot.clone();
    slot.push(gauge.hook(key_path!(Gauge.level), move |_, level, next| {
        drop(own.take());
        next(level * 2);
    }));
    gauge.set_level(1);
    assert_eq!(gauge.level(), 2);
    gauge.set_level(1);
    assert_eq!(gauge.level(), 1);

    let held = token.clone();
    let _hook = gauge.hook(key_path!(Gauge.level), move |_, _, _| drop(held.clone()));
    drop(gauge);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_hook_that_calls_its_own_setter_panics_and_leaves_the_object_usable() {
    let gauge = gauge();
    let hook = gauge.hook(key_path!(Gauge.level), |gauge, level, _| gauge.set_level(level));
    let panic = catch_unwind(AssertUnwindSafe(|| gauge.set_level(1))).unwrap_err();
    let message = "hooks keep setting `Gauge.level`; a hook stores by calling `next`";
    assert_eq!(panic.downcast_ref::<String>().unwrap(), message);
    drop(hook);
    gauge.set_level(2);
    assert_eq!(gauge.level(), 2);
}

#[test]
fn updates_stay_atomic_while_hooks_come_and_go() {
    let gauge = gauge();
    let (_watch, log) = watch(&gauge, key_path!(Gauge.level));
    race(3, |thread| {
        for _ in 0..20_000 {
            match thread {
                0 => drop(gauge.hook(key_path!(Gauge.level), |_, level, next| next(level))),
                _ => gauge.update_level(|level| *level += 1),
            }
        }
    });
    assert!(
        log.take().into_iter().eq((0..40_000).map(|level| (level, level + 1))),
        "ended at {}",
        gauge.level()
    );
}
