//! What each attribute of the derive does at run time.

use super::*;

#[derive(Clone, Debug, Default)]
struct Incomparable;

#[derive(Default)]
struct Unique(u8);

observable! {
    #[derive(Default)]
    #[observable(handle = Dial)]
    struct Settings {
        #[observable(distinct)]
        level: i32,
        #[observable(distinct)]
        gain: f64,
        #[observable(distinct = same_letters)]
        title: &'static str,
        #[observable(rename = colour)]
        color: u8,
        #[observable(skip)]
        scratch: u8,
        marker: Incomparable,
        unique: Unique,
    }

    #[derive(Default)]
    struct Range {
        #[observable(validate = at_most_high)]
        low: i32,
        #[observable(set = cap)]
        high: i32,
        #[observable(set = cap, validate = not_negative, distinct)]
        step: i32,
    }
}

fn same_letters(a: &&str, b: &&str) -> bool {
    a.eq_ignore_ascii_case(b)
}

fn cap(_: &Range, value: i32) -> i32 {
    value.min(10)
}

fn at_most_high(range: &Range, low: &i32) -> Result<(), String> {
    (*low <= range.high).then_some(()).ok_or(format!("{low} is above {}", range.high))
}

fn not_negative(_: &Range, step: &i32) -> Result<(), &'static str> {
    (0..=10).contains(step).then_some(()).ok_or("out of range")
}

#[test]
fn a_distinct_key_ignores_an_equal_value() {
    let dial = Dial::new(Settings::default());
    let log = watch!(dial, key_path!(Settings.level), Options::PRIOR | old_and_new());
    dial.set_level(5);
    dial.set_level(5);
    dial.update_level(|level| *level *= 1);
    dial.update_level(|level| *level += 1);
    assert_eq!(log.take(), ["prior 0->_", "0->5", "prior 5->_", "5->6"]);
}

#[test]
fn a_distinct_key_ignores_an_equal_update_although_no_value_was_asked_for() {
    let dial = Dial::new(Settings::default());
    let log = watch!(dial, key_path!(Settings.level), Options::empty());
    dial.update_level(|_| {});
    dial.update_level(|level| *level = 1);
    assert_eq!(log.take(), ["_->_"]);
}

#[test]
fn distinct_floats_that_copy_each_other_settle_on_nan() {
    let [a, b] = [(); 2].map(|()| Dial::new(Settings::default()));
    let logs = [&a, &b].map(|dial| watch!(dial, key_path!(Settings.gain)));
    let _both = [(&a, &b), (&b, &a)]
        .map(|(from, to)| from.observe_with(to, key_path!(Settings.gain), |to, _, gain| to.set_gain(*gain)));
    a.set_gain(f64::NAN);
    assert_eq!(logs.map(|log| log.take()), [["0.0->NaN"]; 2]);
}

#[test]
fn a_custom_comparison_decides_what_is_equal() {
    let dial = Dial::new(Settings::default());
    let log = watch!(dial, key_path!(Settings.title), Options::NEW);
    ["a", "A", "b"].into_iter().for_each(|title| dial.set_title(title));
    assert_eq!(log.take(), ["_->a", "_->b"]);
}

#[test]
fn a_field_without_equality_always_notifies() {
    let dial = Dial::new(Settings::default());
    let log = watch!(dial, key_path!(Settings.marker));
    dial.set_marker(Incomparable);
    assert_eq!(log.take(), ["Incomparable->Incomparable"]);
}

#[test]
fn a_field_that_cannot_be_cloned_is_observed_without_values() {
    let (dial, log) = (Dial::new(Settings::default()), Log::new());
    let seen = log.clone();
    let _a = dial.add_observer(key_path!(Settings.unique), Options::empty(), move |dial, _| {
        seen.push(dial.with_unique(|unique| unique.0));
    });
    dial.set_unique(Unique(1));
    dial.update_unique(|unique| unique.0 += 1);
    assert_eq!(log.take(), [1, 2]);
}

#[test]
fn asking_for_copies_of_a_field_that_cannot_be_cloned_is_refused() {
    let dial = Dial::new(Settings::default());
    let message = panic_message(|| dial.add_observer(key_path!(Settings.unique), Options::NEW, |_, _| {}));
    assert!(message.contains("Unique") && message.contains("Clone"), "{message}");
    assert!(!dial.isa().is_notifying());
}

#[test]
fn a_renamed_field_goes_by_its_new_name_and_a_skipped_one_is_no_key() {
    let dial = Dial::new(Settings { scratch: 9, ..Settings::default() });
    let log = watch!(dial, key_path!(Settings.colour));
    dial.set_colour(1);
    assert_eq!(log.take(), ["0->1"]);
    assert_eq!(dial.read(|s| (s.color, s.scratch)), (dial.colour(), 9));
    assert_eq!(dial.class().name(), "Settings");
    assert_eq!(dial.class().keys(), ["level", "gain", "title", "colour", "marker", "unique"]);
}

#[test]
fn observers_hear_what_a_custom_setter_stored() {
    let range = RangeRef::new(Range::default());
    range.set_high(50);
    assert_eq!(range.high(), 10);
    let log = watch!(range, key_path!(Range.high));
    range.set_high(3);
    range.set_high(99);
    range.update_high(|high| *high += 1);
    range.set(key_path!(Range.high), 12).unwrap();
    assert_eq!(log.take(), ["10->3", "3->10", "10->10", "10->10"]);
}

#[test]
fn a_refused_value_changes_nothing_and_notifies_nobody() {
    let range = RangeRef::new(Range { high: 5, ..Range::default() });
    let refuse_all = || {
        let results =
            [range.set_low(6), range.update_low(|low| *low += 6), range.set(key_path!(Range.low), 6)];
        for error in results.map(Result::unwrap_err) {
            assert!(matches!(error.kind(), ErrorKind::Invalid(why) if why.to_string() == "6 is above 5"));
            assert!(error.to_string().contains("low"), "{error}");
        }
        assert_eq!(range.low(), 0);
    };
    refuse_all();
    let log = watch!(range, key_path!(Range.low), Options::PRIOR | old_and_new());
    refuse_all();
    range.set_low(5).unwrap();
    assert_eq!(log.take(), ["prior 0->_", "0->5"]);
}

#[test]
fn a_value_is_adjusted_then_validated_then_compared() {
    let range = RangeRef::new(Range::default());
    let log = watch!(range, key_path!(Range.step));
    let accepted = [99, 50, -1, 2].map(|step| range.set_step(step).is_ok());
    assert_eq!(accepted, [true, true, false, true]);
    assert_eq!(log.take(), ["0->10", "10->2"]);
}

#[test]
fn a_silent_write_skips_setters_and_validators() {
    let range = RangeRef::new(Range::default());
    range.write_silently(|range| (range.low, range.high) = (99, 50));
    assert_eq!((range.low(), range.high()), (99, 50));
}

#[test]
fn construction_validates() {
    let invalid = || Range { low: 1, ..Range::default() };
    let error = RangeRef::try_new(invalid()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Invalid(_)));
    let message = panic_message(|| RangeRef::new(invalid()));
    assert!(message.contains("1 is above 0"), "{message}");
    assert_eq!(RangeRef::try_new(Range { high: 1, ..invalid() }).unwrap().low(), 1);
}

mod bank {
    use super::*;

    observable! {
        #[derive(Default)]
        pub struct Account {
            #[observable(read_only)]
            balance: i32,
        }
    }

    impl AccountRef {
        pub fn deposit(&self, amount: i32) {
            self.update_balance(|balance| *balance += amount);
        }
    }
}

#[test]
fn a_read_only_key_is_read_and_observed_from_outside_its_module() {
    let account = bank::AccountRef::new(bank::Account::default());
    let log = watch!(account, key_path!(bank::Account.balance));
    account.deposit(5);
    assert_eq!(log.take(), ["0->5"]);
    assert_eq!(account.balance(), 5);
}
