//! Turning notices into the [`Change`]s that one observer asked for.

use super::{Reach, Request, Traits};
use crate::change::{Change, Moment, Options};
use crate::dispatch::guarded;
use crate::notice::{CopyFn, Cut, Head, Notice, Payload, Phase, Replaced, SameFn, Swap, Wants};
use crate::observe::{AnyListener, Cx, Id, Listener, Site};
use crate::raw::{AnyLabelled, AnyObject};
use std::any::{Any, type_name};
use std::mem;

/// A request for `callback` to hear a leaf `V` that is reached as `R` says.
///
/// # Panics
///
/// If `options` asks for values that cannot be copied.
#[inline]
#[track_caller]
pub(crate) fn present<V, R, F>(
    traits: Traits<V>,
    options: Options,
    local: bool,
    site: Site,
    callback: F,
) -> Request<V>
where
    R: Reach<V>,
    F: FnMut(&Change<'_, R::Value>) + 'static,
{
    let Traits { setter, is_collection, .. } = traits;
    let is_derived = traits.is_derived || local;
    let (new, old, prior) =
        (options.contains(Options::NEW), options.contains(Options::OLD), options.contains(Options::PRIOR));
    assert!(
        setter.copy.is_some() || !(new || old),
        "cannot observe with NEW or OLD, because `{}` is not `Clone`; use `Options::empty()` and read the key in the observer",
        type_name::<V>(),
    );
    let same = traits.same.filter(|_| setter.copy.is_some());
    let remembers = is_derived && (old || same.is_some()) || is_collection && (new || old);
    let initial = options.contains(Options::INITIAL);
    let wants = Wants::CHANGES
        | Wants::NEW.when(new || remembers)
        | Wants::OLD.when(old || same.is_some())
        | Wants::PRIOR.when(prior)
        | Wants::SILENT.when(remembers)
        | Wants::WHOLE.when((new || old) && !is_collection);
    let lends = !remembers && !prior;
    let memory = Memory::<V, R> {
        options,
        copy: setter.copy.filter(|_| wants.has(Wants::NEW | Wants::OLD)),
        same,
        remembers,
        is_collection,
        new: None,
        old: None,
        lag: Vec::new(),
        initial,
        announced: 0,
        run: Run::None,
    };
    let listener =
        AnyListener::new(Presenter { callback, options, lends, ready: lends && !initial, id: None, memory });
    Request { listener, wants, starts: initial || remembers, local, setter, site }
}

struct Presenter<V, R: Reach<V>, F> {
    callback: F,
    options: Options,
    /// A plain change can be shown straight from its notice, provided that `memory` has nothing under way.
    lends: bool,
    ready: bool,
    /// What the callback needs to stop itself, which a plain notice does not bring. The first whole one does.
    id: Option<Id>,
    memory: Memory<V, R>,
}

impl<V: 'static, R: Reach<V>, F: FnMut(&Change<'_, R::Value>)> Presenter<V, R, F> {
    /// Shows a change straight from its notice. Returns false if that cannot be done.
    #[inline(always)]
    fn lend(&mut self, cx: &Cx<'_>, old: Option<&V>, new: Option<&V>) -> bool {
        let Some(new) = new.filter(|_| self.ready).and_then(R::lend) else { return false };
        let old = old.filter(|_| self.options.contains(Options::OLD)).and_then(R::lend);
        let new = Some(new).filter(|_| self.options.contains(Options::NEW));
        (self.callback)(&Change { old, new, moment: Moment::Final, payload: &(), cx });
        true
    }
}

impl<V: 'static, R: Reach<V>, F: FnMut(&Change<'_, R::Value>)> Listener for Presenter<V, R, F> {
    fn start(&mut self, value: Box<dyn Payload>) {
        self.memory.start(value);
    }

    fn hear_plain(&mut self, host: &AnyObject, payload: AnyLabelled<'_>) -> bool {
        let Some((id, swap)) = self.id.zip(payload.downcast::<Swap<V>>()) else { return false };
        self.lend(&Cx::new(host, id, Cx::UNTAGGED), swap.old.as_ref(), Some(&swap.new))
    }

    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>) {
        self.id = Some(cx.id);
        let (old, new) = Memory::<V, R>::values(notice);
        if !notice.head.more && !self.memory.may_be_void(notice.head) && self.lend(cx, old, new) {
            return;
        }
        self.memory.hear(cx, notice, &mut self.callback);
        self.ready = self.lends && self.memory.run == Run::None;
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        if self.memory.initial {
            self.memory.show_initial(cx, &mut self.callback);
            self.ready = self.lends;
        }
    }
}

/// The changes that one write or batch has made to the key so far.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    None,
    Edits,
    /// At least one set the whole value.
    Sets,
}

type Callback<'a, V> = &'a mut dyn FnMut(&Change<'_, V>);

/// The copies that it takes to show a change when its notice is not enough.
struct Memory<V, R: Reach<V>> {
    options: Options,
    copy: Option<CopyFn<V>>,
    same: Option<SameFn<V>>,
    /// Keeps `new` between changes: to know the old value of a derived change, or to replay edits on.
    remembers: bool,
    is_collection: bool,
    new: Option<R::Value>,
    /// The value before the present run. For a collection it is a second mirror, one run behind.
    old: Option<R::Value>,
    /// The earlier edits of the present run.
    lag: Vec<Box<dyn Payload>>,
    initial: bool,
    /// Prior notices whose change has not come yet.
    announced: u32,
    run: Run,
}

impl<V: 'static, R: Reach<V>> Memory<V, R> {
    fn start(&mut self, value: Box<dyn Payload>) {
        self.new = match (value as Box<dyn Any>).downcast::<Replaced<V>>() {
            Ok(replaced) => replaced.new.and_then(|leaf| R::wrap(Some(leaf))),
            Err(other) => R::wrap(None).filter(|_| other.is::<Cut>()),
        };
        self.restart_old();
    }

    fn copy_of(&self, leaf: Option<&V>) -> Option<R::Value> {
        R::wrap(Some(self.copy?(leaf?)))
    }

    /// The old and the new value that a notice brings.
    fn values<'a>(notice: &Notice<'a>) -> (Option<&'a V>, Option<&'a V>) {
        notice
            .get::<Replaced<V>>()
            .map_or((None, None), |replaced| (replaced.old.as_ref(), replaced.new.as_ref()))
    }

    fn new_of(&self, notice: &Notice<'_>) -> Option<R::Value> {
        if notice.get::<Cut>().is_some() { R::wrap(None) } else { self.copy_of(Self::values(notice).1) }
    }

    fn restart_old(&mut self) {
        let mirrored = self.is_collection && self.options.contains(Options::OLD);
        self.old = self.copy_of(self.new.as_ref().filter(|_| mirrored).and_then(R::leaf));
    }

    fn show(
        &self,
        cx: &Cx<'_>,
        callback: Callback<'_, R::Value>,
        moment: Moment,
        old: Option<&R::Value>,
        payload: &dyn Payload,
    ) {
        let old = old.filter(|_| self.options.contains(Options::OLD));
        let new =
            self.new.as_ref().filter(|_| moment != Moment::Prior && self.options.contains(Options::NEW));
        if cx.is_live() {
            guarded(|| callback(&Change { old, new, moment, payload, cx }));
        }
    }

    fn show_initial(&mut self, cx: &Cx<'_>, callback: Callback<'_, R::Value>) {
        if mem::take(&mut self.initial) {
            self.show(cx, callback, Moment::Initial, None, &());
            self.new.take_if(|_| !self.remembers);
        }
    }

    #[inline(never)]
    fn hear(&mut self, cx: &Cx<'_>, notice: &Notice<'_>, callback: Callback<'_, R::Value>) {
        self.show_initial(cx, callback);
        match notice.head.phase {
            Phase::Final => self.hear_change(cx, notice, callback),
            // It is made up at the end, if there is a change.
            Phase::Prior if self.may_be_void(notice.head) => {}
            Phase::Prior => {
                self.announced += 1;
                let brought =
                    self.copy_of(Self::values(notice).0.filter(|_| self.options.contains(Options::OLD)));
                let payload = if notice.head.more { &() } else { notice.payload };
                self.show(cx, callback, Moment::Prior, brought.as_ref().or(self.new.as_ref()), payload);
            }
            Phase::Silent => {
                if let Some(value) = self.new_of(notice) {
                    self.new = Some(value);
                    match self.run {
                        Run::None => self.restart_old(),
                        _ => self.run = Run::Sets,
                    }
                }
            }
        }
    }

    fn hear_change(&mut self, cx: &Cx<'_>, notice: &Notice<'_>, callback: Callback<'_, R::Value>) {
        let apply = |payload: &dyn Payload, mirror: &mut Option<R::Value>| {
            payload
                .edit()
                .zip(mirror.as_mut().and_then(R::leaf_mut))
                .map(|(edit, mirror)| edit.apply_to(mirror))
        };
        let (is_edit, first) = (notice.payload.edit().is_some(), self.run == Run::None);
        if is_edit {
            apply(notice.payload, &mut self.new);
        } else {
            let value = self.new_of(notice);
            let previous = mem::replace(&mut self.new, value);
            if first {
                let wanted = self.options.contains(Options::OLD) || self.may_be_void(notice.head);
                self.old = self.copy_of(Self::values(notice).0.filter(|_| wanted)).or(previous);
            }
        }
        self.run = if is_edit && self.run != Run::Sets { Run::Edits } else { Run::Sets };
        if notice.head.more {
            self.lag.extend((self.run == Run::Edits && self.old.is_some()).then(|| notice.payload.share()));
            return;
        }

        let (run, lag) = (mem::replace(&mut self.run, Run::None), mem::take(&mut self.lag));
        // A stored key's own single change has been compared by its setter.
        if run == Run::Sets
            && (!first || notice.head.continues || Self::values(notice).0.is_none())
            && self.announced == 0
            && self.is_void()
        {
            self.new = self.old.take();
        } else {
            let payload = if first { notice.payload } else { &() };
            if self.announced == 0 && self.options.contains(Options::PRIOR) {
                self.show(cx, callback, Moment::Prior, self.old.as_ref(), payload);
            }
            self.announced = self.announced.saturating_sub(1);
            self.show(cx, callback, Moment::Final, self.old.as_ref(), payload);
        }
        self.new.take_if(|_| !self.remembers);
        match run {
            Run::Edits => lag
                .iter()
                .map(Box::as_ref)
                .chain([notice.payload])
                .for_each(|edit| _ = apply(edit, &mut self.old)),
            _ => self.restart_old(),
        }
    }

    /// Whether this is part of a batch's change to a `distinct` key, which nobody has compared as a whole.
    #[inline]
    fn may_be_void(&self, head: Head) -> bool {
        self.same.is_some() && (head.more || head.continues)
    }

    fn is_void(&self) -> bool {
        let (Some(same), Some(old), Some(new)) = (self.same, &self.old, &self.new) else { return false };
        match (R::leaf(old), R::leaf(new)) {
            (Some(old), Some(new)) => same(old, new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}
