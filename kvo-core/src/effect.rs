//! Closures that run again when what they read changes.

use crate::dispatch::{Stage, deferring, guarded};
use crate::mailbox;
use crate::notice::{Notice, Wants};
use crate::observe::{Cx, Id, Listener, Observation, Site, Subscription};
use crate::raw::{AnyObject, is_send};
use crate::tracking::Dependencies;
use std::mem;

/// Calls `rerun` once after each write or batch that changes a dependency.
struct Watcher<F> {
    dependencies: Dependencies,
    dirty: bool,
    rerun: F,
}

impl<F: FnMut(&Cx<'_>, &mut Dependencies)> Listener for Watcher<F> {
    fn hear(&mut self, cx: &Cx<'_>, _: &Notice<'_>) {
        self.missed(cx);
    }

    fn refresh(&mut self, host: &AnyObject, id: Id) -> bool {
        self.dirty = true;
        self.settle(&Cx::new(host, id, Cx::UNTAGGED));
        true
    }

    fn missed(&mut self, cx: &Cx<'_>) {
        self.dirty = true;
        cx.schedule(Stage::Settle);
    }

    fn settle(&mut self, cx: &Cx<'_>) {
        if mem::take(&mut self.dirty) {
            (self.rerun)(cx, &mut self.dependencies);
        }
    }
}

/// `first` runs now, and makes the closure for later, which stays on this thread unless it is `Send`.
fn watch<F>(site: Site, first: impl FnOnce(&mut Dependencies) -> F) -> Observation
where
    F: FnMut(&Cx<'_>, &mut Dependencies) + 'static,
{
    Observation(Subscription::linked(&AnyObject::anchor(!is_send::<F>()), site, |address| {
        let mut dependencies = Dependencies::new(address, Wants::NOTHING, 0);
        Watcher { rerun: first(&mut dependencies), dependencies, dirty: false }
    }))
}

/// Runs `f` now, and again after each write or batch that changes a key that its last run read.
///
/// If `f` is `Send`, it runs on whichever thread wrote. If not, it runs only on this thread: writes from other
/// threads wait for [`run_pending`](crate::run_pending). What it writes is delivered after it returns.
///
/// Another thread may write between two of its reads, and it then runs again. To see several keys of one object
/// consistently in every run, use [`Handle::read`](crate::Handle::read).
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Size { width: u32, height: u32 }
///
/// let size = SizeRef::new(Size { width: 2, height: 3 });
/// let (send, areas) = std::sync::mpsc::channel();
/// let watched = size.clone();
/// let _effect = effect(move || send.send(watched.width() * watched.height()).unwrap());
/// size.set_width(5);
/// assert_eq!(areas.try_iter().collect::<Vec<_>>(), [6, 15]);
/// ```
#[track_caller]
pub fn effect(mut f: impl FnMut() + 'static) -> Observation {
    watch(Site::new("<effect>"), |dependencies| {
        dependencies.track(&mut f);
        move |_: &Cx<'_>, dependencies: &mut Dependencies| dependencies.track(&mut f)
    })
}

/// Runs `read` once, and calls `on_change` once, at the first later change to a key that it read.
///
/// This suits an immediate-mode UI: draw a frame in `read`, ask for a repaint in `on_change`, and keep the
/// [`Observation`] until the next frame. `on_change` runs where an [`effect`] would. What `read` writes is
/// delivered after it returns.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Clock { seconds: u32 }
///
/// let clock = ClockRef::new(Clock { seconds: 0 });
/// let (repaint, requests) = std::sync::mpsc::channel();
/// let (text, _frame) = track(|| clock.seconds().to_string(), move || repaint.send(()).unwrap());
/// clock.set_seconds(1);
/// clock.set_seconds(2);
/// assert_eq!((text.as_str(), requests.try_iter().count()), ("0", 1));
/// ```
#[track_caller]
pub fn track<R>(read: impl FnOnce() -> R, on_change: impl FnOnce() + 'static) -> (R, Observation) {
    // A frame that ended on another thread sent back its links to local objects, and `run_pending` may never be called.
    deferring(|| mailbox::collect_returns().into_iter().for_each(guarded));
    let (mut result, on_change) = (None, Some(on_change));
    let observation = watch(Site::new("<track>"), |dependencies| {
        result = Some(dependencies.track(read));
        once(on_change)
    });
    (result.expect("`watch` runs its first closure"), observation)
}

/// Apart from `track`, so that the closure's type does not involve the borrows of `read`.
fn once(mut on_change: Option<impl FnOnce() + 'static>) -> impl FnMut(&Cx<'_>, &mut Dependencies) + 'static {
    move |cx, _| {
        cx.stop();
        on_change.take().into_iter().for_each(|on_change| on_change());
    }
}
