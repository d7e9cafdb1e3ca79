//! Computed keys.

use super::*;

observable! {
    #[derive(Default)]
    #[observable(computed(sum: i32), computed(double: i32), computed(quadruple: i32))]
    #[observable(computed(successor: i32), computed(diamond: i32), computed(choice: i32))]
    #[observable(computed(next_name: Option<String>), computed(peer_name: Option<String>))]
    #[observable(computed(double_score: i32), computed(count: usize), computed(ratio: i32))]
    #[observable(computed(mut negated: i32), computed(even: bool, distinct))]
    #[observable(computed(parity: String), computed(favourite: Option<NodeRef>))]
    struct Sheet {
        x: i32,
        y: i32,
        use_y: bool,
        #[observable(manual)]
        score: i32,
        items: Vec<char>,
        next: Option<NodeRef>,
        peer: WeakRef<NodeRef>,
        parent: Option<SheetRef>,
    }
}

thread_local! {
    static SUMS_EVALUATED: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

impl SheetRef {
    fn sum(&self) -> i32 {
        SUMS_EVALUATED.set(SUMS_EVALUATED.get() + 1);
        self.x() + self.y()
    }

    fn double(&self) -> i32 {
        2 * self.x()
    }

    fn quadruple(&self) -> i32 {
        2 * self.double()
    }

    fn successor(&self) -> i32 {
        self.x() + 1
    }

    fn diamond(&self) -> i32 {
        self.double() + self.successor()
    }

    fn choice(&self) -> i32 {
        if self.use_y() { self.y() } else { self.x() }
    }

    fn next_name(&self) -> Option<String> {
        self.get(key_path!(Sheet.next.name))
    }

    fn peer_name(&self) -> Option<String> {
        Some(self.peer().upgrade()?.name())
    }

    fn double_score(&self) -> i32 {
        2 * self.score()
    }

    fn count(&self) -> usize {
        self.with_items(Vec::len)
    }

    fn ratio(&self) -> i32 {
        self.x().checked_div(self.y() + 1).expect("no ratio")
    }

    fn negated(&self) -> i32 {
        -self.x()
    }

    fn set_negated(&self, value: i32) {
        self.set_x(-value);
    }

    fn even(&self) -> bool {
        self.x() % 2 == 0
    }

    fn parity(&self) -> String {
        if self.even() { "even" } else { "odd" }.into()
    }

    fn favourite(&self) -> Option<NodeRef> {
        if self.use_y() { self.peer().upgrade() } else { self.next() }
    }
}

fn sheet() -> SheetRef {
    SheetRef::new(Sheet::default())
}

#[test]
fn a_computed_key_follows_the_keys_it_reads_and_no_others() {
    let s = sheet();
    let log = watch!(s, key_path!(Sheet.sum), Options::INITIAL | old_and_new());
    s.set_x(1);
    s.set_y(10);
    s.set_use_y(true);
    s.set_y(10);
    s.assign(Sheet { x: 2, y: 20, ..Sheet::default() }).unwrap();
    assert_eq!(log.take(), ["initial _->0", "0->1", "1->11", "11->11", "11->22"]);
}

#[test]
fn a_computed_key_can_read_another() {
    let s = sheet();
    s.set_x(1);
    let log = watch!(s, key_path!(Sheet.quadruple));
    s.set_x(2);
    assert_eq!(log.take(), ["4->8"]);
}

#[test]
fn a_diamond_gives_one_prior_and_one_final_notice() {
    let (s, log) = (sheet(), Log::new());
    s.set_x(1);
    let seen = log.clone();
    let _a = s.add_observer(key_path!(Sheet.diamond), Options::PRIOR | old_and_new(), move |s, change| {
        seen.push(format!("{} reads {}", describe(change), s.diamond()));
    });
    s.set_x(2);
    assert_eq!(log.take(), ["prior 4->_ reads 4", "4->7 reads 7"]);
}

#[test]
fn a_computed_key_follows_other_objects() {
    let (s, [_, q, r]) = (sheet(), nodes());
    s.set_next(Some(q.clone()));
    let log = watch!(s, key_path!(Sheet.next_name));
    q.rename("q2");
    s.set_next(Some(r.clone()));
    q.rename("q3");
    s.set_next(None);
    assert_eq!(log.take(), ["Some(q)->Some(q2)", "Some(q2)->Some(r)", "Some(r)->None"]);
    assert_eq!([&q, &r].map(NodeRef::is_observed), [false; 2]);
}

#[test]
fn a_computed_key_hears_a_weak_input_die() {
    let (s, q) = (sheet(), node("q"));
    s.set_peer(q.downgrade());
    let log = watch!(s, key_path!(Sheet.peer_name));
    drop(q);
    assert_eq!(log.take(), ["Some(q)->None"]);
}

#[test]
fn a_manual_input_counts_only_when_announced() {
    let s = sheet();
    let log = watch!(s, key_path!(Sheet.double_score));
    s.set_score(1);
    assert_eq!(log.take(), NOTHING);
    s.changing(key_path!(Sheet.score), || s.set_score(2));
    s.changing(key_path!(Sheet.score), || s.write_silently(|s| s.score = 3));
    assert_eq!(log.take(), ["2->4", "4->6"]);
}

#[test]
fn a_computed_key_over_a_list_reports_a_plain_setting() {
    let (s, log) = (sheet(), Log::new());
    s.set_items(vec!['a', 'b', 'c']);
    let seen = log.clone();
    let _a = s.add_observer(key_path!(Sheet.count), old_and_new(), move |_, change| {
        seen.push((describe(change), change.kind(), change.indexes()));
    });
    s.update_items(|items| items.push('d'));
    assert_eq!(log.take(), [("3->4".into(), ChangeKind::Setting, None)]);
}

#[test]
fn dependencies_change_from_one_evaluation_to_the_next() {
    let s = sheet();
    let log = watch!(s, key_path!(Sheet.choice));
    s.set_y(5);
    s.set_x(1);
    s.set_use_y(true);
    s.set_x(2);
    s.set_y(6);
    assert_eq!(log.take(), ["0->1", "1->5", "5->6"]);
}

#[test]
fn a_computed_key_is_evaluated_when_read_and_once_per_observed_write() {
    let s = sheet();
    s.set_x(1);
    assert_eq!(SUMS_EVALUATED.take(), 0);
    let a = s.observe(key_path!(Sheet.sum), |_, _| {});
    let registrations = s.observers().len();
    SUMS_EVALUATED.take();
    s.set_x(2);
    assert_eq!((SUMS_EVALUATED.take(), s.observers().len()), (1, registrations));
    s.write_silently(|s| s.y = 5);
    assert_eq!(s.get(key_path!(Sheet.sum)), 7);
    drop(a);
    SUMS_EVALUATED.take();
    s.set_x(3);
    assert_eq!((SUMS_EVALUATED.take(), s.isa().is_notifying()), (0, false));
}

#[test]
fn a_writable_computed_key_goes_through_its_setter() {
    let s = sheet();
    let log = watch!(s, key_path!(Sheet.negated));
    s.set_negated(1);
    s.set(key_path!(Sheet.negated), 2).unwrap();
    assert_eq!(log.take(), ["0->1", "1->2"]);
    assert_eq!(s.x(), -2);
}

#[test]
fn a_distinct_computed_key_ignores_an_equal_result() {
    let s = sheet();
    let evens = watch!(s, key_path!(Sheet.even), Options::PRIOR | old_and_new());
    let bare = watch!(s, key_path!(Sheet.even), Options::empty());
    let parities = watch!(s, key_path!(Sheet.parity));
    [2, 3, 5].into_iter().for_each(|x| s.set_x(x));
    assert_eq!(evens.take(), ["prior true->_", "true->false"]);
    assert_eq!(bare.take(), ["_->_"]);
    assert_eq!(parities.take(), ["even->even", "even->odd", "odd->odd"]);
}

#[test]
fn a_computed_key_can_end_a_path() {
    let (s, first, second) = (sheet(), sheet(), sheet());
    s.set_parent(Some(first.clone()));
    let sums = watch!(s, key_path!(Sheet.parent.sum));
    let evens = watch!(s, key_path!(Sheet.parent.even));
    first.set_x(2);
    s.set_parent(Some(second.clone()));
    first.set_x(3);
    s.set(key_path!(Sheet.parent.negated), 1).unwrap();
    assert_eq!(sums.take(), ["Some(0)->Some(2)", "Some(2)->Some(0)", "Some(0)->Some(-1)"]);
    assert_eq!(evens.take().last().unwrap(), "Some(true)->Some(false)");
    assert!(!first.isa().is_notifying());
}

#[test]
fn a_computed_key_can_be_a_link() {
    let (s, [_, q, r]) = (sheet(), nodes());
    s.set_next(Some(q.clone()));
    s.set_peer(r.downgrade());
    let log = watch!(s, key_path!(Sheet.favourite.name));
    q.rename("q2");
    s.set_use_y(true);
    q.rename("q3");
    s.set(key_path!(Sheet.favourite.name), "r2".into()).unwrap();
    drop(r);
    assert_eq!(log.take(), ["Some(q)->Some(q2)", "Some(q2)->Some(r)", "Some(r)->Some(r2)", "Some(r2)->None"]);
}

#[test]
fn a_computed_key_follows_a_link_that_was_written_silently() {
    let (s, [_, q, r]) = (sheet(), nodes());
    s.set_next(Some(q.clone()));
    let log = watch!(s, key_path!(Sheet.next_name));
    s.write_silently(|s| s.next = Some(r.clone()));
    q.rename("q2");
    r.rename("r2");
    assert_eq!(log.take(), ["Some(r)->Some(r2)"]);
}

#[test]
fn a_computed_key_notifies_again_only_if_an_observer_changes_its_inputs() {
    let s = sheet();
    let log = watch!(s, key_path!(Sheet.sum));
    let _a = s.observe(key_path!(Sheet.sum), |s, sum| {
        if *sum > 10 {
            s.set_x(10);
        }
    });
    s.set_x(5);
    s.set_x(50);
    assert_eq!(log.take(), ["0->5", "5->50", "50->10"]);
}

#[test]
fn what_an_observer_reads_is_no_dependency() {
    let s = sheet();
    let _a = s.observe(key_path!(Sheet.double), |s, _| assert!(s.y() >= 0));
    let log = watch!(s, key_path!(Sheet.double));
    s.set_x(1);
    s.set_y(-1);
    assert_eq!(log.take(), ["0->2"]);
}

#[test]
fn a_computed_key_that_panics_keeps_its_dependencies() {
    let s = sheet();
    s.set_x(6);
    let log = watch!(s, key_path!(Sheet.ratio));
    assert_eq!(panic_message(|| s.set_y(-1)), "no ratio");
    s.set_y(1);
    assert_eq!(log.take(), ["6->3"]);
}

#[test]
fn a_computed_key_that_panics_at_registration_leaves_no_observer_behind() {
    let s = sheet();
    s.set_y(-1);
    assert_eq!(panic_message(|| s.observe(key_path!(Sheet.ratio), |_, _| {})), "no ratio");
    assert!(!s.isa().is_notifying());
}

#[test]
fn an_observed_computed_key_does_not_keep_its_object_alive() {
    let (s, q) = (sheet(), node("q"));
    s.set_next(Some(q.clone()));
    let (weak, _a) = (s.downgrade(), s.observe(key_path!(Sheet.next_name), |_, _| {}));
    drop(s);
    assert_eq!((weak.upgrade(), q.is_observed()), (None, false));
}

observable! {
    #[observable(computed(area: u32))]
    struct Plot { width: u32, height: u32, owner: u32 }
}

impl PlotRef {
    fn area(&self) -> u32 {
        self.width() * self.height()
    }
}

#[test]
fn observing_a_computed_key_overrides_the_setters_of_its_inputs() {
    let plot = PlotRef::new(Plot { width: 1, height: 1, owner: 1 });
    let _a = plot.observe(key_path!(Plot.area), |_, _| {});
    assert_eq!(plot.isa().method_names(), ["class", "dealloc", "is_kvo", "set_width", "set_height"]);
    assert_eq!(plot.class().keys(), ["width", "height", "owner", "area"]);
}

observable! {
    #[observable(computed(total: i32))]
    struct Whole {
        weight: i32,
        part: NodeRef,
    }
}

impl WholeRef {
    fn total(&self) -> i32 {
        self.weight() + self.part().x()
    }
}

#[test]
fn a_computed_key_that_is_observed_inside_a_batch_hears_the_rest_of_it_once() {
    let part = node("part");
    let whole = WholeRef::new(Whole { weight: 0, part: part.clone() });
    let log = batch(|| {
        let log = watch!(whole, key_path!(Whole.total));
        whole.set_weight(1);
        part.set_x(2);
        log
    });
    assert_eq!(log.take(), ["0->3"]);
}
