//! `assign` and `update`.

use super::*;

observable! {
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Span {
        #[observable(validate = at_most_high)]
        low: i32,
        high: i32,
        #[observable(set = trim)]
        title: String,
        #[observable(skip)]
        scratch: u8,
    }
}

fn at_most_high(span: &Span, low: &i32) -> Result<(), &'static str> {
    (*low <= span.high).then_some(()).ok_or("above the high end")
}

fn trim(_: &Span, title: String) -> String {
    title.trim().into()
}

fn bounds(low: i32, high: i32) -> Span {
    Span { low, high, ..Span::default() }
}

/// The span from 0 to 5, and the log of all its keys.
fn observed_span() -> (SpanRef, Log<String>) {
    let (span, log) = (SpanRef::new(bounds(0, 5)), Log::new());
    span.add_observer(key_path!(Span.low), old_and_new(), record_as("low", &log)).detach();
    span.add_observer(key_path!(Span.high), old_and_new(), record_as("high", &log)).detach();
    span.add_observer(key_path!(Span.title), old_and_new(), record_as("title", &log)).detach();
    (span, log)
}

#[test]
fn assign_stores_every_field_and_notifies_the_keys_that_differ() {
    let (span, log) = observed_span();
    let value = Span { scratch: 1, ..bounds(0, 6) };
    span.assign(value.clone()).unwrap();
    span.assign(value.clone()).unwrap();
    assert_eq!(log.take(), ["high 5->6"]);
    assert_eq!(span.read(Span::clone), value);
}

#[test]
fn a_bulk_write_is_validated_against_its_final_state() {
    let (span, log) = observed_span();
    span.set_low(10).unwrap_err();
    span.update(|span| (span.low, span.high) = (10, 20)).unwrap();
    assert_eq!(log.take(), ["low 0->10", "high 5->20"]);
}

#[test]
fn a_refused_bulk_write_changes_nothing() {
    let (span, log) = observed_span();
    let priors = watch!(span, key_path!(Span.high), Options::PRIOR);
    let results = [
        span.assign(Span { title: "new".into(), scratch: 1, ..bounds(9, 8) }),
        span.update(|span| span.high = -1),
    ];
    for error in results.map(Result::unwrap_err) {
        assert!(matches!(error.kind(), ErrorKind::Invalid(_)));
        assert!(error.to_string().contains("low"), "{error}");
    }
    assert_eq!(span.read(Span::clone), bounds(0, 5));
    assert_eq!([log.take(), priors.take()], [NOTHING; 2]);
}

#[test]
fn a_bulk_write_goes_through_custom_setters() {
    let (span, log) = observed_span();
    span.update(|span| span.title = " a ".into()).unwrap();
    span.update(|span| span.title = "a  ".into()).unwrap();
    assert_eq!(log.take(), ["title ->a"]);
}

#[test]
fn observers_of_a_bulk_write_find_all_of_it() {
    let (span, log) = (SpanRef::new(bounds(0, 5)), Log::new());
    let seen = log.clone();
    let _a = span.add_observer(key_path!(Span.low), Options::PRIOR, move |span, change| {
        seen.push((change.is_prior(), span.low(), span.high()));
    });
    span.assign(bounds(10, 20)).unwrap();
    assert_eq!(log.take(), [(true, 10, 20), (false, 10, 20)]);
}

#[test]
fn an_update_that_panics_changes_nothing() {
    let (span, log) = observed_span();
    let message = panic_message(|| {
        span.update(|span| {
            span.high = 9;
            panic!("halfway");
        })
    });
    assert_eq!(message, "halfway");
    span.set_high(6);
    assert_eq!(log.take(), ["high 5->6"]);
}

#[test]
fn bulk_writes_merge_in_a_batch() {
    let (span, log) = observed_span();
    batch(|| {
        span.assign(bounds(1, 6)).unwrap();
        span.set_high(7);
        span.update(|span| span.low += 1).unwrap();
    });
    assert_eq!(log.take(), ["low 0->2", "high 5->7"]);
}

#[test]
fn assign_compares_links_by_identity_and_paths_follow() {
    let [p, q, r] = nodes();
    let linked_to =
        |next: &NodeRef| Node { next: Some(next.clone()), peer: q.downgrade(), ..Node::default() };
    p.assign(linked_to(&q)).unwrap();
    let (nexts, peers) = (watch!(p, key_path!(Node.next.name)), watch!(p, key_path!(Node.peer.name)));
    p.assign(linked_to(&q)).unwrap();
    p.assign(linked_to(&r)).unwrap();
    r.rename("r2");
    assert_eq!(nexts.take(), ["Some(q)->Some(r)", "Some(r)->Some(r2)"]);
    assert_eq!(peers.take(), NOTHING);
}

#[derive(Clone, Debug)]
struct Incomparable;

observable! {
    #[derive(Clone)]
    struct Sample { marker: Incomparable, reading: f64 }
}

#[test]
fn a_field_without_equality_always_differs_and_nan_never_does() {
    let sample = SampleRef::new(Sample { marker: Incomparable, reading: f64::NAN });
    let markers = watch!(sample, key_path!(Sample.marker));
    let readings = watch!(sample, key_path!(Sample.reading));
    sample.update(|_| {}).unwrap();
    assert_eq!(markers.take(), ["Incomparable->Incomparable"]);
    assert_eq!(readings.take(), NOTHING);
}
